package explore

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/host"
)

// hostStore reads the files that the page holds. The page lists a plain table's files itself.
type hostStore struct{ host host.Host }

var (
	_ source.FolderStore = hostStore{}
	_ source.OnwardStore = hostStore{}
)

const hostStoreName = "page"

func (hostStore) Name() string        { return hostStoreName }
func (hostStore) Handles(string) bool { return false }

// Each read of a File is a round trip to another process, of about a millisecond.
func (hostStore) RequestCost() int64 { return 384 << 10 }

func (hostStore) List(context.Context, string) (source.Listing, error) {
	return source.Listing{}, errors.ErrUnsupported
}

func (s hostStore) Size(ctx context.Context, object source.Object) (int64, error) {
	return s.host.Size(ctx, object.Location)
}

func (s hostStore) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return s.ReadOnward(object, offset, into, 0)
}

func (s hostStore) ReadOnward(object source.Object, offset int64, into []byte, until int64) <-chan error {
	return s.host.Read(object.Location, offset, into, until, nil)
}

// Folder takes the page's id for a folder, a slash, and the folder's name.
func (s hostStore) Folder(_ context.Context, location string) (source.Folder, error) {
	id, name, _ := strings.Cut(location, "/")
	return hostFolder{host: s.host, id: id, name: name}, nil
}

// hostFolder is a folder that was dropped on the page, or that the server offers.
type hostFolder struct {
	host     host.Host
	id, name string
}

func (f hostFolder) Name() string { return f.name }

func (f hostFolder) List(ctx context.Context, inner string) ([]string, error) {
	return f.host.List(ctx, f.Object(inner, "").Location)
}

func (f hostFolder) Modified(ctx context.Context, file string) (time.Time, error) {
	return f.host.Modified(ctx, f.Object(file, "").Location)
}

// Object leaves it to the page to refuse an absolute path or a URL, since the server can read some.
func (f hostFolder) Object(file, version string) source.Object {
	name := file
	if first, _, nested := strings.Cut(file, "/"); !nested || first != "" && !strings.HasSuffix(first, ":") {
		if file = path.Clean(file); file == "." {
			file = ""
		}
		name = f.name + "/" + file
	}
	return source.Object{Store: storeOf(f.id), Location: f.id + "/" + file, Name: name, Version: version}
}
