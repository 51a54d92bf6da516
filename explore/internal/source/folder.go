package source

import (
	"context"
	"time"
)

// FolderStore is a Store that can hand out a folder without listing all that is below it.
type FolderStore interface {
	Store
	// Folder returns nil and no error if the location is anything else.
	Folder(ctx context.Context, location string) (Folder, error)
}

// NestedStore is a Store that can see above what it has listed.
type NestedStore interface {
	// Around returns the folders that hold a listed file, innermost first.
	Around(ctx context.Context, object Object) []Folder
}

// Folder finds files on demand. Paths are relative to it, decoded, and have
// forward slashes. Its methods are safe for concurrent use, and see the folder as it is now.
// An error for something that is not there wraps fs.ErrNotExist, as does one from the store's Size or Read.
type Folder interface {
	Name() string
	// List names the files, not the folders, directly inside a subfolder, in any order. "" is the folder itself.
	List(ctx context.Context, path string) ([]string, error)
	Modified(ctx context.Context, path string) (time.Time, error)
	// Object names a file without looking at it. The path may also be absolute, or a
	// URL; if the store will not read there, Size and Read say so. The files of a
	// logged table never change, so the store does not check the version, which
	// only has to tell the file from one of that name in a table made anew.
	Object(path, version string) Object
}
