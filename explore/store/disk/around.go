package disk

import (
	"context"
	"path/filepath"

	"lakeglass/explore/internal/source"
)

var _ source.NestedStore = store{}

func (s store) Around(ctx context.Context, object source.Object) (folders []source.Folder) {
	for inner, outer := object.Location, filepath.Dir(object.Location); outer != inner; inner, outer = outer, filepath.Dir(outer) {
		if folder, _ := s.Folder(ctx, outer); folder != nil {
			folders = append(folders, folder)
		}
	}
	return folders
}
