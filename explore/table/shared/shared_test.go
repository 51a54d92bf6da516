//go:build !js

package shared_test

import (
	"encoding/base64"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

func dataRequests(p *sharetest.Provider) int {
	return len(slices.DeleteFunc(p.Seen(), func(r sharetest.Request) bool { return !r.IsForData() }))
}

func cached(t *testing.T, dir string) share.Options {
	cache, err := share.OpenCache(dir, share.CacheOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return share.Options{Cache: cache}
}

func TestOnlyWhatIsNewIsDownloaded(t *testing.T) {
	table, p := threeDays(t)
	dir := t.TempDir()
	r := openOrders(t, p, cached(t, dir))
	r.gives("SELECT count(*), max(id), max(day) FROM t", "12000 12000 3")
	if n := dataRequests(p); n != 0 {
		t.Errorf("a count made %d requests to storage", n)
	}
	r.gives(scan, scanGives)
	first := r.stats
	if dataRequests(p) == 0 || first.BytesDownloaded < 624_000 {
		t.Errorf("the first scan: %+v", first)
	}

	r = openOrders(t, p, cached(t, dir))
	r.gives(scan, scanGives)
	if n := dataRequests(p); n != 0 || r.stats.BytesDownloaded != 0 || r.stats.BytesSaved != r.stats.BytesRead {
		t.Errorf("the repeat made %d requests to storage: %+v", n, r.stats)
	}

	added, _ := os.Stat(table.Replace(1, 1, 10))
	r = openOrders(t, p, cached(t, dir))
	r.gives(scan, "64004055 416520")
	if r.stats.BytesDownloaded != added.Size() {
		t.Errorf("downloaded %d bytes after a commit that added %d", r.stats.BytesDownloaded, added.Size())
	}

	// What is cached is of no use once the provider has withdrawn the table.
	p.Misbehave(func(w http.ResponseWriter, _ sharetest.Request, _ http.Handler) {
		w.WriteHeader(http.StatusUnauthorized)
	})
	if _, err := newReader(t, cached(t, dir)).Open(t.Context(), "t", p.Profile+orders); err == nil {
		t.Error("a refused profile opened the table")
	}
}

// Tasks that tighten a cutoff or run ahead of a limit must not read other bytes when their timing differs.
func TestRepeatedQueryDownloadsNothingWhateverTheTiming(t *testing.T) {
	table := sharetest.NewTable(t)
	for day := range int64(4) {
		table.Append(int(day), day*70_000, day*70_000+69_999)
	}
	p := sharetest.Provide(t, table.Dir)
	// Each file is slower than the one before, so tasks end in another order than they do from the cache.
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if r.IsForData() {
			name, _ := base64.RawURLEncoding.DecodeString(path.Base(path.Dir(r.URL.Path)))
			time.Sleep(time.Duration(name[len("part-0000")]-'0') * 2 * time.Millisecond)
		}
		next.ServeHTTP(w, r.Request)
	})
	for _, statement := range []string{
		"SELECT * FROM t ORDER BY id % 70000 + day, id LIMIT 3", "SELECT note FROM t WHERE id % 70000 = 69999 LIMIT 2", "SELECT note FROM t WHERE id % 70000 = 69999 LIMIT 1 OFFSET 1",
	} {
		dir := t.TempDir()
		want, _ := openOrders(t, p, cached(t, dir)).try(statement)
		p.Seen()
		if openOrders(t, p, cached(t, dir)).gives(statement, want); dataRequests(p) > 0 {
			t.Errorf("%s downloaded again", statement)
		}
	}
}

func TestHintsAreSentOnlyWhereTheyCannotChangeTheAnswer(t *testing.T) {
	_, p := threeDays(t)
	day := func(op, value string) string {
		return `{"op":"` + op + `","children":[{"op":"column","name":"day","valueType":"int"},{"op":"literal","value":"` + value + `","valueType":"int"}]}`
	}
	for _, test := range []struct{ statement, want, hint string }{
		{"SELECT count(*) FROM t WHERE day = 2", "4000", day("equal", "2")},
		{"SELECT count(*) FROM t WHERE day >= 2 AND id % 2 = 0", "4000", day("greaterThanOrEqual", "2")},
		{"SELECT count(*) FROM t WHERE day IN (1, 3)", "8000", `{"op":"or","children":[` + day("equal", "1") + "," + day("equal", "3") + "]}"},
		{"SELECT count(*) FROM t WHERE day = 2 OR id = 1", "4001", ""},
		{"SELECT count(*) FROM t WHERE day IS NULL", "0", ""},
		{"SELECT id FROM t LIMIT 1 OFFSET 4000", "4001", `"limitHint":4001`},
		{"SELECT id FROM t ORDER BY id DESC LIMIT 1", "12000", ""},
		{"SELECT id FROM t WHERE id > 11999 LIMIT 1", "12000", ""},
		{"SELECT count(*) FROM t LIMIT 1", "12000", ""},
	} {
		openOrders(t, p, share.Options{}).gives(test.statement, test.want)
		seen := p.Seen()
		first := strings.ReplaceAll(seen[slices.IndexFunc(seen, func(r sharetest.Request) bool { return r.Method == http.MethodPost })].Text, `\"`, `"`)
		if !strings.Contains(first, test.hint) || strings.Count(first, "Hint") != min(len(test.hint), 1) {
			t.Errorf("%s: sent %s, want the hint %q", test.statement, first, test.hint)
		}
	}
}

