// Package arrow reads Arrow IPC files and streams, and Feather, which is the same file format.
package arrow

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// New returns the Arrow format, to hand to a session.
func New() source.Format { return format{} }

type format struct{}

func (format) Name() string            { return filetype.Arrow }
func (format) Claims(name string) bool { return filetype.ByName(name).Name == filetype.Arrow }

const (
	magic = "ARROW1"
	// A file ends with its footer's length and the magic.
	trailerSize = 4 + len(magic)
	// continuation comes before each message's length, since Arrow 0.15.
	continuation = -1

	versionV4, versionV5 = 3, 4
	parallelHeaders      = 16
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	batchMessage
)

var errCutShort = errors.New("not a complete Arrow file (it is cut short); it may still be being written or copied")

func (f format) Open(ctx context.Context, r *source.Reader) (source.File, error) {
	head, err := r.Head(ctx, 8)
	if err != nil {
		return nil, err
	}
	// What is reserved here bounds the metadata while it is gathered. The cache accounts for it afterwards.
	opened := &file{}
	defer func() { r.Memory.Release(opened.memory.Load()) }()
	switch {
	case bytes.HasPrefix(head, []byte(magic)):
		err = opened.readFooter(ctx, r)
	case bytes.HasPrefix(head, []byte("FEA1")):
		err = errors.New("it is Feather version 1, which is not supported; save it again with pyarrow or R's arrow, which write version 2")
	case len(head) == 8 && (signed(head, 4) == continuation || f.Claims(r.Object.Name) && signed(head, 4)%8 == 4 && signed(head, 4) < r.Size):
		err = opened.readStream(ctx, r)
	default:
		err = &source.ForeignError{Reason: "not an Arrow file or stream (it does not start as one)"}
	}
	if err != nil {
		return nil, err
	}
	_, rows := source.CountRows(opened)
	if err := filelimit.CheckCount("it", rows, "rows", filelimit.Rows); err != nil {
		return nil, err
	}
	return opened, nil
}

func (f *file) reserve(r *source.Reader, bytes int64) error {
	err := r.Memory.Reserve(bytes)
	if err == nil {
		f.memory.Add(bytes)
	}
	return err
}

// parsedPerByte is more than what a byte of a schema or footer turns into.
const parsedPerByte = 16

func (f *file) readFooter(ctx context.Context, r *source.Reader) error {
	trailer := make([]byte, trailerSize)
	end := r.Size - int64(trailerSize)
	if end < int64(len(magic)) {
		return errCutShort
	}
	if err := r.ReadAt(ctx, trailer, end); err != nil {
		return err
	}
	if !bytes.HasSuffix(trailer, []byte(magic)) {
		return errCutShort
	}
	size := signed(trailer, 4)
	if err := r.CheckRange(end-size, size); err != nil {
		return err
	}
	if err := filelimit.CheckSize("its footer", size, filelimit.Footer); err != nil {
		return err
	}
	if err := f.reserve(r, size*parsedPerByte); err != nil {
		return err
	}
	footer := make([]byte, size)
	if err := r.ReadAt(ctx, footer, end-size); err != nil {
		return err
	}
	var blocks []int64 // each is an offset, the length of the metadata, and that of the body
	err := parse(footer, func(root table) (err error) {
		blocks = append(root.integers(2, 8, 3), root.integers(3, 8, 3)...)
		f.root, err = readSchema(root.table(1), root.integer(0, 2, 0))
		return err
	})
	if err != nil {
		return err
	}
	messages := make([]*message, len(blocks)/3)
	err = pace.Parallel(ctx, len(messages), parallelHeaders, func(ctx context.Context, i int) (err error) {
		start := blocks[3*i]
		if err := r.CheckRange(start, int64(int32(blocks[3*i+1]))); err != nil {
			return err
		}
		stream := r.Stream([]source.ByteRange{{Start: start, End: start + int64(int32(blocks[3*i+1]))}})
		defer stream.Close()
		if messages[i], err = f.readMessage(ctx, r, stream, start); err == nil && (messages[i] == nil || messages[i].kind == schemaMessage) {
			return damaged("its footer lists a batch at offset %d, where there is none", start)
		}
		return err
	})
	if err != nil {
		return err
	}
	// In a file, every batch sees all the dictionaries.
	dictionaries := map[int64]*message{}
	for _, m := range messages {
		if m.dictionaries = dictionaries; m.kind == dictionaryMessage {
			m.join(dictionaries)
		} else {
			f.batches = append(f.batches, m)
		}
	}
	return nil
}

func (f *file) readStream(ctx context.Context, r *source.Reader) error {
	stream := r.Stream([]source.ByteRange{{End: r.Size}})
	defer stream.Close()
	dictionaries := map[int64]*message{}
	for at := int64(0); at < r.Size; {
		m, err := f.readMessage(ctx, r, stream, at)
		switch {
		case err != nil:
			return err
		case m == nil && f.root != nil && r.Size-at > 8:
			return errors.New("more bytes follow the end of its Arrow stream; open each stream as a file of its own")
		case m == nil && f.root != nil:
			return nil
		case m == nil || (m.kind == schemaMessage) != (f.root == nil):
			return damaged("an Arrow stream has one schema, at its start")
		case m.kind == schemaMessage:
			f.root = m.schema
		case m.kind == dictionaryMessage:
			if err := f.reserve(r, 64*int64(len(dictionaries))); err != nil {
				return err
			}
			// Earlier batches keep the dictionaries that they were written with.
			m.dictionaries, dictionaries = dictionaries, maps.Clone(dictionaries)
			m.join(dictionaries)
		default:
			m.dictionaries, f.batches = dictionaries, append(f.batches, m)
		}
		at = m.body.End
	}
	return nil
}

