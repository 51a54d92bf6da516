package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"sync"
	"testing"
	"time"

	"lakeglass/internal/sharetest"
)

const testKey = "open-sesame"

// A visitor is a browser: it keeps its cookie. It fails the test if it is ever sent a secret, or a header with a control character.
type visitor struct {
	t      *testing.T
	app    *app
	cookie *http.Cookie
}

var secrets = regexp.MustCompile(`secret-[A-Z2-7]|lakeglass_[A-Z2-7]|signature=|/delta-sharing/files/\w|` + testKey)

// terminalCodes are the control characters and direction marks. JSON escapes only some of them.
var terminalCodes = regexp.MustCompile(`[\p{Cc}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

type checkedLog struct {
	t     *testing.T
	mutex sync.Mutex
	bytes.Buffer
}

func (l *checkedLog) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if secrets.Match(line) || !json.Valid(line) || terminalCodes.Match(bytes.TrimSpace(line)) {
		l.t.Errorf("logged %s", line)
	}
	return l.Buffer.Write(line)
}

func visit(t *testing.T, options Options) *visitor {
	t.Helper()
	options.Sharing.Backoff = time.Millisecond
	options.Log = slog.New(slog.NewJSONHandler(&checkedLog{t: t}, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return &visitor{t: t, app: appFor(t, testPage, options)}
}

func (v *visitor) stranger() *visitor { return &visitor{t: v.t, app: v.app} }

func (v *visitor) send(line, body string, headers ...string) *httptest.ResponseRecorder {
	v.t.Helper()
	request := newRequest(line, body, headers...)
	if v.cookie != nil {
		request.AddCookie(v.cookie)
	}
	response := record(v.app, request)
	if cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie")); err == nil {
		v.cookie = cookie
	}
	if all := fmt.Sprint(response.Header(), response.Body); secrets.MatchString(all) {
		v.t.Errorf("%s gave away %q", line, secrets.FindString(all))
	}
	if header := fmt.Sprint(response.Header()); terminalCodes.MatchString(header) {
		v.t.Errorf("%s gave the headers %q", line, header)
	}
	return response
}

func (v *visitor) gets(line, body string, status int, text string) {
	v.t.Helper()
	expect(v.t, v.send(line, body), status, text)
}

func (v *visitor) decode(line, body string, into any) {
	v.t.Helper()
	if response := v.send(line, body); json.Unmarshal(response.Body.Bytes(), into) != nil {
		v.t.Fatalf("%s: %d %s", line, response.Code, response.Body)
	}
}

func (v *visitor) signIn(path, key string) *httptest.ResponseRecorder {
	v.t.Helper()
	return v.send("POST "+path, "key="+key, "Content-Type", "application/x-www-form-urlencoded")
}

func profileText(t *testing.T, p *sharetest.Provider) string {
	text, err := os.ReadFile(p.Profile)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (v *visitor) drop(p *sharetest.Provider) string {
	v.t.Helper()
	var info profileInfo
	v.decode("POST "+sharesRoute+"?name=acme.share", profileText(v.t, p), &info)
	return info.ID
}

// tablesOf returns each table's address.
func (v *visitor) tablesOf(profile string) (addresses []string) {
	v.t.Helper()
	var list struct{ Tables []struct{ URL string } }
	v.decode("GET "+sharesRoute+"/"+profile+"/tables", "", &list)
	for _, table := range list.Tables {
		addresses = append(addresses, table.URL)
	}
	return addresses
}

func (v *visitor) ask(table, question string) *httptest.ResponseRecorder {
	v.t.Helper()
	return v.send("GET "+table+"?ask="+url.QueryEscape(question), "")
}

var firstPath = regexp.MustCompile(`"path":"(\w+)"`)

func (v *visitor) fileAt(table string, version int) string {
	v.t.Helper()
	answer := v.ask(table, fmt.Sprint("at v", version)).Body.String()
	match := firstPath.FindStringSubmatch(answer)
	if match == nil {
		v.t.Fatalf("version %d: %s", version, answer)
	}
	return match[1]
}

func (v *visitor) magic(address string) *httptest.ResponseRecorder {
	v.t.Helper()
	return v.send("GET "+address, "", "Range", "bytes=0-3")
}

// twoVersions has one file in version 0, and another in its place in version 1.
func twoVersions(t *testing.T) *sharetest.Table {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	table.Replace(1, 7, 8)
	return table
}