func TestProviderThatMishandlesHintsIsAskedForAll(t *testing.T) {
	_, p := threeDays(t)
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		sharetest.Edit(w, r, next, func(body string) string {
			if strings.Contains(r.Text, "limitHint") {
				return regexp.MustCompile(`(?m)^\{"file".*\n`).ReplaceAllString(body, "")
			}
			return body
		})
	})
	openOrders(t, p, share.Options{}).gives("SELECT id FROM t LIMIT 2", "1; 2")
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if strings.Contains(r.Text, "Hint") {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			next.ServeHTTP(w, r.Request)
		}
	})
	openOrders(t, p, share.Options{}).gives("SELECT count(*) FROM t WHERE day = 1", "4000")
}

func TestProfileIsACatalog(t *testing.T) {
	_, p := threeDays(t)
	other := sharetest.NewTable(t)
	other.Append(1, 1, 5)
	text, _ := os.ReadFile(sharetest.Provide(t, other.Dir).Profile)
	profile, err := share.ParseProfile(text)
	if err != nil {
		t.Fatal(err)
	}
	r := &reader{t: t, Session: explore.NewSession(explore.Options{}, parquet.New(), delta.New(),
		shared.New(shared.Options{Profiles: map[string]*share.Profile{"vault": profile}}))}
	defer r.Close()
	for _, location := range []string{p.Profile, "vault"} {
		if _, err := r.OpenCatalog(t.Context(), "", location); err != nil {
			t.Fatal(err)
		}
	}
	if slices.ContainsFunc(p.Seen(), func(r sharetest.Request) bool { return strings.Contains(r.URL.Path, "orders") }) {
		t.Error("a table was read before any statement named it")
	}
	r.gives("SHOW TABLES", " local.default.orders true;  vault.local.default.orders true")
	r.gives("SHOW TABLES IN vault.local", " vault.local.default.orders true")
	r.refuses("SHOW TABLES IN other", `no catalog, share or schema "other"`)
	r.gives("SELECT max(orders.id), min(local.default.orders.id) FROM vault.local.default.orders", "5 1")
	if names, err := r.OpenCatalog(t.Context(), "", "vault"); !slices.Equal(names, []string{"vault_2.local.default.orders"}) {
		t.Errorf("a second catalog of one name gave %q, %v", names, err)
	}
	r.gives("SELECT count(*) FROM ACME.local.default.orders VERSION AS OF 0", "4000")
	r.gives("SELECT count(*) FROM local.default.orders", "12000")
	if !strings.Contains(r.notices, "This is acme.local.default.orders. There is also vault") {
		t.Errorf("a name that two catalogs have gave the notices %q", r.notices)
	}
}

func TestHistoryAndTimesComeFromTheProvider(t *testing.T) {
	table, p := threeDays(t)
	table.Replace(2, 1, 10)
	r := openOrders(t, p, share.Options{})
	r.gives("SELECT version, timestamp, filesAdded, filesRemoved, rowsAdded, rowsRemoved, numRows FROM (DESCRIBE HISTORY t) WHERE version > 1",
		"2 2026-01-01T02:00:00Z 1 0 4000 0 12000; 3 2026-01-01T03:00:00Z 1 1 10 4000 8010")
	r.gives("SELECT count(*) FROM t TIMESTAMP AS OF '2026-01-01 01:59:59'", "8000")
	r.gives("SELECT _commit_version, _change_type, count(*) FROM t CHANGES FROM TIMESTAMP '2026-01-01 01:00:01' GROUP BY 1, 2", "2 insert 4000; 3 delete 4000; 3 insert 10")
	r.refuses("SELECT * FROM t VERSION AS OF 4", "version 4 cannot be read", "the latest version is 3")
	r.refuses("SELECT * FROM t CHANGES FROM VERSION 2 TO VERSION 4", "there is no version 4")
	r.refuses("SELECT * FROM t TIMESTAMP AS OF '2025-01-01'", "before the oldest commit")

	// Old writers leave partition values out of a remove, and the Parquet format has no statistics for one.
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if regexp.MustCompile(`ersion":[01]\b`).MatchString(r.Text) {
			sharetest.WithoutHistory(w, r, next)
			return
		}
		sharetest.Edit(w, r, next, func(body string) string {
			return regexp.MustCompile(`("remove":\{"path":"[^"]*"),.*\}\}\}\}`).ReplaceAllString(body, "$1}}}}")
		})
	})
	r = openOrders(t, p, share.Options{})
	r.gives("SELECT version, rowsRemoved, numRows FROM (DESCRIBE HISTORY t)", "2 0 12000; 3 4000 8010")
	if !strings.Contains(r.notices, "from version 2 on") {
		t.Errorf("a history that starts late gave the notices %q", r.notices)
	}
	r.gives("SELECT day, count(*) FROM t CHANGES FROM VERSION 3 WHERE _change_type = 'delete' GROUP BY 1", "2 4000")
	r.refuses("SELECT * FROM t CHANGES FROM VERSION 1", "versions 1 to 3 cannot be read")
}

