//go:build lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
)

func columnar() []explore.Connector { return []explore.Connector{parquet.New()} }
