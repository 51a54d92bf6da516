package iceberg

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// excludes reports whether statistics prove that no row passes a scan's filter.
func (v *view) excludes(hint source.Hint, stats func(source.Path, *vector.Type) expr.Stats) bool {
	of := func(column int) expr.Stats {
		if path := hint.Columns[column]; path != nil {
			if c := v.find(path); c != nil {
				return stats(path, c.typ)
			}
		}
		return expr.NoStats(unknown)
	}
	return slices.ContainsFunc(hint.Filter, func(condition *expr.Expr) bool { return expr.Judge(condition, of) == expr.Never })
}

// manyRows stands for the rows of a manifest or a partition, where it only matters whether all, some or none are NULL.
const manyRows = 1 << 40

// excludesManifest judges by the range of each partition field's values.
func (v *view) excludesManifest(hint source.Hint, m *manifest, s *spec) bool {
	if s == nil || len(m.summaries) != len(s.Fields) || len(hint.Filter) == 0 {
		return false
	}
	fields := v.partitionFields(s)
	return v.excludes(hint, func(path source.Path, t *vector.Type) expr.Stats {
		stats := expr.NoStats(manyRows)
		for _, field := range fields {
			if slices.Equal(field.path, path) {
				stats = field.transform.Narrow(stats, t, m.summaries[field.at].stats(field.result()))
			}
		}
		return stats
	})
}

func (s summary) stats(t *vector.Type) expr.Stats {
	stats := expr.NoStats(manyRows)
	if !s.Null {
		stats.Nulls = 0
	}
	if s.NaN != nil && !*s.NaN {
		stats.NaNs = 0
	}
	// Missing bounds should mean that all are NULL, but some writers just leave them out.
	if s.Lower != nil && s.Upper != nil {
		setBounds(&stats, t, *s.Lower, *s.Upper)
	}
	return stats
}

func (v *view) excludesPartition(hint source.Hint, partitions []source.Partition) bool {
	return len(partitions) > 0 && v.excludes(hint, func(path source.Path, t *vector.Type) expr.Stats {
		return narrowByPartitions(expr.NoStats(manyRows), partitions, path, t)
	})
}

func narrowByPartitions(stats expr.Stats, partitions []source.Partition, path source.Path, t *vector.Type) expr.Stats {
	for _, p := range partitions {
		if slices.Equal(p.Column, path) {
			stats = p.Transform.Narrow(stats, t, expr.ConstantStats(p.Value, stats.Rows))
		}
	}
	return stats
}