// The reference server has one reader for versions and another for commits.
func TestProviderWhoseVersionsHaveOtherIDsAndNoTimes(t *testing.T) {
	table, p := threeDays(t)
	table.Replace(2, 1, 10)
	table.Replace(2, 1, 5)
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if regexp.MustCompile(`ersion":[01]\b`).MatchString(r.Text) {
			sharetest.WithoutHistory(w, r, next)
		} else if strings.Contains(r.Text, `"timestamp":"2030`) {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			sharetest.Edit(w, r, next, func(body string) string {
				if strings.Contains(r.Text, "startingVersion") {
					return regexp.MustCompile(`("remove":.*)numRecords`).ReplaceAllString(body, "$1")
				}
				return strings.NewReplacer(`"file":{"id":"`, `"file":{"id":"other`, `"timestamp":`, `"unknown":`).Replace(body)
			})
		}
	})
	r := openOrders(t, p, share.Options{})
	r.gives("SELECT version, rowsRemoved, numRows FROM (DESCRIBE HISTORY t)", "2 0 12000; 3 4000 8010; 4 10 8005")
	r.gives("SELECT version, lastModified FROM (DESCRIBE DETAIL t TIMESTAMP AS OF '2030-01-01')", "4 2026-01-01T04:00:00Z")
}

func TestTableWithoutHistorySaysSoAndFollowsItsLatestVersion(t *testing.T) {
	table, p := threeDays(t)
	p.Misbehave(sharetest.WithoutHistory)
	r := openOrders(t, p, share.Options{})
	for _, statement := range []string{"DESCRIBE HISTORY t", "SELECT * FROM t VERSION AS OF 1", "SELECT * FROM t TIMESTAMP AS OF '2026-01-01'", "SELECT * FROM t CHANGES FROM VERSION 2"} {
		r.refuses(statement, "its history is not shared, only its latest version, 2")
	}
	// The version that was opened can no longer be listed, and the answer must be wholly of the next.
	table.Replace(1, 1, 10)
	r.gives("SELECT count(*) FROM t WHERE day < 3", "4010")
	r.gives("SELECT version, numRows FROM (DESCRIBE DETAIL t)", "3 8010")
}

func TestTableStaysAtItsVersionUntilRefreshed(t *testing.T) {
	table, p := threeDays(t)
	r := openOrders(t, p, share.Options{})
	table.Replace(1, 1, 10)
	time.Sleep(time.Second) // statements closer than this share a check
	if r.gives("SELECT count(*) FROM t WHERE day = 1", "4000"); !strings.Contains(r.notices, "Its provider now has version 3") {
		t.Errorf("an answer from an old version gave the notices %q", r.notices)
	}
	if refreshed, err := r.Refresh(t.Context(), "t"); err != nil || refreshed.Version != 3 {
		t.Fatalf("got %+v, %v", refreshed, err)
	}
	if r.gives("SELECT count(*) FROM t", "8010"); r.notices != "" {
		t.Errorf("an answer from the latest version gave the notices %q", r.notices)
	}
	p.Misbehave(withStatus(http.StatusUnauthorized))
	time.Sleep(time.Second)
	r.refuses("SELECT count(*) FROM t", "refused the profile's credentials")
	r.refuses("SELECT count(*) FROM t VERSION AS OF 3", "refused the profile's credentials")
}

func TestProviderOfOnlyTheFeed(t *testing.T) {
	dir, _ := filepath.Abs("../delta/testdata/spark/model_feed")
	p, local, remote := sharetest.Provide(t, dir), newReader(t, share.Options{}), newReader(t, share.Options{})
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			sharetest.WithoutHistory(w, r, next)
		} else {
			next.ServeHTTP(w, r.Request)
		}
	})
	_, localErr := local.Open(t.Context(), "t", dir)
	_, err := remote.Open(t.Context(), "t", p.Profile+"#local.default.model_feed")
	const changes = "SELECT * FROM t CHANGES FROM VERSION 1 WITH (computeUpdates = true)"
	want, _ := local.try(changes)
	if err != nil || localErr != nil || !strings.Contains(want, "update_postimage") {
		t.Fatalf("%v, %v: %s", localErr, err, want)
	}
	remote.gives(changes, want)
}
