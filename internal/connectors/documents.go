//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/arrow"
	"lakeglass/explore/format/json"
	"lakeglass/explore/format/xlsx"
	"lakeglass/explore/table/zip"
)

func documents() []explore.Connector {
	return []explore.Connector{arrow.New(), xlsx.New(), json.New(), zip.New()}
}
