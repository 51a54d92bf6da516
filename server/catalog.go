package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"lakeglass/internal/hidden"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/remotefiles"
	"lakeglass/internal/s3files"
	"lakeglass/internal/tablename"
)

// tableSource and sourceFile mirror ServedSource in assets/src/files/served.ts.
type tableSource struct {
	Name   string       `json:"name"`
	Folder bool         `json:"folder"`
	Files  []sourceFile `json:"files"`
	// URL is where a logged table's folder is relayed. Its files are then not listed.
	URL string `json:"url,omitempty"`
	// Options are for text files.
	Options map[string]string `json:"options,omitempty"`
	// Remote says that the server downloads what the page reads of that folder.
	Remote bool `json:"remote,omitempty"`
	// copied is set for a file that the server has downloaded whole.
	copied bool
}

type sourceFile struct {
	Path   string `json:"path"`
	URL    string `json:"url"`
	Size   int64  `json:"size"`
	Remote bool   `json:"remote,omitempty"`
}

// A catalog tells the page which tables the server was started with.
type catalog struct {
	sources []string
	options map[string]string
	relay   *relay
	web     *remotefiles.Web
	buckets *s3files.Client
	allowed *localfiles.Allowed

	mutex  sync.Mutex
	tables []tableSource
}

func newCatalog(sources []string, options Options, memory *semaphore.Weighted) (*catalog, error) {
	c := &catalog{
		sources: sources, options: options.TextOptions, relay: newRelay(memory), allowed: options.allowedOnDisk(),
		web: remotefiles.NewWeb(remotefiles.WebOptions(options.HTTP)), buckets: s3files.New(s3files.Options(options.confinedS3())),
	}
	for _, source := range sources {
		table, err := c.list(context.Background(), source)
		if err != nil {
			return nil, err
		}
		c.tables = append(c.tables, table)
	}
	return c, nil
}

// ServeHTTP lists the sources afresh, so that reloading the page picks up their changes.
func (c *catalog) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	c.mutex.Lock()
	var listing sync.WaitGroup
	for i, source := range c.sources {
		if c.tables[i].copied {
			continue
		}
		listing.Go(func() {
			// A source that is gone keeps its last listing: reading it then fails by name, and the others still open.
			if table, err := c.list(request.Context(), source); err == nil {
				c.tables[i] = table
			}
		})
	}
	listing.Wait()
	tables := slices.Clone(c.tables)
	c.mutex.Unlock()
	sendJSON(w, tables)
}

// isLogged goes by the last listing.
func (c *catalog) isLogged(source int) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.tables[source].URL != ""
}

func (c *catalog) list(ctx context.Context, source string) (table tableSource, err error) {
	folder, err := c.logged(ctx, source)
	switch {
	case err != nil:
	case folder != nil:
		url := folderPrefix + c.relay.offerFolder(source, *folder) + "/"
		table = tableSource{Name: folder.files.Name(), Folder: true, Files: []sourceFile{}, URL: url, Remote: localfiles.IsURL(source)}
	case remotefiles.IsWeb(source):
		table, err = c.offerRemote(c.web.List(ctx, source))
	case s3files.IsS3(source):
		table, err = c.offerRemote(c.buckets.List(ctx, source))
	case localfiles.IsURL(source):
		err = errors.New("only http, https and s3 URLs can be read")
	default:
		table, err = c.offerLocal(localfiles.List(source))
	}
	if err != nil {
		return tableSource{}, fmt.Errorf("%s: %w", tablename.Shown(source), err)
	}
	table.Options = c.options
	return table, nil
}

// add withholds a folder's hidden files.
func (t *tableSource) add(file sourceFile, offer func() string) {
	file.URL = relayPrefix + withheld
	if !t.Folder || !hidden.Path(file.Path) {
		file.URL = relayPrefix + offer()
	}
	t.Files = append(t.Files, file)
}

func (c *catalog) offerLocal(listing localfiles.Listing, err error) (tableSource, error) {
	table := tableSource{Name: listing.Name, Folder: listing.Folder, Files: []sourceFile{}}
	for _, file := range listing.Files {
		table.add(sourceFile{Path: file.Path, Size: file.Size}, func() string { return c.relay.offer(versionOf(file.OnDisk, file.Size, file.Modified), nil) })
	}
	return table, err
}

func (c *catalog) offerRemote(listing remotefiles.Listing, err error) (tableSource, error) {
	table := tableSource{Name: listing.Name, Folder: listing.Folder, Files: []sourceFile{}}
	for _, file := range listing.Files {
		table.copied = file.IsCopy()
		table.add(sourceFile{Path: file.Path, Size: file.Size, Remote: true}, func() string { return c.relay.offer(version{location: file.ID()}, file.File) })
	}
	return table, err
}
