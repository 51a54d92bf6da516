package share_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"lakeglass/share"
)

func ids(listing *share.Listing) (all []string) {
	if listing != nil {
		for _, f := range listing.Files {
			all = append(all, fmt.Sprint(f.Action, ":", f.ID, "@", f.Version))
		}
	}
	return all
}

func nextPage(token string) string { return `{"endStreamAction":{"nextPageToken":"` + token + `"}}` }

func TestQuerySendsHintsAndJoinsPages(t *testing.T) {
	m := newMock(t,
		on(200, atVersion(7, parquetHead, file("a"), `{"novel":{}}`, nextPage("2")), "POST /api/shares/s/schemas/d/tables/t/query\n",
			`{"predicateHints":["date = 1"],"jsonPredicateHints":"{}","limitHint":5,"timestamp":"2022-01-01T00:00:00.5Z","maxFiles":1}`,
			"responseformat=delta;readerfeatures=columnmapping,deletionvectors", "includeendstreamaction=true", "!asyncquery"),
		on(200, atVersion(7, parquetHead, file("b")), `"pageToken":"2"`, `"limitHint":5`),
	)
	when := time.Date(2022, 1, 1, 1, 0, 0, 5e8, time.FixedZone("", 3600))
	listing, err := m.table(share.Options{PageSize: 1}).Query(t.Context(), share.Query{At: share.AtTime(when), Predicate: "{}", SQLPredicates: []string{"date = 1"}, Limit: 5})
	equal(t, ids(listing), err, "[0:a@7 0:b@7]")
}

func TestReferenceServerWhoseTablesHaveNoID(t *testing.T) {
	client := newMock(t,
		on(500, "A: b\n\n", "all-tables"), on(200, asJSON(`{"items":[{"name":"d"}]}`)), on(200, asJSON(`{"items":[{"name":"t"}]}`)),
		on(500, "A: b\n\n", "includeRefreshToken"), on(200, atVersion(1, parquetHead, file("a")), "\n{}"),
	).client(withToken, share.Options{Attempts: 1})
	names, err := client.Tables(t.Context(), "s", "")
	if equal(t, names, err, "[s.d.t]"); err == nil {
		listing, err := client.Table(names[0]).Query(t.Context(), share.Query{})
		equal(t, ids(listing), err, "[0:a@1]")
	}
}

func TestAsyncQueryIsPolledAndPaged(t *testing.T) {
	pending := func(status string) string { return atVersion(0, `{"queryStatus":{"queryId":"q/1"`+status+`}}`) }
	m := newMock(t,
		on(200, pending(`,"status":"pending"`), "asyncquery=true", "idempotencyKey"),
		on(200, pending(""), "POST /api/shares/s/schemas/d/tables/t/queries/q%2F1\n"),
		on(200, atVersion(3, parquetHead, file("a"), nextPage("2")), "/queries/"),
		on(200, atVersion(3, parquetHead, file("b")), "/queries/", `{"pageToken":"2"}`),
		on(200, pending(""), "/query\n"),
		on(200, pending(`,"status":"failed"`)),
	)
	table := m.table(share.Options{Async: true})
	listing, err := table.Query(t.Context(), share.Query{})
	equal(t, ids(listing), err, "[0:a@3 0:b@3]")
	_, err = table.Query(t.Context(), share.Query{})
	fails(t, err, share.ErrUnavailable, "the query failed")
}

