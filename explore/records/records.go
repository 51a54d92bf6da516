// Package records gives the results of package explore as Arrow record batches.
package records

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore"
	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/vector"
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
	types := access.Types(result)
	fields := make([]vector.Field, len(types))
	for i, c := range result.Columns() {
		fields[i] = vector.Field{Name: c.Name, Type: types[i]}
	}
	return newReader(fields, func(yield func(*vector.Batch, error) bool) {
		for batch, err := range result.Batches(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(access.Vectors((*access.Batch)(batch)), nil) {
				return
			}
		}
	})
}
