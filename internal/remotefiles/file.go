package remotefiles

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"lakeglass/internal/outbound"
)

// Listing is one file, or the files of a folder or glob.
type Listing struct {
	Name   string
	Folder bool
	Files  []Entry
}

// Entry is a listed file. Path is relative to the listing.
type Entry struct {
	Path string
	*File
}

// Version is what a server states of a file. ETag and Modified may be zero.
type Version struct {
	Size     int64
	ETag     string
	Modified time.Time
}

// versionOf also says which of the file's bytes an answer holds. What is not stated is -1.
func versionOf(response *http.Response) (v Version, first, last int64) {
	if response.StatusCode == http.StatusPartialContent {
		first, last, v.Size = outbound.ContentRange(response)
	} else {
		last, v.Size = max(response.ContentLength-1, -1), response.ContentLength
	}
	v.ETag = response.Header.Get("ETag")
	v.Modified, _ = http.ParseTime(response.Header.Get("Last-Modified"))
	return v, first, last
}

// differs judges by what both state. Listings and proxies spell one ETag in several ways.
func (v Version) differs(other Version) bool {
	bare := func(tag string) string { return strings.Trim(strings.TrimPrefix(tag, "W/"), `"`) }
	switch {
	case other.Size >= 0 && other.Size != v.Size:
		return true
	case v.ETag != "" && other.ETag != "":
		return bare(v.ETag) != bare(other.ETag)
	}
	return !v.Modified.IsZero() && !other.Modified.IsZero() && v.Modified.Unix() != other.Modified.Unix()
}

// File is one version of a remote file. It is safe for concurrent use.
type File struct {
	Place
	Version
	transfers *Transfers
	// head is its first bytes, which came with its description.
	head []byte
	// copied is set if the file had to be downloaded whole.
	copied *os.File
}

// Listed is a file that a listing has described.
func (t *Transfers) Listed(place Place, version Version) *File {
	return &File{Place: place, Version: version, transfers: t}
}

// noRanges is the reason why a file cannot be read in parts.
type noRanges string

func (e noRanges) Error() string { return string(e) }

// Describe asks for up to so many of a file's first bytes, and keeps them. It does not use HEAD, since a URL is signed for GET alone.
func (t *Transfers) Describe(ctx context.Context, place Place, head int) (*File, error) {
	f := t.Listed(place, Version{})
	err := Retry(ctx, func() error {
		return t.send(ctx, place, outbound.ByteRange(0, head), true, func(response *http.Response) error {
			version, first, last := versionOf(response)
			switch {
			case response.StatusCode == http.StatusOK && (version.Size < 0 || version.Size > int64(head)):
				return noRanges(place.Host + " ignores Range requests")
			case version.Size < 0:
				return noRanges(place.Host + " does not state the file's size")
			case first != 0 || last >= version.Size:
				return noRanges(place.Host + " sends other ranges than are asked for")
			}
			f.Version, f.head = version, make([]byte, min(last+1, int64(head)))
			_, err := io.ReadFull(response.Body, f.head)
			return Cut(place.Host, err)
		})
	})
	if err != nil && !isPastEnd(err) {
		return nil, err
	}
	return f, nil
}

// ID is the same for the same version at the same place, and holds no secret.
func (f *File) ID() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %d", f.Key, f.Size, f.ETag, f.Modified.Unix()))
	return fmt.Sprintf("%x", digest[:16])
}

// IsCopy reports whether the file was downloaded whole.
func (f *File) IsCopy() bool { return f.copied != nil }

// ReadAt fills into from an offset, and says how many of the bytes the cache lacked.
// The engine checks a file for changes by reading its first byte, so the server itself always answers that.
func (f *File) ReadAt(ctx context.Context, into []byte, offset int64) (downloaded int64, err error) {
	length := int64(len(into))
	switch {
	case offset < 0 || length > f.Size-offset:
		return 0, fmt.Errorf("the file has only %d bytes, which is fewer than expected", f.Size)
	case f.copied != nil:
		_, err = f.copied.ReadAt(into, offset)
	case offset == 0 && length == 1:
		err = f.fetch(ctx, into, offset, true)
	case offset+length <= int64(len(f.head)):
		copy(into, f.head[offset:])
	case f.ETag == "" || strings.HasPrefix(f.ETag, "W/"):
		// Only a strong ETag promises the same bytes to a later run.
		err = f.fetch(ctx, into, offset, false)
	default:
		return f.transfers.cache.ReadAt(ctx, "remote "+f.ID(), into, offset, func(ctx context.Context, into []byte, offset int64) error {
			return f.fetch(ctx, into, offset, false)
		})
	}
	return length, err
}

// fetch goes on from where it got to, if an answer is cut or a server sends less than was asked for.
func (f *File) fetch(ctx context.Context, into []byte, offset int64, afresh bool) error {
	use := func(response *http.Response) error {
		version, first, last := versionOf(response)
		if f.differs(version) {
			return ErrChanged
		} else if first < 0 || first > offset || last < offset {
			return fmt.Errorf("%s sent another range than was asked for", f.Host)
		}
		if _, err := io.CopyN(io.Discard, response.Body, offset-first); err != nil {
			return Cut(f.Host, err)
		}
		filled, err := io.ReadFull(response.Body, into[:min(int64(len(into))-1, last-offset)+1])
		into, offset = into[filled:], offset+int64(filled)
		return Cut(f.Host, err)
	}
	err := Retry(ctx, func() (err error) {
		for len(into) > 0 && err == nil {
			err = f.transfers.send(ctx, f.Place, outbound.ByteRange(offset, len(into)), afresh, use)
		}
		return err
	})
	if isPastEnd(err) {
		return ErrChanged
	} else if reason, ok := errors.AsType[noRanges](err); ok {
		return fmt.Errorf("%w, which it did not when the file was opened; open it again", reason)
	}
	return err
}
