// Package scratch is temporary storage for rows that do not fit in memory.
package scratch

import (
	"context"
	"io"
)

// Space makes temporary files. Nothing of them is left once they are closed or the process is gone.
type Space interface {
	Create(ctx context.Context) (File, error)
}

// File is safe for concurrent use. Close removes it.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}
