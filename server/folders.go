package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"lakeglass/internal/hidden"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/s3files"
)

const (
	// inlineSize is the size up to which a file's bytes come with its description,
	// which spares a log of small commits one request for each.
	inlineSize = s3files.SmallFile
	// In a bucket, each answer takes a round trip.
	parallelAnswers = 16
	// mostPaths bounds an answer, which may hold each file's bytes. assets/src/engine/locator.ts asks for half as many.
	mostPaths = 256
)

// A folderRelay serves what is inside one logged table's folder by path, since
// such a folder is never listed whole. assets/src/files/served.ts is the other side.
type folderRelay struct {
	files tableFolder
	// pinned, if set, is the one metadata file that an Iceberg table is shown with.
	pinned string
}

// answer is what the relay says of one path. Error states the cause alone.
type answer struct {
	Names    []string `json:"names,omitempty"`
	Size     int64    `json:"size"`
	Modified int64    `json:"modified"`
	Bytes    []byte   `json:"bytes,omitempty"`
	Error    string   `json:"error,omitempty"`
	Missing  bool     `json:"missing,omitempty"`
}

var errDotFile = errors.New("the server does not offer files whose names start with a dot")

func (f folderRelay) check(path string) error {
	if below := f.files.Below(path); localfiles.IsInside(below) && hidden.Dotted(below) {
		return errDotFile
	}
	return nil
}

// ServeHTTP answers one question for each of the request's paths, or sends a range of one file.
func (f folderRelay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var ask func(ctx context.Context, path string) (answer, error)
	switch request.PathValue("question") {
	case "bytes":
		f.serveRange(w, request, request.URL.Query().Get("path"))
		return
	case "list":
		ask = f.list
	case "modified":
		ask = f.files.stat
	case "locate":
		ask = f.files.locate
	default:
		http.NotFound(w, request)
		return
	}
	paths := request.URL.Query()["path"]
	if len(paths) == 0 || len(paths) > mostPaths {
		http.Error(w, fmt.Sprintf("ask about 1 to %d paths at once", mostPaths), http.StatusBadRequest)
		return
	}
	answers := make([]answer, len(paths))
	var asking errgroup.Group
	asking.SetLimit(parallelAnswers)
	for i, path := range paths {
		asking.Go(func() error {
			err := f.check(path)
			if err == nil {
				answers[i], err = ask(request.Context(), path)
			}
			if err != nil {
				answers[i] = answer{Error: err.Error(), Missing: errors.Is(err, fs.ErrNotExist)}
			}
			return nil
		})
	}
	_ = asking.Wait() // each failure is in its answer
	sendJSON(w, answers)
}

func (f folderRelay) list(ctx context.Context, path string) (answer, error) {
	names, err := f.files.List(ctx, path)
	if f.pinned != "" && path == deltaLog {
		return answer{}, localfiles.Missing("no such file or folder")
	} else if f.pinned != "" && path == icebergLog {
		names = slices.DeleteFunc(names, func(name string) bool { return name != f.pinned })
	}
	return answer{Names: slices.DeleteFunc(names, hidden.Dotted)}, err
}

func (f folderRelay) serveRange(w http.ResponseWriter, request *http.Request, path string) {
	if err := f.check(path); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	f.files.serveRange(w, request, path)
}
