// Package atomicfile writes files and folders whole or not at all.
package atomicfile

import (
	"cmp"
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
		return cmp.Or(fill(device), device.Close())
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

func replace(path string, existing fs.FileInfo, fill func(io.Writer) error) error {
	name := newDraftName(path)
	draft, link, err := createUnnamed(name)
	if err != nil {
		removeAbandoned(path)
		// Whoever opened the draft before it had its mode could go on to read a secret.
		mode := fs.FileMode(0o666)
		if existing != nil {
			mode = existing.Mode().Perm()
		}
		if draft, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return &fs.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
		}
		unlock, _ := lock(name)
		defer unlock()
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
	if err == nil && link != nil {
		err = link()
	}
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name)
		return draftError{err, name, path}
	}
	return nil
}
