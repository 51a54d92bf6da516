// Package sparklink gives the engine and the server the side of a spark.Cluster that is no part of the Go API.
package sparklink

import (
	"context"
	"io"
)

// Link is also the engine's source.Cluster.
type Link interface {
	Name() string
	// Serve answers a read from the page's engine.
	Serve(ctx context.Context, statement string, out io.Writer)
	// Locate spells a source's location for the cluster.
	Locate(ctx context.Context, table, location string) (string, error)
}

// Of returns the link of a *spark.Cluster, and nil for any other connector. Package spark sets it.
var Of = func(connector any) Link { return nil }
