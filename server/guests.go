package server

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"

	"lakeglass/explore"
	"lakeglass/internal/guestlinks"
	"lakeglass/internal/livetable"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/provider"
	"lakeglass/internal/resolver"
	"lakeglass/share"
)

var errNotServed = errors.New("the server was not started with this guest link's table; ask its sender")

// linked returns a link's table or, for plain files, their place among the sources.
func (a *app) linked(link guestlinks.Link) (table resolver.Table, source int, err error) {
	wanted := link.Table
	var whole *resolver.Whole
	for _, p := range a.profiles {
		name, err := share.ParseName(wanted.Name)
		if err == nil && wanted.Endpoint != "" && p.endpoint == wanted.Endpoint && p.name == wanted.Catalog && (p.only == nil || slices.Contains(p.only, name)) {
			whole = p.table(name)
		}
	}
	for _, local := range []*provided{a.provided, a.forGuests} {
		if folder, ok := local.folderWhere(func(f provider.Folder) bool { return f.Path == wanted.Path }); ok && hasLog(folder.Path) {
			whole = local.profile.table(providedName(folder))
		}
	}
	source = slices.IndexFunc(a.views.tables, func(t *livetable.Table) bool { return t.Location == wanted.Path })
	switch {
	case whole != nil && link.Version != nil:
		return whole.Pin(*link.Version), 0, nil
	case whole != nil:
		return whole, 0, nil
	case source < 0:
		return nil, 0, errNotServed
	case localfiles.IsURL(wanted.Path):
		return nil, 0, errors.New("a guest link cannot be made for a table at a URL or in S3; copy it to the server's disk, or share it through Delta Sharing")
	case a.catalog.isLogged(source):
		return nil, 0, errors.New("a guest link cannot be made for an Iceberg table, only for Delta tables and plain files")
	case link.Version != nil:
		return nil, 0, errors.New(wanted.Name + " is plain files, and has no versions")
	}
	return nil, source, nil
}

// admitGuest exchanges a link's token for a handle. Each use of the handle checks the link again.
func (a *app) admitGuest(w http.ResponseWriter, r *http.Request) {
	if a.whyNoGuests() != "" {
		http.Error(w, "this server takes no guest links; it may have been restarted without its access key", http.StatusForbidden)
		return
	}
	token, ok := bodyOf(w, r)
	if !ok {
		return
	}
	link, err := a.links.Find(guestlinks.IDOf(strings.TrimSpace(string(token))))
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	table, source, err := a.linked(link)
	var files tableSource
	if err == nil && table == nil {
		files, err = a.guestFiles(r.Context(), source)
	}
	if err != nil {
		refuse(w, err)
		return
	}
	c := a.callers.find(r)
	if c == nil {
		c = a.callers.admit(w, r, false)
	}
	g := &grant{table: table, link: link.ID, files: map[string]bool{}}
	for _, file := range files.Files {
		g.files[strings.TrimPrefix(file.URL, relayPrefix)] = true
	}
	address, answer := c.issue(link.ID, g), map[string]any{"name": link.Table.Name, "version": link.Version, "expires": link.Expires}
	for i, file := range files.Files {
		files.Files[i].URL = address + strings.TrimPrefix(file.URL, relayPrefix)
	}
	if table != nil {
		answer["shared"] = address
	} else {
		answer["source"] = files
	}
	a.log.Info("guest admitted", "link", link.ID, "client", clientOf(r))
	sendJSON(w, answer)
}

// guestFiles leaves out whatever lies in a folder but is no part of its table, names and all.
func (a *app) guestFiles(ctx context.Context, source int) (tableSource, error) {
	local, name := a.views.tables[source], rand.Text()
	files, err := a.catalog.list(ctx, local.Location)
	var table explore.Table
	if err == nil {
		table, err = a.views.session.Open(ctx, name, local.Location)
	}
	if err != nil {
		return files, errors.New(local.LessLocation(err.Error()))
	}
	skipped := map[string]bool{}
	for _, file := range table.Skipped {
		skipped[file.Path] = true
	}
	files.Files = slices.DeleteFunc(files.Files, func(f sourceFile) bool { return skipped[f.Path] || f.URL == relayPrefix+withheld })
	return files, a.views.session.CloseTable(name)
}
