//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/arrow"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/format/json"
	"lakeglass/explore/format/vortex"
	"lakeglass/explore/format/xlsx"
	"lakeglass/explore/table/iceberg"
	"lakeglass/explore/table/zip"
)

// CSV takes nearly any text, so it is the last format.
func fullOnly() []explore.Connector {
	return []explore.Connector{vortex.New(), arrow.New(), xlsx.New(), json.New(), csv.New(), zip.New(), iceberg.New()}
}
