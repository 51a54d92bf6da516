// Package localfiles finds the files that a path or glob on this machine names.
package localfiles

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Listing is one file, or the files of a folder or glob.
type Listing struct {
	Name   string // of the file, the folder, or the last folder before a glob's first wildcard
	Folder bool
	Files  []File
}

// File is a regular file.
type File struct {
	Path     string // relative to the listing, with forward slashes
	OnDisk   string
	Size     int64
	Modified time.Time
}

// List lists a file, a folder, or a glob with *, ?, [...] and **. A glob that
// matches a folder takes all that is in it. Errors do not repeat the source.
func List(source string) (Listing, error) {
	info, err := os.Stat(source)
	switch {
	case err == nil && info.IsDir():
		return listFolder(source, nil)
	case err == nil && !info.Mode().IsRegular():
		return Listing{}, errors.New("not a regular file; a table is read in parts, so it cannot come from a pipe or device")
	case err == nil:
		return Listing{Name: info.Name(), Files: []File{{info.Name(), source, info.Size(), info.ModTime()}}}, nil
	}
	parts := strings.Split(filepath.ToSlash(source), "/")
	first := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, "*?[") })
	if first < 0 {
		return Listing{}, Cause(err)
	}
	if _, err := path.Match(strings.Join(parts[first:], "/"), ""); err != nil {
		return Listing{}, errors.New("no such file or folder, and not a valid pattern")
	}
	root := "."
	if first > 0 {
		root = filepath.FromSlash(strings.Join(parts[:first], "/") + "/")
	}
	listing, err := listFolder(root, slices.DeleteFunc(parts[first:], func(part string) bool { return part == "" }))
	if err == nil && len(listing.Files) == 0 {
		err = errors.New("no file matches")
	}
	return listing, err
}

// Cause strips the operation and path from a file system error.
func Cause(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no such file or folder")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func listFolder(root string, pattern []string) (Listing, error) {
	absolute, err := filepath.Abs(root)
	if err != nil {
		return Listing{}, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return Listing{}, Cause(err)
	}
	w := walker{pattern: pattern}
	err = w.walk(root, nil, []fs.FileInfo{info})
	return Listing{Name: filepath.Base(absolute), Folder: true, Files: w.files}, err
}
