//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/table/iceberg"
)

func fullTables() []explore.Connector { return []explore.Connector{iceberg.New()} }
