package plan

import (
	"context"

	"lakeglass/explore/internal/source"
)

func (schemas) Catalogs() []string                   { return nil }
func (schemas) Views() []View                        { return nil }
func (schemas) Procedures(string) []source.Procedure { return nil }
func (schemas) Files(string) source.FileOpener       { return nil }

func (schemas) Trace(context.Context, string) (*source.Footprint, error) { return nil, nil }
