package server

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"lakeglass/internal/outbound"
	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

func TestDroppedProfileAndItsHandlesBelongToOneBrowser(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir)
	cache, _ := share.OpenCache(t.TempDir(), share.CacheOptions{})
	v := visit(t, Options{Sharing: share.Options{Cache: cache}})
	profile := v.drop(p)
	if !v.cookie.HttpOnly || v.cookie.MaxAge != 0 || !v.cookie.Expires.IsZero() {
		t.Errorf("the cookie is %v", v.cookie)
	}
	table := v.tablesOf(profile)[0]
	file := table + v.fileAt(table, 1)
	for _, downloaded := range []string{"4", "0"} {
		response := v.magic(file)
		if expect(t, response, http.StatusPartialContent, "PAR1"); response.Header().Get(downloadedHeader) != downloaded {
			t.Errorf("got %v, want %s bytes downloaded", response.Header(), downloaded)
		}
	}
	v.gets("GET /tables/local.default.orders/versions/0", "", http.StatusOK, "3 rows")
	for _, seen := range p.Seen() {
		if (seen.Header.Get("Authorization") == "") != seen.IsForData() {
			t.Errorf("%s had the authorization %q", seen.URL.Path, seen.Header.Get("Authorization"))
		}
	}

	other := v.stranger()
	other.gets("GET "+sharesRoute, "", http.StatusOK, `"profiles":[]`)
	other.gets("GET "+sharesRoute+"/"+profile+"/tables", "", http.StatusNotFound, "drop it")
	other.gets("GET /tables/local.default.orders/history", "", http.StatusNotFound, "No such table")
	other.send("DELETE "+sharesRoute+"/"+profile, "")
	expect(t, other.magic(file), http.StatusForbidden, "to this browser")
	expect(t, v.send("GET "+file, "", "Range", "bytes=0-3", "Sec-Fetch-Site", "same-site"), http.StatusForbidden, "only the Lakeglass page")
	expect(t, v.magic(table+url.PathEscape(p.URL+"/delta-sharing/shares")), http.StatusNotFound, "no such file")
	expect(t, v.ask(table, p.URL), http.StatusBadRequest, "malformed")
	expect(t, v.send("GET "+file, "", "Range", "bytes=0-99999999"), http.StatusRequestedRangeNotSatisfiable, "at most 4 MiB")
	if seen := p.Seen(); len(seen) > 0 {
		t.Errorf("a refused request reached the provider: %s", seen[0].URL)
	}

	expect(t, v.magic(file), http.StatusPartialContent, "PAR1")
	v.send("DELETE "+sharesRoute+"/"+profile, "")
	expect(t, v.magic(file), http.StatusForbidden, "to this browser")
}

func TestBadProfilesAndProvidersThatEchoSecrets(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir)
	v, text, drop := visit(t, Options{}), profileText(t, p), "POST "+sharesRoute+"?name=acme.share"
	v.gets(drop, text[:50], http.StatusBadRequest, "acme.share: not a usable Delta Sharing profile")
	v.gets(drop, p.Profile, http.StatusBadRequest, "not JSON")
	v.gets(drop, strings.Replace(text, "secret-", "secret-X", 1), http.StatusUnprocessableEntity, "refused the profile's credentials")
	v.gets(drop, strings.Replace(text, "{", `{"expirationTime":"2020-01-01T00:00:00Z",`, 1), http.StatusUnprocessableEntity, "expired on 2020-01-01")
	v.gets("GET "+sharesRoute, "", http.StatusOK, `"profiles":[]`)

	table := v.tablesOf(v.drop(p))[0]
	file := table + v.fileAt(table, 1)
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, _ http.Handler) {
		http.Error(w, "failed at "+p.URL+r.RequestURI+" for "+r.Header.Get("Authorization"), http.StatusInternalServerError)
	})
	expect(t, v.magic(file), http.StatusBadGateway, "storage at")
	expect(t, v.ask(table, "outline"), http.StatusBadGateway, "for Bearer [secret]")
	v.gets("GET /tables/local.default.orders/history", "", http.StatusUnprocessableEntity, "HTTP 500")
	p.Close()
	expect(t, v.ask(table, "outline"), http.StatusBadGateway, "cannot reach the provider")
}

func TestViewsOfASharedTable(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir, orders(t).folder+"-absent")
	v := visit(t, Options{Sources: []string{p.Profile + "#local.default.orders"}})
	read(t, v.app, "/tables/").says(http.StatusOK, "local.default.orders").lacks("absent")
	read(t, v.app, "/tables/local.default.orders-absent/history").says(http.StatusNotFound)
	read(t, v.app, "/tables/local.default.orders/history").says(http.StatusOK, "2 commits", "2026-01-01 01:00")
	read(t, v.app, "/tables/acme.local.default.orders/changes?from=1&to=1").says(http.StatusOK, "2 + inserted 0 Δ updated 3 − deleted")
	p.Misbehave(sharetest.WithoutHistory)
	v = visit(t, Options{Profiles: []string{p.Profile}})
	for _, view := range []string{"history", "changes", "versions/0"} {
		read(t, v.app, "/tables/local.default.orders/"+view).says(http.StatusUnprocessableEntity, "its history is not shared, only its latest version, 1")
	}
}

