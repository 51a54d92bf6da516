package source

import (
	"context"

	"lakeglass/explore/internal/vector"
)

// Unindexed is embedded by a File that has no zones, Bloom filters or dictionaries to prune with.
type Unindexed struct{}

func (Unindexed) Zones(context.Context, *Reader, int, Path) ([]Zone, error) { return nil, nil }

func (Unindexed) MayContain(context.Context, *Reader, int, Path, []vector.Scalar) (bool, error) {
	return true, nil
}

func (Unindexed) Dictionary(context.Context, *Reader, int, Path) (*vector.Vector, error) {
	return nil, nil
}
