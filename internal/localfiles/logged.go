package localfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Logged reaches the files that a table's log names: by a path relative to the
// table's folder, an absolute path, or a URL. Errors state the cause alone.
type Logged struct {
	Root string // absolute
	// Confined refuses every path and link that leads out of Root and the Allowed folders.
	Confined bool
	Allowed  *Allowed
}

// Missing is fs.ErrNotExist in other words.
type Missing string

func (e Missing) Error() string { return string(e) }
func (Missing) Unwrap() error   { return fs.ErrNotExist }

// Normalize gives each file one spelling: relative if it lies below Root, and
// otherwise absolute. A URL stays as it is unless it names a file of this machine.
func (l Logged) Normalize(path string) string {
	// Nearly every path is in this form already, and a log may have 100,000.
	if filepath.Separator == '/' && scheme(path) == "" && fs.ValidPath(path) {
		return path
	}
	if scheme(path) == "file" {
		local := path[len("file:"):]
		if rest, hasHost := strings.CutPrefix(local, "//"); hasHost {
			if local = strings.TrimPrefix(rest, "localhost"); !strings.HasPrefix(local, "/") {
				return path
			}
		}
		if path = local; filepath.IsAbs(local[1:]) { // file:/C:/orders
			path = local[1:]
		}
	}
	if path == "" || scheme(path) != "" {
		return path
	}
	path = filepath.Clean(filepath.FromSlash(path))
	if filepath.IsLocal(path) {
		return path
	}
	if !isRooted(path) {
		path = filepath.Join(l.Root, path)
	}
	if relative, err := filepath.Rel(l.Root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// IsInside reports whether a normalized path is relative to the table's folder.
func IsInside(path string) bool { return scheme(path) == "" && !isRooted(path) }

// scheme returns that of a URL, in lower case. One letter is a Windows drive.
func scheme(path string) string {
	name, _, found := strings.Cut(path, ":/")
	if !found {
		return ""
	}
	if name = strings.ToLower(name[:min(len(name), 32)]); len(name) < 2 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return ""
	}
	return name
}

// isRooted is filepath.IsAbs, but also holds on Windows for a path with no drive.
func isRooted(path string) bool {
	return filepath.IsAbs(path) || strings.HasPrefix(path, string(filepath.Separator))
}

func (l Logged) onDisk(path string) string {
	if isRooted(path) {
		return path
	}
	return filepath.Join(l.Root, path)
}

// checkLocal takes a normalized path.
func checkLocal(path string) error {
	switch name := scheme(path); {
	case name == "file" || strings.HasPrefix(path, `\\`):
		return errors.New("the table's log names a file on another machine, which cannot be read from a local table")
	case name != "":
		return fmt.Errorf("the table's log names this file by a URL of the scheme %q, which cannot be read from a local table", name)
	}
	return nil
}

// Open opens a file or folder with ReadFlags.
func (l Logged) Open(path string) (*os.File, error) {
	return reach(l, path,
		func(path string) (*os.File, error) { return os.OpenFile(path, ReadFlags, 0) },
		func(root *os.Root, path string) (*os.File, error) { return root.OpenFile(path, ReadFlags, 0) })
}

// OpenRegular opens a regular file, refuses anything else, and gives the size.
func (l Logged) OpenRegular(path string) (*os.File, int64, error) {
	file, err := l.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, Cause(err)
	}
	return file, info.Size(), nil
}

// Stat describes a regular file, and refuses anything else.
func (l Logged) Stat(path string) (fs.FileInfo, error) {
	info, err := reach(l, path, os.Stat, (*os.Root).Stat)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return info, err
}

// List names the files in a folder. It takes each entry's kind from the directory itself, and looks only at links.
func (l Logged) List(path string) ([]string, error) {
	directory, err := l.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = directory.Close() }()
	entries, err := directory.ReadDir(-1)
	if err != nil {
		// Systems differ in the error that listing a file gives.
		if info, statErr := directory.Stat(); statErr == nil && !info.IsDir() {
			err = syscall.ENOTDIR
		}
		return nil, missingOrCause(err)
	}
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		isFolder := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			// A link that is broken or refused is listed, so that reading it fails by name.
			info, err := reach(l, filepath.Join(l.Normalize(path), entry.Name()), os.Stat, (*os.Root).Stat)
			isFolder = err == nil && info.IsDir()
		}
		if !isFolder {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// reach calls free with a file's absolute path, or within if the table is confined.
func reach[T any](l Logged, path string, free func(string) (T, error), within func(*os.Root, string) (T, error)) (found T, err error) {
	if l.Confined {
		found, err = confined(l, path, within)
		return found, missingOrCause(err)
	}
	path = l.Normalize(path)
	if err = checkLocal(path); err == nil {
		found, err = free(l.onDisk(path))
	}
	return found, missingOrCause(err)
}

func missingOrCause(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Missing("no such file or folder")
	}
	return Cause(err)
}
