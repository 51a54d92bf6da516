package xlsx

import (
	"context"
	"encoding/binary"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

const (
	blockRows  = 1 << 15
	blockBytes = 2 << 20
)

// block is some rows of a sheet. Each column has only its filled cells: a row, a length and the text of each.
type block struct {
	rows, size int64
	columns    map[int][]byte
}

func (b *block) add(column int, value []byte) {
	old := b.columns[column]
	cells := append(binary.AppendUvarint(binary.AppendUvarint(old, uint64(b.rows)), uint64(len(value))), value...)
	b.columns[column], b.size = cells, b.size+int64(cap(cells)-cap(old))
}

// eachBlock gathers a layout's rows, the same way each time.
func (w *workbook) eachBlock(ctx context.Context, s sheet, l *layout, see func(*row), visit func(*block) error) error {
	b, filled, largest, next := &block{columns: map[int][]byte{}}, 0, int64(0), l.firstRow
	err := w.eachRow(ctx, s, func(r *row) error {
		if r.number < l.firstRow || !l.keepEmpty && len(r.cells)+r.uncached == 0 {
			return nil
		}
		if l.keepEmpty {
			// A sheet need not list a row that has nothing.
			if r.number > mostRows {
				return damaged("row %d is past the last that a sheet can have", r.number)
			}
			b.rows, next = b.rows+int64(r.number-next), r.number+1
		}
		see(r)
		for _, c := range r.cells {
			b.add(c.column, r.value(c))
		}
		for _, column := range r.blanks {
			b.add(column, nil)
		}
		if b.rows++; b.size > largest {
			if err := w.spend(int(b.size - largest)); err != nil {
				return err
			}
			largest = b.size
		}
		if filled += len(r.text) + 4*len(r.cells); b.rows < blockRows && filled < blockBytes {
			return nil
		}
		full := b
		b, filled = &block{columns: map[int][]byte{}}, 0
		return visit(full)
	})
	if err == nil && b.rows > 0 {
		err = visit(b)
	}
	return err
}

// decoder goes through one column of a block.
type decoder struct {
	cells  []byte
	values vector.Vector
	typ    infer.Reading
}

func (d *decoder) Read(_ context.Context, rows source.RowRange, pick []int32) (*vector.Vector, error) {
	v, count := d.values.Reset(d.typ.Type), int(rows.End-rows.Start)
	if pick != nil {
		count = len(pick)
	}
	for i := range count {
		row := rows.Start + int64(i)
		if pick != nil {
			row = rows.Start + int64(pick[i])
		}
		if value := d.seek(row); value == nil || len(value) == 0 && v.Type.Kind != vector.String {
			v.AppendNulls(1)
		} else if len(value) == 0 {
			v.EndRow()
		} else if !d.typ.Append(v, value) {
			return nil, textfile.ErrChanged
		}
	}
	return v, nil
}

// seek returns nil for an empty cell.
func (d *decoder) seek(wanted int64) []byte {
	for len(d.cells) > 0 {
		row, n := binary.Uvarint(d.cells)
		if int64(row) > wanted {
			break
		}
		size, m := binary.Uvarint(d.cells[n:])
		value := d.cells[n+m:][:size]
		if d.cells = d.cells[n+m+len(value):]; int64(row) == wanted {
			return value
		}
	}
	return nil
}

func (*decoder) Close() {}
