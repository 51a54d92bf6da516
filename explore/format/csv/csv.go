// Package csv reads CSV and TSV files. docs/csv.md says what it detects, and lists the options that override that.
package csv

import (
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
)

// New returns the format, to be given to explore.NewSession. It takes nearly any text, so it goes after the other formats.
func New() source.Connector { return textfile.New(syntax{}) }

type syntax struct{}

func (syntax) Name() string            { return filetype.CSV }
func (syntax) Claims(name string) bool { return filetype.ByName(name).Name == filetype.CSV }
