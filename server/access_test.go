package server

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/internal/provider"
	"lakeglass/share"
)

func TestKeyGuardsEveryRouteEvenOnLoopback(t *testing.T) {
	options := Options{AccessKey: testKey, StateDir: t.TempDir(), Sources: []string{twoVersions(t).Dir}, Provide: []ProvidedTable{{"p", twoVersions(t).Dir}}}
	owner := visit(t, options)
	stranger := owner.stranger()
	if response := owner.signIn("/tables/orders/history?at=1", testKey); response.Header().Get("Location") != "/tables/orders/history?at=1" {
		t.Fatalf("signing in gave %d %v", response.Code, response.Header())
	}
	var sources []tableSource
	owner.decode("GET "+sourcesRoute, "", &sources)
	for _, line := range []string{
		"GET /", "GET /tables/", "GET /tables/orders/history", "GET " + sourcesRoute, "GET " + sources[0].URL + "list?path=", "GET " + relayPrefix + "x",
		"GET " + sharesRoute, "POST " + sharesRoute, "GET " + sharesRoute + "/1/tables", "DELETE " + sharesRoute + "/1",
		"GET " + linksRoute, "POST " + linksRoute, "DELETE " + linksRoute + "/x",
	} {
		stranger.gets(line, "", http.StatusUnauthorized, "key")
		for _, response := range []*httptest.ResponseRecorder{owner.send(line, ""), stranger.send(line, "", "Authorization", "Bearer "+testKey)} {
			if response.Code == http.StatusUnauthorized {
				t.Errorf("%s refused the key", line)
			}
		}
	}
	expect(t, stranger.send("GET "+provider.Prefix+"/shares", "", "Authorization", "Bearer "+testKey), http.StatusUnauthorized, "bearer token")
	stranger.gets("GET /healthz", "", http.StatusOK, "ok")

	for range mostGuesses {
		expect(t, stranger.signIn("/", "guess"), http.StatusUnauthorized, "That is not the key")
	}
	expect(t, stranger.signIn("/", testKey), http.StatusTooManyRequests, "Wait a minute")
	owner.gets("GET /", "", http.StatusOK, "main.js")
}

func TestPublicURL(t *testing.T) {
	for _, options := range []Options{
		{PublicURL: "https://lake.example.com"}, {AccessKey: testKey, PublicURL: "lake.example.com"}, {AccessKey: testKey, PublicURL: "https://example.com/lake"},
		{TLSCert: "cert.pem"}, {WriteProfile: "p.share"}, {Provide: []ProvidedTable{{"a.b", "."}}},
	} {
		options.Addr = "127.0.0.1:0"
		if _, err := Listen(options); !errors.As(err, new(OptionError)) {
			t.Errorf("%+v: got %v", options, err)
		}
	}
	v := visit(t, Options{AccessKey: testKey, PublicURL: "https://lake.example.com/"})
	signIn := httptest.NewRequest(http.MethodPost, "http://lake.example.com/", strings.NewReader("key="+testKey))
	signIn.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if cookie := record(v.app, signIn).Header().Get("Set-Cookie"); !strings.Contains(cookie, "Secure") {
		t.Errorf("behind a proxy that ends TLS, the cookie is %q", cookie)
	}
	expect(t, record(v.app, httptest.NewRequest(http.MethodGet, "http://other.example.com/healthz", nil)), http.StatusForbidden, "its public URL")
}

func TestProviderOverTLSKeepsItsTokenAcrossRestarts(t *testing.T) {
	// It lends its certificate for 127.0.0.1, and a client that trusts it.
	lender, dir := httptest.NewTLSServer(nil), t.TempDir()
	lender.Close()
	options := Options{
		Addr: "127.0.0.1:0", TLSCert: filepath.Join(dir, "cert.pem"), TLSKey: filepath.Join(dir, "key.pem"),
		Provide: []ProvidedTable{{"orders", twoVersions(t).Dir}}, WriteProfile: filepath.Join(dir, "orders.share"),
	}
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err = errors.Join(err,
		os.WriteFile(options.TLSCert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600),
		os.WriteFile(options.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	tokens := map[string]bool{}
	for range 2 {
		server, err := Listen(options)
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- server.Serve(ctx) }()
		profile, err := share.LoadProfile(options.WriteProfile)
		if err != nil {
			t.Fatal(err)
		}
		name, magic := share.Name{Share: "LOCAL", Schema: "default", Table: "Orders"}, make([]byte, 4)
		table := share.NewClient(profile, share.Options{Transport: lender.Client().Transport}).Table(name)
		listing, err := table.Query(ctx, share.Query{})
		if err == nil {
			_, err = table.ReadAt(ctx, listing.Files[0].ID, magic, 0)
		}
		if string(magic) != "PAR1" || !strings.HasPrefix(profile.Endpoint(), "https://") {
			t.Errorf("read %q from %s: %v", magic, profile.Endpoint(), err)
		}
		if _, err := share.NewClient(profile, share.Options{}).Shares(ctx); !errors.Is(err, share.ErrUnreachable) || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("without trust in the certificate: %v", err)
		}
		tokens[server.app.provided.token] = true
		if stop(); <-stopped != nil {
			t.Error("the server did not stop cleanly")
		}
	}
	if info, _ := os.Stat(options.WriteProfile); len(tokens) != 1 || info.Mode().Perm()&0o077 != 0 && filepath.Separator == '/' {
		t.Errorf("%d tokens, in a file of the mode %v", len(tokens), info.Mode())
	}
	options.WriteProfile = options.TLSKey
	if _, err := Listen(options); err == nil || !strings.Contains(err.Error(), "leaves it alone") {
		t.Errorf("writing over another file: %v", err)
	}
}
