package source

import "lakeglass/explore/internal/vector"

// IsCachedFlat reports whether a chunk's integers repeat so seldom that they take less room without their dictionary.
func IsCachedFlat(dictionary *vector.Vector, chunkRows int64) bool {
	const fewEntries, rowsWorthAnEntry = 8192, 5
	storage := dictionary.Type.Storage()
	return (storage == vector.I32 || storage == vector.I64) && dictionary.Len > fewEntries && int64(dictionary.Len)*rowsWorthAnEntry > chunkRows
}
