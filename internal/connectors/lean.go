//go:build lean

package connectors

import "lakeglass/explore"

func fullOnly() []explore.Connector { return nil }
