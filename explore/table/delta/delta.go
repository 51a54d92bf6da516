// Package delta reads Delta Lake tables: any version, the history, and what each commit changed.
package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"lakeglass/explore/internal/procedure"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/turn"
)

const formatName = "delta"

// New returns the connector for folders that hold a _delta_log, and for the tables of package shared.
func New() source.Connector { return kind{} }

type kind struct{}

func (kind) Name() string { return formatName }

func (kind) Procedures() []source.Procedure { return procedure.Common() }

func (kind) Marks(ctx context.Context, folder source.Folder) bool {
	_, err := folder.List(ctx, logFolder)
	return err == nil
}

// OpenFolder fails only if no version can be read. If just the latest cannot, the error is Snapshot's.
func (kind) OpenFolder(ctx context.Context, folder source.Folder, files source.FileOpener) (source.Table, error) {
	if resolved, ok := folder.(source.ResolvedFolder); ok {
		return &resolvedTable{folder: resolved, budget: files.Budget()}, nil
	}
	names, err := folder.List(ctx, logFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", folder.Name(), logFolder, err)
	}
	t := &table{
		name: folder.Name(), turn: turn.New(), stamps: map[int64]stamp{},
		log: &log{folder: folder, files: files, large: make(chan struct{}, largeOverlap)},
	}
	loaded := t.load(ctx, names)
	if refusal, ok := errors.AsType[*refusal](loaded.err); loaded.err != nil && (!ok || !refusal.othersReadable) {
		t.Close()
		return nil, loaded.err
	}
	t.published.Store(loaded)
	return t, nil
}
