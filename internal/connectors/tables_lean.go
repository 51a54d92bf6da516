//go:build lean

package connectors

import "lakeglass/explore"

func fullTables() []explore.Connector { return nil }
