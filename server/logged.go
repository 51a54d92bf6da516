package server

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/s3files"
)

// A tableFolder is on disk or in a bucket. It refuses every path that leads out of it and of the folders that the operator allowed.
type tableFolder interface {
	Name() string
	// Below is a path less the table's folder, or the allowed one, that holds it.
	Below(path string) string
	List(ctx context.Context, path string) ([]string, error)
	stat(ctx context.Context, path string) (answer, error)
	// locate gives a file's size, and the bytes of a small one.
	locate(ctx context.Context, path string) (answer, error)
	serveRange(w http.ResponseWriter, request *http.Request, path string)
}

const (
	deltaLog   = "_delta_log"
	icebergLog = "metadata"
)

var icebergMetadata = regexp.MustCompile(`\.metadata\.json(\.gz)?$`)

// hasLog reports whether a source is a local Delta table.
func hasLog(source string) bool {
	info, err := os.Stat(filepath.Join(source, deltaLog))
	return err == nil && info.IsDir()
}

// logged returns nil unless a source is a folder in which a log names the data files, or one metadata file of such a folder.
func (c *catalog) logged(ctx context.Context, source string) (*folderRelay, error) {
	var table folderRelay
	if !localfiles.IsURL(source) {
		absolute, err := filepath.Abs(source)
		if err != nil {
			return nil, err
		}
		source = filepath.ToSlash(absolute)
	}
	if at := strings.LastIndex(source, "/"+icebergLog+"/"); at >= 0 && icebergMetadata.MatchString(source) {
		source, table.pinned = source[:at+1], source[at+len(icebergLog)+2:]
	}
	switch {
	case s3files.IsS3(source):
		table.files = bucketFolder{c.buckets.At(source), c.relay.memory}
	case localfiles.IsURL(source):
		return nil, nil
	default:
		table.files = diskFolder{localfiles.Logged{Root: filepath.Clean(filepath.FromSlash(source)), Confined: true, Allowed: c.allowed}}
	}
	isDelta := hasLog(source)
	if bucket, remote := table.files.(bucketFolder); remote {
		var err error
		if isDelta, err = c.buckets.IsFolder(ctx, bucket.URL()+deltaLog); err != nil {
			return nil, err
		}
	}
	if isDelta && table.pinned == "" {
		return &table, nil
	}
	// Whatever keeps this from being listed is worded by the listing of the whole source.
	if found, _ := table.list(ctx, icebergLog); slices.ContainsFunc(found.Names, icebergMetadata.MatchString) {
		return &table, nil
	}
	return nil, nil
}

type diskFolder struct{ localfiles.Logged }

func (f diskFolder) Name() string { return filepath.Base(f.Root) }

func (f diskFolder) Below(path string) string {
	_, rest, _ := f.Within(path) // reading it gives the refusal
	return filepath.ToSlash(rest)
}

func (f diskFolder) List(_ context.Context, path string) ([]string, error) {
	return f.Logged.List(path)
}

func (f diskFolder) stat(_ context.Context, path string) (answer, error) {
	info, err := f.Stat(path)
	if err != nil {
		return answer{}, err
	}
	return answer{Size: info.Size(), Modified: info.ModTime().UnixMilli()}, nil
}

func (f diskFolder) locate(_ context.Context, path string) (answer, error) {
	file, size, err := f.OpenRegular(path)
	if err != nil {
		return answer{}, err
	}
	defer file.Close()
	if size > inlineSize {
		return answer{Size: size}, nil
	}
	content := make([]byte, size)
	_, err = io.ReadFull(file, content)
	return answer{Size: size, Bytes: content}, localfiles.Cause(err)
}

func (f diskFolder) serveRange(w http.ResponseWriter, request *http.Request, path string) {
	file, _, err := f.OpenRegular(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, err.Error(), http.StatusGone)
	case err != nil:
		http.Error(w, err.Error(), http.StatusForbidden)
	default:
		sendFile(w, request, file)
	}
}

type bucketFolder struct {
	*s3files.Folder
	memory *semaphore.Weighted
}

func (f bucketFolder) stat(ctx context.Context, path string) (answer, error) {
	modified, err := f.Modified(ctx, path)
	return answer{Modified: modified.UnixMilli()}, err
}

func (f bucketFolder) locate(ctx context.Context, path string) (answer, error) {
	file, err := f.Describe(ctx, path)
	if err != nil {
		return answer{}, err
	} else if file.Size > inlineSize {
		return answer{Size: file.Size}, nil
	}
	content := make([]byte, file.Size)
	_, err = file.ReadAt(ctx, content, 0)
	return answer{Size: file.Size, Bytes: content}, err
}

func (f bucketFolder) serveRange(w http.ResponseWriter, request *http.Request, path string) {
	relayRange(w, request, func(ctx context.Context, into []byte, offset int64) (int64, error) {
		return f.ReadAt(ctx, path, into, offset)
	}, f.memory)
}
