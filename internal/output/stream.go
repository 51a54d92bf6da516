package output

import (
	"context"
	"io"
	"slices"

	"lakeglass/explore"
)

// tableStream starts another table, after an empty line, where the columns change.
type tableStream struct {
	w     io.Writer
	table *tableWriter
}

func (s *tableStream) Append(ctx context.Context, result *explore.Result) (restarted bool, err error) {
	columns := columnsOf(result)
	if restarted = s.table != nil && !slices.Equal(columns, s.table.columns); restarted {
		if err := s.Finish(); err != nil {
			return true, err
		}
		if _, err := io.WriteString(s.w, "\n"); err != nil {
			return true, err
		}
	}
	if s.table == nil {
		s.table = newTable(s.w, columns)
	}
	if err := s.table.writeAll(ctx, result); err != nil {
		return restarted, err
	}
	return restarted, s.table.Flush()
}

func (s *tableStream) Finish() error {
	table := s.table
	if s.table = nil; table == nil {
		return nil
	}
	return table.Finish()
}

func columnsOf(result *explore.Result) (columns []column) {
	for _, each := range result.Columns() {
		numeric := slices.Contains([]string{"integer", "decimal", "float"}, each.Family)
		columns = append(columns, column{Name: each.Name, Type: each.Type, Numeric: numeric})
	}
	return columns
}

func (t *tableWriter) writeAll(ctx context.Context, result *explore.Result) error {
	for rows, err := range result.Batches(ctx) {
		if err == nil {
			err = t.Write(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
