package explore

import (
	"context"
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

// absentIceberg stands in for the Iceberg connector in the lean build, to ask for the full one.
type absentIceberg struct{}

func (absentIceberg) Name() string { return "iceberg" }

func (absentIceberg) Marks(ctx context.Context, folder source.Folder) bool {
	names, _ := folder.List(ctx, "metadata")
	return slices.ContainsFunc(names, filetype.IsIcebergMetadata)
}

func (a absentIceberg) OpenFolder(ctx context.Context, folder source.Folder, _ source.FileOpener) (source.Table, error) {
	if a.Marks(ctx, folder) {
		return nil, edition.ErrNeedsFull
	}
	return nil, nil
}
