package textfile

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Shelvable is a Dialect whose Survey calls Piece.Use. The statement that waits for the survey then need not read the text again.
type Shelvable interface {
	// Decoding is the same for two dialects of a file only if Records.Read gives the same values, apart from a decimal's precision.
	Decoding(column int) string
	Type(column int) *vector.Type
}

// shelfName holds all that decides a column's values, so what was shelved before the column widened is never found.
func shelfName(dialect Shelvable, column int, start, end int64) string {
	return fmt.Sprint(start, end, column, dialect.Decoding(column))
}

// shelver decodes some columns of each chunk that a survey passes, until the shelf is full.
type shelver struct {
	shelf   source.Shelf
	columns []int
	rows    []int32
	values  vector.Vector
}

func (s *shelver) shelve(ctx context.Context, dialect Shelvable, records Records, start int64, p *Piece) {
	rows := rowList(&s.rows, source.RowRange{End: int64(p.Rows)}, nil)
	for _, column := range s.columns {
		// What cannot be decoded now is left to the statement.
		if t := dialect.Type(column); t.Kind == vector.Null || records.Read(ctx, s.values.Reset(t), column, rows) != nil {
			continue
		}
		if !s.shelf.Put(shelfName(dialect, column, start, start+int64(p.Used)), &s.values) {
			s.columns = nil
			return
		}
	}
}

// unshelve returns a column of a chunk as its survey left it, or nil.
func (f *file) unshelve(r *source.Reader, chunk, column int, scratch *vector.Vector) *vector.Vector {
	dialect, able := f.dialect.(Shelvable)
	if !able || r.Shelf == nil {
		return nil
	}
	return r.Shelf.Get(shelfName(dialect, column, f.startOf(chunk), f.chunks[chunk].end), scratch)
}

// wantedColumns finds the columns that a survey should shelve.
func (f *file) wantedColumns(survey source.Survey) (columns []int) {
	if _, able := f.dialect.(Shelvable); !able || survey.Wanted == nil {
		return nil
	}
	for _, name := range survey.Wanted() {
		if column := vector.FieldIndex(f.Schema(), name); column >= 0 {
			columns = append(columns, column)
		}
	}
	return columns
}
