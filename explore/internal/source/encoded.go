package source

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// EncodedDecoder is a Decoder of light encodings, which can be tested without being undone.
type EncodedDecoder interface {
	Decoder
	// Mark sets a bit for each of the rows that is not NULL and passes the test.
	// It returns false if that would be no quicker than reading them. The same rows may still be read.
	Mark(ctx context.Context, rows RowRange, test *expr.Test, marks vector.Bitmap) (bool, error)
	// Cheap reports whether the last Read cost little more than a copy. The
	// format then caches its own, smaller bytes, and the engine does not keep the result.
	Cheap() bool
}
