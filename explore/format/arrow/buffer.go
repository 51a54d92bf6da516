package arrow

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/pierrec/lz4/v4"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/zstd"
)

type codec int

const (
	uncompressed codec = iota
	lz4Codec
	zstdCodec
)

// mayHold reports whether packed could stand for size bytes, so that a false size is caught before it is allocated.
func (c codec) mayHold(packed []byte, size int64, account *memory.Account) bool {
	const lz4Ratio = 256 // more than it can achieve
	if c == zstdCodec {
		return zstd.MayHold(packed, int(size))
	}
	return size/lz4Ratio <= int64(len(packed)) && filelimit.Yields(size, account, func() (io.Reader, error) { return lz4.NewReader(bytes.NewReader(packed)), nil })
}

// loan is what one decoder has taken from its Reader.
type loan struct {
	reader  *source.Reader
	buffers []*buffer
	// Tally counts the output before it grows. Runs, views and NULLs can stand for far more bytes than they take.
	memory.Tally
}

func newLoan(r *source.Reader) loan { return loan{reader: r, Tally: memory.Tally{Account: r.Memory}} }

func (l *loan) Close() {
	for _, b := range l.buffers {
		b.close()
	}
	l.Release()
	l.buffers = nil
}

// buffer reads nothing until it is asked. It is streamed, unless it is compressed or read out of order.
type buffer struct {
	reader    *source.Reader
	stored    source.ByteRange
	codec     codec
	scattered bool

	stream          *source.Stream
	loaded          bool
	whole, borrowed []byte
}

var errShortBuffer = damaged("a buffer is shorter than its values need")

// bytes returns size bytes from offset, which are good until the next call.
func (b *buffer) bytes(ctx context.Context, offset, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	length, streamed := int(b.stored.End-b.stored.Start), b.codec == uncompressed && !b.scattered
	if !streamed {
		if err := b.load(ctx); err != nil {
			return nil, err
		}
		length = len(b.whole)
	}
	if offset < 0 || size < 0 || size > length-offset {
		return nil, errShortBuffer
	}
	if !streamed {
		return b.whole[offset:][:size], nil
	}
	if b.stream == nil {
		b.stream = b.reader.Stream([]source.ByteRange{b.stored})
	}
	data, err := b.stream.Bytes(ctx, b.stored.Start+int64(offset), size)
	if err != nil {
		return nil, err
	}
	return data[:size], nil
}

func (b *buffer) integer(ctx context.Context, index, width int) (int, error) {
	data, err := b.bytes(ctx, index*width, width)
	if err != nil {
		return 0, err
	}
	return int(signed(data, width)), nil
}

func (b *buffer) load(ctx context.Context) (err error) {
	if b.loaded {
		return nil
	}
	b.close()
	if b.borrowed, err = b.reader.Memory.Borrow(int(b.stored.End - b.stored.Start)); err != nil {
		return err
	}
	if b.whole, err = b.borrowed, b.reader.ReadAt(ctx, b.borrowed, b.stored.Start); err == nil && b.codec != uncompressed {
		err = b.decompress(ctx)
	}
	b.loaded = err == nil
	return err
}

// decompress reads the size that comes first. One of -1 means that compressing did not pay.
func (b *buffer) decompress(ctx context.Context) error {
	if len(b.whole) < 8 {
		return errShortBuffer
	}
	size, packed := signed(b.whole, 8), b.whole[8:]
	if b.whole = packed; size == -1 {
		return nil
	}
	if size < 0 || !b.codec.mayHold(packed, size, b.reader.Memory) {
		return damaged("a buffer of %d bytes is said to hold %d", len(packed), size)
	}
	plain, err := b.reader.Memory.Borrow(int(size))
	if err != nil {
		return err
	}
	defer b.reader.Memory.Return(b.borrowed)
	b.whole, b.borrowed = plain, plain
	if b.codec == zstdCodec && !zstd.Decode(plain, packed) || b.codec == lz4Codec && !fillLZ4(plain, packed) {
		return damaged("a buffer cannot be decompressed")
	}
	return pace.Check(ctx)
}

// fillLZ4 also reads the end of the frame, which is where its checksum is verified.
func fillLZ4(plain, packed []byte) bool {
	r := lz4.NewReader(bytes.NewReader(packed))
	if _, err := io.ReadFull(r, plain); err != nil {
		return false
	}
	extra, err := io.CopyN(io.Discard, r, 1)
	return extra == 0 && errors.Is(err, io.EOF)
}

func (b *buffer) close() {
	if b.stream != nil {
		b.stream.Close()
	}
	b.reader.Memory.Return(b.borrowed)
	b.stream, b.borrowed = nil, nil
}
