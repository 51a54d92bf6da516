// Package disk reads files, folders and globs on the local file system.
package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
)

// New returns the store, to be given to explore.NewSession.
func New() source.Connector { return store{} }

type store struct{}

func (store) Name() string                 { return "disk" }
func (store) Handles(location string) bool { return !strings.Contains(location, "://") }

func (store) RequestCost() int64 { return 16 << 10 }

func version(size int64, modified time.Time) string {
	return fmt.Sprintf("%d@%d", size, modified.UnixNano())
}

func (s store) List(_ context.Context, location string) (source.Listing, error) {
	found, err := localfiles.List(location)
	if err != nil {
		return source.Listing{}, err
	}
	listing := source.Listing{Name: found.Name, Folder: found.Folder}
	for _, file := range found.Files {
		absolute, err := filepath.Abs(file.OnDisk)
		if err != nil {
			return source.Listing{}, err
		}
		object := source.Object{Store: s.Name(), Location: absolute, Name: file.OnDisk, Version: version(file.Size, file.Modified)}
		listing.Entries = append(listing.Entries, source.Entry{Path: file.Path, Object: object})
	}
	return listing, nil
}

func (store) Size(_ context.Context, object source.Object) (int64, error) {
	size, _, _ := strings.Cut(object.Version, "@")
	return strconv.ParseInt(size, 10, 64)
}

func (store) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	done := make(chan error, 1)
	go func() { done <- read(object, offset, into) }()
	return done
}

// read opens the file each time: that is cheap, holds no descriptors for
// thousands of files, and notices a file that was replaced.
func read(object source.Object, offset int64, into []byte) error {
	file, err := os.Open(object.Location)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("the file was moved or deleted after it was opened")
	} else if err != nil {
		return localfiles.Cause(err)
	}
	defer func() { _ = file.Close() }()
	_, readErr := file.ReadAt(into, offset)
	// Checked after the read, so that a write during it is caught too.
	info, err := file.Stat()
	if err != nil {
		return localfiles.Cause(err)
	}
	if version(info.Size(), info.ModTime()) != object.Version {
		return errors.New("the file changed on disk after it was opened; open it again")
	}
	return localfiles.Cause(readErr)
}
