package share_test

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"lakeglass/share"
)

// A scripted provider answers without a network. It is told the number of each request.
type scripted struct {
	asked  int
	answer func(r *http.Request, number int) io.Reader
}

func (s *scripted) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked++
	header := http.Header{"Delta-Table-Version": {"3"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, ContentLength: -1, Body: io.NopCloser(s.answer(r, s.asked))}, nil
}

func (s *scripted) client(t *testing.T) *share.Client {
	profile, err := share.ParseProfile([]byte(`{"endpoint":"https://provider.invalid/",` + withToken + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return share.NewClient(profile, share.Options{Transport: s, Backoff: 1})
}

type repeating struct{ text, rest string }

func (r *repeating) Read(into []byte) (int, error) {
	if r.rest == "" {
		r.rest = r.text
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func endless(start, again string) func(*http.Request, int) io.Reader {
	return func(*http.Request, int) io.Reader {
		return io.MultiReader(strings.NewReader(start), &repeating{text: strings.Repeat(again, 4096)})
	}
}

func paged(page func(token string) string) func(*http.Request, int) io.Reader {
	return func(_ *http.Request, number int) io.Reader { return strings.NewReader(page(fmt.Sprint(number))) }
}

var anyTable = share.Name{Share: "s", Schema: "d", Table: "t"}

func TestAnswerThatNeverEndsIsRefused(t *testing.T) {
	share.LowerLimits(t, 1<<20, 1000, 200)
	query := func(c *share.Client) error { _, err := c.Table(anyTable).Query(t.Context(), share.Query{}); return err }
	changes := func(c *share.Client) error {
		_, err := c.Table(anyTable).Changes(t.Context(), share.AtVersion(3), share.Point{})
		return err
	}
	tables := func(c *share.Client) error { _, err := c.AllTables(t.Context()); return err }
	const head, name = parquetHead + "\n", `{"name":"n"}`
	names := func(count int) string { return `"items":[` + strings.Repeat(name+",", count-1) + name + "]" }
	for what, test := range map[string]struct {
		ask    func(*share.Client) error
		answer func(*http.Request, int) io.Reader
		want   string
	}{
		"a line":            {query, endless(head+`{"file":{"id":"`, "a"), "a line of over 64 MiB"},
		"files":             {query, endless(head, file("a")+"\n"), "over 1000 files"},
		"blank lines":       {query, endless(head, "\n"), "an answer of over 1 MiB"},
		"unknown lines":     {query, endless(head, "{}\n"), "an answer of over 1 MiB"},
		"schemas":           {changes, endless(head, `{"metaData":{"version":4,"schemaString":"S"}}`+"\n"), "over 1000 files"},
		"empty pages":       {changes, paged(func(token string) string { return head + nextPage(token) }), "over 200 pages"},
		"pages of files":    {query, paged(func(token string) string { return head + strings.Repeat(file("a")+"\n", 10) + nextPage(token) }), "over 1000 files"},
		"long tokens":       {query, paged(func(token string) string { return head + nextPage(strings.Repeat("x", 1e5)+token) }), "an answer of over 1 MiB"},
		"a page of names":   {tables, endless(`{"items":[`, name+","), "a page of over 16 MiB"},
		"pages of no names": {tables, paged(func(token string) string { return `{"nextPageToken":"` + token + `"}` }), "over 200 pages"},
		"shares of tables":  {tables, paged(func(string) string { return "{" + names(100) + "}" }), "over 1000 shares, schemas and tables"},
	} {
		t.Run(what, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			provider := &scripted{answer: test.answer}
			fails(t, test.ask(provider.client(t)), share.ErrAnswer, test.want+", which is more than Lakeglass takes")
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 256<<20 || provider.asked > 201 {
				t.Errorf("allocated %d MiB in %d requests", (after.TotalAlloc-before.TotalAlloc)>>20, provider.asked)
			}
		})
	}
}

func TestRepeatedAttemptCountsOnce(t *testing.T) {
	share.LowerLimits(t, 1<<20, 10, 1)
	whole := parquetHead + strings.Repeat("\n"+file("a"), 10)
	provider := &scripted{answer: func(_ *http.Request, number int) io.Reader {
		return strings.NewReader(whole[:len(whole)-max(3-number, 0)])
	}}
	listing, err := provider.client(t).Table(anyTable).Query(t.Context(), share.Query{})
	if err != nil || len(listing.Files) != 10 || provider.asked != 3 {
		t.Errorf("got %v after %d requests", err, provider.asked)
	}
}

func TestClaimedSizesAllocateNothing(t *testing.T) {
	const huge = "9223372036854775807"
	provider := &scripted{answer: func(r *http.Request, _ int) io.Reader {
		if r.URL.Host == "storage.invalid" {
			return strings.NewReader("PAR1")
		}
		return strings.NewReader(`{"protocol":{"minReaderVersion":1}}
{"metaData":{"schemaString":"S","numFiles":` + huge + `,"size":` + huge + `}}
{"file":{"url":"https://storage.invalid/a","id":"a","size":` + huge + `}}`)
	}}
	table, footer := provider.client(t).Table(anyTable), make([]byte, 8)
	listing, err := table.Query(t.Context(), share.Query{})
	if err != nil || len(listing.Files) != 1 {
		t.Fatalf("got %v, %v", listing, err)
	}
	_, err = table.ReadAt(t.Context(), "a", footer, listing.Files[0].Size-8)
	fails(t, err, share.ErrCut, "was cut short")
}
