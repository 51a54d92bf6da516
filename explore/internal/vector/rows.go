package vector

import "iter"

// Rows is a whole result.
type Rows struct {
	Fields []Field
	// Batches are flat, and the caller's to keep. They come from the start each time, and an error is the last item.
	Batches iter.Seq2[*Batch, error]
}
