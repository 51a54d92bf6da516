// Package arrow reads Arrow IPC files and streams, and Feather, which is the same file format.
package arrow

import (
	"bytes"
	"context"
	"errors"
	"maps"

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
