//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/arrow"
)

func documents() []explore.Connector { return []explore.Connector{arrow.New()} }
