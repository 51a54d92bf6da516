// Package disk reads files, folders and globs on the local file system.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
)

// New returns the store, to be given to explore.NewSession. It reads any local
// file that a table's log names, as a shallow clone needs.
func New() source.Connector { return store{} }

// Confined is New for logs that are not trusted: it refuses every path and
// link that leads out of the folder of the table whose log names it, unless into an allowed folder.
func Confined(allowed ...string) source.Connector {
	return store{confined: true, allowed: localfiles.Allow(allowed...)}
}

type store struct {
	confined bool
	allowed  *localfiles.Allowed
}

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

func (s store) Size(_ context.Context, object source.Object) (int64, error) {
	if files, path, ok := s.logged(object); ok {
		info, err := files.Stat(path)
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	size, _, _ := strings.Cut(object.Version, "@")
	return strconv.ParseInt(size, 10, 64)
}

// Read opens the file each time: that is cheap, holds no descriptors for
// thousands of files, and notices a file that was replaced.
func (s store) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return pace.Go(func() error {
		if files, path, ok := s.logged(object); ok {
			return readLogged(files, path, offset, into)
		}
		return readListed(object, offset, into)
	})
}

func readLogged(files localfiles.Logged, path string, offset int64, into []byte) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err = file.ReadAt(into, offset); errors.Is(err, io.EOF) {
		return errors.New("the file is shorter than the table's log says; it may still be being written or copied")
	}
	return localfiles.Cause(err)
}

func readListed(object source.Object, offset int64, into []byte) error {
	file, err := os.OpenFile(object.Location, localfiles.ReadFlags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return localfiles.Missing("the file was moved or deleted after it was opened")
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
