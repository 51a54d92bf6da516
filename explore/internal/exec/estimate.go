package exec

import (
	"context"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Survey is what footers and logs say of a scan.
type Survey struct {
	// Rows is how many are left once the filter has ruled out files and row groups.
	Rows int64
	// Columns has the bounds of each column over those rows, as far as they are stated.
	Columns []expr.Stats
	source.Traffic
}

// Survey reads no data, and no footer that opening the table did not.
func (n *Node) Survey(ctx context.Context, table *TableScan, filter []*expr.Expr) (Survey, error) {
	r := runner{n, newMeter(table)}.newRelation(nil)
	defer r.close()
	r.base = fragment{columns: table.Columns, filter: filter}
	if err := r.cutTable(ctx, table.Snapshot.Files); err != nil {
		return Survey{}, err
	}
	survey := Survey{Columns: make([]expr.Stats, len(table.Columns))}
	var mu sync.Mutex
	_, err := r.survey(ctx, r.shares, func(int) surveyor {
		return func(ctx context.Context, file *scan.File, s *split) (bool, error) {
			stats := make([]expr.Stats, len(survey.Columns))
			for column := range stats {
				var err error
				if stats[column], err = file.Stats(ctx, s.chunk, column); err != nil {
					return false, err
				}
			}
			mu.Lock()
			defer mu.Unlock()
			for column := range stats {
				widen(&survey.Columns[column], stats[column])
			}
			survey.Rows += s.work()
			return false, nil
		}
	})
	survey.Traffic = r.meter.read().Traffic
	return survey, err
}

func widen(all *expr.Stats, more expr.Stats) {
	if !more.HasBounds {
		return
	}
	if !all.HasBounds || vector.Compare(more.Min, all.Min) < 0 {
		all.Min = more.Min.Clone()
	}
	if !all.HasBounds || vector.Compare(more.Max, all.Max) > 0 {
		all.Max = more.Max.Clone()
	}
	all.HasBounds = true
}
