package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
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
		p, err = plan.Build(ctx, statement, tables)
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
	lines := p.Lines()
	if p.Analyze {
		stats, err := s.measure(ctx, p, tables)
		if err != nil {
			return nil, err
		}
		lines = append(lines, stats.lines()...)
	}
	return s.newResult(&plan.Plan{Query: linesQuery(lines), Names: []string{"plan"}, Notices: p.Notices}, &catalog{})
}

func (s *Session) measure(ctx context.Context, p *plan.Plan, tables *catalog) (Stats, error) {
	result, err := s.newResult(p, tables)
	if err != nil {
		return Stats{}, err
	}
	defer result.Close()
	for _, err := range result.Batches(ctx) {
		if err != nil {
			return Stats{}, err
		}
	}
	return result.Stats(), nil
}

func (s Stats) lines() []string {
	read := fmt.Sprintf("Read: %s of %s", memory.Size(s.BytesRead), memory.Size(s.BytesTotal))
	if s.FromMetadata {
		read += ", metadata alone"
	}
	if s.BytesDownloaded+s.BytesSaved > 0 {
		read += fmt.Sprintf("; %s downloaded, %s saved by the cache", memory.Size(s.BytesDownloaded), memory.Size(s.BytesSaved))
	}
	return []string{
		fmt.Sprintf("Rows: %d in %.1f ms", s.Rows, s.ElapsedMs),
		read,
		fmt.Sprintf("Files: %d read, %d skipped", s.FilesRead, s.FilesSkipped),
		fmt.Sprintf("Row groups: %d read, %d skipped", s.RowGroupsRead, s.RowGroupsSkipped),
	}
}

func linesQuery(lines []string) *exec.Query {
	column := vector.New(vector.Of(vector.String))
	for _, line := range lines {
		column.AppendBytes([]byte(line))
	}
	return &exec.Query{
		Pipeline: exec.Pipeline{Source: &exec.Values{Batch: &vector.Batch{Len: len(lines), Columns: []*vector.Vector{column}}}},
		Limit:    exec.NoLimit,
		Outputs:  []*expr.Expr{expr.Column(0, "plan", column.Type)},
	}
}
