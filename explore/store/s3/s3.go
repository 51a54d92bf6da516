//go:build !js

// Package s3 reads files, folders, globs and tables at s3:// locations.
// Credentials, the region and the endpoint are found as the AWS CLI finds them, when the first location is opened.
package s3

import (
	"context"
	"strings"
	"sync"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/store/internal/remote"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/s3files"
	"lakeglass/share"
)

// Options are the store's settings. The zero value is a good default.
type Options struct {
	// Cache keeps what was read.
	Cache *share.Cache
	// Endpoint is the URL of another server than the AWS settings name.
	Endpoint string
	// VirtualHosts puts the bucket in a custom endpoint's host name instead of in its path.
	VirtualHosts bool
	// Anonymous looks for no credentials, and signs no request.
	Anonymous bool
	// Confined is for logs that are not trusted: it refuses every file outside the folder of the table whose log names it.
	Confined bool
	// Allowed are the s3:// folders that a Confined store reads for any table.
	Allowed []string
}

// New returns the store, to be given to explore.NewSession.
func New(options Options) source.Connector {
	s := &store{client: s3files.New(s3files.Options(options))}
	s.Reads = s.readAt
	return s
}

const (
	storeName = "s3"
	// rootEnd parts the table's folder from the path in a logged file's location.
	rootEnd = "\x00"
)

type store struct {
	remote.Reads
	listed remote.Listed
	client *s3files.Client
	// folders has an *s3files.Folder for each URL.
	folders sync.Map
}

var (
	_ source.RemoteStore = (*store)(nil)
	_ source.FolderStore = (*store)(nil)
	_ source.NestedStore = (*store)(nil)
)

func (*store) Name() string                 { return storeName }
func (*store) Handles(location string) bool { return s3files.IsS3(location) }

func (s *store) List(ctx context.Context, location string) (source.Listing, error) {
	found, err := s.client.List(ctx, location)
	return s.listed.Add(storeName, found), err
}

func (s *store) Folder(ctx context.Context, location string) (source.Folder, error) {
	if is, err := s.client.IsFolder(ctx, location); !is {
		return nil, err
	}
	return s.folderAt(location), nil
}

func (s *store) Around(_ context.Context, object source.Object) (folders []source.Folder) {
	for _, parent := range s3files.Parents(object.Name) {
		folders = append(folders, s.folderAt(parent))
	}
	return folders
}

func (s *store) folderAt(location string) folder {
	files := s.client.At(location)
	s.folders.Store(files.URL(), files)
	return folder{files}
}

// logged takes apart an object that a folder made. For any other, files is nil.
func (s *store) logged(object source.Object) (files *s3files.Folder, path string) {
	root, path, _ := strings.Cut(object.Location, rootEnd)
	known, _ := s.folders.Load(root)
	files, _ = known.(*s3files.Folder)
	return files, path
}

func (s *store) Size(ctx context.Context, object source.Object) (int64, error) {
	files, path := s.logged(object)
	if files == nil {
		return s.listed.File(object).Size, nil
	}
	file, err := files.Describe(ctx, path)
	if err != nil {
		return 0, err
	}
	return file.Size, nil
}

func (s *store) readAt(ctx context.Context, object source.Object, into []byte, offset int64) (int64, error) {
	if files, path := s.logged(object); files != nil {
		return files.ReadAt(ctx, path, into, offset)
	}
	return s.listed.File(object).ReadAt(ctx, into, offset)
}

type folder struct{ *s3files.Folder }

func (f folder) Object(path, version string) source.Object {
	path = f.Normalize(path)
	name := path
	if localfiles.IsInside(path) {
		name = f.URL() + path
	}
	return source.Object{Store: storeName, Location: f.URL() + rootEnd + path, Name: name, Version: version}
}
