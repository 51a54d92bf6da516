package disk

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
)

var _ source.FolderStore = store{}

// rootEnd parts the table's folder from the path in a logged file's location.
// No path holds it, so the ids of one table never start like those of a table inside or beside it.
const rootEnd = "\x00"

// Folder leaves the wording for a location that is not there to List.
func (s store) Folder(_ context.Context, location string) (source.Folder, error) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return nil, nil
	}
	root, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	prefix := strings.TrimSuffix(filepath.Join(location, "x"), "x")
	return &folder{store: s.Name(), files: localfiles.Logged{Root: root, Confined: s.confined, Allowed: s.allowed}, prefix: prefix}, nil
}

// logged takes apart an object that a folder made.
func (s store) logged(object source.Object) (files localfiles.Logged, path string, ok bool) {
	root, path, ok := strings.Cut(object.Location, rootEnd)
	return localfiles.Logged{Root: root, Confined: s.confined, Allowed: s.allowed}, path, ok
}

type folder struct {
	store string
	files localfiles.Logged
	// prefix is what messages put before a path inside the folder.
	prefix string
}

func (f *folder) Name() string { return filepath.Base(f.files.Root) }

func (f *folder) List(_ context.Context, path string) ([]string, error) { return f.files.List(path) }

func (f *folder) Modified(_ context.Context, path string) (time.Time, error) {
	info, err := f.files.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (f *folder) Object(path, version string) source.Object {
	path = f.files.Normalize(path)
	name := path
	if localfiles.IsInside(path) {
		name = f.prefix + path
	}
	return source.Object{Store: f.store, Location: f.files.Root + rootEnd + path, Name: name, Version: version}
}
