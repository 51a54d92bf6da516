// Package localfiles finds the files that a path or glob on this machine names.
package localfiles

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
	root, pattern, patternErr := SplitGlob(filepath.ToSlash(source))
	if pattern == nil {
		return Listing{}, cmp.Or(patternErr, Cause(err))
	}
	listing, err := listFolder(cmp.Or(filepath.FromSlash(root), "."), pattern)
	if err == nil && len(listing.Files) == 0 {
		err = errors.New("no file matches")
	}
	return listing, err
}

// SplitGlob parts a slash-separated glob into the folder before its first wildcard, with its slash, and the names from there on.
// Without a wildcard, the pattern is nil.
func SplitGlob(glob string) (folder string, pattern []string, err error) {
	wildcard := strings.IndexAny(glob, "*?[")
	if wildcard < 0 {
		return "", nil, nil
	}
	folder = glob[:strings.LastIndexByte(glob[:wildcard], '/')+1]
	if _, err := path.Match(glob[len(folder):], ""); err != nil {
		return "", nil, errors.New("no such file or folder, and not a valid pattern")
	}
	return folder, strings.FieldsFunc(glob[len(folder):], func(r rune) bool { return r == '/' }), nil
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
