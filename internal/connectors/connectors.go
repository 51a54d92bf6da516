// Package connectors lists the formats and table kinds that the command line, the server and the page all read.
package connectors

import (
	"slices"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
)

// With returns the stores, then every format and table kind of this build, in the order in which they are tried.
func With(stores ...explore.Connector) []explore.Connector {
	// A folder with both logs is a Delta table that also writes Iceberg metadata, which may lag.
	return slices.Concat(stores, []explore.Connector{parquet.New(), delta.New()}, fullOnly(), []explore.Connector{folder.New()})
}
