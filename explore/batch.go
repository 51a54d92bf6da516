package explore

import (
	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// Column describes a column of a table or result.
type Column struct {
	Name string
	// Type is spelled as in SQL: "bigint", "decimal(15,2)", "array<string>".
	Type string
	// Family is "boolean", "integer", "decimal", "float", "string", "binary",
	// "date", "time", "timestamp", "nested" or "other".
	Family string
	// Sortable says whether ORDER BY takes the column.
	Sortable bool
}

var families = map[vector.Kind]string{
	vector.Boolean: "boolean", vector.Decimal: "decimal", vector.Float32: "float", vector.Float64: "float",
	vector.String: "string", vector.Binary: "binary", vector.Date: "date", vector.Time: "time", vector.Timestamp: "timestamp",
	vector.List: "nested", vector.Map: "nested", vector.Struct: "nested", vector.Variant: "nested",
}

func newColumn(name string, t *vector.Type) Column {
	family, listed := families[t.Kind]
	if t.IsInteger() {
		family = "integer"
	} else if !listed {
		family = "other"
	}
	return Column{Name: name, Type: t.String(), Family: family, Sortable: t.Orderable()}
}

// Batch is consecutive rows of a result.
type Batch access.Batch

func wrap(vectors *vector.Batch) *Batch { return (*Batch)(access.NewBatch(vectors)) }
func (b *Batch) vectors() *vector.Batch { return access.Vectors((*access.Batch)(b)) }

// Len is the number of rows.
func (b *Batch) Len() int { return b.vectors().Len }

// IsNull reports whether a cell is NULL.
func (b *Batch) IsNull(row, column int) bool { return b.vectors().Columns[column].IsNull(row) }

// AppendText appends a cell's exact text; for NULL, that word. It fails only on a damaged variant or geometry.
func (b *Batch) AppendText(dst []byte, row, column int) ([]byte, error) {
	return text.AppendText(dst, b.vectors().Columns[column], row)
}

// AppendJSON appends a cell as JSON, with every digit of a number.
func (b *Batch) AppendJSON(dst []byte, row, column int) ([]byte, error) {
	return text.AppendJSON(dst, b.vectors().Columns[column], row)
}
