package changes

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// analysis works out which rows of a feed's pieces remain, and as what.
type analysis struct {
	*feed
	selection exec.Selection
	filter    []*expr.Expr // over the selection's columns

	found  *outcome
	memory *memory.Account
	// singleBytes is the size of the single rows that earlier passes found.
	singleBytes int64
	// held is the events of the current pass, in parts that sort quickly.
	held      [256][]event
	heldCount int64
	sums      sieve
	images    images
	clash     *position
}

// seed keeps any file from being built to collide. No answer depends on it.
var seed = rand.Int64()

// outcome is the rows that remain.
type outcome struct {
	// whole marks the pieces that remain as they are.
	whole []bool
	// single holds the rows without a partner, by piece and kind.
	single [][asStated]*roaring64.Bitmap
	pairs  []pair // by before
	// byAfter lists the pairs' indexes in the order of their post-images.
	byAfter []int32
}

// pair is an update.
type pair struct{ before, after position }

func (o *outcome) size() int64 {
	size := pairBytes*int64(cap(o.pairs)) + 40*int64(len(o.whole))
	for i := range o.single {
		for _, rows := range o.single[i] {
			if rows != nil {
				size += int64(rows.GetSizeInBytes())
			}
		}
	}
	return size
}

func (o *outcome) add(at position, k kind) {
	rows := &o.single[at.piece()][k]
	if *rows == nil {
		*rows = roaring64.New()
	}
	(*rows).Add(at.row())
}

const (
	eventBytes = 64 // with the slack of a growing slice
	pairBytes  = 20 // with its place in byAfter
)

func (a *analysis) run(ctx context.Context) (*outcome, error) {
	budget := a.selection.Memory.Budget()
	a.memory = budget.NewAccount()
	defer a.memory.Close()
	atOnce := a.selection.Sizes().HeldChanges
	room := min(8*atOnce, budget.Limit()/4/eventBytes)
	a.found = &outcome{whole: a.unread(atOnce), single: make([][asStated]*roaring64.Bitmap, len(a.pieces))}

	// Events are held until there prove to be too many, and from then on only summed.
	err := a.read(ctx, func(events []event) error {
		if !a.keyed() {
			a.images.observe(a.feed, events)
		}
		if a.sums == nil && a.heldCount+int64(len(events)) > min(atOnce, room) {
			a.sums = make(sieve, min(atOnce, room)/2+1)
			for i := range a.held {
				a.sums.add(a.held[i])
			}
			a.release()
		}
		if a.sums == nil {
			return a.hold(events)
		}
		a.sums.add(events)
		return a.account(0)
	})
	if err == nil && a.sums == nil {
		err = a.resolveHeld(ctx)
	} else if err == nil {
		err = a.resolveSieved(ctx, room)
	}
	if err == nil {
		err = a.finish(ctx)
	}
	return a.found, err
}

// unread marks the pieces that need no analysis. With a key they are read all
// the same, to check it, unless they have more than the given rows.
func (a *analysis) unread(mostChecked int64) []bool {
	marks := a.oneSided()
	var rows int64
	for i, p := range a.pieces {
		if marks[i] {
			rows += max(p.file.LiveRows(), 0)
		}
	}
	if !a.selection.Shortcuts() || a.Key != nil && rows <= mostChecked {
		clear(marks)
	}
	return marks
}

// resolveSieved reads the pieces again for each set of buckets that fits in the room.
func (a *analysis) resolveSieved(ctx context.Context, room int64) error {
	for pass := range a.sums.plan(room) {
		err := a.read(ctx, func(events []event) error {
			wanted := events[:0]
			for _, e := range events {
				switch turn := a.sums.bucket(e).pass; {
				case turn == pass:
					wanted = append(wanted, e)
				case turn == unopposed && pass == 0:
					a.found.add(e.position(), e.kind())
				}
			}
			return a.hold(wanted)
		})
		if err == nil {
			err = a.resolveHeld(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// account reserves what the analysis has, after a change in the number of events held.
func (a *analysis) account(events int) error {
	a.heldCount += int64(events)
	size := a.heldCount*eventBytes + int64(len(a.sums))*bucketBytes + a.singleBytes + pairBytes*int64(cap(a.found.pairs)) + a.images.size()
	if err := a.memory.Hold(size); err != nil {
		return tooMany(err)
	}
	return nil
}

func (a *analysis) hold(events []event) error {
	if err := a.account(len(events)); err != nil {
		return err
	}
	for _, e := range events {
		part := &a.held[e.identity.B%uint64(len(a.held))]
		*part = append(*part, e)
	}
	return nil
}

func (a *analysis) release() { a.held, a.heldCount = [len(a.held)][]event{}, 0 }

func (a *analysis) resolveHeld(ctx context.Context) error {
	for i, events := range &a.held {
		if err := sortPaced(ctx, events, compareEvents); err != nil {
			return err
		}
		for history := range runs(events, func(e event) vector.Digest { return e.identity }) {
			if a.keyed() {
				a.resolveRow(history)
			} else {
				a.resolveValue(history)
			}
		}
		a.held[i] = nil
		if err := a.account(-len(events)); err != nil {
			return err
		}
	}
	a.singleBytes = a.found.size() - pairBytes*int64(cap(a.found.pairs))
	if a.clash != nil {
		return a.explain(ctx, *a.clash)
	}
	return nil
}

func (a *analysis) finish(ctx context.Context) error {
	if err := a.images.settle(ctx, a.found); err != nil {
		return err
	}
	pairs := a.found.pairs
	if err := sortPaced(ctx, pairs, func(x, y pair) int { return cmp.Compare(x.before, y.before) }); err != nil {
		return err
	}
	for i := range a.found.single {
		for _, rows := range a.found.single[i] {
			if rows != nil {
				rows.RunOptimize()
			}
		}
	}
	var err error
	a.found.byAfter, err = orderByAfter(ctx, pairs)
	return err
}

func orderByAfter(ctx context.Context, pairs []pair) ([]int32, error) {
	order := make([]int32, len(pairs))
	for i := range order {
		order[i] = int32(i)
	}
	return order, sortPaced(ctx, order, func(x, y int32) int { return cmp.Compare(pairs[x].after, pairs[y].after) })
}

// sortPaced can be cancelled: a sort whose items are all equal ends quickly.
func sortPaced[T any](ctx context.Context, items []T, compare func(a, b T) int) error {
	err, calls := pace.Check(ctx), 0
	slices.SortFunc(items, func(a, b T) int {
		if calls++; calls&0xFFFF == 0 && err == nil {
			err = pace.Check(ctx)
		}
		if err != nil {
			return 0
		}
		return compare(a, b)
	})
	return err
}

// runs yields each stretch of items that have the same key.
func runs[T any, K comparable](items []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			first := key(items[start])
			for end++; end < len(items) && key(items[end]) == first; {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
		}
	}
}
