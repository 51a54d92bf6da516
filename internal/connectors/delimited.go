//go:build !lean

package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/format/csv"
)

func delimited() []explore.Connector { return []explore.Connector{csv.New()} }
