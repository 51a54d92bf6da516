// Package connectors lists the formats and table kinds that the command line, the server and the page all read.
package connectors

import (
	"slices"

	"lakeglass/explore"
)

// With returns the stores, then every format and table kind of this build, in the order in which they are tried.
func With(stores ...explore.Connector) []explore.Connector {
	return slices.Concat(stores, columnar(), documents(), delimited(), tables())
}
