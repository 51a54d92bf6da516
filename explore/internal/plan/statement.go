package plan

import (
	"context"
	"slices"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// Catalog holds the tables that a statement may read.
type Catalog interface {
	Tables() []string
	// Qualified has a second name, or "", for each of Tables.
	Qualified() []string
	// Outline is Snapshot, except that its files may have to be listed yet.
	Outline(ctx context.Context, name string) (*source.Snapshot, error)
	// Snapshot takes a name exactly as Tables spells it.
	Snapshot(ctx context.Context, name string) (*source.Snapshot, error)
	// Versioned returns nil for a table without a history.
	Versioned(name string) source.Versioned
}

func (p *planner) statement(statement sql.Statement) *relation {
	switch s := statement.(type) {
	case *sql.Query:
		return p.query(s)
	case *sql.Describe:
		return p.describe(s)
	case *sql.Show:
		return p.show(s)
	case *sql.CreateView:
		p.refuse(s, "CREATE VIEW")
	case *sql.DropView:
		p.refuse(s, "DROP VIEW")
	}
	p.refuse(statement, "CALL")
	return nil
}

func (p *planner) show(s *sql.Show) *relation {
	switch {
	case s.What != "TABLES":
		p.refuse(s, "SHOW "+s.What)
	case s.Like != nil:
		p.refuse(s.Like, "SHOW TABLES LIKE")
	}
	var rows [][]vector.Scalar
	for _, name := range slices.Sorted(slices.Values(p.tablesIn(s.In))) {
		rows = append(rows, []vector.Scalar{vector.StringOf(""), vector.StringOf(name), vector.BooleanOf(true)})
	}
	return valuesOf([]vector.Field{
		{Name: "namespace", Type: varchar}, {Name: "tableName", Type: varchar}, {Name: "isTemporary", Type: vector.Of(vector.Boolean)},
	}, rows)
}
