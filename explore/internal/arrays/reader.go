// Package arrays turns vectors into Arrow arrays.
package arrays

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore/internal/vector"
)

type reader struct {
	references atomic.Int64
	schema     *arrow.Schema
	next       func() (*vector.Batch, error, bool)
	stop       func()
	current    arrow.RecordBatch
	err        error
}

// NewReader runs through batches twice if a wide timestamp needs a unit.
func NewReader(fields []vector.Field, batches iter.Seq2[*vector.Batch, error]) (array.RecordReader, error) {
	columns := newColumns(fields)
	// A type that Arrow lacks fails here, before any row is read.
	schema, err := schemaOf(columns)
	if err == nil && slices.ContainsFunc(columns, (*column).holdsWide) {
		if err = survey(columns, batches); err == nil {
			schema, err = schemaOf(columns)
		}
	}
	if err != nil {
		return nil, err
	}
	r := &reader{schema: schema}
	r.next, r.stop = iter.Pull2(batches)
	r.Retain()
	return r, nil
}

// Schema gives a wide timestamp nanoseconds, whatever its values.
func Schema(fields []vector.Field) (*arrow.Schema, error) { return schemaOf(newColumns(fields)) }

func schemaOf(columns []*column) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		var err error
		if fields[i], err = c.field(); err != nil {
			return nil, vector.ColumnError(c.name, err)
		}
	}
	return arrow.NewSchema(fields, nil), nil
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.releaseCurrent()
		r.stop()
	}
}

func (r *reader) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *reader) Next() bool {
	r.releaseCurrent()
	batch, err, more := r.next()
	if more && err == nil {
		r.current, err = Record(r.schema, batch)
	}
	if err != nil {
		r.err = err
		r.stop()
	}
	return r.current != nil
}

// Record shares the buffers of a flat batch.
func Record(schema *arrow.Schema, batch *vector.Batch) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(batch.Columns))
	for i, v := range batch.Columns {
		field := schema.Field(i)
		data, err := toArrow(compact(v), field.Type)
		if err != nil {
			return nil, vector.ColumnError(field.Name, err)
		}
		arrays[i] = array.MakeFromData(data)
	}
	return array.NewRecordBatch(schema, arrays, int64(batch.Len)), nil
}
