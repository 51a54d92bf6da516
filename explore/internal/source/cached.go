package source

import "lakeglass/explore/internal/vector"

// BlockRows is the most rows that a scan handles, and the cache keeps, at a time.
const BlockRows = 8192

// IsCachedFlat reports whether a chunk's integers repeat so seldom that they take less room without their dictionary.
func IsCachedFlat(dictionary *vector.Vector, chunkRows int64) bool {
	const rowsWorthAnEntry = 5
	storage := dictionary.Type.Storage()
	return (storage == vector.I32 || storage == vector.I64) && dictionary.Len > BlockRows && int64(dictionary.Len)*rowsWorthAnEntry > chunkRows
}
