package share_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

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
		name := share.Name{Share: "s", Schema: "d", Table: "t"}
		check(client().AllTables(t.Context()))
		check(client().Table(name).Metadata(t.Context(), share.Point{}))
		check(client().Table(name).Query(t.Context(), share.Query{}))
		check(client().Table(name).Commits(t.Context(), 3, 4))
		check(client().Table(name).Changes(t.Context(), share.AtVersion(3), share.AtVersion(4)))
	})
}
