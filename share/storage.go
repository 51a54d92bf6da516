package share

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"

	"lakeglass/internal/outbound"
)

// ReadAt fills into from an offset of a file that this Table has listed, and says how many bytes it had to download.
// It renews expired URLs, for the same file whatever the table's version has become.
func (t *Table) ReadAt(ctx context.Context, id string, into []byte, offset int64) (downloaded int64, err error) {
	file, err := t.listed(id)
	switch {
	case err != nil || len(into) == 0:
		return 0, err
	case offset < 0 || file.size > 0 && int64(len(into)) > file.size-offset:
		return 0, fmt.Errorf("%d bytes at offset %d lie outside the file", len(into), offset)
	}
	return t.client.options.Cache.ReadAt(ctx, t.cacheKey(file), into, offset, func(ctx context.Context, into []byte, offset int64) error {
		_, err := t.download(ctx, id, into, offset)
		return err
	})
}

// Size returns the size of a file that this Table has listed. It asks storage if the provider did not say.
func (t *Table) Size(ctx context.Context, id string) (int64, error) {
	file, err := t.listed(id)
	if err != nil || file.size > 0 {
		return file.size, err
	}
	// A URL is signed for GET alone.
	size, err := t.download(ctx, id, make([]byte, 1), 0)
	if err == nil && size < 0 {
		return 0, fail(ErrAnswer, "neither %s nor its storage states the file's size", t.client.who)
	}
	return size, err
}

func (t *Table) listed(id string) (signedURL, error) {
	file, known := t.urls.find(id)
	if !known {
		return file, fail(ErrNotFound, "no such file of %s has been listed", t.name)
	}
	return file, t.client.checkExpiry()
}

// Stores differ in how they refuse an expired URL.
var expiredStatuses = []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone}

// download returns the size of the whole file, or -1. After a cut, it goes on from where it got to.
func (t *Table) download(ctx context.Context, id string, into []byte, offset int64) (size int64, err error) {
	const mostRenewals = 10
	c, renewals, doneBefore := t.client, 0, t.downloads.Load()
	err = c.retry(ctx, func() (err error) {
		file, _ := t.urls.find(id)
		for stale := file.due(); ; stale = true {
			if stale {
				fresh, err := t.renewed(ctx, file)
				// A URL that is only about to expire is still worth a try.
				if renewals++; err != nil && (file.url == "" || renewals > 1 || !file.due()) {
					return err
				}
				file = fresh
			}
			var filled int
			filled, size, err = c.fetchRange(ctx, file, into, offset)
			into, offset = into[filled:], offset+int64(filled)
			if err == nil {
				t.downloads.Add(1)
			}
			// A new URL may be old by the time that it is used, so one more is allowed, and more while other reads get through.
			done := t.downloads.Load()
			if !slices.Contains(expiredStatuses, statusOf(err)) || renewals >= mostRenewals || renewals >= 2 && done == doneBefore {
				return err
			}
			doneBefore = done
		}
	})
	return size, err
}

func (c *Client) fetchRange(ctx context.Context, file signedURL, into []byte, offset int64) (filled int, size int64, err error) {
	request, err := http.NewRequest(http.MethodGet, file.url, nil)
	if err != nil || !isWeb(request.URL) {
		return 0, 0, fail(ErrAnswer, "%s gave a location that is not an http or https URL", c.who)
	}
	request.Header.Set("Range", outbound.ByteRange(offset, len(into)))
	who := "the provider's storage at " + request.URL.Host
	err = c.send(ctx, c.storage, who, request, func(response *http.Response) (err error) {
		start := int64(0)
		switch size = response.ContentLength; response.StatusCode {
		case http.StatusPartialContent:
			start, _, size = outbound.ContentRange(response)
		case http.StatusOK: // it ignores ranges
		default:
			return storageRefusal(who, response)
		}
		switch {
		case start < 0 || start > offset:
			return fail(ErrAnswer, "%s sent another range than was asked for", who)
		case size >= 0 && file.size > 0 && size != file.size:
			return fail(ErrAnswer, "%s has %d bytes of the file, but the provider says %d", who, size, file.size)
		case size >= 0 && offset+int64(len(into)) > size:
			return fail(ErrAnswer, "%s has only %d bytes of the file", who, size)
		}
		if _, err = io.CopyN(io.Discard, response.Body, offset-start); err == nil {
			filled, err = io.ReadFull(response.Body, into)
		}
		return err
	})
	return filled, size, err
}

func storageRefusal(who string, response *http.Response) error {
	f := statusFailure(who, response.StatusCode, outbound.ErrorCode(response))
	f.retryAfter = outbound.RetryAfter(response)
	switch {
	case f.status == http.StatusNotFound || f.status == http.StatusGone:
		f.kind, f.message = fs.ErrNotExist, who+" no longer has the file"
	case f.status == http.StatusRequestedRangeNotSatisfiable:
		f.kind, f.message = ErrAnswer, who+" has a shorter file than the provider says"
	case !f.passing:
		f.kind, f.message = ErrRejected, who+" refused the provider's URL "+f.detail
	}
	return f
}
