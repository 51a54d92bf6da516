package source

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"lakeglass/explore/internal/memory"
)

// Reader is one task's access to one file. It is safe for concurrent use.
type Reader struct {
	Store  Store
	Object Object
	Size   int64
	// Variant tells apart, in keys, the ways of reading one file.
	Variant string
	// Memory is where formats borrow buffers and reserve for large allocations.
	// The task releases whatever is left when it ends.
	Memory *memory.Account
	// Cache keeps dictionaries, indexes and the like between tasks; see Key.
	Cache memory.Cache
	// Shelf is nil if nothing may be cached.
	Shelf Shelf
	// ReadAhead is the size of a stream's reads when the task expects to use
	// all that it planned. At 0, streams start with small reads and grow.
	ReadAhead int
	// Seeking is set while the task wants only a few rows, which someone is waiting for.
	Seeking bool

	read, downloaded, saved atomic.Int64

	asking sync.Mutex
	asked  Ranges

	loading    sync.Mutex
	whole      []byte // of a small file
	prefetched []*window
}

// SmallFile is the size up to which a file is read whole, once: a request costs more than its bytes.
const SmallFile = 32 << 10

// Key names something derived from this file.
func (r *Reader) Key(part string, start, count int64) memory.Key {
	return memory.Key{File: r.Object.ID(), Part: r.Variant + part, Start: start, Count: count}
}

// Traffic is how much has been asked of the store.
func (r *Reader) Traffic() Traffic {
	return Traffic{r.read.Load(), r.downloaded.Load(), r.saved.Load()}
}

// Asked is where in the file that was. No read may be starting meanwhile.
func (r *Reader) Asked() Ranges { return r.asked }

func (r *Reader) count(offset int64, length int) {
	r.read.Add(int64(length))
	r.asking.Lock()
	r.asked.Add(ByteRange{offset, offset + int64(length)})
	r.asking.Unlock()
}

func (r *Reader) ask(ctx context.Context, into []byte, offset int64) <-chan error {
	r.count(offset, len(into))
	remote, ok := r.Store.(RemoteStore)
	if !ok {
		return r.Store.Read(ctx, r.Object, offset, into)
	}
	return remote.Fetch(ctx, r.Object, offset, into, func(downloaded int64) {
		r.downloaded.Add(downloaded)
		r.saved.Add(int64(len(into)) - downloaded)
	})
}

// CheckRange fails if a range that the file states is not inside it. Call it before allocating for one.
func (r *Reader) CheckRange(offset, length int64) error {
	if offset < 0 || length < 0 || length > r.Size-offset {
		return fmt.Errorf("damaged: it points to %d bytes at offset %d, but is only %d bytes long", length, offset, r.Size)
	}
	return nil
}

// ReadAt fills into from offset.
func (r *Reader) ReadAt(ctx context.Context, into []byte, offset int64) error {
	if err := r.CheckRange(offset, int64(len(into))); err != nil || len(into) == 0 {
		return err
	}
	if w := r.prefetchedAt(offset); w != nil && offset+int64(len(into)) <= w.End {
		err := w.wait()
		copy(into, w.data[offset-w.Start:])
		return err
	}
	return FromStore(<-r.start(ctx, into, offset))
}

// Head returns the file's first bytes, or all of them if it has fewer.
func (r *Reader) Head(ctx context.Context, size int64) ([]byte, error) {
	head := make([]byte, min(r.Size, size))
	return head, r.ReadAt(ctx, head, 0)
}

// Begin is ReadAt without the wait. The range must have been checked. Into is in use until the channel has delivered.
func (r *Reader) Begin(ctx context.Context, into []byte, offset int64) <-chan error {
	if r.prefetchedAt(offset) == nil {
		return r.start(ctx, into, offset)
	}
	done := make(chan error, 1)
	done <- r.ReadAt(ctx, into, offset)
	return done
}

func (r *Reader) start(ctx context.Context, into []byte, offset int64) <-chan error {
	if r.Size > SmallFile {
		return r.ask(ctx, into, offset)
	}
	done := make(chan error, 1)
	whole, err := r.readWhole(ctx)
	if err == nil {
		copy(into, whole[offset:])
	}
	done <- err
	return done
}

func (r *Reader) readWhole(ctx context.Context) ([]byte, error) {
	r.loading.Lock()
	defer r.loading.Unlock()
	if r.whole != nil {
		return r.whole, nil
	}
	key := r.Key("whole", 0, 0)
	whole, cached := r.Cache.Get(key).([]byte)
	if !cached {
		whole = make([]byte, r.Size)
		if err := <-r.ask(ctx, whole, 0); err != nil {
			return nil, err
		}
		r.Cache.Offer(key, whole, r.Size)
	}
	r.whole = whole
	return whole, nil
}
