// Package access lets the engine's own packages see inside values that are opaque in the public API.
package access

import (
	"context"

	"lakeglass/explore/internal/vector"
)

// Batch is the underlying type of explore.Batch, which thereby has no exported fields.
type Batch struct{ vectors *vector.Batch }

func NewBatch(vectors *vector.Batch) *Batch { return &Batch{vectors} }
func Vectors(b *Batch) *vector.Batch        { return b.vectors }

// RowsOf returns the rows of an *explore.Result. Package explore sets it.
var RowsOf func(ctx context.Context, result any) vector.Rows
