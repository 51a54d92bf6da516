package filewrite

import (
	"context"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

const (
	// A row group is held in memory until it ends.
	groupRows  = 1 << 20
	groupBytes = 32 << 20
	// Pages and row groups can end only between steps.
	stepRows        = 1024
	dictionaryBytes = 256 << 10
)

var parquetCodec = &zstd.Codec{Level: zstd.SpeedFastest}

type parquetWriter struct {
	file   *parquet.Writer //nolint:staticcheck // Its generic successor is for rows of a Go type, and these come by column.
	fields []vector.Field
	// pending are the leaf columns that the current step has yet to write.
	pending    []*parquet.ColumnWriter
	rows       int
	groupStart int64
	values     []parquet.Value
	// slots has a buffer for each depth of nesting.
	slots [][]slot
}

// A slot is one entry of a leaf column, on its way down the schema.
type slot struct {
	// row is its place in the vector at this depth, or absent below a NULL or an empty list.
	row                    int32
	repetition, definition int16
}

const absent = -1

func newParquet(w io.Writer, fields []vector.Field) (Writer, error) {
	schema, err := parquetSchema(fields)
	if err != nil {
		return nil, err
	}
	file := parquet.NewWriter(w, schema, parquet.Compression(parquetCodec), parquet.DictionaryMaxBytes(dictionaryBytes),
		parquet.PageBufferSize(128<<10), parquet.DataPageVersion(1), parquet.DataPageStatistics(false))
	return &parquetWriter{file: file, fields: fields}, nil
}

func (p *parquetWriter) Write(ctx context.Context, batch *vector.Batch) error {
	rows := make([]slot, 0, stepRows)
	for from := 0; from < batch.Len; from += len(rows) {
		rows = rows[:min(stepRows, batch.Len-from)]
		for i := range rows {
			rows[i].row = int32(from + i)
		}
		p.pending = p.file.ColumnWriters()
		for i, column := range batch.Columns {
			if err := p.optional(column, rows, 0, 0); err != nil {
				return vector.ColumnError(p.fields[i].Name, err)
			}
		}
		if p.rows += len(rows); p.rows >= groupRows || p.file.Size()-p.groupStart >= groupBytes {
			if err := p.file.Flush(); err != nil {
				return err
			}
			p.rows, p.groupStart = 0, p.file.Size()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetWriter) Close() error { return p.file.Close() }

func (p *parquetWriter) buffer(depth int) []slot {
	for depth >= len(p.slots) {
		p.slots = append(p.slots, nil)
	}
	return p.slots[depth][:0]
}

// optional writes values that may be NULL, inside so many lists.
func (p *parquetWriter) optional(v *vector.Vector, outer []slot, depth int, lists int16) error {
	slots := append(p.buffer(depth), outer...)
	p.slots[depth] = slots
	for i, s := range slots {
		if s.row != absent && v.Valid.Has(int(s.row)) && v.Type.Kind != vector.Null {
			slots[i].definition++
		} else {
			slots[i].row = absent
		}
	}
	return p.required(v, slots, depth+1, lists)
}

func (p *parquetWriter) required(v *vector.Vector, slots []slot, depth int, lists int16) error {
	switch v.Type.Kind {
	case vector.Struct:
		for _, member := range v.Children {
			if err := p.optional(member, slots, depth, lists); err != nil {
				return err
			}
		}
		return nil
	case vector.List:
		return p.optional(v.Children[0], p.elements(v, slots, depth, lists+1), depth+1, lists+1)
	case vector.Map:
		return p.entries(v.Children[0], p.elements(v, slots, depth, lists+1), depth+1, lists+1)
	case vector.Variant:
		return p.variants(v, slots)
	}
	return p.leaf(slots, parquetValues(v))
}

func (p *parquetWriter) elements(v *vector.Vector, outer []slot, depth int, lists int16) []slot {
	slots := p.buffer(depth)
	for _, s := range outer {
		if s.row == absent || v.Offsets[s.row] == v.Offsets[s.row+1] {
			slots = append(slots, slot{absent, s.repetition, s.definition})
			continue
		}
		for row := v.Offsets[s.row]; row < v.Offsets[s.row+1]; row++ {
			slots, s.repetition = append(slots, slot{row, s.repetition, s.definition + 1}), lists
		}
	}
	p.slots[depth] = slots
	return slots
}

func (p *parquetWriter) entries(v *vector.Vector, slots []slot, depth int, lists int16) error {
	keys, values := v.Children[0], v.Children[1]
	for _, s := range slots {
		if s.row != absent && !keys.Valid.Has(int(s.row)) {
			return errors.New("a map has a NULL key, which Parquet does not allow; cast it to STRING")
		}
	}
	if err := p.required(keys, slots, depth, lists); err != nil {
		return err
	}
	return p.optional(values, slots, depth, lists)
}

// variants writes the metadata and then the values.
func (p *parquetWriter) variants(v *vector.Vector, slots []slot) error {
	for part := range 2 {
		err := p.leaf(slots, func(row int) (parquet.Value, error) {
			metadata, value, err := variant.Split(v.Bytes(row))
			return parquet.ByteArrayValue([2][]byte{metadata, value}[part]), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetWriter) leaf(slots []slot, at valueAt) (err error) {
	column := len(p.file.ColumnWriters()) - len(p.pending)
	p.values = vector.Resized(p.values, len(slots))
	for i, s := range slots {
		var value parquet.Value
		if s.row != absent {
			if value, err = at(int(s.row)); err != nil {
				return err
			}
		}
		p.values[i] = value.Level(int(s.repetition), int(s.definition), column)
	}
	_, err = p.pending[0].WriteRowValues(p.values)
	p.pending = p.pending[1:]
	return err
}
