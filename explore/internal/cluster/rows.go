// Package cluster is the engine's side of Spark: its tables, the cursors over its answers, and the checks on what is sent.
// It speaks SQL through a source.Cluster, and so runs in the browser too. docs/spark.md has the rules.
package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Fetch runs a query, and gives its rows the types that the engine worked out for it. Received is told what each piece cost.
func Fetch(ctx context.Context, link source.Cluster, query string, types []*vector.Type, received func(bytes int64), emit func(*vector.Batch) error) error {
	return link.Read(ctx, query, func(piece source.Piece) error {
		received(piece.Bytes)
		if piece.Batch.Len == 0 {
			return nil
		} else if len(piece.Batch.Columns) != max(len(types), 1) {
			return fmt.Errorf("the answer from Spark has %d columns in place of %d; if the table has changed, refresh it", len(piece.Batch.Columns), len(types))
		}
		batch := &vector.Batch{Len: piece.Batch.Len, Columns: piece.Batch.Columns[:len(types)]}
		for i, want := range types {
			if batch.Columns[i].Type.Equal(want) {
				continue
			}
			var err error
			if batch.Columns[i], err = exec.Converted(batch.Columns[i], want); err != nil {
				return fmt.Errorf("column %d of the answer from Spark: %w", i+1, err)
			}
		}
		return emit(batch)
	})
}

// record is a row of a small answer, by column name.
type record map[string]vector.Scalar

// records runs a statement whose rows are few, and also returns its columns.
func records(ctx context.Context, link source.Cluster, statement string) (all []record, schema []vector.Field, err error) {
	err = link.Read(ctx, statement, func(piece source.Piece) error {
		schema = nil
		for i, column := range piece.Batch.Columns {
			schema = append(schema, vector.Field{Name: piece.Names[i], Type: column.Type})
		}
		for row := range piece.Batch.Len {
			r := record{}
			for i, column := range piece.Batch.Columns {
				if !column.IsNull(row) {
					r[piece.Names[i]] = column.Get(row)
				}
			}
			all = append(all, r)
		}
		return nil
	})
	return all, schema, err
}

func oneRecord(ctx context.Context, link source.Cluster, statement string) (record, error) {
	all, _, err := records(ctx, link, statement)
	if err != nil {
		return nil, err
	} else if len(all) != 1 {
		return nil, fmt.Errorf("the answer from Spark has %d rows in place of one", len(all))
	}
	return all[0], nil
}

func schemaOf(ctx context.Context, link source.Cluster, from string) ([]vector.Field, error) {
	_, schema, err := records(ctx, link, "SELECT * FROM "+from+" LIMIT 0")
	return schema, err
}

func (r record) text(name string) string { return string(r[name].Bytes) }

func (r record) number(name string) int64 {
	if value, ok := r[name]; ok {
		return value.Int
	}
	return source.Unknown
}

func (r record) time(name string) time.Time {
	if value, ok := r[name]; ok {
		return time.UnixMicro(value.Int).UTC()
	}
	return time.Time{}
}

func (r record) list(name string) (texts []string) {
	for _, item := range r[name].Items {
		texts = append(texts, string(item.Bytes))
	}
	return texts
}

func (r record) properties(name string) []source.Property {
	values := map[string]string{}
	for _, entry := range r[name].Items {
		values[string(entry.Items[0].Bytes)] = string(entry.Items[1].Bytes)
	}
	return source.Properties(values)
}

func valueOf(properties []source.Property, name string) string {
	if i := slices.IndexFunc(properties, func(p source.Property) bool { return p.Name == name }); i >= 0 {
		return properties[i].Value
	}
	return ""
}
