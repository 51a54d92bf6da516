// Package scratch is temporary storage for rows that do not fit in memory.
package scratch

import (
	"context"
	"errors"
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

var errCut = errors.New("a temporary file was cut short; the disk may be full")

// WriteFull takes a short write for a failure even if the file does not, since the gap would read back as zeros.
func WriteFull(file File, data []byte, offset int64) error {
	n, err := file.WriteAt(data, offset)
	if err == nil && n < len(data) {
		return errCut
	}
	return err
}

// ReadFull reads bytes that were written.
func ReadFull(file File, into []byte, offset int64) error {
	n, err := file.ReadAt(into, offset)
	switch {
	case n == len(into):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errCut
	}
	return err
}
