package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"lakeglass/internal/resolver"
	"lakeglass/internal/tablename"
	"lakeglass/share"
)

const mostDropped = 32

// A profile is a catalog of shared tables. All that it holds stays in memory.
type profile struct {
	id, name, endpoint string
	client             *share.Client
	dropped            bool
	// digest is of a dropped profile's text.
	digest [sha256.Size]byte
	// only is nil unless the profile was named just for these tables.
	only []share.Name

	mutex  sync.Mutex
	listed []share.Name
	tables map[string]*resolver.Whole
}

func newProfile(name string, credentials *share.Profile, options share.Options) *profile {
	return &profile{name: name, endpoint: credentials.Endpoint(), client: share.NewClient(credentials, options)}
}

func freeName(name string, others []*profile) string {
	return tablename.Numbered(name, others, func(p *profile) string { return p.name })
}

// loadProfiles takes whole profiles, and sources that are either that or PROFILE#share.schema.table.
func loadProfiles(whole, sources []string, options share.Options) (profiles []*profile, err error) {
	byLocation, isWhole := map[string]*profile{}, map[string]bool{}
	for i, location := range slices.Concat(whole, sources) {
		var table string
		if i >= len(whole) {
			location, table = tablename.SplitShared(location)
		}
		p := byLocation[location]
		if p == nil {
			credentials, err := share.LoadProfile(location)
			if err != nil {
				return nil, err
			}
			p = newProfile(freeName(tablename.OfProfile(location), profiles), credentials, options)
			byLocation[location], profiles = p, append(profiles, p)
		}
		if isWhole[location] = isWhole[location] || table == ""; table != "" {
			name, err := share.ParseName(table)
			if err != nil {
				return nil, fmt.Errorf("%s: after the #, %w", location, err)
			}
			p.only = append(slices.DeleteFunc(p.only, func(n share.Name) bool { return n == name }), name)
		}
		if isWhole[location] {
			p.only = nil
		}
	}
	return profiles, nil
}

// list asks the provider each time.
func (p *profile) list(ctx context.Context) ([]share.Name, error) {
	if p.only != nil {
		return p.only, nil
	}
	names, err := p.client.AllTables(ctx)
	if err == nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.listed = names
	}
	return names, err
}

// find returns nil and no error if the profile has no such table.
func (p *profile) find(ctx context.Context, name string) (*resolver.Whole, error) {
	matches := func(n share.Name) bool { return strings.EqualFold(n.String(), name) }
	p.mutex.Lock()
	names := p.listed
	p.mutex.Unlock()
	var err error
	if !slices.ContainsFunc(names, matches) {
		names, err = p.list(ctx)
	}
	if at := slices.IndexFunc(names, matches); at >= 0 {
		return p.table(names[at]), nil
	}
	return nil, err
}

func (p *profile) table(name share.Name) *resolver.Whole {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.tables == nil {
		p.tables = map[string]*resolver.Whole{}
	}
	if p.tables[name.String()] == nil {
		p.tables[name.String()] = resolver.New(p.client.Table(name))
	}
	return p.tables[name.String()]
}

// profileInfo mirrors Profile in assets/src/shares.
type profileInfo struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Dropped bool   `json:"dropped"`
}

func (p *profile) info() profileInfo { return profileInfo{p.id, p.name, p.dropped} }

func (a *app) profilesOf(c *caller) []*profile { return slices.Concat(a.profiles, c.profiles()) }

func profileByID(profiles []*profile, id string) *profile {
	if at := slices.IndexFunc(profiles, func(p *profile) bool { return p.id == id }); at >= 0 {
		return profiles[at]
	}
	return nil
}

func (a *app) listProfiles(w http.ResponseWriter, _ *http.Request, c *caller) {
	infos := []profileInfo{}
	for _, p := range a.profilesOf(c) {
		infos = append(infos, p.info())
	}
	advice := a.whyNoGuests()
	sendJSON(w, map[string]any{
		"profiles": infos, "publicUrl": a.place.publicURL(), "guestLinks": map[string]any{"available": advice == "", "advice": advice},
	})
}

// addProfile keeps a profile only if its provider accepts it. Dropped again, it changes
// nothing. With another token, it replaces the one of the same name and endpoint.
func (a *app) addProfile(w http.ResponseWriter, r *http.Request, c *caller) {
	file := cmp.Or(r.URL.Query().Get("name"), "profile")
	text, ok := bodyOf(w, r)
	if !ok {
		return
	}
	credentials, err := share.ParseProfile(text)
	if err != nil {
		http.Error(w, file+": "+err.Error(), http.StatusBadRequest)
		return
	}
	p := newProfile(tablename.OfProfile(file), credentials, a.forDropped)
	if _, err := p.client.Shares(r.Context()); err != nil {
		refuse(w, fmt.Errorf("%s: %w", file, err))
		return
	}
	p.digest = sha256.Sum256(text)
	for _, old := range c.profiles() {
		if old.digest == p.digest {
			sendJSON(w, old.info())
			return
		} else if old.name == p.name && old.endpoint == p.endpoint {
			c.forget(old.id)
		}
	}
	if err := c.keep(p, a.profiles); err != nil {
		http.Error(w, file+": "+err.Error(), http.StatusConflict)
		return
	}
	a.log.Info("profile dropped on the page", "client", clientOf(r))
	sendJSON(w, p.info())
}

func (c *caller) keep(p *profile, others []*profile) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.dropped) >= mostDropped {
		return errors.New("this browser has too many profiles open; forget one first")
	}
	p.id, p.name, p.dropped = rand.Text(), freeName(p.name, slices.Concat(others, c.dropped)), true
	c.dropped = append(c.dropped, p)
	return nil
}

func (a *app) removeProfile(w http.ResponseWriter, r *http.Request, c *caller) {
	c.forget(r.PathValue("profile"))
	w.WriteHeader(http.StatusNoContent)
}

func (a *app) listSharedTables(w http.ResponseWriter, r *http.Request, c *caller) {
	p := profileByID(a.profilesOf(c), r.PathValue("profile"))
	if p == nil {
		http.Error(w, "the server no longer has this profile; drop it on the page again", http.StatusNotFound)
		return
	}
	names, err := p.list(r.Context())
	if err != nil {
		refuse(w, fmt.Errorf("%s: %w", p.name, err))
		return
	}
	tables := []map[string]string{}
	for _, name := range names {
		table := p.table(name)
		tables = append(tables, map[string]string{"name": name.String(), "url": c.issue(table, &grant{table: table, profile: p.id})})
	}
	sendJSON(w, map[string]any{"tables": tables})
}
