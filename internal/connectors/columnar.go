//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/format/vortex"
)

func columnar() []explore.Connector { return []explore.Connector{parquet.New(), vortex.New()} }
