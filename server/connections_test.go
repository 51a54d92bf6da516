package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

// largeFile provides a table of one file, and returns that file's bytes.
func largeFile(t *testing.T) (*sharetest.Provider, []byte) {
	table := sharetest.NewTable(t)
	content, err := os.ReadFile(table.Append(1, 1, 10_000))
	if err != nil {
		t.Fatal(err)
	}
	return sharetest.Provide(t, table.Dir), content
}

// halfway sends the headers and half the body, and drops the connection once wait returns.
func halfway(wait func(sharetest.Request)) sharetest.Fault {
	return func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		answer := record(next, r.Request)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
		wait(r)
		panic(http.ErrAbortHandler)
	}
}

func TestDroppedDownloadIsNeverRelayedOrKeptInPart(t *testing.T) {
	p, content := largeFile(t)
	cache, _ := share.OpenCache(t.TempDir(), share.CacheOptions{})
	v := visit(t, Options{Profiles: []string{p.Profile}, Sharing: share.Options{Cache: cache}})
	table := v.tablesOf("1")[0]
	whole := func() *http.Request {
		request := newRequest("GET "+table+v.fileAt(table, 0), "", "Range", fmt.Sprint("bytes=0-", len(content)-1))
		request.AddCookie(v.cookie)
		return request
	}
	first, second, third := whole(), whole(), whole()

	p.Misbehave(halfway(func(sharetest.Request) {}))
	expect(t, record(v.app, first), http.StatusBadGateway, "cut short")
	expect(t, v.ask(table, "changes v0 v0"), http.StatusBadGateway, "cut short")

	// Now it is the browser that goes away.
	ctx, leave := context.WithCancel(t.Context())
	p.Misbehave(halfway(func(r sharetest.Request) {
		leave()
		<-r.Context().Done()
	}))
	if status := record(v.app, second.WithContext(ctx)).Code; status < http.StatusBadRequest {
		t.Errorf("a cancelled download gave %d", status)
	}

	p.Misbehave(nil)
	if response := record(v.app, third); !bytes.Equal(response.Body.Bytes(), content) || response.Header().Get(downloadedHeader) != fmt.Sprint(len(content)) {
		t.Errorf("got %d bytes, with %v", response.Body.Len(), response.Header())
	}
	if !v.app.relayed.TryAcquire(relayMemory) || !v.app.callers.find(third).relayed.TryAcquire(callerMemory) || len(v.app.busy) > 0 {
		t.Error("a failed request kept its memory or its slot")
	}
}

func TestRequestThatIsCutShortChangesNothing(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir)
	owner := signedIn(t, Options{Sources: []string{twoVersions(t).Dir}, StateDir: t.TempDir()})
	listening := httptest.NewServer(owner.app)
	defer listening.Close()
	// Each body is sound as far as it goes.
	for route, body := range map[string]string{linksRoute: `{"table":"orders","hours":1}`, sharesRoute: profileText(t, p)} {
		connection, err := net.Dial("tcp", listening.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nCookie: %s=%s\r\nContent-Length: %d\r\n\r\n%s", route, owner.cookie.Name, owner.cookie.Value, len(body)+1, body)
		_ = connection.(*net.TCPConn).CloseWrite()
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != http.StatusBadRequest {
			t.Errorf("%s: got %s", route, response.Status)
		}
	}
	owner.gets("GET "+linksRoute, "", http.StatusOK, `"links":[]`)
	owner.gets("GET "+sharesRoute, "", http.StatusOK, `"profiles":[]`)
}

func TestLimitsOnRequests(t *testing.T) {
	owner := signedIn(t, Options{Sources: []string{twoVersions(t).Dir}, StateDir: t.TempDir()})
	for _, route := range []string{linksRoute, sharesRoute, arrivalRoute} {
		owner.gets("POST "+route, strings.Repeat(" ", largestBody+1), http.StatusRequestEntityTooLarge, "over 1 MiB")
	}

	var sources []tableSource
	owner.decode("GET "+sourcesRoute, "", &sources)
	folder := servedFolder{url: sources[0].URL}
	owner.gets("GET "+folder.address("locate", slices.Repeat([]string{firstCommit}, mostPaths)...), "", http.StatusOK, `"bytes"`)
	owner.gets("GET "+folder.address("locate", slices.Repeat([]string{firstCommit}, mostPaths+1)...), "", http.StatusBadRequest, "1 to 256 paths")

	p := sharetest.Provide(t, twoVersions(t).Dir)
	for i := range mostDropped {
		owner.gets(fmt.Sprint("POST ", sharesRoute, "?name=p", i), profileText(t, p)+strings.Repeat(" ", i), http.StatusOK, "")
	}
	owner.gets("POST "+sharesRoute, profileText(t, p)+"\n", http.StatusConflict, "too many profiles")

	for range mostRequests {
		owner.app.busy <- struct{}{}
	}
	owner.gets("GET /healthz", "", http.StatusServiceUnavailable, "too many requests under way")
}

func TestLimitOnHeaders(t *testing.T) {
	server, err := Listen(Options{Addr: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- server.Serve(ctx) }()
	defer func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	}()
	for length, status := range map[int]int{250 << 10: http.StatusOK, 270 << 10: http.StatusRequestHeaderFieldsTooLarge} {
		response, err := http.Get(server.URL() + "healthz?" + strings.Repeat("x", length))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		if _ = response.Body.Close(); response.StatusCode != status {
			t.Errorf("%d bytes: got %s", length, response.Status)
		}
	}
}
