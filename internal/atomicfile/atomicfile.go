// Package atomicfile writes files and folders whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the content that fill writes. If anything fails, path stays as it was.
// An existing file keeps its permissions, and a link to one stays a link.
// A device or a pipe cannot be replaced, so it is written directly.
func Write(path string, fill func(io.Writer) error) error {
	existing, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(path, nil, fill)
	}
	if err != nil {
		return err
	}
	if !existing.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fill(device), device.Close())
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, existing, fill)
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// draftBeside starts its name with a dot, which keeps the draft out of a folder that is being read as a table.
func draftBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".lakeglass-"+rand.Text())
}

func replace(path string, existing fs.FileInfo, fill func(io.Writer) error) error {
	draftPath := draftBeside(path)
	draft, err := os.OpenFile(draftPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &fs.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
	}
	if existing != nil {
		err = draft.Chmod(existing.Mode().Perm())
	}
	if err == nil {
		err = fill(draft)
	}
	if err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draftPath, path)
	}
	if err != nil {
		_ = os.Remove(draftPath)
	}
	return err
}
