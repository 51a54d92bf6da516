package explore

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/vector"
)

// explained returns a plan's lines as a result.
func (s *Session) explained(ctx context.Context, p *plan.Plan, tables *catalog) (*Result, error) {
	lines := p.Lines()
	if p.Analyze {
		var err error
		if lines, err = s.measure(ctx, p, tables); err != nil {
			return nil, err
		}
	}
	return s.newResult(&plan.Plan{Query: linesQuery(lines), Names: []string{"plan"}, Notices: p.Notices}, &catalog{})
}

func (s *Session) measure(ctx context.Context, p *plan.Plan, tables *catalog) ([]string, error) {
	result, err := s.newResult(p, tables)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for _, err := range result.Batches(ctx) {
		if err != nil {
			return nil, err
		}
	}
	return append(p.Measured(result.cursor.Steps()), result.Stats().lines()...), nil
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
