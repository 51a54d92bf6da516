package disk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"lakeglass/explore/internal/source"
)

var _ source.FolderStore = store{}

// Folder leaves the wording for a location that is not there to List.
func (s store) Folder(_ context.Context, location string) (source.Folder, error) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return nil, nil
	}
	root, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	return &folder{store: s, root: root, given: location}, nil
}

type folder struct {
	store store
	root  string // absolute
	given string // as messages spell it
}

func (f *folder) Name() string { return filepath.Base(f.root) }

func (f *folder) resolve(path string) loggedPath {
	return loggedPath{root: f.root, path: normalize(f.root, path), confined: f.store.confined}
}

// List takes each entry's kind from the directory itself, and looks only at links.
func (f *folder) List(_ context.Context, path string) ([]string, error) {
	inner := f.resolve(path)
	directory, err := inner.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = directory.Close() }()
	entries, err := directory.ReadDir(-1)
	if err != nil {
		return nil, cause(err)
	}
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		isFolder := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			// A broken link is listed, so that reading it fails by name.
			info, err := os.Stat(filepath.Join(inner.onDisk(), entry.Name()))
			isFolder = err == nil && info.IsDir()
		}
		if !isFolder {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

func (f *folder) Modified(_ context.Context, path string) (time.Time, error) {
	info, err := f.resolve(path).stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (f *folder) Object(path, version string) source.Object {
	path = normalize(f.root, path)
	name := path
	if scheme(path) == "" && !isRooted(path) {
		name = filepath.Join(f.given, path)
	}
	return source.Object{Store: f.store.Name(), Location: f.root + rootEnd + path, Name: name, Version: version}
}
