package localfiles

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrOutside is a confined table's refusal.
var ErrOutside = errors.New("the file lies outside the table's folder, where the server does not read; its operator can allow that with --allow-path")

// Allowed is the folders, besides its own, in which a confined table's files may lie. Nil has none.
type Allowed struct{ folders []string }

// Allow takes each folder as it is spelled and as it lies behind any links, since a log may use either.
func Allow(folders ...string) *Allowed {
	a := &Allowed{}
	for _, folder := range folders {
		if absolute, err := filepath.Abs(folder); err == nil && folder != "" {
			a.folders = append(a.folders, absolute, followLinks(absolute))
		}
	}
	// Of two that hold a file, the inner one counts.
	slices.SortStableFunc(a.folders, func(a, b string) int { return len(b) - len(a) })
	a.folders = slices.Compact(a.folders)
	return a
}

// Folders are absolute, and always in one order.
func (a *Allowed) Folders() []string {
	if a == nil {
		return nil
	}
	return a.folders
}

// Within parts a path into Root or an allowed folder, and the rest. It goes by the text alone, and so follows no link.
func (l Logged) Within(path string) (folder, rest string, err error) {
	path = l.Normalize(path)
	if err := checkLocal(path); err != nil {
		return "", "", err
	} else if !isRooted(path) {
		return l.Root, filepath.Clean(path), nil
	}
	for _, folder := range l.Allowed.Folders() {
		if rest, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(rest) {
			return folder, rest, nil
		}
	}
	return "", "", ErrOutside
}

// confined calls use through an os.Root, so that a link which changes meanwhile cannot lead out either.
func confined[T any](l Logged, path string, use func(*os.Root, string) (T, error)) (found T, err error) {
	below := func(folder, rest string) (T, error) {
		root, err := os.OpenRoot(folder)
		if err != nil {
			return found, err
		}
		defer func() { _ = root.Close() }()
		return use(root, rest)
	}
	folder, rest, err := l.Within(path)
	if err != nil {
		return found, err
	}
	if found, err = below(folder, rest); err == nil || errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	// A Root refuses every absolute link, and has no error of its own for leaving it.
	l.Root = followLinks(l.Root)
	if folder, rest, err = l.Within(followLinks(filepath.Join(folder, rest))); err != nil {
		return found, err
	}
	return below(folder, rest)
}

// followLinks is filepath.EvalSymlinks for an absolute path whose end may be missing, so that a refusal does not tell what exists outside.
func followLinks(path string) string {
	const mostSteps = 255
	missing := ""
	for range mostSteps {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(real, missing)
		}
		parent, err := filepath.EvalSymlinks(filepath.Dir(path))
		if target, linkErr := os.Readlink(path); err != nil || linkErr != nil {
			path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
		} else if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(parent, target)
		}
	}
	return filepath.Join(path, missing)
}
