package csv

import (
	"fmt"

	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

var _ textfile.Shelvable = (*dialect)(nil)

func (d *dialect) Type(column int) *vector.Type { return d.readings()[column].Type }

// Decoding takes in the whole dialect, less what only its notices and types come from.
func (d *dialect) Decoding(column int) string {
	bare := *d
	bare.columns, bare.remarks, bare.blanks, bare.total = nil, nil, false, ""
	var w wire.Writer
	bare.Encode(&w)
	return fmt.Sprint(len(d.columns), d.readings()[column].Decoding()) + string(w.Data)
}
