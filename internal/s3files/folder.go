package s3files

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/remotefiles"
	"lakeglass/internal/turn"
)

const (
	// SmallFile is the size up to which a file's bytes come with its description, which spares a log one request for each commit.
	SmallFile = 32 << 10
	// remembered bounds the descriptions that a folder keeps.
	remembered = 1024
	// A listing answers for its files' times for this long.
	listingLife = 5 * time.Second
)

// Folder reaches the files that a table's log names: by a path relative to the table's folder, or by an s3:// URL.
// It is safe for concurrent use.
type Folder struct {
	client *Client
	root   object

	mutex     sync.Mutex
	described map[string]*remotefiles.File
	listed    map[string]listed
	// relisting keeps many questions about one stale listing from each making a new one.
	relisting turn.Lock
}

type listed struct {
	when     time.Time
	modified map[string]time.Time
}

// At takes a location for a folder without looking.
func (c *Client) At(location string) *Folder {
	root, _ := parse(location)
	return &Folder{client: c, root: root.asFolder(), described: map[string]*remotefiles.File{}, listed: map[string]listed{}, relisting: turn.New()}
}

// IsFolder is false also if the credentials may not list there, since they may still read a file.
func (c *Client) IsFolder(ctx context.Context, location string) (bool, error) {
	at, _ := parse(location)
	page, err := c.page(ctx, at.asFolder(), nil, nil, new(int32(1)))
	if errors.Is(err, fs.ErrPermission) {
		return false, nil
	}
	return err == nil && (len(page.Contents) > 0 || page.NextContinuationToken != nil), err
}

// Parents are the locations of the folders that hold a file, innermost first.
func Parents(location string) (parents []string) {
	for at, _ := parse(location); at.key != ""; {
		at.key, _ = path.Split(strings.TrimRight(at.key, "/"))
		parents = append(parents, at.String())
	}
	return parents
}

func (f *Folder) Name() string { return f.root.name() }

// URL ends in a slash.
func (f *Folder) URL() string { return f.root.String() }

// Normalize gives each file one spelling: relative if it lies in the folder, and otherwise a URL or what the log says.
func (f *Folder) Normalize(file string) string {
	at, isS3 := parse(file)
	switch {
	case !isS3 && !localfiles.IsInside(file):
		return file
	case !isS3:
		at = object{f.root.bucket, f.root.key + file}
	}
	// Two slashes in a row are part of a key, so a path is cleaned only if it has dots.
	if wrapped := "/" + at.key + "/"; strings.Contains(wrapped, "/../") || strings.Contains(wrapped, "/./") {
		at.key = strings.TrimPrefix(path.Clean(at.key+"/")+"/", "./")
		if at.key != f.root.key {
			at.key = strings.TrimSuffix(at.key, "/")
		}
	}
	if inner, inside := strings.CutPrefix(at.key, f.root.key); inside && at.bucket == f.root.bucket && localfiles.IsInside(inner) {
		return inner
	}
	return at.String()
}

func (f *Folder) locate(file string) (object, error) {
	file = f.Normalize(file)
	switch at, isS3 := parse(file); {
	case localfiles.IsInside(file):
		return object{f.root.bucket, f.root.key + file}, nil
	case !isS3:
		return at, errors.New("the table's log names a file that is not in S3")
	case f.client.options.Confined && !slices.ContainsFunc(f.client.allowedFolders(), func(folder string) bool { return strings.HasPrefix(file, folder) }):
		return at, localfiles.ErrOutside
	default:
		return at, nil
	}
}

// allowedFolders are spelled as Normalize spells a URL, and end in a slash.
func (c *Client) allowedFolders() (folders []string) {
	for _, location := range c.options.Allowed {
		if at, isS3 := parse(location); isS3 {
			folders = append(folders, at.asFolder().String())
		}
	}
	return folders
}

// Below is Normalize, less the innermost allowed folder that holds the file.
func (f *Folder) Below(file string) string {
	file = f.Normalize(file)
	below := file
	for _, folder := range f.client.allowedFolders() {
		if rest := strings.TrimPrefix(file, folder); len(rest) < len(below) {
			below = rest
		}
	}
	return below
}

// List names the files directly inside a subfolder.
func (f *Folder) List(ctx context.Context, subfolder string) ([]string, error) {
	at, err := f.locate(subfolder)
	if err != nil {
		return nil, err
	}
	found, err := f.list(ctx, at.asFolder())
	return slices.Collect(maps.Keys(found.modified)), err
}

func (f *Folder) list(ctx context.Context, at object) (listed, error) {
	found := listed{modified: map[string]time.Time{}}
	exists, err := f.client.each(ctx, at, new("/"), func(key string, version remotefiles.Version) {
		found.modified[key[len(at.key):]] = version.Modified
	})
	if err != nil {
		return listed{}, err
	} else if !exists {
		return listed{}, localfiles.Missing("no such file or folder")
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	found.when = time.Now()
	f.listed[at.String()] = found
	return found, nil
}

// Modified prefers a listing, which answers for a thousand commits at once.
func (f *Folder) Modified(ctx context.Context, file string) (time.Time, error) {
	at, err := f.locate(file)
	if err != nil {
		return time.Time{}, err
	}
	parent, name := path.Split(at.key)
	if modified, known := f.relisted(ctx, object{at.bucket, parent}).modified[name]; known {
		return modified, nil
	}
	described, err := f.describe(ctx, at, 1)
	if err != nil {
		return time.Time{}, err
	}
	return described.Modified, nil
}

// relisted is empty for a folder that was never listed, or cannot be now.
func (f *Folder) relisted(ctx context.Context, at object) listed {
	if f.relisting.Take(ctx) != nil {
		return listed{}
	}
	defer f.relisting.Give()
	f.mutex.Lock()
	found, known := f.listed[at.String()]
	f.mutex.Unlock()
	if known && time.Since(found.when) > listingLife {
		found, _ = f.list(ctx, at)
	}
	return found
}

// Describe looks at a file as it is now. Later reads are of that version.
func (f *Folder) Describe(ctx context.Context, file string) (*remotefiles.File, error) {
	at, err := f.locate(file)
	if err != nil {
		return nil, err
	}
	return f.describe(ctx, at, SmallFile)
}

func (f *Folder) describe(ctx context.Context, at object, head int) (*remotefiles.File, error) {
	described, err := f.client.transfers.Describe(ctx, f.client.place(at), head)
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.described) >= remembered {
		clear(f.described)
	}
	f.described[at.String()] = described
	return described, nil
}

// ReadAt is that of remotefiles.File. A file is first described, so the cache serves only what the credentials may read.
func (f *Folder) ReadAt(ctx context.Context, file string, into []byte, offset int64) (downloaded int64, err error) {
	at, err := f.locate(file)
	if err != nil {
		return 0, err
	}
	f.mutex.Lock()
	described := f.described[at.String()]
	f.mutex.Unlock()
	if described == nil {
		if described, err = f.describe(ctx, at, 1); err != nil {
			return 0, err
		}
	}
	if downloaded, err = described.ReadAt(ctx, into, offset); err != nil {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		delete(f.described, at.String())
	}
	return downloaded, err
}