func TestPartialOrInconsistentAnswerIsNeverReturned(t *testing.T) {
	const late = `{"endStreamAction":{"errorMessage":"no more at HERE/k?sig=s3cr3t"}}`
	for _, test := range []struct {
		answers []string
		kind    error
		want    string
	}{
		{[]string{atVersion(1, parquetHead, file("a"), late)}, share.ErrUnavailable, "failed midway through its answer: no more at"},
		{[]string{atVersion(1, parquetHead, file("a")[:40], late)}, share.ErrUnavailable, "failed midway"},
		{[]string{atVersion(1, parquetHead, file("a")[:70])}, share.ErrCut, "in the middle of a line"},
		{[]string{"Delta-Sharing-Capabilities: includeEndStreamAction=TRUE\n" + atVersion(1, parquetHead, file("a"))}, share.ErrCut, "its last line is missing"},
		{[]string{atVersion(1)}, share.ErrCut, "its last line is missing"},
		{[]string{atVersion(1, parquetHead, nextPage("2")), atVersion(2, parquetHead)}, share.ErrAnswer, "between two pages"},
		{[]string{atVersion(2, parquetHead)}, share.ErrRejected, "answered for version 2 when asked for version 1"},
		{[]string{"A: b\n\n" + parquetHead}, share.ErrAnswer, "did not say which version"},
		{[]string{atVersion(1, strings.Replace(parquetHead, ":1}", ":3}", 1))}, share.ErrAnswer, "reader version 3 in the Parquet format"},
		{[]string{atVersion(1, parquetHead, `{"file":{"id":"a"}}`)}, share.ErrAnswer, "a file without a URL"},
		{[]string{atVersion(1, parquetHead, `{"file":{"size":"s3cr3t"}}`)}, share.ErrAnswer, `the wrong type for "file.size"`},
	} {
		var script []exchange
		for _, answer := range test.answers {
			script = append(script, on(200, answer, `"version":1`))
		}
		_, err := newMock(t, script...).table(share.Options{Attempts: 1}).Query(t.Context(), share.Query{At: share.AtVersion(1)})
		fails(t, err, test.kind, test.want)
	}
	m := newMock(t, on(400, asJSON("{}")), on(200, atVersion(1, strings.Replace(parquetHead, `"novel":1`, `"accessModes":["dir"]`, 1)), "/metadata"))
	_, err := m.table(share.Options{}).Query(t.Context(), share.Query{})
	fails(t, err, share.ErrRejected, "only through cloud credentials")
}

func TestRangesDropWhatLiesBeyondTheirEnd(t *testing.T) {
	change := func(kind, id string, version int) string {
		return fmt.Sprintf(`{"%s":{"url":"HERE/k","id":"%s","size":1,"partitionValues":{},"timestamp":1652140800000,"version":%d}}`, kind, id, version)
	}
	schema := func(version int) string {
		return fmt.Sprintf(`{"metaData":{"id":"T","schemaString":"S%d","version":%[1]d}}`, version)
	}
	answer := atVersion(1, parquetHead, schema(3), change("add", "a", 1), change("cdf", "b", 2), change("remove", "c", 2), schema(2), change("add", "d", 3))
	table := newMock(t,
		on(200, answer, `{"startingVersion":1,"endingVersion":2,`),
		on(200, answer, "GET /api/shares/s/schemas/d/tables/t/changes?", "endingVersion=2", "startingTimestamp=2022-05-10T00%3A00%3A00Z", "includeHistoricalMetadata=true"),
	).table(share.Options{})
	listing, err := table.Commits(t.Context(), 1, 2)
	equal(t, ids(listing), err, "[0:a@1 2:b@2 1:c@2]")
	listing, err = table.Changes(t.Context(), share.AtTime(time.UnixMilli(1652140800000)), share.AtVersion(2))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []any{len(listing.Later), listing.Later[0].Schema, listing.Files[0].Time}, nil, "[1 S2 2022-05-10 00:00:00 +0000 UTC]")
}

func TestSnapshotIsNotTakenForChanges(t *testing.T) {
	dated := strings.Replace(file("a"), `"size"`, `"version":1,"size"`, 1)
	_, err := newMock(t, on(200, atVersion(1, parquetHead, dated))).table(share.Options{}).Commits(t.Context(), 1, 1)
	fails(t, err, share.ErrRejected, "a version's files where changes were asked for")
}

func TestVersionAlsoOfTheFirstServers(t *testing.T) {
	table := newMock(t,
		on(200, atVersion(4), "/t/version?startingTimestamp=1970-01-01T00%3A00%3A00.001Z"),
		on(404, asJSON(""), "/t/version\n"), on(200, atVersion(9), "HEAD /api/shares/s/schemas/d/tables/t\n"),
	).table(share.Options{})
	version, err := table.VersionSince(t.Context(), time.UnixMicro(1))
	equal(t, version, err, "4")
	version, err = table.Version(t.Context())
	equal(t, version, err, "9")
}

