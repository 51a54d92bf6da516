package server

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
)

// tableSource and sourceFile mirror the types of those names in assets/src/engine/types.ts.
type tableSource struct {
	Name   string       `json:"name"`
	Folder bool         `json:"folder"`
	Files  []sourceFile `json:"files"`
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
	listing, err := listSource(source)
	if err != nil {
		return tableSource{}, err
	}
	table := tableSource{Name: listing.Name, Folder: listing.Folder, Files: make([]sourceFile, len(listing.Files))}
	for i, file := range listing.Files {
		handle := withheld
		if !listing.Folder || !isHidden(file.Path) {
			handle = c.relay.offer(file.Location, file.Size, file.Modified)
		}
		table.Files[i] = sourceFile{Path: file.Path, URL: relayPrefix + handle, Size: file.Size}
	}
	return table, nil
}

func isHidden(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") {
			return true
		}
	}
	return false
}
