// Package source holds the contracts between the engine and its connectors:
// a store reads bytes, a format decodes columns, and a table lists files.
package source

import "context"

// Connector is a Store, a Layer, a Format, a TableKind, a LoggedKind or a Cluster.
type Connector interface {
	// Name identifies the connector among those of its sort, on every worker.
	Name() string
}

// Object is one file in a store.
type Object struct {
	Store    string
	Location string // whatever the store needs to find it
	Name     string // what messages call it
	Version  string // changes when the content does
}

// ID is stable for as long as the content is, and keys the caches.
func (o Object) ID() string { return o.Store + "\x00" + o.Location + "\x00" + o.Version }

// Prefix is how the ids of the files below this location start.
func (o Object) Prefix() string { return o.Store + "\x00" + o.Location }

// Listing is what a store finds at a location: one file, or the files of a folder or glob.
type Listing struct {
	Name string // the file's or folder's own name
	// Folder says that the entries were found rather than chosen, so some may be no part of a table.
	Folder  bool
	Entries []Entry
	// Options are the user's, for any text files.
	Options Options
}

// Entry is a listed file. Path is relative to the listing, with forward slashes.
type Entry struct {
	Path   string
	Object Object
}

// Store lists files and reads ranges of them. Its methods are safe for concurrent use.
// Errors state the cause alone; the engine adds the file's name.
type Store interface {
	Connector
	// Handles reports whether a location is this store's to list.
	Handles(location string) bool
	// List names files without opening them.
	List(ctx context.Context, location string) (Listing, error)
	Size(ctx context.Context, object Object) (int64, error)
	// RequestCost is how many bytes take about as long to read as making one more request.
	RequestCost() int64
	// Read starts filling into from offset and returns at once. The channel
	// delivers one result, after which the store no longer touches into. A
	// file that has changed since it was listed is an error.
	Read(ctx context.Context, object Object, offset int64, into []byte) <-chan error
}
