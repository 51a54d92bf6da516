package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// fetch returns rows in source order, up to the request's caps, and says where to go on.
func (t *task) fetch(ctx context.Context) error {
	columns, program := expr.Columns(t.outputs...), expr.Compile(t.outputs...)
	out, skip := vector.NewBatch(typesOf(t.outputs)), t.skip
	t.reply.batch = out
	most := t.take
	return t.walk(ctx, walk{
		columns: columns,
		plan: func(s split) (scan.Request, error) {
			if len(t.positions) > 0 {
				return scan.Request{Rows: rowsAt(s, t.positions), Whole: s.file != nil && !t.node.env.IsRemote(s.file.Object)}, nil
			}
			rows := source.RowRange{Start: max(s.rows.Start, t.from-s.base), End: s.rows.End}
			var seeked int64
			switch {
			case !s.counted() || rows.Start >= rows.End:
			case skip >= s.live:
				rows, seeked = source.RowRange{}, s.live
			case s.live == s.len() && s.chunk != scan.WholeFile:
				rows, seeked = seek(rows, skip, t.take-int64(out.Len))
			}
			skip -= seeked
			t.reply.count += seeked
			return scan.Request{Rows: scan.AppendRange(nil, rows)}, nil
		},
		block: func(s split) (bool, error) {
			passed := t.passed()
			skipped := min(skip, int64(len(passed)))
			skip -= skipped
			t.reply.count += skipped
			wanted := passed[skipped:]
			wanted = wanted[:min(int64(len(wanted)), t.take-int64(out.Len))]
			if len(wanted) == 0 {
				return true, nil
			}
			taken, err := t.appendRows(ctx, out, columns, program, wanted)
			if err != nil {
				return false, err
			}
			t.reply.count += int64(taken)
			if out.Len == taken && taken == scan.BlockRows && s.counted() {
				most = t.makeRoom(out, s.rows.End-t.scanner.Span.Start)
			}
			if taken == len(wanted) && int64(out.Len) < most && out.Memory() < t.bytes {
				return true, nil
			}
			t.reply.next = s.base + t.scanner.Span.Start + int64(wanted[taken-1]) + 1
			return false, nil
		},
	})
}

// makeRoom grows out, which has one block, for the rows that are sure to follow, so that they are copied only once.
// It returns the rows at which to stop.
func (t *task) makeRoom(out *vector.Batch, coming int64) int64 {
	block := max(out.Memory(), 1)
	fitting := t.bytes / 8 * 7 / block * scan.BlockRows
	rows := min(coming, t.take, fitting)
	if rows <= scan.BlockRows || t.memory.Hold(block*(rows/scan.BlockRows+2)) != nil {
		return t.take
	}
	for _, column := range out.Columns {
		column.Grow(int(rows))
	}
	if rows == fitting {
		return rows
	}
	return t.take
}

// seek narrows rows that all pass to the whole blocks around the wanted ones,
// since whole blocks are cached. It also returns how many rows that leaves behind.
func seek(rows source.RowRange, skip, take int64) (narrowed source.RowRange, seeked int64) {
	first := rows.Start + skip
	end := first + min(take, rows.End-first)
	narrowed.Start = max(rows.Start, first/scan.BlockRows*scan.BlockRows)
	narrowed.End = min(rows.End, (end+scan.BlockRows-1)/scan.BlockRows*scan.BlockRows)
	return narrowed, narrowed.Start - rows.Start
}

func rowsAt(s split, positions []int64) (rows []source.RowRange) {
	first, _ := slices.BinarySearch(positions, s.first())
	end, _ := slices.BinarySearch(positions, s.end())
	for _, position := range positions[first:end] {
		rows = scan.AppendRange(rows, source.RowRange{Start: position - s.base, End: position - s.base + 1})
	}
	return rows
}

// appendRows appends at least one of the block's given rows, and returns how many.
func (t *task) appendRows(ctx context.Context, out *vector.Batch, columns []int, program *expr.Program, rows []int32) (int, error) {
	if int64(len(rows)) == t.scanner.Span.End-t.scanner.Span.Start {
		rows = nil
	}
	batch, err := t.scanner.Take(ctx, columns, rows, true)
	if err != nil {
		return 0, err
	}
	values, err := program.Eval(batch)
	if err != nil {
		return 0, err
	}
	taken := batch.Len
	for taken > 1 && flatSize(values, ascending[:taken]) > t.bytes {
		taken /= 2
	}
	if err := t.memory.Hold(out.Memory() + flatSize(values, ascending[:taken])); err != nil {
		return 0, err
	}
	out.AppendRange(&vector.Batch{Columns: values}, 0, taken)
	return taken, nil
}

// No string of a dictionary of this many bytes is long enough to be worth looking for.
const tinyDictionary = 128

// flatSize estimates the memory of some rows once they are flat. Long strings
// cost little while they are coded, and a great deal when written out.
func flatSize(columns []*vector.Vector, rows []int32) (size int64) {
	for _, v := range columns {
		switch storage := v.Type.Storage(); {
		case storage.Width() > 0:
			size += int64(storage.Width() * len(rows))
		case v.Form == vector.Flat:
			size += v.Memory() * int64(len(rows)) / int64(max(v.Len, 1))
		case storage == vector.Bytes && len(v.Dict.Data) <= tinyDictionary:
			size += int64(4+len(v.Dict.Data)/max(v.Dict.Len-1, 1)) * int64(len(rows))
		case storage == vector.Bytes:
			for _, row := range rows {
				dict, entry := v.Locate(int(row))
				size += 4 + int64(len(dict.Bytes(entry)))
			}
		default:
			size += v.Dict.Memory() * int64(len(rows)) / int64(v.Dict.Len)
		}
	}
	return size
}
