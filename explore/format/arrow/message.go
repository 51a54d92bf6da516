package arrow

import (
	"context"
	"errors"
	"math"
	"slices"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	batchMessage
)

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
