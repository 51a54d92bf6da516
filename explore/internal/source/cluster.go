package source

import (
	"context"

	"lakeglass/explore/internal/vector"
)

// Cluster runs statements elsewhere, on tables whose files the engine never sees. Its methods are safe for concurrent use.
type Cluster interface {
	Connector
	// Read runs a statement that changes nothing. It emits at least one piece, which may have no rows.
	// Cancelling, or an error from emit, stops the cluster's work.
	Read(ctx context.Context, statement string, emit func(Piece) error) error
	// IsDefault reports whether statements run there even if they name none of its tables in full.
	IsDefault() bool
}

// Piece is consecutive rows of a cluster's answer, in flat vectors that the receiver may keep.
type Piece struct {
	Names []string
	Batch *vector.Batch
	// Bytes is what the cluster sent for them.
	Bytes int64
}

// Distant says how a statement for the cluster reads a Snapshot.
type Distant struct {
	// From is what a FROM clause has for it, without an alias.
	From string
	// InFileOrder says that every scan gives the rows in the same order.
	InFileOrder bool
	// ShowsMetadata says that _metadata is an ordinary column there, which * would select.
	ShowsMetadata bool
}

// DistantChanges is a Versioned table whose cluster works out the changed rows.
type DistantChanges interface {
	// ChangedRows has the columns of a CHANGES query in its Distant, and the table's own in its Schema.
	// Unless key is nil, it finds the columns that identify a row.
	ChangedRows(ctx context.Context, request ChangeRequest, net, computeUpdates bool, key func([]vector.Field) []int) (*Snapshot, error)
}
