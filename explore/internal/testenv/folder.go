package testenv

import (
	"context"
	"path"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
)

// rootEnd parts a folder from the path in the location of a file that it names.
const rootEnd = "\x00"

// Folder finds a folder that has a file somewhere below it.
func (s *Store) Folder(_ context.Context, location string) (source.Folder, error) {
	for name := range s.Files {
		if strings.HasPrefix(name, location+"/") {
			return folder{s, location}, nil
		}
	}
	return nil, nil
}

type folder struct {
	store *Store
	root  string
}

// within gives the key in Files. An absolute path or a URL is its own key.
func within(root, inner string) string {
	if path.IsAbs(inner) || strings.Contains(inner, ":/") {
		return inner
	}
	return path.Join(root, inner)
}

func (f folder) Name() string { return path.Base(f.root) }

func (f folder) List(_ context.Context, inner string) ([]string, error) {
	var names []string
	err, prefix := errMissing, within(f.root, inner)+"/"
	for name := range f.store.Files {
		if rest, below := strings.CutPrefix(name, prefix); below {
			if err = nil; !strings.Contains(rest, "/") {
				names = append(names, rest)
			}
		}
	}
	return names, err
}

func (f folder) Modified(_ context.Context, inner string) (time.Time, error) {
	name, _, err := f.store.file(f.Object(inner, ""))
	if modified, set := f.store.Times[name]; set {
		return modified, err
	}
	return time.Unix(0, 0), err
}

func (f folder) Object(inner, version string) source.Object {
	return source.Object{Store: f.store.Name(), Location: f.root + rootEnd + inner, Name: within(f.root, inner), Version: version}
}
