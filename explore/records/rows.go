package records

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"lakeglass/explore"
	"lakeglass/explore/internal/vector"
)

// Record is one row, by column name. It holds what decoding the row's JSON gives,
// with numbers as json.Number, so marshalling it keeps every digit.
type Record map[string]any

// Rows reads a result one record at a time. It holds a few batches, however long the result. One goroutine uses it.
type Rows struct {
	columns []explore.Column
	next    func() (*explore.Batch, error, bool)
	stop    func()
	batch   *explore.Batch
	row     int
	err     error
	cell    []byte
}

// NewRows starts before the first row. Close it before closing the result.
func NewRows(ctx context.Context, result *explore.Result) *Rows {
	r, seen := &Rows{columns: result.Columns()}, map[string]bool{}
	r.next, r.stop = iter.Pull2(result.Batches(ctx))
	for _, column := range r.columns {
		if seen[column.Name] {
			r.err = vector.ColumnError(column.Name, errors.New("a record cannot have the name twice; rename one with AS"))
		}
		seen[column.Name] = true
	}
	return r
}

// Read returns the next record. The error is io.EOF after the last one, and only then. Any error repeats.
func (r *Rows) Read() (Record, error) {
	for r.err == nil && (r.batch == nil || r.row == r.batch.Len()) {
		var more bool
		r.batch, r.err, more = r.next()
		if r.row = 0; !more {
			r.err = io.EOF
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	record := make(Record, len(r.columns))
	for i, column := range r.columns {
		value, err := r.value(i)
		if err != nil {
			r.err = vector.ColumnError(column.Name, err)
			return nil, r.err
		}
		record[column.Name] = value
	}
	r.row++
	return record, nil
}

func (r *Rows) value(column int) (value any, err error) {
	if r.cell, err = r.batch.AppendJSON(r.cell[:0], r.row, column); err != nil {
		return nil, err
	}
	// A decoder for each cell would take most of the time.
	switch first := r.cell[0]; {
	case first == '-' || '0' <= first && first <= '9':
		return json.Number(r.cell), nil
	case first == '"' && bytes.IndexByte(r.cell, '\\') < 0:
		return string(r.cell[1 : len(r.cell)-1]), nil
	}
	decoder := json.NewDecoder(bytes.NewReader(r.cell))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// ReadN returns the next n records, or the last fewer. The error is io.EOF only when none is left.
// With any other error, it also returns the records that came before it.
func (r *Rows) ReadN(n int) (records []Record, err error) {
	for len(records) < n {
		record, err := r.Read()
		if errors.Is(err, io.EOF) && len(records) > 0 {
			break
		} else if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Close stops the reading. Read then fails.
func (r *Rows) Close() {
	if r.stop(); r.err == nil {
		r.err = errors.New("the rows were closed")
	}
}
