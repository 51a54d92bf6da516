package transform

import "lakeglass/explore/internal/vector"

// Common returns the finest transform whose value follows from a's, and also from b's.
// Equal values then meet in one of its partitions, whichever of the two each was stored by.
func Common(a, b Transform, source *vector.Type) (Transform, bool) {
	switch {
	case a.Kind == Void || b.Kind == Void:
	case a.Kind == Identity:
		return b, true
	case b.Kind == Identity || a == b:
		return a, true
	case a.ofTime() && b.ofTime():
		return Transform{Kind: max(a.Kind, b.Kind)}, true
	case a.Kind != b.Kind:
	case a.Kind == Bucket:
		for b.N != 0 {
			a.N, b.N = b.N, a.N%b.N
		}
		return a, a.N > 1
	case source.Storage() == vector.Bytes:
		return Transform{Truncate, min(a.N, b.N)}, true
	case max(a.N, b.N)%min(a.N, b.N) == 0:
		return Transform{Truncate, max(a.N, b.N)}, true
	}
	return Transform{}, false
}

// Coarsen takes a partition value of t to the group that holds it under common, which Common has returned for t.
// It fails for an integer that has wrapped, since its group would depend on the width.
func (t Transform) Coarsen(v vector.Scalar, common Transform) (group vector.Scalar, ok bool) {
	switch {
	case v.Null || common.Kind == Identity:
		return v, true
	case t.Kind == Identity || t.Kind == Truncate:
		group = common.Apply(v)
	case t.Kind == Bucket:
		group.Int = v.Int % common.N
	case t.Kind == common.Kind:
		group.Int = v.Int
	case t.Kind == Hour:
		group.Int = common.Kind.ofDay(vector.FloorDiv(v.Int, 24))
	default:
		group.Int = common.Kind.ofDay(t.Kind.firstDay(v.Int))
	}
	if common.ofTime() {
		// Writers have disagreed about times before 1970, so those all go together.
		group.Int = max(group.Int, 0)
	}
	return group, t.Kind != Truncate || v.Int%t.N == 0
}
