//go:build lean

package connectors

import "lakeglass/explore"

func delimited() []explore.Connector { return nil }
