package arrow

import (
	"context"
	"slices"
	"sort"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// appendSpans reads strings or lists, whose offsets count bytes or elements.
func (a *array) appendSpans(ctx context.Context, into *vector.Vector, from, to int) error {
	offsets, err := a.buffers[0].bytes(ctx, from*a.width, (to-from+1)*a.width)
	if err != nil {
		return err
	}
	start, end := signed(offsets, a.width), signed(offsets[(to-from)*a.width:], a.width)
	base := int64(into.Offsets[into.Len])
	if start < 0 || end < start {
		return errOffsets
	}
	if end-start >= 1<<31-base {
		return vector.ErrTooLarge
	}
	if a.layout == listLayout {
		err = a.parts[0].decode(ctx, into.Children[0], int(start), int(end))
	} else if err = a.loan.Spend(int(end - start)); err == nil {
		var data []byte
		data, err = a.buffers[1].bytes(ctx, int(start), int(end-start))
		into.Data = append(into.Data, data...)
	}
	if err != nil {
		return err
	}
	for at, last := a.width, start; at < len(offsets); at += a.width {
		next := signed(offsets[at:], a.width)
		if next < last {
			return errOffsets
		}
		into.Offsets, last = append(into.Offsets, int32(base+next-start)), next
	}
	extend(into, to-from)
	return nil
}

var errOffsets = damaged("its offsets do not ascend")

// appendList reads a row of a list of fixed size, or of a list view.
func (a *array) appendList(ctx context.Context, into *vector.Vector, row int) (err error) {
	start, size := row*a.width, a.width
	if a.layout == listViewLayout {
		if start, err = a.buffers[0].integer(ctx, row, a.width); err == nil {
			size, err = a.buffers[1].integer(ctx, row, a.width)
		}
	}
	if err == nil && size != 0 {
		err = a.parts[0].decode(ctx, into.Children[0], start, start+size)
	}
	into.EndRow()
	return err
}

func (a *array) appendStructs(ctx context.Context, into *vector.Vector, from, to int) error {
	structs := into
	if a.stored != nil {
		structs = a.scratch.Reset(a.stored)
	}
	for i, part := range a.parts {
		if err := part.decode(ctx, structs.Children[i], from, to); err != nil {
			return err
		}
	}
	if extend(structs, to-from); a.stored != nil {
		return variant.UnshredWithin(into, structs, a.loan.Spend)
	}
	return nil
}

// appendUnion makes a struct in which all members but one are NULL.
func (a *array) appendUnion(ctx context.Context, into *vector.Vector, row int) error {
	id, err := a.buffers[0].integer(ctx, row, 1)
	if err == nil && a.layout == denseLayout {
		row, err = a.buffers[1].integer(ctx, row, 4)
	}
	chosen := slices.Index(a.typeIDs, int64(id))
	if err == nil && chosen < 0 {
		return damaged("a union has no type %d", id)
	}
	for i := 0; i < len(a.parts) && err == nil; i++ {
		if i == chosen {
			err = a.parts[i].decode(ctx, into.Children[i], row, row+1)
		} else {
			err = a.appendNulls(into.Children[i], 1)
		}
	}
	if err != nil {
		return err
	}
	// A union has no validity of its own.
	if into.EndRow(); into.Children[chosen].IsNull(into.Len - 1) {
		into.SetNull(into.Len - 1)
	}
	return nil
}

func (a *array) appendRuns(ctx context.Context, into *vector.Vector, from, to int) error {
	ends := a.parts[0]
	stored, err := ends.buffers[0].bytes(ctx, 0, ends.length*ends.width)
	if err != nil {
		return err
	}
	end := func(run int) int { return int(signed(stored[run*ends.width:], ends.width)) }
	first := sort.Search(ends.length, func(run int) bool { return end(run) > from })
	codes, run := make([]int32, 0, to-from), first
	for row := from; row < to; run++ {
		if run == ends.length || end(run) <= row {
			return damaged("its runs do not cover its rows")
		}
		for stop := min(end(run), to); row < stop; row++ {
			codes = append(codes, int32(run-first))
		}
	}
	values := a.scratch.Reset(into.Type)
	if err := a.parts[1].decode(ctx, values, first, run); err != nil {
		return err
	}
	return a.appendCopies(into, values, codes)
}

func (a *array) appendCopies(into, values *vector.Vector, rows []int32) error {
	for i := 0; i < len(rows) && values.Type.Storage().Width() == 0; i++ {
		if err := a.loan.Spend(filelimit.FlatSize(values, int(rows[i]), int(rows[i])+1)); err != nil {
			return err
		}
	}
	into.AppendRows(values, rows)
	return nil
}
