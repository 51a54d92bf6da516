package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"lakeglass/internal/resolver"
	"lakeglass/share"
)

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

// sendFile sends the range that is asked for, and closes the file.
func sendFile(w http.ResponseWriter, r *http.Request, file *os.File) {
	defer file.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, file)
}

// refuse answers with a failure's cause in plain text, which the page shows. A 401 of the provider's is not passed on as one of ours.
func refuse(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	switch {
	case errors.Is(err, fs.ErrNotExist):
		status = http.StatusGone
	case errors.Is(err, fs.ErrPermission):
		status = http.StatusForbidden
	case errors.Is(err, share.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, resolver.ErrQuestion):
		status = http.StatusBadRequest
	case errors.Is(err, share.ErrUnreachable), errors.Is(err, share.ErrUnavailable), errors.Is(err, share.ErrCut), errors.Is(err, share.ErrAnswer):
		status = http.StatusBadGateway
	}
	http.Error(w, err.Error(), status)
}

var rangeShape = regexp.MustCompile(`^bytes=(\d{1,18})-(\d{1,18})$`)

// relayRange sends a range of a remote file, once each of the limits has the memory for it.
func relayRange(w http.ResponseWriter, r *http.Request, read func(ctx context.Context, into []byte, offset int64) (downloaded int64, err error), limits ...*semaphore.Weighted) {
	bounds := rangeShape.FindStringSubmatch(r.Header.Get("Range"))
	var first, last int64
	if bounds != nil {
		first, _ = strconv.ParseInt(bounds[1], 10, 64)
		last, _ = strconv.ParseInt(bounds[2], 10, 64)
	}
	if bounds == nil || last < first || last-first >= relayPiece {
		http.Error(w, "ask for one range of at most 4 MiB, as bytes=FIRST-LAST", http.StatusRequestedRangeNotSatisfiable)
		return
	}
	for _, limit := range limits {
		if limit.Acquire(r.Context(), last+1-first) != nil {
			return
		}
		defer limit.Release(last + 1 - first)
	}
	// The whole range is read first, so that a failure is an error and never a short answer.
	data := make([]byte, last+1-first)
	downloaded, err := read(r.Context(), data, first)
	if err != nil {
		refuse(w, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/*", first, last))
	header.Set("Content-Length", strconv.Itoa(len(data)))
	header.Set(downloadedHeader, strconv.FormatInt(downloaded, 10))
	w.WriteHeader(http.StatusPartialContent)
	_, _ = w.Write(data)
}
