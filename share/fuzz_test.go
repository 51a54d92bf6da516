package share_test

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"lakeglass/share"
)

// parrot gives one answer to its first requests, without a network, and then refuses.
type parrot struct {
	status int
	body   string
	left   int
}

func (p *parrot) RoundTrip(*http.Request) (*http.Response, error) {
	if p.left--; p.left < 0 {
		p.status = http.StatusForbidden
	}
	header := http.Header{"Delta-Table-Version": {"3"}, "Content-Type": {"application/json"}}
	return &http.Response{StatusCode: p.status, Header: header, Body: io.NopCloser(strings.NewReader(p.body))}, nil
}

// Any answer gives a result or one of the package's errors, which never repeats the token.
func FuzzAnswers(f *testing.F) {
	f.Add(uint8(0), parquetHead+"\n"+file("a")+"\n"+nextPage("2"))
	f.Add(uint8(0), deltaAnswer)
	f.Add(uint8(0), parquetHead+`
{"metaData":{"version":4,"schemaString":"S2"}}
{"protocol":{"version":4,"minReaderVersion":1}}
{"cdf":{"url":"HERE/c","id":"c","size":1,"version":3,"timestamp":5}}
{"remove":{"url":"HERE/r","id":"r","version":4,"expirationTimestamp":9}}
{"endStreamAction":{"refreshToken":"r"}}`)
	f.Add(uint8(0), `{"items":[{"name":"t","schema":"d","share":"s"}],"nextPageToken":"2"}`)
	f.Add(uint8(0), parquetHead+"\n"+`{"endStreamAction":{"errorMessage":"Bearer `+secret+`","httpStatusErrorCode":401}}`)
	f.Add(uint8(1), `{"errorCode":"X","message":"no such token `+secret+`"}`)
	profile, err := share.ParseProfile([]byte(`{"endpoint":"https://provider.invalid/",` + withToken + "}"))
	if err != nil {
		f.Fatal(err)
	}
	kinds := []error{share.ErrAnswer, share.ErrCut, share.ErrRejected, share.ErrRefused, share.ErrNotFound, share.ErrUnavailable}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		statuses := []int{200, 400, 404, 500}
		client := func() *share.Client {
			provider := &parrot{statuses[int(which)%len(statuses)], strings.ReplaceAll(body, "HERE", "https://storage.invalid"), 3}
			return share.NewClient(profile, share.Options{Attempts: 1, Transport: provider})
		}
		check := func(_ any, err error) {
			if err == nil {
				return
			}
			if !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) || strings.Contains(err.Error(), secret) {
				t.Errorf("an error of no kind, or with the token: %v", err)
			}
		}
		check(client().AllTables(t.Context()))
		check(client().Table(anyTable).Metadata(t.Context(), share.Point{}))
		check(client().Table(anyTable).Query(t.Context(), share.Query{}))
		check(client().Table(anyTable).Commits(t.Context(), 3, 4))
		check(client().Table(anyTable).Changes(t.Context(), share.AtVersion(3), share.AtVersion(4)))
	})
}

// Any text is a profile whose requests go below its own endpoint, or an error that does not quote a secret.
func FuzzProfile(f *testing.F) {
	const start = `{"shareCredentialsVersion":2,"endpoint":"https://provider.invalid/api",`
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(bearer)
	for _, text := range []string{
		bearer, wide, "\ufeff" + bearer, strings.Replace(bearer, "/delta/", "/delta?", 1), strings.Replace(bearer, "/delta/", "/delta/#", 1),
		start + `"type":"basic","username":"ann","password":"` + secret + `"}`,
		start + `"type":"oauth_client_credentials","tokenEndpoint":"https://token.invalid/t","clientId":"id","clientSecret":"` + secret + `","scope":"a b"}`,
	} {
		f.Add([]byte(text))
	}
	// A host may end in a colon without a port, which a request leaves out.
	place := func(u *url.URL) string { return strings.Join([]string{u.Scheme, u.Hostname(), u.Port(), u.Path}, " ") }
	f.Fuzz(func(t *testing.T, text []byte) {
		profile, err := share.ParseProfile(text)
		if err != nil {
			if !errors.Is(err, share.ErrProfile) || strings.Contains(err.Error(), secret) {
				t.Errorf("an error of another kind, or with the token: %v", err)
			}
			return
		}
		endpoint, err := url.Parse(profile.Endpoint())
		if err != nil {
			t.Fatal(err)
		}
		provider := &scripted{answer: func(r *http.Request, _ int) io.Reader {
			if r.Method == http.MethodGet && (place(r.URL) != place(endpoint)+"/shares" || r.URL.RawQuery != "" || r.URL.User != nil) {
				t.Errorf("the endpoint %s led to %s", profile.Endpoint(), r.URL)
			}
			return strings.NewReader(`{"access_token":"a","items":[{"name":"s"}]}`)
		}}
		_, err = share.NewClient(profile, share.Options{Attempts: 1, Transport: provider}).Shares(t.Context())
		if err != nil && !errors.Is(err, share.ErrExpired) && !errors.Is(err, share.ErrProfile) {
			t.Errorf("a sound provider gave %v", err)
		}
	})
}
