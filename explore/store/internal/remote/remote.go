//go:build !js

// Package remote is what the stores of files on other machines share.
package remote

import (
	"context"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/remotefiles"
)

// RequestCost is about what arrives during one round trip on a home connection.
const RequestCost = 256 << 10

// Listed keeps listed files under ids, so that no object holds a signed URL.
type Listed struct{ files sync.Map }

// Add returns the listing as the engine knows it.
func (l *Listed) Add(store string, found remotefiles.Listing) source.Listing {
	listing := source.Listing{Name: found.Name, Folder: found.Folder}
	for _, file := range found.Files {
		object := source.Object{Store: store, Location: file.ID(), Name: file.Name}
		l.files.Store(object.Location, file.File)
		listing.Entries = append(listing.Entries, source.Entry{Path: file.Path, Object: object})
	}
	return listing
}

// File takes an object that Add has returned.
func (l *Listed) File(object source.Object) *remotefiles.File {
	file, _ := l.files.Load(object.Location)
	return file.(*remotefiles.File)
}

// Reads makes a store's Read, Fetch and RequestCost of a function that blocks.
type Reads func(ctx context.Context, object source.Object, into []byte, offset int64) (downloaded int64, err error)

func (Reads) RequestCost() int64 { return RequestCost }

func (read Reads) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return read.Fetch(ctx, object, offset, into, func(int64) {})
}

func (read Reads) Fetch(ctx context.Context, object source.Object, offset int64, into []byte, report func(int64)) <-chan error {
	return pace.Go(func() error {
		downloaded, err := read(ctx, object, into, offset)
		if err == nil {
			report(downloaded)
		}
		return err
	})
}
