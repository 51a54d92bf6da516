package csv

import (
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
)

func NewSized(sizes textfile.Sizes) source.Format { return textfile.NewSized(syntax{}, sizes) }
