package provider_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/provider"
	"lakeglass/internal/sharetest"
)

const tablePath = provider.Prefix + "/shares/local/schemas/default/tables/orders"

type recipient struct {
	*provider.Provider
	t     *testing.T
	table *sharetest.Table
}

func newRecipient(t *testing.T, allowed ...string) recipient {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	table.Append(2, 4, 6)
	p := provider.New("token", []provider.Folder{{Name: "orders", Path: table.Dir}, {Name: "second", Path: table.Dir}}, localfiles.Allow(allowed...))
	t.Cleanup(p.Close)
	return recipient{p, t, table}
}

// gets sends "METHOD URL" with the token, unless it is for a file, and returns the body.
func (r recipient) gets(line, body string, status int, pattern string) string {
	r.t.Helper()
	method, url, _ := strings.Cut(line, " ")
	request, response := httptest.NewRequest(method, url, strings.NewReader(body)), httptest.NewRecorder()
	if !strings.Contains(url, "/files/") {
		request.Header.Set("Authorization", "Bearer token")
	}
	r.Handler("").ServeHTTP(response, request)
	got := response.Header().Get("Delta-Table-Version") + "\n" + response.Body.String()
	if response.Code != status || !regexp.MustCompile("(?s)"+pattern).MatchString(got) || strings.Contains(got, r.table.Dir) {
		r.t.Errorf("%s %s: got %d %.600q, want %d and %s", line, body, response.Code, got, status, pattern)
	}
	return got
}

func find(text, key string) string {
	return regexp.MustCompile(`"` + key + `":"([^"]*)"`).FindStringSubmatch(text)[1]
}

func TestURLWorksOnlyAsSignedAndUntilItExpires(t *testing.T) {
	r := newRecipient(t)
	url := find(r.gets("POST "+tablePath+"/query", "{}", http.StatusOK, ""), "url")
	r.gets("GET "+url, "", http.StatusOK, "^\nPAR1")
	r.gets("GET "+strings.Replace(url, "expires=", "expires=9", 1), "", http.StatusForbidden, "SignatureDoesNotMatch")
	r.gets("GET "+strings.Replace(url, "/data.parquet", "x/data.parquet", 1), "", http.StatusForbidden, "SignatureDoesNotMatch")
	r.URLLife = -time.Second
	r.gets("GET "+find(r.gets("POST "+tablePath+"/query", "{}", http.StatusOK, ""), "url"), "", http.StatusForbidden, "ExpiredToken")
}

func TestPagesAndRefreshesStayAtTheirVersion(t *testing.T) {
	r := newRecipient(t)
	first := r.gets("POST "+tablePath+"/query", `{"maxFiles":1,"includeRefreshToken":true}`, http.StatusOK, `^1\n.*"day":"1"`)
	r.table.Replace(2, 9, 9)
	r.gets("POST "+tablePath+"/query", `{"maxFiles":1,"pageToken":"`+find(first, "nextPageToken")+`"}`, http.StatusOK, `^1\n.*:6\}.*\{"endStreamAction":\{"minUrl`)
	r.gets("POST "+tablePath+"/query", `{"refreshToken":"`+find(first, "refreshToken")+`"}`, http.StatusOK, `^1\n`)
	r.gets("GET "+tablePath+"/version", "", http.StatusOK, "^2\n$")
	r.gets("GET "+tablePath+"/version?startingTimestamp=2026-01-01T00:00:01Z", "", http.StatusOK, "^1\n$")
	r.gets("GET "+provider.Prefix+"/shares/local/all-tables?maxResults=1", "", http.StatusOK, `"orders"[^{]*\],"nextPageToken":"1"`)
	r.gets("GET "+provider.Prefix+"/shares/local/schemas/default/tables?pageToken=1", "", http.StatusOK, `\[\{"name":"second"[^{]*\]\}`)
}

func TestBadRequestsGetTheProtocolsErrors(t *testing.T) {
	r := newRecipient(t)
	for body, want := range map[string]string{
		"[":                                 "not a query",
		`{"version":-1}`:                    "no version -1",
		`{"timestamp":"today"}`:             "not a timestamp",
		`{"version":1,"startingVersion":1}`: "only one of",
		`{"startingVersion":1,"endingVersion":0}`: "after its end",
		`{"startingVersion":0,"endingVersion":9}`: "no version 9",
		`{"pageToken":"1_1_-1"}`:                  "not one of this server's",
	} {
		r.gets("POST "+tablePath+"/query", body, http.StatusBadRequest, `"errorCode":"INVALID_PARAMETER_VALUE".*`+want)
	}
	r.gets("GET "+tablePath+"/changes", "", http.StatusBadRequest, "give startingVersion")
	r.gets("GET "+tablePath+"/changes?startingVersion=0", "", http.StatusBadRequest, "no change data feed")
	r.gets("GET "+provider.Prefix+"/shares/other/schemas", "", http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST")

	if err := os.RemoveAll(r.table.Dir); err != nil {
		t.Fatal(err)
	}
	r.gets("GET "+tablePath+"/version", "", http.StatusInternalServerError, "cannot be read")
}

func (r recipient) commit(path string) {
	line := fmt.Sprintf(`{"add":{"path":%q,"size":1,"dataChange":true,"partitionValues":{"day":"1"}}}`, filepath.ToSlash(path))
	if err := os.WriteFile(filepath.Join(r.table.Dir, "_delta_log", "00000000000000000002.json"), []byte(line), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

func TestLogCannotShareWhatIsOutsideOrDotted(t *testing.T) {
	allowed := t.TempDir()
	for path, want := range map[string]string{
		"../private.parquet": "outside its folder.*--allow-path", ".git/config": "starts with a dot", filepath.Join(allowed, ".env"): "starts with a dot",
	} {
		r := newRecipient(t, allowed)
		r.commit(path)
		r.gets("POST "+tablePath+"/query", "{}", http.StatusBadRequest, want)
	}
}

func TestURLOfAnAllowedFileDoesNotTellItsFolder(t *testing.T) {
	file := sharetest.NewTable(t).Append(1, 1, 1)
	r := newRecipient(t, t.TempDir(), filepath.Dir(file))
	r.commit(file)
	url := find(r.gets("POST "+tablePath+"/query", `{"startingVersion":2}`, http.StatusOK, ""), "url")
	r.gets("GET "+url, "", http.StatusOK, "^\nPAR1")
	parts := strings.Split(url, "/")
	if path, err := base64.RawURLEncoding.DecodeString(parts[len(parts)-2]); err != nil || strings.ContainsRune(string(path), filepath.Separator) {
		t.Errorf("the URL holds %q: %v", path, err)
	}
}