func TestManyReadersAtOnce(t *testing.T) {
	source := twoVersions(t)
	cache, _ := share.OpenCache(t.TempDir(), share.CacheOptions{})
	first := visit(t, Options{Provide: []ProvidedTable{{"orders", source.Dir}}, Sharing: share.Options{Cache: cache}})
	var readers sync.WaitGroup
	for i := range 12 {
		readers.Go(func() {
			v := first.stranger()
			table := v.tablesOf("1")[0]
			expect(t, v.magic(table+v.fileAt(table, i%2)), http.StatusPartialContent, "PAR1")
			expect(t, v.ask(table, "history 1"), http.StatusOK, `"rowsRemoved":3`)
			v.gets("GET /tables/local.default.orders/changes?from=1", "", http.StatusOK, "Deleted")
		})
		source.Append(2, 1, 1)
	}
	readers.Wait()
}

func TestExposedServerLetsDroppedProfilesReachOnlyAllowedHosts(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.URL) }))
	defer elsewhere.Close()
	drop := "POST " + sharesRoute + "?name=acme.share"
	for _, options := range []Options{{Addr: "0.0.0.0:0"}, {PublicURL: "https://lake.example.com"}, {AllowedHosts: []string{"127.0.0.1"}}} {
		signedIn(t, options).gets(drop, profileText(t, p), http.StatusBadGateway, "its operator can pass --allow-host "+p.Listener.Addr().String())
	}
	if seen := p.Seen(); len(seen) > 0 {
		t.Errorf("%s was reached", seen[0].URL)
	}
	signedIn(t, Options{Addr: "0.0.0.0:0", Profiles: []string{p.Profile}}).tablesOf("1")

	v := signedIn(t, Options{Addr: "0.0.0.0:0", AllowedHosts: []string{p.Listener.Addr().String()}})
	v.gets(drop, `{"shareCredentialsVersion":2,"type":"oauth_client_credentials","clientId":"a","clientSecret":"bcd","endpoint":"`+p.URL+`","tokenEndpoint":"`+elsewhere.URL+`"}`,
		http.StatusBadGateway, "--allow-host")
	for _, fault := range []sharetest.Fault{
		func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
			sharetest.Edit(w, r, next, func(body string) string { return strings.ReplaceAll(body, p.URL, elsewhere.URL) })
		},
		func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
			if r.IsForData() {
				http.Redirect(w, r.Request, elsewhere.URL+r.RequestURI, http.StatusFound)
			} else {
				next.ServeHTTP(w, r.Request)
			}
		},
	} {
		p.Misbehave(fault)
		table := v.tablesOf(v.drop(p))[0]
		expect(t, v.magic(table+v.fileAt(table, 1)), http.StatusBadGateway, "--allow-host "+elsewhere.Listener.Addr().String())
	}
}

// These only judge text; nothing is looked up or connected to.
func TestHostRules(t *testing.T) {
	guard, err := newHostGuard([]string{"Share.example.com", "*.store.example.com", "[::1]:9000"})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][2]bool{
		"https://share.EXAMPLE.com/a": {true, true}, "http://[::1]:9000": {true, true}, "https://a.b.store.example.com:443": {true, false},
		"https://share.example.com:8443": {}, "https://badstore.example.com": {}, "https://share.example.com@other.example.com": {}, "https://share.example.com.example.net": {},
	} {
		address, _ := url.Parse(text)
		if allowed, named := guard.match(address); [2]bool{allowed, named} != want {
			t.Errorf("%s: allowed %v, named %v", text, allowed, named)
		}
	}
	wild := outbound.PublicOnly(t.Context(), "private")
	for address, private := range map[string]bool{"127.0.0.1:1": true, "[::ffff:10.0.0.1]:1": true, "[fe80::1]:1": true, "100.64.0.1:1": true, "192.0.2.1:1": false} {
		if err := outbound.CheckConnection(wild, "tcp", address, nil); (err != nil) != private || outbound.CheckConnection(t.Context(), "tcp", address, nil) != nil {
			t.Errorf("%s: got %v", address, err)
		}
	}
	for _, rule := range []string{"*", "https://share.example.com", "a.*.com", ""} {
		if _, err := newHostGuard([]string{rule}); !errors.As(err, new(OptionError)) {
			t.Errorf("%q: got %v", rule, err)
		}
	}
}
