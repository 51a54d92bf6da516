package sharetest

import (
	"bytes"
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"lakeglass/internal/provider"
)

// A Fault answers in the provider's place, and may let it answer through next.
type Fault func(w http.ResponseWriter, r Request, next http.Handler)

// Request has its body as text. The embedded one can still be read.
type Request struct {
	*http.Request
	Text string
}

// IsForData tells a request to storage from one to the endpoint.
func (r Request) IsForData() bool { return strings.Contains(r.URL.Path, "/files/") }

// IsForHistory is true of every request that names a version or a time.
func (r Request) IsForHistory() bool {
	asked := strings.ToLower(r.URL.RawQuery + r.Text)
	return !r.IsForData() && (strings.Contains(asked, "version") || strings.Contains(asked, "timestamp"))
}

// NameOf is the name that a folder is shared under.
func NameOf(dir string) string { return strings.ReplaceAll(filepath.Base(dir), ".", "_") }

// Provider shares tables as local.default.NAME.
type Provider struct {
	*httptest.Server
	Token string
	// Profile is the path of acme.share.
	Profile string

	mutex sync.Mutex
	fault Fault
	seen  []Request
}

func Provide(t testing.TB, dirs ...string) *Provider {
	p := &Provider{Token: "secret-" + rand.Text(), Profile: filepath.Join(t.TempDir(), "acme.share")}
	var folders []provider.Folder
	for _, dir := range dirs {
		folders = append(folders, provider.Folder{Name: NameOf(dir), Path: dir})
	}
	behind := provider.New(p.Token, folders, nil)
	next := behind.Handler("")
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.mutex.Lock()
		fault := p.fault
		p.seen = append(p.seen, Request{r.Clone(r.Context()), string(body)})
		p.mutex.Unlock()
		if fault == nil {
			next.ServeHTTP(w, r)
		} else {
			fault(w, Request{r, string(body)}, next)
		}
	}))
	t.Cleanup(func() { p.Close(); behind.Close() })
	if err := os.WriteFile(p.Profile, provider.Profile(p.URL, p.Token), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

// Misbehave replaces the fault. Nil ends it.
func (p *Provider) Misbehave(fault Fault) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.fault = fault
}

// Seen returns the requests since it was last called.
func (p *Provider) Seen() []Request {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	seen := slices.Clone(p.seen)
	p.seen = nil
	return seen
}

// WithoutHistory answers as the reference server does for a table whose history is not shared.
func WithoutHistory(w http.ResponseWriter, r Request, next http.Handler) {
	if r.IsForHistory() {
		http.Error(w, `{"errorCode":"INVALID_PARAMETER_VALUE","message":"history sharing is not enabled"}`, http.StatusBadRequest)
	} else {
		next.ServeHTTP(w, r.Request)
	}
}

// Edit sends the provider's answer with another body.
func Edit(w http.ResponseWriter, r Request, next http.Handler, edit func(body string) string) {
	answer := httptest.NewRecorder()
	next.ServeHTTP(answer, r.Request)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = io.WriteString(w, edit(answer.Body.String()))
}
