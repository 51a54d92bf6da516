package source

import (
	"context"

	"lakeglass/explore/internal/expr"
)

// RemoteStore is a Store whose bytes come over a network, or else from a cache on the way.
// Its Size may be Unknown; its tables state the sizes of their data files.
type RemoteStore interface {
	Store
	// Fetch is Read. Before it delivers a success, it reports how many of the bytes were downloaded.
	Fetch(ctx context.Context, object Object, offset int64, into []byte, report func(downloaded int64)) <-chan error
}

// ThriftyStore is a Store for which a scan's bytes matter more than its requests, which overlap. A seek still goes by RequestCost.
type ThriftyStore interface {
	Store
	// ScanGap is the most unwanted bytes that a scan may read in order to join two ranges.
	ScanGap() int64
}

// PaidRequestCost is far below what a round trip is worth in time, since providers pay for every byte.
const PaidRequestCost = 32 << 10

// Traffic counts bytes asked of stores. Those of a RemoteStore are also either Downloaded or Saved by its cache.
type Traffic struct{ Read, Downloaded, Saved int64 }

func (t *Traffic) Add(more Traffic) {
	t.Read, t.Downloaded, t.Saved = t.Read+more.Read, t.Downloaded+more.Downloaded, t.Saved+more.Saved
}

// CatalogStore is a Store that has locations which stand for many tables.
type CatalogStore interface {
	Store
	// Catalog returns the catalog's own name, and its tables under their names in it.
	Catalog(ctx context.Context, location string) (name string, tables []Folder, err error)
}

// ResolvedFolder is a table whose log someone else keeps. It lists nothing, and its files go by id.
type ResolvedFolder interface {
	Folder
	// Ask takes a question of package internal/resolver, and returns its answer.
	Ask(ctx context.Context, question string) (string, error)
}

// Outlined is a Table that has not listed its files until someone needs them.
type Outlined interface {
	Table
	// Outline is Snapshot, except that the snapshot may have List in place of Files.
	Outline(ctx context.Context) (*Snapshot, error)
}

// Hint says which rows a scan wants. A table may leave out the files that it needs none of.
type Hint struct {
	// Filter holds conjuncts over Columns, in which the path of a hidden column is nil.
	Filter  []*expr.Expr
	Columns []Path
	// Limit, if above 0, says that any so many rows will do.
	Limit int64
}

// MovedError says that the version of an outline can no longer be listed. The table is now at a later one.
type MovedError struct{ Table string }

func (e *MovedError) Error() string { return e.Table + " changed while it was being opened" }
