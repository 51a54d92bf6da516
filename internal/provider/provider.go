// Package provider offers local Delta tables over the Delta Sharing protocol, as local.default.NAME.
package provider

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/internal/deltalog"
	"lakeglass/internal/livetable"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/sharewire"
	"lakeglass/internal/turn"
)

const (
	// Prefix is the path of the endpoint.
	Prefix = "/delta-sharing"
	Share  = "local"
	Schema = "default"
)

// Folder is a Delta table's absolute path, and the name to offer it under.
type Folder struct{ Name, Path string }

// Provider is safe for concurrent use.
type Provider struct {
	// URLLife is how long a file's URL works. It may be changed before the first request.
	URLLife time.Duration

	token   string
	session *explore.Session
	tables  []*livetable.Table
	allowed *localfiles.Allowed
	// key signs URLs. They end with the process, and clients then ask for new ones.
	key []byte
	// listing has a slot for each answer that holds a table's files in memory.
	listing turn.Lock
}

// New reads nothing yet. Allowed may be nil.
func New(token string, folders []Folder, allowed *localfiles.Allowed) *Provider {
	p := &Provider{URLLife: time.Hour, token: token, allowed: allowed, key: []byte(rand.Text()), listing: make(turn.Lock, 8)}
	p.session = explore.NewSession(explore.Options{Memory: 1 << 30}, disk.Confined(allowed.Folders()...), parquet.New(), delta.New())
	for _, folder := range folders {
		p.tables = append(p.tables, livetable.New(p.session, folder.Name, folder.Path))
	}
	return p
}

func (p *Provider) Close() { p.session.Close() }

// A refusal is an error with the protocol's status and code. Any other error is the table's refusal of a version.
type refusal struct {
	status int
	sharewire.Failure
}

func (r refusal) Error() string { return r.Message }

func invalid(format string, args ...any) refusal {
	return refusal{http.StatusBadRequest, sharewire.Failure{Code: "INVALID_PARAMETER_VALUE", Message: fmt.Sprintf(format, args...)}}
}

func missing(kind, name string) refusal {
	return refusal{http.StatusNotFound, sharewire.Failure{Code: "RESOURCE_DOES_NOT_EXIST", Message: fmt.Sprintf("there is no %s %q", kind, name)}}
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// Handler answers below Prefix. Origin starts the URLs of files; if it is empty, they go by the request's host.
func (p *Provider) Handler(origin string) http.Handler {
	routes := http.NewServeMux()
	handle := func(method, path string, answer func(http.ResponseWriter, *http.Request) error) {
		routes.HandleFunc(method+" "+Prefix+path, func(w http.ResponseWriter, r *http.Request) {
			err := p.admit(r)
			if err == nil {
				err = answer(w, r)
			}
			if refused, ok := errors.AsType[refusal](err); ok {
				send(w, refused.status, refused.Failure)
			}
		})
	}
	onTable := func(method, path string, answer func(*request) error) {
		handle(method, "/shares/{share}/schemas/{schema}/tables/{table}"+path, func(w http.ResponseWriter, r *http.Request) error {
			return p.answer(&request{provider: p, w: w, Request: r, origin: origin}, answer)
		})
	}
	handle("GET", "/shares", listing(sharewire.Item{Name: Share}))
	handle("GET", "/shares/{share}", func(w http.ResponseWriter, _ *http.Request) error {
		send(w, http.StatusOK, map[string]sharewire.Item{"share": {Name: Share}})
		return nil
	})
	handle("GET", "/shares/{share}/schemas", listing(sharewire.Item{Name: Schema, Share: Share}))
	var tables []sharewire.Item
	for _, table := range p.tables {
		tables = append(tables, sharewire.Item{Name: table.Name, Schema: Schema, Share: Share})
	}
	handle("GET", "/shares/{share}/schemas/{schema}/tables", listing(tables...))
	handle("GET", "/shares/{share}/all-tables", listing(tables...))
	onTable("HEAD", "", (*request).version)
	onTable("GET", "/version", (*request).version)
	onTable("GET", "/metadata", (*request).metadata)
	onTable("POST", "/query", p.inTurn((*request).query))
	onTable("GET", "/changes", p.inTurn((*request).changes))
	routes.HandleFunc("GET "+Prefix+"/files/{table}/{path}/{name}", p.serveFile)
	return routes
}

func (p *Provider) inTurn(answer func(*request) error) func(*request) error {
	return func(r *request) error {
		if err := p.listing.Take(r.Context()); err != nil {
			return err
		}
		defer p.listing.Give()
		return answer(r)
	}
}

func (p *Provider) admit(r *http.Request) error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(p.token))
	switch {
	case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], wanted[:]) != 1:
		return refusal{http.StatusUnauthorized, sharewire.Failure{Code: "UNAUTHENTICATED", Message: "the bearer token is missing or wrong"}}
	case !strings.EqualFold(cmp.Or(r.PathValue("share"), Share), Share):
		return missing("share", r.PathValue("share"))
	case !strings.EqualFold(cmp.Or(r.PathValue("schema"), Schema), Schema):
		return missing("schema", r.PathValue("schema"))
	}
	return nil
}

func (p *Provider) find(name string) *livetable.Table {
	if at := slices.IndexFunc(p.tables, func(t *livetable.Table) bool { return strings.EqualFold(t.Name, name) }); at >= 0 {
		return p.tables[at]
	}
	return nil
}

func (p *Provider) answer(r *request, answer func(*request) error) error {
	if r.table = p.find(r.PathValue("table")); r.table == nil {
		return missing("table", r.PathValue("table"))
	}
	err := r.table.Refresh(r.Context())
	if r.log = deltalog.Of(p.session, r.table.Name); err != nil || r.log == nil {
		cause := cmp.Or(err, errors.New("it is being opened again"))
		return refusal{http.StatusInternalServerError, sharewire.Failure{Code: "INTERNAL_ERROR", Message: "the table cannot be read: " + cause.Error()}}
	}
	r.capabilities = sharewire.ParseCapabilities(r.Header.Get(sharewire.CapabilitiesHeader))
	err = answer(r)
	if _, worded := errors.AsType[refusal](err); err != nil && !worded {
		return invalid("%s", r.table.LessLocation(err.Error()))
	}
	return err
}

func listing(items ...sharewire.Item) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		start, err := strconv.ParseUint(cmp.Or(r.FormValue("pageToken"), "0"), 10, 31)
		if err != nil || int(start) > len(items) {
			return invalid("pageToken is not one of this server's")
		}
		size, err := strconv.ParseUint(cmp.Or(r.FormValue("maxResults"), "500"), 10, 31)
		if err != nil {
			return invalid("maxResults must be a whole number")
		}
		end := min(int(start+size), len(items))
		page := sharewire.Page{Items: append([]sharewire.Item{}, items[start:end]...)}
		if end < len(items) {
			page.NextPageToken = strconv.Itoa(end)
		}
		send(w, http.StatusOK, page)
		return nil
	}
}
