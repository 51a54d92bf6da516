package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lakeglass/explore/internal/source"
)

// rootEnd parts the table's folder from the path in a logged file's location.
// No path holds it, so the ids of one table never start like those of a table inside or beside it.
const rootEnd = "\x00"

// loggedPath is a place that a table's log names.
type loggedPath struct {
	root     string
	path     string // as normalize leaves it
	confined bool
}

func (s store) logged(object source.Object) (loggedPath, bool) {
	root, path, found := strings.Cut(object.Location, rootEnd)
	return loggedPath{root: root, path: path, confined: s.confined}, found
}

// normalize gives each file one spelling: relative if it lies below root, and
// otherwise absolute. A URL stays as it is unless it names a file of this machine.
func normalize(root, path string) string {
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
		path = filepath.Join(root, path)
	}
	if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// scheme returns that of a URL, in lower case. One letter is a Windows drive.
func scheme(path string) string {
	name, _, found := strings.Cut(path, ":/")
	name = strings.ToLower(name[:min(len(name), 32)])
	if !found || len(name) < 2 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return ""
	}
	return name
}

// isRooted is filepath.IsAbs, but also holds on Windows for a path with no drive.
func isRooted(path string) bool {
	return filepath.IsAbs(path) || strings.HasPrefix(path, string(filepath.Separator))
}

func (p loggedPath) onDisk() string {
	if isRooted(p.path) {
		return p.path
	}
	return filepath.Join(p.root, p.path)
}

var errOutside = errors.New("the file lies outside the table's folder, where the server does not read; use lakeglass query")

func (p loggedPath) refusal() error {
	switch name := scheme(p.path); {
	case name == "file" || strings.HasPrefix(p.path, `\\`):
		return errors.New("the table's log names a file on another machine, which cannot be read from a local table")
	case name != "":
		return fmt.Errorf("the table's log names this file by a URL of the scheme %q, which cannot be read from a local table", name)
	case p.confined && isRooted(p.path):
		return errOutside
	}
	return nil
}

func (p loggedPath) open() (*os.File, error) {
	return reach(p,
		func(path string) (*os.File, error) { return os.OpenFile(path, readFlags, 0) },
		func(root *os.Root, path string) (*os.File, error) { return root.OpenFile(path, readFlags, 0) })
}

func (p loggedPath) stat() (fs.FileInfo, error) {
	info, err := reach(p, os.Stat, (*os.Root).Stat)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return info, err
}

// reach calls free, or within if the store is confined.
func reach[T any](p loggedPath, free func(string) (T, error), within func(*os.Root, string) (T, error)) (found T, err error) {
	if err := p.refusal(); err != nil {
		return found, err
	}
	if !p.confined {
		found, err = free(p.onDisk())
		return found, cause(err)
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return found, cause(err)
	}
	defer func() { _ = root.Close() }()
	if found, err = within(root, filepath.Clean(p.path)); err == nil || errors.Is(err, fs.ErrNotExist) {
		return found, cause(err)
	}
	// A Root refuses every absolute link, and has no error of its own for leaving it.
	target, targetErr := filepath.EvalSymlinks(p.onDisk())
	realRoot, rootErr := filepath.EvalSymlinks(p.root)
	if targetErr != nil || rootErr != nil {
		return found, cause(err)
	}
	if target = normalize(realRoot, target); isRooted(target) {
		return found, errOutside
	}
	found, err = within(root, target)
	return found, cause(err)
}
