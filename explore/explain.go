package explore

import (
	"context"
	"fmt"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/vector"
)

// explained returns a plan's lines or steps as a result.
func (s *Session) explained(ctx context.Context, p *plan.Plan, tables *catalog) (_ *Result, err error) {
	var costs map[exec.Source]exec.Step
	var stats Stats
	if p.Analyze {
		if costs, stats, err = s.measure(ctx, p, tables); err != nil {
			return nil, err
		}
	}
	if edition.Full && p.Steps {
		run := plan.Run{Steps: costs, Rows: stats.Rows, Elapsed: time.Duration(stats.ElapsedMs * float64(time.Millisecond))}
		return s.newResult(p.StepTable(run), &catalog{})
	}
	lines := p.Lines(costs)
	if p.Analyze {
		lines = append(lines, stats.lines()...)
	}
	return s.newResult(&plan.Plan{Query: linesQuery(lines), Names: []string{"plan"}, Notices: p.Notices}, &catalog{})
}

func (s *Session) measure(ctx context.Context, p *plan.Plan, tables *catalog) (map[exec.Source]exec.Step, Stats, error) {
	result, err := s.newResult(p, tables)
	if err != nil {
		return nil, Stats{}, err
	}
	defer result.Close()
	for _, err := range result.Batches(ctx) {
		if err != nil {
			return nil, Stats{}, err
		}
	}
	return result.cursor.Steps(), result.Stats(), nil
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
