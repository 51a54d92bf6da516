// Package records gives the results of package explore as Arrow record batches.
package records

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore"
	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/arrays"
)

// NewReader returns a reader of all the result's rows. Release it before closing the result.
//
// Values are exact: one that Arrow cannot hold is an error that names its
// column. If the result has an INT96 timestamp, NewReader first runs through
// it once, to find the finest unit that holds every value.
//
// UUIDs, variants and geometries come as arrays of their storage types, with
// the extension's name in the field's metadata.
func NewReader(ctx context.Context, result *explore.Result) (array.RecordReader, error) {
	rows := access.RowsOf(ctx, result)
	return arrays.NewReader(rows.Fields, rows.Batches)
}
