package filelimit

import "lakeglass/explore/internal/vector"

// Dictionaries, runs and NULLs can stand for far more bytes than they take, so formats reserve by these before they expand one.

// FlatSize is the memory that some rows of a flat vector take.
func FlatSize(v *vector.Vector, from, to int) int {
	size := (to - from) * max(v.Type.Storage().Width(), 4)
	switch v.Type.Storage() {
	case vector.Bytes:
		return size + int(v.Offsets[to]-v.Offsets[from])
	case vector.Lists:
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
	}
	for _, child := range v.Children {
		size += FlatSize(child, from, to)
	}
	return size
}

// NullSize is the memory that one NULL takes in a flat vector.
func NullSize(t *vector.Type) int {
	size := max(t.Storage().Width(), 4)
	for i := 0; t.Kind == vector.Struct && i < len(t.Fields); i++ {
		size += NullSize(t.Fields[i].Type)
	}
	return size
}
