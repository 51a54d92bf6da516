//go:build !js

// Package http reads single files at http and https URLs, by Range request.
// A URL may be signed: its query and password appear in no name or error.
package http

import (
	"context"
	"net/http"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/store/internal/remote"
	"lakeglass/internal/remotefiles"
	"lakeglass/share"
)

// Options are the store's settings. The zero value is a good default.
type Options struct {
	// Cache keeps what was read of files that have a strong ETag.
	Cache *share.Cache
	// Download lets a file whose server ignores Range be fetched whole. Otherwise opening it fails.
	Download bool
	// TempDir is where such a file is kept while the store is in use. The default is the system's temporary folder.
	TempDir string
	// Transport makes every request, also those that follow a redirect to another host.
	Transport http.RoundTripper
}

// New returns the store, to be given to explore.NewSession.
func New(options Options) source.Connector {
	s := &store{web: remotefiles.NewWeb(remotefiles.WebOptions(options))}
	s.Reads = func(ctx context.Context, object source.Object, into []byte, offset int64) (int64, error) {
		return s.listed.File(object).ReadAt(ctx, into, offset)
	}
	return s
}

type store struct {
	remote.Reads
	listed remote.Listed
	web    *remotefiles.Web
}

var _ source.RemoteStore = (*store)(nil)

func (*store) Name() string                 { return "http" }
func (*store) Handles(location string) bool { return remotefiles.IsWeb(location) }

func (s *store) List(ctx context.Context, location string) (source.Listing, error) {
	found, err := s.web.List(ctx, location)
	return s.listed.Add(s.Name(), found), err
}

func (s *store) Size(_ context.Context, object source.Object) (int64, error) {
	return s.listed.File(object).Size, nil
}
