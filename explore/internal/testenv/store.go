package testenv

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
)

// Store serves files from memory and counts the bytes read from them.
// A location is a file's path, or the path of a folder.
type Store struct {
	Files map[string][]byte
	// Times holds when files were modified, by the same paths. Any other file has the Unix epoch.
	Times     map[string]time.Time
	BytesRead atomic.Int64
	read      sync.Map
}

var errMissing error = localfiles.Missing("no such file or folder")

func (*Store) Name() string        { return "memory" }
func (*Store) Handles(string) bool { return true }

func (*Store) RequestCost() int64 { return 16 << 10 }

func (s *Store) object(location string) source.Object {
	return source.Object{Store: s.Name(), Location: location, Name: location}
}

func (s *Store) List(_ context.Context, location string) (source.Listing, error) {
	listing := source.Listing{Name: path.Base(location)}
	if _, isFile := s.Files[location]; isFile {
		listing.Entries = []source.Entry{{Path: listing.Name, Object: s.object(location)}}
		return listing, nil
	}
	listing.Folder = true
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if relative, inside := strings.CutPrefix(name, location+"/"); inside {
			listing.Entries = append(listing.Entries, source.Entry{Path: relative, Object: s.object(name)})
		}
	}
	if len(listing.Entries) == 0 {
		return listing, errMissing
	}
	return listing, nil
}

// file finds a listed object, or one that a folder named.
func (s *Store) file(object source.Object) (name string, data []byte, err error) {
	name = object.Location
	if root, inner, logged := strings.Cut(name, rootEnd); logged {
		name = within(root, inner)
	}
	data, found := s.Files[name]
	if !found {
		return name, nil, errMissing
	}
	return name, data, nil
}

func (s *Store) Size(_ context.Context, object source.Object) (int64, error) {
	_, data, err := s.file(object)
	return int64(len(data)), err
}

func (s *Store) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	done := make(chan error, 1)
	name, data, err := s.file(object)
	if err == nil && offset+int64(len(into)) > int64(len(data)) {
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
		s.BytesRead.Add(int64(copy(into, data[offset:])))
		s.read.Store(name, true)
	}
	done <- err
	return done
}

// TakeRead returns the paths of the files read since the last call, sorted.
func (s *Store) TakeRead() []string {
	var names []string
	for name := range s.read.Range {
		s.read.Delete(name)
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

// Reader returns a reader of data with a budget of 1 GiB and an empty cache.
func Reader(data []byte) *source.Reader {
	store := &Store{Files: map[string][]byte{"test": data}}
	budget := memory.NewBudget(1<<30, 1<<28)
	return &source.Reader{
		Store: store, Object: store.object("test"), Size: int64(len(data)),
		Memory: budget.NewAccount(), Cache: budget.Cache(1),
	}
}
