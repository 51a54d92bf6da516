package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"

	"lakeglass/internal/hidden"
	"lakeglass/internal/localfiles"
)

// tableSource and sourceFile mirror ServedSource in assets/src/files/served.ts.
type tableSource struct {
	Name   string       `json:"name"`
	Folder bool         `json:"folder"`
	Files  []sourceFile `json:"files"`
	// URL is where a logged table's folder is relayed. Its files are then not listed.
	URL string `json:"url,omitempty"`
}

type sourceFile struct {
	Path string `json:"path"`
	URL  string `json:"url"`
	Size int64  `json:"size"`
}

// A catalog tells the page which tables the server was started with.
type catalog struct {
	sources []string
	relay   *relay

	mutex  sync.Mutex
	tables []tableSource
}

func newCatalog(sources []string) (*catalog, error) {
	c := &catalog{sources: sources, relay: newRelay()}
	for _, source := range sources {
		table, err := c.list(source)
		if err != nil {
			return nil, err
		}
		c.tables = append(c.tables, table)
	}
	return c, nil
}

// ServeHTTP lists the sources afresh, so that reloading the page picks up changes on disk.
func (c *catalog) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c.mutex.Lock()
	for i, source := range c.sources {
		// A source that is gone keeps its last listing: reading it then fails by name, and the others still open.
		if table, err := c.list(source); err == nil {
			c.tables[i] = table
		}
	}
	body, err := json.Marshal(c.tables)
	c.mutex.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}

func (c *catalog) list(source string) (tableSource, error) {
	if root, err := filepath.Abs(source); err == nil && hasLog(root) {
		url := folderPrefix + c.relay.offerFolder(root) + "/"
		return tableSource{Name: filepath.Base(root), Folder: true, Files: []sourceFile{}, URL: url}, nil
	}
	listing, err := localfiles.List(source)
	if err != nil {
		return tableSource{}, fmt.Errorf("%s: %w", source, err)
	}
	table := tableSource{Name: listing.Name, Folder: listing.Folder, Files: make([]sourceFile, len(listing.Files))}
	for i, file := range listing.Files {
		handle := withheld
		if !listing.Folder || !hidden.Path(file.Path) {
			handle = c.relay.offer(file)
		}
		table.Files[i] = sourceFile{Path: file.Path, URL: relayPrefix + handle, Size: file.Size}
	}
	return table, nil
}
