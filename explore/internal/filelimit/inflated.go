package filelimit

import (
	"io"

	"lakeglass/explore/internal/memory"
)

// Yields reports whether a compressed stream that is said to hold size bytes is worth a buffer of that size.
// A large one has to prove a sixteenth of them, since a few bytes of Brotli could stand for any size.
// Open is called only for that, and not for a size that the budget is about to refuse.
func Yields(size int64, account *memory.Account, open func() (io.Reader, error)) bool {
	const unproved, share = 8 << 20, 16
	if size <= unproved || size > account.Budget().Limit() {
		return true
	}
	stream, err := open()
	if err == nil {
		_, err = io.CopyN(io.Discard, stream, size/share)
	}
	return err == nil
}
