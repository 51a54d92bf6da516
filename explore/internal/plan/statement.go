package plan

import (
	"context"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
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
	// Catalogs has, for each of Tables, the name of the catalog that offers it, or "".
	Catalogs() []string
	Views() []View
	// Procedures returns those of a table's kind, or of every kind for "".
	Procedures(name string) []source.Procedure
	// Trace runs a query to its end, and returns what it read.
	Trace(ctx context.Context, query string) (*source.Footprint, error)
	Files(name string) source.FileOpener
}

func (p *planner) statement(statement sql.Statement, plan *Plan) *relation {
	switch s := statement.(type) {
	case *sql.Query:
		return p.query(s)
	case *sql.Describe:
		return p.describe(s)
	case *sql.Show:
		return p.show(s)
	case *sql.CreateView:
		return p.createView(s, plan)
	case *sql.DropView:
		return p.dropView(s, plan)
	}
	return p.callProcedure(statement.(*sql.CallProcedure))
}
