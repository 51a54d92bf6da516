package iceberg

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// targetField is the reserved field in which a file of positions names the data file.
const targetField = 2147483546

// deletion is a delete file or a deletion vector.
type deletion struct {
	*entry
	file *source.DeleteFile // nil for a vector
	// The data files that positions refer to lie from lowest to highest. Either may be nil.
	lowest, highest []byte
	// keys describes each field that equality compares.
	keys []expr.Stats
}

// deleteIndex finds the deletes that apply to a data file, by the rules of the specification's "Scan Planning".
type deleteIndex struct {
	view                  *view
	byTarget, byPartition map[string][]*deletion
	global                []*deletion
}

func (st *state) newDeleteIndex(v *view, entries []*entry) (*deleteIndex, error) {
	x := &deleteIndex{view: v, byTarget: map[string][]*deletion{}, byPartition: map[string][]*deletion{}}
	for _, e := range entries {
		d, err := v.deletion(e)
		if err != nil {
			return nil, err
		}
		target := e.target
		if target == "" && slices.Equal(d.lowest, d.highest) {
			target = string(d.lowest)
		}
		switch target = source.BarePath(target); {
		case e.content == positionDeletes && target != "":
			x.byTarget[target] = append(x.byTarget[target], d)
		case e.content == equalityDeletes && !st.spec(e.partition.spec).partitions():
			x.global = append(x.global, d)
		default:
			x.byPartition[e.partition.key] = append(x.byPartition[e.partition.key], d)
		}
	}
	return x, nil
}

func (v *view) deletion(e *entry) (*deletion, error) {
	d := &deletion{entry: e}
	switch {
	case e.content == dataContent:
		return nil, fmt.Errorf("a manifest of deletes is damaged: it lists the data file %s", e.object.Name)
	case e.isVector():
		return d, nil
	}
	d.file = &source.DeleteFile{Object: e.object, Format: e.format, Size: e.size}
	if e.content == positionDeletes {
		bounds := e.metrics.of(targetField)
		d.lowest, d.highest = bounds[lowerMetric], bounds[upperMetric]
		return d, nil
	}
	for _, id := range e.equality {
		c, has := v.byID[id]
		if !has {
			return nil, fmt.Errorf("%s: it deletes by field %d, which no schema of the table has", e.object.Name, id)
		}
		d.file.Key, d.keys = append(d.file.Key, source.KeyColumn{Path: c.path, Type: c.typ}), append(d.keys, v.stats(e, c))
	}
	return d, nil
}

// candidates returns the deletes that may apply to a data file, going by its path and partition.
func (x *deleteIndex) candidates(e *entry) []*deletion {
	return slices.Concat(x.byTarget[source.BarePath(e.path)], x.byPartition[e.partition.key], x.global)
}

// of returns nil if nothing is deleted from a data file.
func (x *deleteIndex) of(e *entry) (*source.RowSet, error) {
	var listed *deletion
	var files []*deletion
	own := keyStats{view: x.view, entry: e}
	for _, d := range x.candidates(e) {
		switch {
		case !d.appliesTo(&own):
		case !d.isVector():
			files = append(files, d)
		case listed != nil:
			return nil, fmt.Errorf("the snapshot is damaged: %s has two deletion vectors", e.object.Name)
		default:
			listed = d
		}
	}
	if listed == nil && files == nil {
		return nil, nil
	}
	set := &source.RowSet{Target: source.BarePath(e.path)}
	if listed != nil {
		if listed.rows > e.rows {
			return nil, fmt.Errorf("the snapshot is damaged: it deletes %d of the %d rows of %s", listed.rows, e.rows, e.object.Name)
		}
		// The stated size includes the length and the checksum.
		set.Count, set.Object, set.Offset, set.Size = listed.rows, listed.object, listed.offset, listed.vectorSize-8
	}
	slices.SortFunc(files, func(a, b *deletion) int { return strings.Compare(a.path, b.path) })
	for _, d := range files {
		// A vector has taken in the positions that files listed.
		if listed == nil || d.content == equalityDeletes {
			set.Files = append(set.Files, d.file)
		}
	}
	return set, nil
}

func (d *deletion) appliesTo(data *keyStats) bool {
	if d.content == positionDeletes {
		return data.entry.sequence <= d.sequence && (d.target != "" || d.mayName(data.entry.path))
	}
	if data.entry.sequence >= d.sequence {
		return false
	}
	for i, id := range d.equality {
		if !mayShare(d.keys[i], data.of(id)) {
			return false
		}
	}
	return true
}

// mayName goes by the bounds of a file of positions, if those are spelled as the path is.
func (d *deletion) mayName(path string) bool {
	start, lowest, highest := strings.TrimSuffix(path, source.BarePath(path)), string(d.lowest), string(d.highest)
	spelledAlike := func(bound string) bool { return bound == start+source.BarePath(bound) }
	return lowest == "" || highest == "" || !spelledAlike(lowest) || !spelledAlike(highest) || lowest <= path && path <= highest
}

// keyStats decodes a data file's statistics once, however many deletes they are held against.
type keyStats struct {
	view  *view
	entry *entry
	byID  map[int32]expr.Stats
}

func (k *keyStats) of(id int32) expr.Stats {
	stats, known := k.byID[id]
	if !known {
		if stats = k.view.stats(k.entry, k.view.byID[id]); k.byID == nil {
			k.byID = map[int32]expr.Stats{}
		}
		k.byID[id] = stats
	}
	return stats
}

// mayShare is false only if two columns have no value in common, NULL and NaN included.
func mayShare(a, b expr.Stats) bool {
	return a.Nulls != 0 && b.Nulls != 0 || a.NaNs != 0 && b.NaNs != 0 || !a.HasBounds || !b.HasBounds ||
		vector.Compare(a.Min, b.Max) <= 0 && vector.Compare(b.Min, a.Max) <= 0
}
