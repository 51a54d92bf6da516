package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"lakeglass/internal/guestlinks"
	"lakeglass/internal/livetable"
	"lakeglass/internal/provider"
	"lakeglass/internal/terminal"
)

const longestLinkHours = 366 * 24

// whyNoGuests is empty if guest links work.
func (a *app) whyNoGuests() string {
	switch {
	case a.key == nil:
		return "Guest links need an access key. Start lakeglass serve with --access-key, and with --public-url if others reach it at another address."
	case a.links == "":
		return "Guest links need a folder to be kept in. Start lakeglass serve with --state-dir."
	}
	return ""
}

func (a *app) listLinks(w http.ResponseWriter, _ *http.Request, _ *caller) {
	infos := []map[string]any{}
	if a.whyNoGuests() == "" {
		links, err := a.links.List()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		for _, link := range links {
			infos = append(infos, map[string]any{"id": link.ID, "table": link.Table.Name, "version": link.Version, "created": link.Created, "expires": link.Expires})
		}
	}
	sendJSON(w, map[string]any{"links": infos})
}

func (a *app) addLink(w http.ResponseWriter, r *http.Request, _ *caller) {
	var wanted struct {
		Table, Profile string
		Version        *int64
		Hours          float64
	}
	if advice := a.whyNoGuests(); advice != "" {
		http.Error(w, advice, http.StatusConflict)
		return
	}
	body, ok := bodyOf(w, r)
	if !ok {
		return
	}
	if json.Unmarshal(body, &wanted) != nil || wanted.Hours <= 0 || wanted.Hours > longestLinkHours || wanted.Version != nil && *wanted.Version < 0 {
		http.Error(w, "a guest link needs a table, and a life of up to a year in hours", http.StatusBadRequest)
		return
	}
	table, err := a.linkable(r.Context(), wanted.Profile, wanted.Table)
	var token string
	if err == nil {
		err = a.tryLink(r.Context(), guestlinks.Link{Table: table, Version: wanted.Version})
	}
	if err == nil {
		token, err = a.links.Add(table, wanted.Version, time.Duration(wanted.Hours*float64(time.Hour)))
	}
	if err != nil {
		refuse(w, err)
		return
	}
	id := guestlinks.IDOf(token)
	a.log.Info("guest link made", "link", id, "table", terminal.Escape(table.Name), "client", clientOf(r))
	// The token is in the fragment, which browsers send to no server, proxy or log.
	sendJSON(w, map[string]string{"id": id, "url": provider.Origin(a.place.publicURL(), r) + guestPage + "#guest=" + token})
}

var errNotAtStart = errors.New("a guest link must outlast this browser session, so it can only be for a table that the server was started with; " +
	"name the table or its --profile on the command line of lakeglass serve")

// linkable says what a table is in terms that outlast a restart.
func (a *app) linkable(ctx context.Context, profileID, name string) (guestlinks.Table, error) {
	p := profileByID(a.profiles, profileID)
	if at := slices.IndexFunc(a.views.tables, func(t *livetable.Table) bool { return t.Name == name }); at >= 0 && profileID == "" {
		return guestlinks.Table{Name: name, Path: a.views.tables[at].Location}, nil
	} else if p == nil {
		return guestlinks.Table{}, errNotAtStart
	}
	folder, isLocal := a.provided.folderWhere(func(f provider.Folder) bool { return strings.EqualFold(providedName(f).String(), name) })
	if isLocal && p == a.provided.profile {
		return guestlinks.Table{Name: providedName(folder).String(), Path: folder.Path}, nil
	}
	table, err := p.find(ctx, name)
	if table == nil {
		return guestlinks.Table{}, cmp.Or(err, fmt.Errorf("%s has no table %q", p.name, name))
	}
	return guestlinks.Table{Name: table.Name().String(), Catalog: p.name, Endpoint: p.endpoint}, nil
}

// tryLink makes sure that no link is sent which could never open.
func (a *app) tryLink(ctx context.Context, link guestlinks.Link) error {
	table, _, err := a.linked(link)
	if table != nil {
		_, err = table.Ask(ctx, "outline")
	}
	return err
}

func (a *app) revokeLink(w http.ResponseWriter, r *http.Request, _ *caller) {
	if advice := a.whyNoGuests(); advice != "" {
		http.Error(w, advice, http.StatusConflict)
	} else if link, _ := a.links.Find(r.PathValue("link")); link.ID == "" {
		http.Error(w, "there is no such guest link", http.StatusNotFound)
	} else if err := a.links.Revoke(link.ID); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		a.log.Info("guest link revoked", "link", link.ID, "client", clientOf(r))
		w.WriteHeader(http.StatusNoContent)
	}
}
