package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFolder gives path the files that fill puts in a draft folder. If anything fails, path stays as it was.
// If something is there, mayReplace is asked, both before the work and after it. A link stays a link.
func WriteFolder(path string, mayReplace func(existing string) error, fill func(draft string) error) error {
	given := filepath.Clean(path)
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	inTheWay := func() (bool, error) {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return true, mayReplace(path)
	}
	if _, err := inTheWay(); err != nil {
		return err
	}
	removeAbandoned(path)
	draft := newDraftName(path)
	if err := os.Mkdir(draft, 0o777); err != nil {
		return &fs.PathError{Op: "create", Path: given, Err: errors.Unwrap(err)}
	}
	unlock, _ := lock(draft)
	defer unlock()
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return draftError{err, draft, given}
	}
	exists, err := inTheWay()
	switch {
	case err != nil:
		return err
	case exists:
		return swap(draft, path)
	}
	return os.Rename(draft, path)
}

// swap takes two steps where the system cannot exchange folders, since a rename cannot replace one.
func swap(draft, path string) error {
	existing, err := os.Stat(path)
	if err == nil {
		err = os.Chmod(draft, existing.Mode())
	}
	if err != nil {
		return err
	}
	if exchange(draft, path) == nil {
		return os.RemoveAll(draft)
	}
	// Between the steps this is the only copy, so its name is not that of a draft.
	old := beside(path, HiddenPrefix+"old-")
	if err := os.Rename(path, old); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Rename(old, path))
	}
	return os.RemoveAll(old)
}
