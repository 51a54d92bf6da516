package textfile

import (
	"context"
	"errors"
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// parkedStreams is how many places in sequential content are kept to go on from: one for each task that an instance runs at once.
const parkedStreams = 2

// ErrChanged is for text that is not what its survey found.
var ErrChanged = errors.New("the file has changed since it was opened; open it again")

type loadKey struct {
	reader *source.Reader
	chunk  int
}

// loadedChunk is read and parsed once for all the columns of a task.
type loadedChunk struct {
	users   int
	once    sync.Once
	text    []byte
	records Records
	err     error
}

type decoder struct {
	file   *file
	key    loadKey
	path   source.Path
	column int
	// Either shelved has all the chunk's values, or they are in chunk.
	shelved *vector.Vector
	chunk   *loadedChunk
	*buffers
}

type buffers struct {
	rows              []int32
	decoded, restored vector.Vector
}

// A decoder serves one chunk, which is only a block or two.
var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

var _ source.EncodedDecoder = (*decoder)(nil)

func (f *file) Decoder(ctx context.Context, r *source.Reader, chunk int, path source.Path, _ []source.RowRange) (source.Decoder, error) {
	d := &decoder{file: f, key: loadKey{r, chunk}, path: path, column: vector.FieldIndex(f.Schema(), path[0]), buffers: spareBuffers.Get().(*buffers)}
	if d.shelved = f.unshelve(r, chunk, d.column, &d.restored); d.shelved != nil {
		return d, nil
	}
	f.mu.Lock()
	if f.loaded[d.key] == nil {
		f.loaded[d.key] = &loadedChunk{}
	}
	d.chunk = f.loaded[d.key]
	d.chunk.users++
	f.mu.Unlock()
	if d.chunk.once.Do(func() { d.chunk.err = f.load(ctx, r, chunk, d.chunk) }); d.chunk.err != nil {
		d.Close()
		return nil, d.chunk.err
	}
	return d, nil
}

func (f *file) load(ctx context.Context, r *source.Reader, chunk int, into *loadedChunk) (err error) {
	start := f.startOf(chunk)
	if into.text, err = r.Memory.Borrow(int(f.chunks[chunk].end - start)); err != nil {
		return err
	}
	text := f.streamBefore(start)
	if r.ReadAhead > 0 {
		text.expect(f.end())
	}
	if n, err := text.read(ctx, r, into.text, start); err != nil {
		return err
	} else if n < len(into.text) {
		return ErrChanged
	}
	if f.sequential() && chunk < len(f.chunks)-1 {
		f.park(text)
	}
	into.records, err = f.dialect.Parse(ctx, into.text, int(f.Rows(chunk)), r.Memory)
	return err
}

// streamBefore takes the stream that has the least to read to reach an offset.
func (f *file) streamBefore(offset int64) *stream {
	f.mu.Lock()
	defer f.mu.Unlock()
	best := f.format.newStream(f.content)
	for _, parked := range f.parked {
		if parked.at <= offset && parked.at > best.at {
			best = parked
		}
	}
	f.parked = slices.DeleteFunc(f.parked, func(s *stream) bool { return s == best })
	return best
}

func (f *file) park(s *stream) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.parked = append(slices.Delete(f.parked, 0, max(0, len(f.parked)+1-parkedStreams)), s)
}

// firstRows counts from 0, as far as most chunks go.
var firstRows = sync.OnceValue(func() []int32 {
	rows := make([]int32, 1<<16)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
})

// rowList lists the rows that a Decoder is asked for, in a buffer if need be.
func rowList(buffer *[]int32, rows source.RowRange, pick []int32) []int32 {
	switch {
	case pick == nil && rows.End <= int64(len(firstRows())):
		return firstRows()[rows.Start:rows.End]
	case pick == nil:
		*buffer = vector.Resized(*buffer, int(rows.End-rows.Start))
		for i := range *buffer {
			(*buffer)[i] = int32(rows.Start) + int32(i)
		}
	default:
		*buffer = vector.Resized(*buffer, len(pick))
		for i, row := range pick {
			(*buffer)[i] = int32(rows.Start) + row
		}
	}
	return *buffer
}

func (d *decoder) Read(ctx context.Context, rows source.RowRange, pick []int32) (*vector.Vector, error) {
	t, wanted := d.file.Schema()[d.column].Type, rowList(&d.rows, rows, pick)
	v := d.decoded.Reset(t)
	if d.shelved != nil {
		d.shelved.Take(v, wanted)
		v.Type = t // The precision may have grown since.
		return v, nil
	}
	if err := d.chunk.records.Read(ctx, v, d.column, wanted); err != nil {
		return nil, err
	}
	for _, name := range d.path[1:] {
		member := v.Children[vector.FieldIndex(v.Type.Fields, name)]
		for row := 0; row < v.Len && len(v.Valid) > 0; row++ {
			if !v.Valid.Has(row) {
				member.SetNull(row)
			}
		}
		v = member
	}
	return v, nil
}

func (*decoder) Mark(context.Context, source.RowRange, *expr.Test, vector.Bitmap) (bool, error) {
	return false, nil
}

func (d *decoder) Cheap() bool { return d.shelved != nil }

func (d *decoder) Close() {
	if spareBuffers.Put(d.buffers); d.chunk == nil {
		return
	}
	d.file.mu.Lock()
	defer d.file.mu.Unlock()
	if d.chunk.users--; d.chunk.users > 0 {
		return
	}
	delete(d.file.loaded, d.key)
	if d.chunk.err == nil {
		d.chunk.records.Close()
	}
	d.key.reader.Memory.Return(d.chunk.text)
}
