package arrow

import (
	"context"
	"math"
	"slices"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
)

// array is a field's values in one batch.
type array struct {
	*field
	loan   *loan
	length int
	// validity is nil if no row is NULL. The other buffers follow it.
	validity *buffer
	buffers  []*buffer
	parts    []*array
	// entries are a dictionary's, and then NULL.
	entries *vector.Vector
	scratch vector.Vector
}

func (l *loan) open(ctx context.Context, batch *message, f *field, scattered bool) (*array, error) {
	ranges, err := batch.locate(f)
	if err != nil {
		return nil, err
	}
	a := &array{field: f, loan: l, length: int(batch.nodes[2*f.node])}
	if a.length < 0 || a.length > math.MaxInt32 {
		return nil, damaged("a batch states %d values", a.length)
	}
	for i, stored := range ranges {
		isData, isValidity := f.layout == viewLayout && i >= bufferCounts[viewLayout], i == 0 && f.layout != sparseLayout && f.layout != denseLayout
		b := &buffer{reader: l.reader, stored: stored, codec: batch.codec, scattered: scattered || isData}
		if l.buffers = append(l.buffers, b); !isValidity {
			a.buffers = append(a.buffers, b)
		} else if batch.nodes[2*f.node+1] != 0 && stored.End > stored.Start {
			a.validity = b
		}
	}
	for i, child := range f.children {
		part, err := l.open(ctx, batch, child, scattered || f.layout == listViewLayout || f.layout == runLayout && i == 0)
		if err != nil {
			return nil, err
		}
		a.parts = append(a.parts, part)
	}
	if f.layout == codedLayout {
		a.entries, err = l.dictionary(ctx, batch.dictionaries[f.dictionary], f.values)
	}
	if f.unsupported != nil {
		err = f.unsupported
	}
	return a, err
}

// dictionary decodes a dictionary's last message and those that it adds to. A column that is all NULL may have none.
func (l *loan) dictionary(ctx context.Context, last *message, values *field) (*vector.Vector, error) {
	var pieces []*message
	for m := last; m != nil; m = m.earlier {
		pieces = append(pieces, m)
	}
	key := l.reader.Key("dictionary "+values.typ.String(), 0, 0)
	if last != nil {
		key.Start = last.body.Start
	}
	if cached, ok := l.reader.Cache.Get(key).(*vector.Vector); ok {
		return cached, nil
	}
	entries, own := vector.New(values.typ), newLoan(l.reader)
	defer own.Close()
	for _, piece := range slices.Backward(pieces) {
		a, err := own.open(ctx, piece, values, false)
		if err == nil {
			err = a.decode(ctx, entries, 0, int(piece.rows))
		}
		if err != nil {
			return nil, err
		}
	}
	entries.AppendNulls(1)
	if own.Close(); l.reader.Cache.Put(key, entries, entries.Memory()) {
		return entries, nil
	}
	return entries, l.Spend(int(entries.Memory()))
}

// eachRun splits rows where they change between NULL and not. What lies under a NULL is undefined, so it is never looked at.
func (a *array) eachRun(ctx context.Context, from, to int, visit func(from, to int, valid bool) error) error {
	if from < 0 || from > to || to > a.length {
		return damaged("rows %d to %d are wanted of an array of %d", from, to, a.length)
	}
	if a.validity == nil || from == to {
		return visit(from, to, true)
	}
	skipped := from / 8
	bits, err := a.validity.bytes(ctx, skipped, (to+7)/8-skipped)
	for err == nil && from < to {
		end, bit := from+1, bits[from/8-skipped]>>(from%8)&1
		for end < to && bits[end/8-skipped]>>(end%8)&1 == bit {
			end++
		}
		err, from = visit(from, end, bit == 1), end
	}
	return err
}

// piece is how many values are decoded between two turns of the event loop.
const piece = 1 << 16

// decode appends rows to a flat vector.
func (a *array) decode(ctx context.Context, into *vector.Vector, from, to int) error {
	if to-from > filelimit.Values && to <= a.length {
		return filelimit.CheckCount("a dictionary or a stretch of lists", int64(to-from), "values", filelimit.Values)
	}
	for ; to-from > piece && to <= a.length; from += piece {
		if err := a.decode(ctx, into, from, from+piece); err != nil {
			return err
		}
		if err := pace.Check(ctx); err != nil {
			return err
		}
	}
	return a.eachRun(ctx, from, to, func(from, to int, valid bool) error {
		if !valid || a.layout == nullLayout {
			return a.appendNulls(into, to-from)
		}
		if err := a.loan.Spend((to - from) * max(a.typ.Storage().Width(), 4)); err != nil || from == to {
			return err
		}
		return a.appendValid(ctx, into, from, to)
	})
}

