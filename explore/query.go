package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
)

// SQLError is a fault at a place in a statement.
type SQLError struct {
	Message string
	// Line and Column count from 1, in characters.
	Line, Column int
	// Start and End are byte offsets.
	Start, End int
}

func (e *SQLError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// Query plans one statement. Except under EXPLAIN ANALYZE, no data is read
// until the result is asked for rows or their count. The caller closes the result.
func (s *Session) Query(ctx context.Context, statement string) (*Result, error) {
	return s.query(ctx, statement, false)
}

func (s *Session) query(ctx context.Context, statement string, preview bool) (*Result, error) {
	s.mu.Lock()
	tables := &catalog{tables: slices.Clone(s.tables), preview: preview, outlines: s.env.Shortcuts}
	s.mu.Unlock()
	var p *plan.Plan
	build := func() (err error) {
		p, err = plan.Build(ctx, statement, tables, plan.Engine{Node: s.node})
		return err
	}
	err := pace.Guard(build)
	if _, moved := errors.AsType[*source.MovedError](err); moved {
		tables.outlines = false
		err = pace.Guard(build)
	}
	if fault, ok := errors.AsType[*sql.Error](err); ok {
		return nil, &SQLError{Message: fault.Message, Line: fault.Line, Column: fault.Column, Start: fault.Start, End: fault.End}
	} else if err != nil {
		return nil, err
	}
	if !p.Explain {
		return s.newResult(p, tables)
	}
	return s.explained(ctx, p, tables)
}
