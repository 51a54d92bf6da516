// Package iceberg reads Apache Iceberg tables: any snapshot, the history, and what each snapshot changed.
package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/procedure"
	"lakeglass/explore/internal/source"
)

const (
	formatName = "iceberg"
	unknown    = source.Unknown
)

// New returns the connector for folders that hold Iceberg metadata, and for one metadata file in such a folder.
func New() source.Connector { return kind{} }

type kind struct{}

var _ source.PinnedKind = kind{}

func (kind) Name() string { return formatName }

func (kind) Procedures() []source.Procedure { return procedure.Common() }

func (kind) Pins(name string) bool { return filetype.IsIcebergMetadata(name) }

func (kind) Marks(ctx context.Context, folder source.Folder) bool {
	names, _ := metadataNames(ctx, folder)
	return len(names) > 0
}

// OpenFolder fails only if the metadata file does. If just the current snapshot cannot be read, the error is Snapshot's.
func (kind) OpenFolder(ctx context.Context, folder source.Folder, files source.FileOpener) (source.Table, error) {
	if _, pinned := folder.(source.Pinned); !pinned {
		if names, err := metadataNames(ctx, folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errors.ErrUnsupported) {
			return nil, fmt.Errorf("%s/%s: %w", folder.Name(), metadataFolder, err)
		} else if len(names) == 0 {
			return nil, nil
		}
	}
	t := &table{home: home{name: folder.Name(), folder: folder, files: files}, cache: newCache(files.Budget())}
	if err := t.Refresh(ctx); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}
