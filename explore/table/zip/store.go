package zip

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scratch"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
	"lakeglass/explore/internal/zipfile"
)

const (
	// A larger member is decompressed into a temporary file.
	largestInMemory = 2 << 20
	// temporaryCost is what an open temporary file is charged to the cache, which so bounds their number.
	temporaryCost = 512 << 10
)

// outer is the zip itself.
type outer struct {
	file source.Object
	size int64
}

// object spells out all that a worker needs, so that none reads the zip's list of files. A file that is not there has no place.
func (o outer) object(path string, place *zipfile.Place, version string) source.Object {
	var w wire.Writer
	w.Strings([]string{o.file.Store, o.file.Location, o.file.Name, o.file.Version})
	w.Int64(o.size)
	// A zero ends the path, so one in a name must not pass for that.
	if w.Data = append(w.Data, strings.ReplaceAll(path, "\x00", "\\0")...); place != nil {
		w.Data = append(w.Data, 0)
		for _, n := range []int64{place.Header, place.Packed, place.Size, int64(place.Method), int64(place.Flags), int64(place.CRC)} {
			w.Int64(n)
		}
	}
	return source.Object{Store: name, Location: string(w.Data), Name: o.file.Name + "/" + path, Version: version}
}

func locate(object source.Object) (o outer, place zipfile.Place, err error) {
	r := &wire.Reader{Data: []byte(object.Location)}
	file := r.Strings()
	o = outer{source.Object{Store: file[0], Location: file[1], Name: file[2], Version: file[3]}, r.Int64()}
	var found bool
	if _, r.Data, found = bytes.Cut(r.Data, []byte{0}); !found {
		return o, place, missingError{}
	}
	return o, zipfile.Place{Header: r.Int64(), Packed: r.Int64(), Size: r.Int64(), Method: uint16(r.Int()), Flags: uint16(r.Int()), CRC: uint32(r.Int64())}, nil
}

// store reads members. Deflate has no way into the middle, so such a member is decompressed whole when it is first read.
type store struct {
	beneath source.Beneath
	// turns has a mutex for each member that is being opened.
	turns sync.Map
}

func (*store) Name() string        { return name }
func (*store) Handles(string) bool { return false }
func (*store) RequestCost() int64  { return 128 << 10 }

func (*store) List(context.Context, string) (source.Listing, error) {
	return source.Listing{}, errors.ErrUnsupported
}

func (*store) Size(_ context.Context, object source.Object) (int64, error) {
	_, place, err := locate(object)
	return place.Size, err
}

// opened is a member that is ready to be read: from start in the zip, or else from inflated.
type opened struct {
	start    int64
	inflated io.ReaderAt
}

func (s *store) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return pace.Go(func() error { return s.read(ctx, object, offset, into) })
}

func (s *store) read(ctx context.Context, object source.Object, offset int64, into []byte) error {
	o, place, err := locate(object)
	if err != nil {
		return err
	}
	if int64(len(into)) > place.Size-offset {
		return io.ErrUnexpectedEOF
	}
	return s.beneath.Lend(o.file, o.size, func(r *source.Reader) error {
		member, err := s.open(ctx, r, memory.Key{File: object.ID(), Part: name}, place)
		if err != nil {
			return err
		}
		defer runtime.KeepAlive(member)
		if member.inflated == nil {
			return r.ReadAt(ctx, into, member.start+offset)
		}
		_, err = member.inflated.ReadAt(into, offset)
		return err
	})
}

func (s *store) open(ctx context.Context, r *source.Reader, key memory.Key, place zipfile.Place) (member *opened, err error) {
	turn, _ := s.turns.LoadOrStore(key, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	defer s.turns.CompareAndDelete(key, turn)
	if kept, ok := s.beneath.Kept().Get(key).(*opened); ok {
		return kept, nil
	}
	member, cost := &opened{}, int64(0)
	if place.IsStored() {
		member.start, err = place.Start(ctx, r)
	} else {
		cost, err = s.inflate(ctx, r, place, member)
	}
	if err == nil {
		s.beneath.Kept().Put(key, member, cost)
	}
	return member, err
}

func (s *store) inflate(ctx context.Context, r *source.Reader, place zipfile.Place, into *opened) (cost int64, err error) {
	content, err := place.Open(ctx, r)
	if err != nil {
		return 0, err
	}
	if place.Size <= largestInMemory {
		if err := r.Memory.Reserve(place.Size); err != nil {
			return 0, err
		}
		data := bytes.NewBuffer(make([]byte, 0, place.Size+bytes.MinRead))
		_, err = data.ReadFrom(content)
		into.inflated = bytes.NewReader(data.Bytes())
		return place.Size, err
	}
	file, err := s.beneath.Temporary(ctx)
	if err != nil {
		return 0, fmt.Errorf("it cannot be decompressed to a temporary file (%w); unzip it first", err)
	}
	if _, err := io.Copy(io.NewOffsetWriter(file, 0), content); err != nil {
		return 0, errors.Join(err, file.Close())
	}
	// The cache drops its entries without a word, also while they are being read.
	into.inflated = file
	runtime.AddCleanup(into, func(file scratch.File) { _ = file.Close() }, file)
	return temporaryCost, nil
}
