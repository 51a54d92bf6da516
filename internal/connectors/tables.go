package connectors

import (
	"slices"

	"lakeglass/explore"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
)

// A folder with both logs is a Delta table that also writes Iceberg metadata, which may lag.
func tables() []explore.Connector {
	return slices.Concat([]explore.Connector{delta.New()}, fullTables(), []explore.Connector{folder.New()})
}
