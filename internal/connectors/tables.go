package connectors

import (
	"lakeglass/explore"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
)

func tables() []explore.Connector { return []explore.Connector{delta.New(), folder.New()} }
