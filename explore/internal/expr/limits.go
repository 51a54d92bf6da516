package expr

import (
	"errors"
	"slices"

	"lakeglass/explore/internal/vector"
)

// A short call can ask for any amount of memory, and WebAssembly cannot recover from running out.
// These are variables so that tests can reach them cheaply.
var (
	// maxText limits the bytes that a call computes for one batch.
	maxText = 256 << 20
	// A Scalar takes about a hundred bytes for each element, so a larger array must stay in its vector.
	maxScalarItems = 1 << 21
	// maxJSONValues bounds the tree of one text at about 320 MiB.
	maxJSONValues = 1 << 22
)

const (
	maxElements     = 1 << 24 // of the arrays that a call computes for one batch
	maxLiteralItems = 1 << 16 // for a folded constant, or a value in a message
	// maxPattern limits a pattern, format or path, which takes many times its length once compiled.
	maxPattern = 1 << 20
	// Each of struct(a, a) and a * a doubles a type.
	maxMembers   = 100_000
	maxTypeDepth = 1000
	maxPrecision = 10_000
)

// A limitError says nothing about the value, so no function may give NULL in its place.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooLong        limitError = "the result is too long: one batch of strings holds at most 256 MiB"
	errTooMany        limitError = "the result is too long: one batch of arrays holds at most 16,777,216 elements and 256 MiB"
	errTooManyItems   limitError = "the array is too long: this function takes at most 2,097,152 elements in a row"
	errTooManyMatches limitError = "too many matches: one text may have 2,097,152, with 16,777,216 groups in all"
	errTooManyValues  limitError = "the JSON is too long: one text may hold 4,194,304 values"
	errLongPattern    limitError = "the pattern is too long: it may take 1 MiB"
	errLargeType      limitError = "the type is too large: it may have 100,000 members, 1,000 levels and decimals of 10,000 digits"
)

func isLimit(err error) bool {
	_, is := errors.AsType[limitError](err)
	return is
}

func onlyLimit(err error) error {
	if isLimit(err) {
		return err
	}
	return nil
}

// forgive leaves NULL in the rows that failed, as the try functions do.
func (c *call) forgive() {
	c.faults = slices.DeleteFunc(c.faults, func(f fault) bool { return !isLimit(f.reason) })
}

// waste counts a row that took long to reach a limit. A CASE may be keeping a few such rows out, but after those the rest fail untried.
func (c *call) waste(row int, reason error) {
	const tolerated = 2
	if c.wasted++; c.wasted == tolerated+1 {
		c.failFrom(row+1, reason)
	}
}

func (c *call) failFrom(row int, reason error) {
	for ; row < c.rows; row++ {
		c.fail(row, reason)
	}
}

// giveUp ends a result that is too large, with NULLs for the rows that it lacks.
func (c *call) giveUp(out *vector.Vector) *vector.Vector {
	c.failFrom(out.Len, errTooMany)
	out.AppendNulls(c.rows - out.Len)
	return out
}

func overfull(v *vector.Vector) bool { return roomLeft(v, maxText) < 0 }

func roomLeft(v *vector.Vector, room int) int {
	if v.Len > maxElements {
		return -1
	}
	room -= len(v.Data) + 4*len(v.Offsets)
	for _, child := range v.Children {
		room = roomLeft(child, room)
	}
	return room
}

// An extent is how large some values are: their elements at any depth, and their bytes once flat.
type extent struct{ items, bytes int }

func (e extent) plus(other extent) extent {
	return extent{e.items + other.items, e.bytes + other.bytes}
}

func extentAt(v *vector.Vector, row int) extent {
	v, row = v.Locate(row)
	return extentBetween(v, row, row+1)
}

func extentBetween(v *vector.Vector, from, to int) (e extent) {
	switch storage := v.Type.Storage(); storage {
	case vector.Bytes:
		e.bytes = 4*(to-from) + int(v.Offsets[to]-v.Offsets[from])
	case vector.Lists:
		e.bytes, from, to = 4*(to-from), int(v.Offsets[from]), int(v.Offsets[to])
		e.items = to - from
	default:
		e.bytes = storage.Width() * (to - from)
	}
	for _, child := range v.Children {
		e = e.plus(extentBetween(child, from, to))
	}
	return e
}

func isNested(v *vector.Vector) bool { return len(v.Type.Fields) > 0 }

func fitsLiteral(v *vector.Vector, row int) bool {
	return !isNested(v) || extentAt(v, row).items <= maxLiteralItems
}

// limitItems fails the rows in which the first arguments are too large for Scalars.
func (c *call) limitItems(args int) {
	if !slices.ContainsFunc(c.args[:args], isNested) {
		return
	}
	for row := range c.rows {
		var all extent
		for _, arg := range c.args[:args] {
			all = all.plus(extentAt(arg, row))
		}
		if all.items > maxScalarItems {
			c.fail(row, errTooManyItems)
		} else if all.bytes > maxText {
			c.fail(row, errTooMany)
		}
	}
}

// tooLargeToCopy reports whether writing out every so many arguments, back from the last, would multiply their size too far.
func (c *call) tooLargeToCopy(every int) bool {
	size := 0
	for i := len(c.args) - 1; i >= 0; i -= every {
		size += flatBytes(c.args[i], c.rows)
	}
	if size <= maxText {
		return false
	}
	// One copy of what is flat already only doubles it.
	seen := map[*vector.Vector]bool{}
	for i := len(c.args) - 1; i >= 0; i -= every {
		if arg := c.args[i]; arg.Form == vector.Flat && !seen[arg] {
			seen[arg], size = true, size-flatBytes(arg, c.rows)
		}
	}
	return size > maxText
}

func flatBytes(v *vector.Vector, rows int) (size int) {
	switch {
	case v.Form == vector.Flat:
		return extentBetween(v, 0, rows).bytes
	case v.Form == vector.Constant || v.Type.Storage().Width() > 0:
		return rows * extentAt(v, 0).bytes
	}
	for row := range rows {
		size += extentAt(v, row).bytes
	}
	return size
}

// copying guards an evaluator that writes out every so many of its arguments.
func copying(every int, run evaluator) evaluator {
	return func(c *call) *vector.Vector {
		if c.tooLargeToCopy(every) {
			return c.giveUp(c.out.Reset(c.expr.Type))
		}
		return run(c)
	}
}

func isTooLarge(t *vector.Type) bool { return membersLeft(t, maxMembers, maxTypeDepth) < 0 }

// membersLeft stops once nothing is, since a type that shares its parts can be of any size.
func membersLeft(t *vector.Type, members, levels int) int {
	if levels < 0 || t.Precision > maxPrecision {
		return -1
	}
	for i := 0; i < len(t.Fields) && members >= 0; i++ {
		members = membersLeft(t.Fields[i].Type, members-1, levels-1)
	}
	return members
}

func limitType(e *Expr, err error) (*Expr, error) {
	if err == nil && isTooLarge(e.Type) {
		return nil, errLargeType
	}
	return e, err
}
