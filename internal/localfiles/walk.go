package localfiles

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/internal/hidden"
)

type walker struct {
	pattern []string
	files   []File
}

// walk follows links, since partitions are often linked in. Ancestors stop a link from making a cycle.
func (w *walker) walk(folder string, names []string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unreadable(names, err)
	}
	for _, entry := range entries {
		inner := append(slices.Clip(names), entry.Name())
		whole, partly := Match(w.pattern, inner)
		if !partly {
			continue
		}
		onDisk := filepath.Join(folder, entry.Name())
		info, err := os.Stat(onDisk)
		switch {
		case err != nil && whole:
			err = unreadable(inner, err)
		case err != nil:
			err = nil
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			err = w.walk(onDisk, inner, append(slices.Clip(ancestors), info))
		case info.Mode().IsRegular() && whole:
			w.files = append(w.files, File{strings.Join(inner, "/"), onDisk, info.Size(), info.ModTime()})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unreadable is an error unless the path is hidden: leaving data out in silence would give wrong answers.
func unreadable(names []string, err error) error {
	relative := strings.Join(names, "/")
	switch {
	case hidden.Path(relative):
		return nil
	case relative == "":
		return Cause(err)
	}
	return fmt.Errorf("%s: %w", relative, Cause(err))
}

// Match reports whether the pattern matches names or a folder above them, and
// whether it does or could match something below them.
func Match(pattern, names []string) (whole, partly bool) {
	switch {
	case len(pattern) == 0:
		return true, true
	case pattern[0] == "**":
		for skipped := 0; skipped <= len(names) && !whole; skipped++ {
			whole, _ = Match(pattern[1:], names[skipped:])
		}
		return whole, true
	case len(names) == 0:
		return false, true
	}
	if matched, _ := path.Match(pattern[0], names[0]); !matched {
		return false, false
	}
	return Match(pattern[1:], names[1:])
}
