//go:build lean

package connectors

import "lakeglass/explore"

func documents() []explore.Connector { return nil }
