package iceberg

import (
	"encoding/binary"
	"math"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
)

// metrics is a file's counts and bounds, packed, since a table has them for each column of each file.
// Each is a tag, made of its field's id and its sort, then a length and a value.
type metrics []byte

const (
	nullsMetric = iota
	nansMetric
	lowerMetric
	upperMetric
	metricSorts
)

func packMetrics(nulls, nans []keyed[int64], lower, upper []keyed[[]byte]) metrics {
	var packed []byte
	add := func(id int32, sort int, value []byte) {
		packed = binary.AppendVarint(packed, int64(id)*metricSorts+int64(sort))
		packed = append(binary.AppendUvarint(packed, uint64(len(value))), value...)
	}
	var number [binary.MaxVarintLen64]byte
	for sort, counts := range [][]keyed[int64]{nulls, nans} {
		for _, count := range counts {
			add(count.ID, nullsMetric+sort, binary.AppendVarint(number[:0], count.Value))
		}
	}
	for sort, bounds := range [][]keyed[[]byte]{lower, upper} {
		for _, bound := range bounds {
			add(bound.ID, lowerMetric+sort, bound.Value)
		}
	}
	return append(make(metrics, 0, len(packed)), packed...)
}

// of returns a field's metrics by sort, nil for those that are not stated.
func (m metrics) of(id int32) (found [metricSorts][]byte) {
	for len(m) > 0 {
		tag, n := binary.Varint(m)
		length, more := binary.Uvarint(m[n:])
		start := n + more
		end := start + int(length)
		if sort := tag - int64(id)*metricSorts; sort >= 0 && sort < metricSorts {
			found[sort] = m[start:end:end]
		}
		m = m[end:]
	}
	return found
}

// stats returns what a file's metrics say of a column, over all its stored rows.
func (v *view) stats(e *entry, c located) expr.Stats {
	stats := expr.NoStats(e.rows)
	// A file without field ids was measured under the name mapping of its day.
	if len(c.typ.Fields) > 0 || c.typ.Kind == vector.Variant || v.misnumbered || v.aliases != nil && len(v.aliases[c.ID]) == 0 {
		return stats
	}
	found := e.metrics.of(c.ID)
	count := func(sort int) int64 {
		if n, size := binary.Varint(found[sort]); size > 0 && n >= 0 && n <= e.rows {
			return n
		}
		return unknown
	}
	// Writers disagree on whether a member of a NULL struct counts as NULL.
	if stats.NaNs = count(nansMetric); len(c.path) == 1 {
		stats.Nulls = count(nullsMetric)
	}
	// The bounds of an imported file's timestamps may be in that file's unit.
	if v.aliases == nil || c.typ.Kind != vector.Timestamp && c.typ.Kind != vector.Time {
		setBounds(&stats, c.typ, found[lowerMetric], found[upperMetric])
	}
	return stats
}

// setBounds leaves them inexact: the specification promises only that they enclose the values.
func setBounds(stats *expr.Stats, t *vector.Type, lower, upper []byte) {
	if !t.IsFloat() {
		stats.NaNs = 0
	}
	// Java orders UUIDs as signed numbers, and other writers as bytes.
	if lower == nil || upper == nil || t.Kind == vector.UUID {
		return
	}
	least, hasLeast := decodeValue(t, lower)
	greatest, hasGreatest := decodeValue(t, upper)
	if hasLeast && hasGreatest && !math.IsNaN(least.Float) && !math.IsNaN(greatest.Float) && vector.Compare(least, greatest) <= 0 {
		stats.HasBounds, stats.Min, stats.Max = true, least, greatest
	}
}

// fileStats is the source.FileStats of a data file.
type fileStats struct {
	view  *view
	entry *entry
	file  *source.DataFile
}

func (s *fileStats) Column(path source.Path, t *vector.Type) expr.Stats {
	c := s.view.find(path)
	if c == nil {
		return expr.NoStats(s.entry.rows)
	}
	stats := narrowByPartitions(s.view.stats(s.entry, located{c, path}), s.file.Partitions, path, t)
	if s.file.Deletes != nil {
		stats = source.OfSomeRows(stats)
	}
	return stats
}

// partitionField is a field of a spec whose transform is known and whose column the view has.
type partitionField struct {
	located
	transform transform.Transform
	// at is its place in the spec.
	at int
}

func (v *view) partitionFields(s *spec) (fields []partitionField) {
	for at, field := range s.Fields {
		c, has := v.byID[field.source()]
		if t, known := transform.Parse(field.Transform); has && known && t.Kind != transform.Void && t.Accepts(c.typ) {
			fields = append(fields, partitionField{c, t, at})
		}
	}
	return fields
}

func (f partitionField) result() *vector.Type { return f.transform.Result(f.typ) }