// message is a schema, a batch of rows, or a batch of a dictionary's entries.
type message struct {
	kind   int64
	schema *field
	body   source.ByteRange
	rows   int64
	// nodes has each field's length and NULLs, and buffers each one's offset in the body and length.
	nodes, buffers []int64
	// viewBuffers[i] counts the data buffers of the first i view columns.
	viewBuffers []int64
	codec       codec
	// dictionaries has the last message of each.
	dictionaries map[int64]*message

	id      int64
	isDelta bool
	earlier *message // what a delta adds to
}

func (m *message) join(dictionaries map[int64]*message) {
	if m.isDelta {
		m.earlier = dictionaries[m.id]
	}
	dictionaries[m.id] = m
}

// readMessage returns nil at the mark that ends a stream.
func (f *file) readMessage(ctx context.Context, r *source.Reader, stream *source.Stream, at int64) (*message, error) {
	take := func(size int64) ([]byte, error) {
		if size > r.Size-at {
			return nil, errCutShort
		}
		if err := filelimit.CheckSize("the metadata of a message", size, filelimit.Footer); err != nil {
			return nil, err
		}
		if f.metadata.Add(size) > r.Size {
			return nil, damaged("its footer lists batches that overlap")
		}
		data, err := stream.Bytes(ctx, at, int(size))
		if at += size; err != nil {
			return nil, err
		}
		return data[:size], pace.Check(ctx)
	}
	data, err := take(4)
	if err == nil && signed(data, 4) == continuation {
		data, err = take(4)
	}
	if err != nil || signed(data, 4) == 0 {
		return nil, err
	}
	if data, err = take(signed(data, 4)); err != nil {
		return nil, err
	}
	m := &message{}
	return m, parse(data, func(root table) (err error) {
		version, header, size := root.integer(0, 2, 0), root.table(2), root.integer(3, 8, 0)
		m.kind, m.body = root.integer(1, 1, 0), source.ByteRange{Start: at, End: at + size}
		switch {
		case version < versionV4 || version > versionV5:
			return errors.New("only versions 4 and 5 of Arrow's metadata are supported")
		case size < 0 || size > r.Size-at:
			return errCutShort
		case m.kind == schemaMessage:
			if err = f.reserve(r, int64(len(data))*parsedPerByte); err == nil {
				m.schema, err = readSchema(header, version)
			}
			return err
		case m.kind == dictionaryMessage:
			m.id, m.isDelta, header = header.integer(0, 8, 0), header.integer(2, 1, 0) != 0, header.table(1)
		case m.kind != batchMessage:
			return errors.New("it holds a tensor or another Arrow message that is no table")
		}
		if err := f.reserve(r, 256+2*int64(len(data))); err != nil {
			return err
		}
		return m.readBatch(header)
	})
}

func (m *message) readBatch(batch table) error {
	m.rows, m.nodes, m.buffers = batch.integer(0, 8, 0), batch.integers(1, 8, 2), batch.integers(2, 8, 2)
	if compression := batch.table(3); compression.Bytes != nil {
		m.codec = lz4Codec + codec(compression.integer(0, 1, 0))
		if m.codec != lz4Codec && m.codec != zstdCodec || compression.integer(1, 1, 0) != 0 {
			return errors.New("it is compressed by a method other than LZ4 and Zstandard, which is not supported")
		}
	}
	counts := batch.integers(4, 8, 1)
	if m.rows < 0 || m.rows > math.MaxInt32 || slices.ContainsFunc(counts, func(n int64) bool { return n < 0 || n > int64(len(m.buffers)) }) {
		return damaged("a batch states %d rows, or more buffers than it has", m.rows)
	}
	m.viewBuffers = make([]int64, len(counts)+1)
	for i, n := range counts {
		m.viewBuffers[i+1] = m.viewBuffers[i] + n
	}
	for buffer := range slices.Chunk(m.buffers, 2) {
		if offset, size := buffer[0], buffer[1]; offset < 0 || size < 0 || size > m.body.End-m.body.Start-offset {
			return damaged("a buffer lies outside its batch")
		}
	}
	return nil
}

// locate returns the byte ranges of a field's own buffers.
func (m *message) locate(f *field) ([]source.ByteRange, error) {
	views := f.views
	if f.layout == viewLayout {
		views++
	}
	if views < len(m.viewBuffers) && 2*f.node < len(m.nodes) {
		first, end := f.buffer+int(m.viewBuffers[f.views]), f.buffer+int(m.viewBuffers[views])+bufferCounts[f.layout]
		if 2*end <= len(m.buffers) {
			var ranges []source.ByteRange
			for buffer := range slices.Chunk(m.buffers[2*first:2*end], 2) {
				ranges = append(ranges, source.ByteRange{Start: m.body.Start + buffer[0], End: m.body.Start + buffer[0] + buffer[1]})
			}
			return ranges, nil
		}
	}
	return nil, damaged("a batch has fewer buffers than the schema needs")
}
