package share_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"lakeglass/share"
)

// A mock gives scripted answers in order. It shares no code with our provider, and spells its lines as the protocol does.
type mock struct {
	*httptest.Server
	t      *testing.T
	mutex  sync.Mutex
	script []exchange
}

// An exchange expects parts of "METHOD URI", the headers and the body. A part that starts with "!" must be absent.
// The answer is lines of headers, an empty line, and the body, in which HERE stands for the mock's address.
type exchange struct {
	expect []string
	status int
	answer string
}

func on(status int, answer string, expect ...string) exchange {
	return exchange{expect, status, answer}
}

func newMock(t *testing.T, script ...exchange) *mock {
	m := &mock{t: t, script: script}
	m.Server = httptest.NewServer(m)
	t.Cleanup(func() {
		if m.Close(); len(m.script) > 0 {
			t.Errorf("never asked: %q", m.script[0].expect)
		}
	})
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := fmt.Sprintf("%s %s\n%v\n%s", r.Method, r.RequestURI, r.Header, body)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.script) == 0 {
		m.t.Errorf("one request too many: %s", request)
		w.WriteHeader(http.StatusTeapot)
		return
	}
	next := m.script[0]
	m.script = m.script[1:]
	for _, part := range next.expect {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(request, absent) == negated {
			m.t.Errorf("want %q of the request %s", part, request)
		}
	}
	headers, answer, _ := strings.Cut(strings.ReplaceAll(next.answer, "HERE", m.URL), "\n\n")
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		w.Header().Set(name, value)
	}
	w.WriteHeader(next.status)
	_, _ = io.WriteString(w, answer)
}

const withToken = `"shareCredentialsVersion":1,"bearerToken":"` + secret + `"`

func (m *mock) client(credentials string, options share.Options) *share.Client {
	profile, err := share.ParseProfile([]byte(`{"endpoint":"` + m.URL + `/api/",` + strings.ReplaceAll(credentials, "HERE", m.URL) + "}"))
	if err != nil {
		m.t.Fatal(err)
	}
	options.Backoff = time.Millisecond
	return share.NewClient(profile, options)
}

func (m *mock) table(options share.Options) *share.Table {
	return m.client(withToken, options).Table(anyTable)
}

func asJSON(body string) string { return "Content-Type: application/json\n\n" + body }

const parquetHead = `{"protocol":{"minReaderVersion":1}}
{"metaData":{"id":"T","format":{"provider":"parquet"},"schemaString":"S","partitionColumns":["date"],"novel":1}}`

func atVersion(version int, lines ...string) string {
	return fmt.Sprintf("Delta-Table-Version: %d\n\n%s\n", version, strings.Join(lines, "\n"))
}

func file(id string) string {
	return `{"file":{"url":"HERE/bucket/` + id + `?X-Amz-Signature=s3cr3t","id":"` + id + `","partitionValues":{"date":"2021-04-28"},"size":10}}`
}

func fails(t *testing.T, err, kind error, want string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("got %v; want %q, of the kind %q and without a secret", err, want, kind)
	}
}

func equal(t *testing.T, got any, err error, want string) {
	t.Helper()
	if fmt.Sprint(got) != want || err != nil {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
