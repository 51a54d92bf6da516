package delta

import (
	"context"

	"lakeglass/explore/internal/source"
)

func (kind) Marks(ctx context.Context, folder source.Folder) bool {
	_, err := folder.List(ctx, logFolder)
	return err == nil
}