func (a *array) appendNulls(into *vector.Vector, n int) error {
	err := a.loan.Spend(n * filelimit.NullSize(into.Type))
	if err == nil {
		into.AppendNulls(n)
	}
	return err
}

func (a *array) appendValid(ctx context.Context, into *vector.Vector, from, to int) error {
	switch a.layout {
	case bitLayout:
		bits, err := a.buffers[0].bytes(ctx, from/8, (to+7)/8-from/8)
		if err != nil {
			return err
		}
		for i, out := 0, extend(into, to-from); i < len(out); i++ {
			out[i] = bits[(from%8+i)/8] >> ((from + i) % 8) & 1
		}
		return nil
	case fixedLayout:
		return a.appendFixed(ctx, into, from, to)
	case bytesLayout, listLayout:
		return a.appendSpans(ctx, into, from, to)
	case viewLayout:
		return a.appendViews(ctx, into, from, to)
	case structLayout:
		return a.appendStructs(ctx, into, from, to)
	case runLayout:
		return a.appendRuns(ctx, into, from, to)
	case codedLayout:
		codes, err := a.codes(ctx, a.scratch.Codes[:0], from, to)
		if a.scratch.Codes = codes; err != nil {
			return err
		}
		return a.appendCopies(into, a.entries, codes)
	case sparseLayout, denseLayout:
		return eachRow(from, to, func(row int) error { return a.appendUnion(ctx, into, row) })
	}
	return eachRow(from, to, func(row int) error { return a.appendList(ctx, into, row) })
}

func eachRow(from, to int, visit func(row int) error) (err error) {
	for row := from; row < to && err == nil; row++ {
		err = visit(row)
	}
	return err
}

func (a *array) appendFixed(ctx context.Context, into *vector.Vector, from, to int) error {
	stored, err := a.buffers[0].bytes(ctx, from*a.width, (to-from)*a.width)
	switch {
	case err != nil:
		return err
	case a.convert != nil:
		return a.convert(into, stored, a.width)
	case a.typ.Storage() != vector.Bytes:
		copy(extend(into, to-from), stored)
		return nil
	}
	if err := a.loan.Spend(len(stored)); err != nil {
		return err
	}
	for i := range to - from {
		into.AppendBytes(stored[i*a.width:][:a.width])
	}
	return nil
}

// appendViews reads strings that lie in their view if they are short, and else in one of the data buffers.
func (a *array) appendViews(ctx context.Context, into *vector.Vector, from, to int) error {
	const longestInline = 12
	views, err := a.buffers[0].bytes(ctx, from*a.width, (to-from)*a.width)
	if err != nil {
		return err
	}
	for view := range slices.Chunk(views, a.width) {
		var value []byte
		switch size, index := int(signed(view, 4)), int(signed(view[8:], 4)); {
		case size >= 0 && size <= longestInline:
			value = view[4:][:size]
		case index < 0 || index+1 >= len(a.buffers):
			return damaged("a view points to a buffer that its batch lacks")
		default:
			if value, err = a.buffers[index+1].bytes(ctx, int(signed(view[12:], 4)), size); err != nil {
				return err
			}
		}
		if err := a.loan.Spend(len(value)); err != nil {
			return err
		}
		into.AppendBytes(value)
	}
	return nil
}

// codes appends each row's place in the entries.
func (a *array) codes(ctx context.Context, codes []int32, from, to int) ([]int32, error) {
	null := int32(a.entries.Len - 1)
	err := a.eachRun(ctx, from, to, func(from, to int, valid bool) error {
		if !valid {
			for range to - from {
				codes = append(codes, null)
			}
			return nil
		}
		stored, err := a.buffers[0].bytes(ctx, from*a.width, (to-from)*a.width)
		for at := 0; at < len(stored); at += a.width {
			// Codes may be unsigned, and none is negative.
			code := uint64(signed(stored[at:], a.width)) & (1<<(8*a.width) - 1)
			if code >= uint64(null) {
				return damaged("the code %d is outside a dictionary of %d entries", code, null)
			}
			codes = append(codes, int32(code))
		}
		return err
	})
	return codes, err
}
