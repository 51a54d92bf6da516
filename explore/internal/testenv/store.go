package testenv

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// Store serves files from memory and counts the bytes read from them.
// A location is a file's path, or the path of a folder.
type Store struct {
	Files     map[string][]byte
	BytesRead atomic.Int64
}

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
		return listing, errors.New("no such file or folder")
	}
	return listing, nil
}

func (s *Store) Size(_ context.Context, object source.Object) (int64, error) {
	return int64(len(s.Files[object.Location])), nil
}

func (s *Store) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	done := make(chan error, 1)
	data := s.Files[object.Location]
	if offset+int64(len(into)) > int64(len(data)) {
		done <- io.ErrUnexpectedEOF
		return done
	}
	s.BytesRead.Add(int64(copy(into, data[offset:])))
	done <- nil
	return done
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
