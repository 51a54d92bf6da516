package plan

import "lakeglass/explore/internal/source"

func (schemas) Catalogs() []string                   { return nil }
func (schemas) Views() []View                        { return nil }
func (schemas) Procedures(string) []source.Procedure { return nil }
func (schemas) Files(string) source.FileOpener       { return nil }
