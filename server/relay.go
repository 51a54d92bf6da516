package server

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/remotefiles"
)

// withheld is the handle of files that are listed but may not be read. No version has it.
const withheld = "withheld"

const notOffered = "the server does not offer this file; if it was restarted, reload the page"

// A relay serves the files and folders offered to it. A request names one by a random handle.
type relay struct {
	// memory bounds the bytes that reads of remote files hold.
	memory *semaphore.Weighted

	mutex   sync.RWMutex
	files   map[string]offered
	handles map[version]string
	folders map[string]folderRelay
}

// offered is a local file, unless it has a remote one.
type offered struct {
	version
	remote *remotefiles.File
}

// A version is a file as it was when listed. Ranges of different versions must never be mixed.
type version struct {
	location       string
	size, modified int64
}

func versionOf(location string, size int64, modified time.Time) version {
	return version{location, size, modified.UnixNano()}
}

func newRelay(memory *semaphore.Weighted) *relay {
	return &relay{memory: memory, files: map[string]offered{}, handles: map[version]string{}, folders: map[string]folderRelay{}}
}

// handleOf needs the mutex.
func (r *relay) handleOf(v version) string {
	if r.handles[v] == "" {
		r.handles[v] = rand.Text()
	}
	return r.handles[v]
}

// offerFolder returns the handle of a logged table's folder, which stays the same.
func (r *relay) offerFolder(source string, folder folderRelay) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	handle := r.handleOf(version{location: source})
	r.folders[handle] = folder
	return handle
}

func (r *relay) serveFolder(w http.ResponseWriter, request *http.Request) {
	r.mutex.RLock()
	folder, known := r.folders[request.PathValue("handle")]
	r.mutex.RUnlock()
	if !known {
		http.Error(w, notOffered, http.StatusNotFound)
		return
	}
	folder.ServeHTTP(w, request)
}

// offer returns the file's handle, which stays the same until the file changes.
func (r *relay) offer(v version, remote *remotefiles.File) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	handle := r.handleOf(v)
	r.files[handle] = offered{v, remote}
	return handle
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.serveFile(w, request, request.PathValue("handle"))
}

// serveFile answers a failure with its cause in plain text, which the page shows after the file's name.
func (r *relay) serveFile(w http.ResponseWriter, request *http.Request, handle string) {
	r.mutex.RLock()
	listed, known := r.files[handle]
	r.mutex.RUnlock()
	if !known {
		http.Error(w, notOffered, http.StatusNotFound)
		return
	}
	if listed.remote != nil {
		relayRange(w, request, listed.remote.ReadAt, r.memory)
		return
	}
	file, err := listed.open()
	switch {
	case errors.Is(err, errChanged):
		http.Error(w, err.Error(), http.StatusConflict)
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, "the file was moved or deleted after it was opened", http.StatusNotFound)
	case err != nil:
		// The cause alone keeps local paths out of the page.
		http.Error(w, "the server cannot read the file: "+localfiles.Cause(err).Error(), http.StatusInternalServerError)
	default:
		sendFile(w, request, file)
	}
}

var errChanged = errors.New("the file changed on disk after it was opened; reload the page to read it again")

func (v version) open() (*os.File, error) {
	file, err := os.OpenFile(v.location, localfiles.ReadFlags, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && versionOf(v.location, info.Size(), info.ModTime()) != v {
		err = errChanged
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
