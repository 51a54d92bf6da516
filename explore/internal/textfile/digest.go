package textfile

import (
	"hash/fnv"
	"strconv"

	"lakeglass/explore/internal/source"
)

// NewLayout gives a file's encoded layout its digest.
func NewLayout(data []byte, sequential bool, file source.TextFile) *source.Layout {
	digest := fnv.New64a()
	digest.Write(data)
	return &source.Layout{Data: data, Digest: strconv.FormatUint(digest.Sum64(), 36), Sequential: sequential, File: file}
}
