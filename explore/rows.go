package explore

import (
	"context"

	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/vector"
)

func init() {
	access.RowsOf = func(ctx context.Context, result any) vector.Rows { return result.(*Result).rows(ctx) }
}

func (r *Result) rows(ctx context.Context) vector.Rows {
	return vector.Rows{Fields: r.fields(nil), Batches: func(yield func(*vector.Batch, error) bool) {
		for batch, err := range r.Batches(ctx) {
			if err != nil {
				yield(nil, err)
			} else if !yield(batch.vectors(), nil) {
				return
			}
		}
	}}
}

// fields describes some of the columns, or all if there is no list.
func (r *Result) fields(columns []int) (fields []vector.Field) {
	for i, t := range r.types {
		fields = append(fields, vector.Field{Name: r.columns[i].Name, Type: t})
	}
	if columns == nil {
		return fields
	}
	return exec.ItemsAt(fields, columns)
}