const deltaAnswer = `{"protocol":{"deltaProtocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors"]}}}
{"metaData":{"numFiles":1,"deltaMetadata":{"id":"T","schemaString":"S"}}}
{"file":{"id":"https://id?s3cr3t","deletionVectorFileId":"v","deltaSingleAction":{"add":{"path":"HERE/data?sig=s3cr3t","size":10,"partitionValues":{"p":null},` +
	`"deletionVector":{"storageType":"p","pathOrInlineDv":"HERE/vector?sig=s3cr3t","offset":1,"sizeInBytes":2,"cardinality":3}}}}}`

func TestStorageGetsNoCredentialsAndCallersNoURL(t *testing.T) {
	table := newMock(t,
		on(200, atVersion(1, deltaAnswer)),
		on(302, "Location: HERE/moved\n\n", "GET /data?sig=s3cr3t", "!Authorization"),
		on(206, "Content-Range: bytes 2-4/10\n\n234", "GET /moved", "bytes=2-4", "!Authorization", "!s3cr3t"),
		on(206, "Content-Range: bytes 1-3/99\n\nabc", "GET /vector"),
		on(200, atVersion(1, strings.Replace(deltaAnswer, "HERE/data", "file:///etc/hostname", 1))),
	).table(share.Options{})
	listing, err := table.Query(t.Context(), share.Query{})
	if shown := fmt.Sprintf("%#v", listing); err != nil || strings.Contains(shown, "s3cr3t") {
		t.Fatalf("got %s, %v", shown, err)
	}
	f, into := listing.Files[0], make([]byte, 3)
	_, err = table.ReadAt(t.Context(), f.ID, into, 2)
	equal(t, string(into), err, "234")
	_, err = table.ReadAt(t.Context(), f.Deletes.FileID, into, f.Deletes.Offset)
	equal(t, string(into), err, "abc")
	_, err = table.ReadAt(t.Context(), "unlisted", into, 0)
	fails(t, err, share.ErrNotFound, "no such file")

	listing, _ = table.Query(t.Context(), share.Query{})
	_, err = table.ReadAt(t.Context(), listing.Files[0].ID, into, 0)
	fails(t, err, share.ErrAnswer, "not an http or https URL")

	_, err = newMock(t, on(200, atVersion(1, deltaAnswer), "responseformat=parquet", "!delta;")).table(share.Options{ParquetFormat: true}).Query(t.Context(), share.Query{})
	fails(t, err, share.ErrAnswer, "which was not asked for")
}

func TestURLIsRenewedBeforeItExpires(t *testing.T) {
	expires := time.Now().Add(time.Second)
	end := fmt.Sprintf(`{"endStreamAction":{"refreshToken":"R","minUrlExpirationTimestamp":%d}}`, expires.UnixMilli())
	table := newMock(t,
		on(200, atVersion(1, parquetHead, file("a"), end), `{"includeRefreshToken":true}`),
		on(200, atVersion(1, parquetHead, strings.Replace(file("a"), "bucket", "fresh", 1)), `"refreshToken":"R"`),
		on(200, "A: b\n\n0123456789", "GET /fresh/a"),
	).table(share.Options{})
	if _, err := table.Query(t.Context(), share.Query{}); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(expires))
	into := make([]byte, 2)
	_, err := table.ReadAt(t.Context(), "a", into, 8)
	equal(t, string(into), err, "89")
}

func TestTemporaryCacheIsRemoved(t *testing.T) {
	dir := t.TempDir()
	cache, err := share.OpenCache(dir, share.CacheOptions{Temporary: true})
	if err != nil {
		t.Fatal(err)
	}
	table := newMock(t, on(200, atVersion(1, parquetHead, file("a"))), on(200, "A: b\n\n0123456789")).table(share.Options{Cache: cache})
	_, _ = table.Query(t.Context(), share.Query{})
	for _, want := range []string{"4", "0"} {
		downloaded, err := table.ReadAt(t.Context(), "a", make([]byte, 4), 0)
		equal(t, downloaded, err, want)
	}
	err = cache.Close()
	left, _ := os.ReadDir(dir)
	equal(t, left, err, "[]")
}
