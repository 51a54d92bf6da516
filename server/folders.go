package server

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lakeglass/internal/localfiles"
)

// inlineSize is the size up to which a file's bytes come with its description,
// which spares a log of small commits one request for each.
const inlineSize = 32 << 10

// hasLog reports whether a source is a folder in which a log names the data files.
func hasLog(source string) bool {
	info, err := os.Stat(filepath.Join(source, "_delta_log"))
	return err == nil && info.IsDir()
}

// A folderRelay serves what is inside one logged table's folder by path, since
// such a folder is never listed whole. assets/src/files/served.ts is the other side.
type folderRelay struct{ files localfiles.Logged }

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

// isDotName spares partitions such as ".day=1". Names with an underscore are the log's own.
func isDotName(name string) bool { return strings.HasPrefix(name, ".") && !strings.Contains(name, "=") }

func (f folderRelay) check(path string) error {
	path = f.files.Normalize(path)
	if localfiles.IsInside(path) && path != "." && slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), isDotName) {
		return errDotFile
	}
	return nil
}

// ServeHTTP answers one question for each of the request's paths, or sends a range of one file.
func (f folderRelay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var ask func(path string) (answer, error)
	switch request.PathValue("question") {
	case "bytes":
		f.serveRange(w, request, request.URL.Query().Get("path"))
		return
	case "list":
		ask = f.list
	case "modified":
		ask = f.stat
	case "locate":
		ask = f.locate
	default:
		http.NotFound(w, request)
		return
	}
	paths := request.URL.Query()["path"]
	answers := make([]answer, len(paths))
	for i, path := range paths {
		err := f.check(path)
		if err == nil {
			answers[i], err = ask(path)
		}
		if err != nil {
			answers[i] = answer{Error: err.Error(), Missing: errors.Is(err, fs.ErrNotExist)}
		}
	}
	sendJSON(w, answers)
}

func (f folderRelay) list(path string) (answer, error) {
	names, err := f.files.List(path)
	return answer{Names: slices.DeleteFunc(names, isDotName)}, err
}

func (f folderRelay) stat(path string) (answer, error) {
	info, err := f.files.Stat(path)
	if err != nil {
		return answer{}, err
	}
	return answer{Size: info.Size(), Modified: info.ModTime().UnixMilli()}, nil
}

func (f folderRelay) locate(path string) (answer, error) {
	file, size, err := f.open(path)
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

func (f folderRelay) open(path string) (*os.File, int64, error) {
	if err := f.check(path); err != nil {
		return nil, 0, err
	}
	return f.files.OpenRegular(path)
}

func (f folderRelay) serveRange(w http.ResponseWriter, request *http.Request, path string) {
	file, _, err := f.open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, err.Error(), http.StatusGone)
	case err != nil:
		http.Error(w, err.Error(), http.StatusForbidden)
	default:
		defer file.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, request, "", time.Time{}, file)
	}
}
