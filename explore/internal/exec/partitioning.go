package exec

import (
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Partitioning says that a transform of one of a step's keys has one value in each file.
type Partitioning struct {
	Key int
	By  transform.Transform
}

// PartitionKey is a column of a table that has several files.
type PartitionKey struct {
	files  []*source.DataFile
	column source.Path
	kind   *vector.Type
}

// PartitionKeyOf reports whether e, over a source, is a column by which the source may be partitioned.
func PartitionKeyOf(s Source, e *expr.Expr) (PartitionKey, bool) {
	table, ok := s.(*TableScan)
	if !ok || table.Select != nil || e.Op != expr.OpColumn || e.Type.IsFloat() || len(table.Snapshot.Files) < 2 {
		return PartitionKey{}, false
	}
	column := table.Columns[e.Column]
	return PartitionKey{table.Snapshot.Files, column.Path, e.Type}, !column.Hidden
}

// Partitioned reports whether e, over a source, is a column with one value in each file of a table.
func Partitioned(s Source, e *expr.Expr) bool {
	key, ok := PartitionKeyOf(s, e)
	return ok && key.follows(transform.Transform{})
}

func (k PartitionKey) follows(by transform.Transform) bool {
	return !slices.ContainsFunc(k.files, func(file *source.DataFile) bool {
		_, known := groupOf(file, k.column, k.kind, by)
		return !known
	})
}

// CommonPartitioning finds a transform that has one value in each file of two tables, for keys of one type.
func CommonPartitioning(a, b PartitionKey) (by transform.Transform, ok bool) {
	if a.follows(by) && b.follows(by) {
		return by, true
	}
	if !edition.Full {
		return by, false
	}
	// Starting from the identity covers a first file that is partitioned by the column itself.
	for _, first := range append([]source.Partition{{}}, a.files[0].Partitions...) {
		if first.Column != nil && !slices.Equal(first.Column, a.column) {
			continue
		}
		if by = b.coarsen(a.coarsen(first.Transform)); a.follows(by) && b.follows(by) && (a.varies(by) || b.varies(by)) {
			return by, true
		}
	}
	return by, false
}

// coarsen gives way to each file that is partitioned compatibly, but less finely.
func (k PartitionKey) coarsen(by transform.Transform) transform.Transform {
	for _, file := range k.files {
		if _, known := groupOf(file, k.column, k.kind, by); known {
			continue
		}
		for _, p := range file.Partitions {
			if common, ok := transform.Common(by, p.Transform, k.kind); ok && slices.Equal(p.Column, k.column) {
				by = common
				break
			}
		}
	}
	return by
}

// varies is false where all files fall in one group, which would leave the whole join to one task.
func (k PartitionKey) varies(by transform.Transform) bool {
	first, _ := groupOf(k.files[0], k.column, k.kind, by)
	return slices.ContainsFunc(k.files, func(file *source.DataFile) bool {
		group, _ := groupOf(file, k.column, k.kind, by)
		return groupName(group) != groupName(first)
	})
}

// groupOf returns what a transform makes of a column throughout a file, if the file's partition values tell.
func groupOf(file *source.DataFile, column source.Path, kind *vector.Type, by transform.Transform) (vector.Scalar, bool) {
	for _, constant := range file.Constants {
		if len(column) == 1 && constant.Column == column[0] {
			if edition.Full {
				return transform.Transform{}.Coarsen(constant.Value, by)
			}
			return constant.Value, true
		}
	}
	if edition.Full {
		for _, p := range file.Partitions {
			if common, ok := transform.Common(p.Transform, by, kind); ok && common == by && slices.Equal(p.Column, column) {
				return p.Transform.Coarsen(p.Value, by)
			}
		}
	}
	return vector.Scalar{}, false
}

// groupName is equal for equal values. Several names can be joined without confusion.
func groupName(value vector.Scalar) string {
	var w wire.Writer
	if w.Bool(value.Null); !value.Null {
		w.Int64(value.Int)
		w.Bytes(vector.BytesOf([]vector.Int128{value.Wide}))
		w.Bytes(value.Bytes)
	}
	return string(w.Data)
}
