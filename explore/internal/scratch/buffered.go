package scratch

import (
	"io"
	"sync"
)

const bufferBytes = 256 << 10

// Buffered gathers small appends into large writes. In a browser each write is a
// round trip to another process. A failure may therefore be reported by a later write.
func Buffered(file File) File { return &buffered{File: file} }

type buffered struct {
	File
	mu sync.Mutex
	// tail is the end of the file, from start on. It has not been written yet.
	tail  []byte
	start int64
}

func (b *buffered) WriteAt(data []byte, offset int64) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	appends := offset == b.start+int64(len(b.tail))
	if len(b.tail) > 0 && (!appends || len(b.tail)+len(data) > bufferBytes) {
		if err := WriteFull(b.File, b.tail, b.start); err != nil {
			return 0, err
		}
		b.start, b.tail = b.start+int64(len(b.tail)), b.tail[:0]
	}
	if appends && len(b.tail)+len(data) <= bufferBytes {
		b.tail = append(b.tail, data...)
		return len(data), nil
	}
	if err := WriteFull(b.File, data, offset); err != nil {
		return 0, err
	}
	b.start = max(b.start, offset+int64(len(data)))
	return len(data), nil
}

func (b *buffered) ReadAt(into []byte, offset int64) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if written := min(b.start-offset, int64(len(into))); written > 0 {
		if err := ReadFull(b.File, into[:written], offset); err != nil {
			return 0, err
		}
		n = int(written)
	}
	n += copy(into[n:], b.tail[min(max(offset-b.start, 0), int64(len(b.tail))):])
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}
