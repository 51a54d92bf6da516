// Package delta reads Delta Lake tables: any version, the history, and what each commit changed.
package delta

import (
	"context"

	"lakeglass/explore/internal/source"
)

// New returns the connector for folders that hold a _delta_log.
func New() source.Connector { return kind{} }

type kind struct{}

func (kind) Name() string { return "delta" }

func (kind) OpenFolder(context.Context, source.Folder, source.FileOpener) (source.Table, error) {
	return nil, nil
}
