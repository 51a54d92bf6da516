package remotefiles

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lakeglass/internal/remotetest"
	"lakeglass/share"
)

func randomBytes(seed byte) []byte {
	content := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

var content = randomBytes(1)

func open(t *testing.T, options WebOptions, url string) *File {
	t.Helper()
	listing, err := NewWeb(options).List(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	return listing.Files[0].File
}

func expectBytes(t *testing.T, file *File, want []byte) (downloaded int64) {
	t.Helper()
	got := make([]byte, 50_000)
	downloaded, err := file.ReadAt(t.Context(), got, 30_000)
	if err != nil || file.Size != int64(len(want)) || !bytes.Equal(got, want[30_000:80_000]) {
		t.Errorf("read other bytes, of a file of %d: %v", file.Size, err)
	}
	return downloaded
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("got %v, want %q and no signature", err, part)
		}
	}
}

// editing changes an answer after the server has made it.
func editing(edit func(*httptest.ResponseRecorder)) remotetest.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		edit(answer)
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

func without(header string) remotetest.Fault {
	return editing(func(answer *httptest.ResponseRecorder) { answer.Header().Del(header) })
}

func once(fault remotetest.Fault) remotetest.Fault {
	return remotetest.Only(1, func(*http.Request) bool { return true }, fault)
}

func TestReadsOutlastPassingFaults(t *testing.T) {
	for name, fault := range map[string]remotetest.Fault{
		"short ranges": remotetest.CapRanges(7000),
		"whole file":   remotetest.IgnoreRange,
		"busy":         once(editing(func(a *httptest.ResponseRecorder) { a.Code = http.StatusServiceUnavailable })),
		"cut":          once(editing(func(a *httptest.ResponseRecorder) { a.Body.Truncate(1234) })),
		"weakened":     editing(func(a *httptest.ResponseRecorder) { a.Header().Set("ETag", "W/"+a.Header().Get("ETag")) }),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := remotetest.NewWeb(t, content)
			file := open(t, WebOptions{}, server.Signed)
			server.Misbehave(fault)
			expectBytes(t, file, content)
		})
	}
}

func TestAChangeIsNoticed(t *testing.T) {
	for name, test := range map[string]struct {
		fault   remotetest.Fault
		content []byte
		later   time.Duration
	}{
		"by the ETag":  {nil, randomBytes(2), 0},
		"by the time":  {without("ETag"), randomBytes(2), time.Second},
		"by the size":  {without("ETag"), content[:90_000], 0},
		"past the end": {without("ETag"), content[:10], 0},
	} {
		server := remotetest.NewWeb(t, content)
		server.Misbehave(test.fault)
		file := open(t, WebOptions{}, server.Signed)
		server.Replace(test.content, test.later)
		if _, err := file.ReadAt(t.Context(), make([]byte, 10), 50); !errors.Is(err, ErrChanged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheCacheKeepsOnlyWhatAStrongETagVouchesFor(t *testing.T) {
	cache, err := share.OpenCache(t.TempDir(), share.CacheOptions{})
	if err != nil {
		t.Fatal(err)
	}
	server := remotetest.NewWeb(t, content)
	downloads := func(want []byte) string {
		first := expectBytes(t, open(t, WebOptions{Cache: cache}, server.Signed), want)
		return fmt.Sprint(first, expectBytes(t, open(t, WebOptions{Cache: cache}, server.Signed), want))
	}
	original := downloads(content)
	stale := open(t, WebOptions{Cache: cache}, server.Signed)
	server.Replace(randomBytes(2), 0)
	if _, err := stale.ReadAt(t.Context(), make([]byte, 1), 0); !errors.Is(err, ErrChanged) {
		t.Errorf("the check for changes gave %v", err)
	}
	replaced := downloads(randomBytes(2))
	server.Misbehave(without("ETag"))
	if untagged := downloads(randomBytes(2)); original != "50000 0" || replaced != "50000 0" || untagged != "50000 50000" {
		t.Errorf("downloaded %s, then %s, then %s", original, replaced, untagged)
	}
}

func TestRedirectsAreRememberedAndLeakNothing(t *testing.T) {
	front, storage := remotetest.NewWeb(t, nil), remotetest.NewWeb(t, content)
	var lease atomic.Int64
	path := func() string { return fmt.Sprint("/lease", lease.Load()) }
	front.Misbehave(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if _, password, _ := r.BasicAuth(); password == "hunter2" {
			http.Redirect(w, r, storage.URL+path()+remotetest.Query, http.StatusFound)
		}
	})
	storage.Misbehave(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path != path() || r.Referer() != "" || r.Header.Get("Authorization") != "" {
			r.URL.RawQuery = ""
		}
		next.ServeHTTP(w, r)
	})
	file := open(t, WebOptions{}, strings.Replace(front.Signed, "//", "//me:hunter2@", 1))
	expectBytes(t, file, content)
	if asked := len(front.Seen()); asked != 1 || file.Name != front.URL+"/data/orders.parquet" {
		t.Errorf("asked for %s %d times", file.Name, asked)
	}
	lease.Add(1)
	expectBytes(t, file, content)
}

func TestAfterAPublicServerNoPrivateOneIsAsked(t *testing.T) {
	server := remotetest.NewWeb(t, content)
	request := httptest.NewRequest(http.MethodGet, server.Signed, nil)
	r := &route{transport: NewWeb(WebOptions{}).options.Transport}
	_, err := r.follow(t.Context(), hop{address: request.URL, publicOnly: true}, "") //nolint:bodyclose // there is none
	if expectError(t, err, "private address"); len(server.Seen()) > 0 {
		t.Error("it was asked")
	}
}

func TestAFileThatCannotBeReadInPartsIsDownloadedOnlyIfAsked(t *testing.T) {
	for reason, fault := range map[string]remotetest.Fault{
		"ignores Range":  remotetest.IgnoreRange,
		"does not state": editing(func(a *httptest.ResponseRecorder) { a.Header().Set("Content-Range", "bytes 0-0/*") }),
		"Content-Encoding": editing(func(a *httptest.ResponseRecorder) {
			plain := a.Body
			a.Body = new(bytes.Buffer)
			packer := gzip.NewWriter(a.Body)
			_, _ = plain.WriteTo(packer)
			_ = packer.Close()
			a.Header().Set("Content-Encoding", "gzip")
			a.Header().Del("Content-Length")
		}),
	} {
		server, folder := remotetest.NewWeb(t, content), t.TempDir()
		server.Misbehave(fault)
		_, err := NewWeb(WebOptions{}).List(t.Context(), server.Signed)
		expectError(t, err, reason, "--download")
		file := open(t, WebOptions{Download: true, TempDir: folder}, server.Signed)
		server.Close()
		expectBytes(t, file, content)
		_ = file.copied.Close()
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%s: left %v", reason, left)
		}
	}
}

func TestACutDownloadStartsAgain(t *testing.T) {
	server := remotetest.NewWeb(t, content)
	cut := remotetest.Only(1, func(r *http.Request) bool { return r.Header.Get("Range") == "" }, remotetest.CutAfter(40_000, true))
	server.Misbehave(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		cut(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { remotetest.IgnoreRange(w, r, next) }))
	})
	file := open(t, WebOptions{Download: true, TempDir: t.TempDir()}, server.Signed)
	defer file.copied.Close()
	if expectBytes(t, file, content); len(server.Seen()) != 3 {
		t.Errorf("%d requests, want a probe and two downloads", len(server.Seen()))
	}
}

func TestFailuresNameTheHostAndNotTheSignature(t *testing.T) {
	answering := func(status int, header, value, body string) remotetest.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set(header, value)
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}
	server := remotetest.NewWeb(t, content)
	host := strings.TrimPrefix(server.URL, "http://")
	for _, test := range []struct {
		url   string
		fault remotetest.Fault
		want  string
	}{
		{server.Signed + "0", nil, host + " refused access (HTTP 403: SignatureDoesNotMatch)"},
		{server.Signed, answering(404, "Server", "", remotetest.Query), host + " has no such file"},
		{server.Signed, answering(429, "Retry-After", "3600", ""), "it asks to wait 1h"},
		{server.Signed, answering(302, "Location", server.Signed, ""), host + " redirects 10 times"},
		{server.Signed, answering(302, "Location", "http://%zz/"+remotetest.Query, ""), "not a URL"},
		{server.Signed, answering(200, "Content-Type", "text/html", "<!DOCTYPE html>"), "web page"},
		{server.URL + "/orders/", nil, "cannot be listed"},
		{server.URL + "/%zz" + remotetest.Query, nil, "not a valid URL"},
	} {
		server.Misbehave(test.fault)
		_, err := NewWeb(WebOptions{}).List(t.Context(), test.url)
		if expectError(t, err, test.want); errors.Is(err, fs.ErrNotExist) != strings.Contains(test.want, "no such") {
			t.Errorf("%v is of the wrong kind", err)
		}
	}
}
