//go:build !js

package s3_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/internal/storetest"
	"lakeglass/explore/store/s3"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/internal/remotetest"
	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

// A lake is a bucket with the Delta table orders, which has the ids 1 to 3000, and 1 to 10 in its first file.
type lake struct {
	*remotetest.Bucket
	t      *testing.T
	orders *sharetest.Table
	// first is the content of that file.
	first []byte
}

func newLake(t *testing.T) *lake {
	l := &lake{t: t, orders: sharetest.NewTable(t)}
	l.Bucket = remotetest.NewBucket(t, filepath.Dir(l.orders.Dir))
	l.first, _ = os.ReadFile(l.orders.Append(1, 1, 10))
	for day, first := range []int64{11, 21, 31} {
		l.orders.Append(day+2, first, first+9)
	}
	l.orders.Append(5, 41, 3000)
	return l
}

func (l *lake) put(key string, content []byte) {
	path := filepath.Join(filepath.Dir(l.orders.Dir), key)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		l.t.Fatal(err)
	} else if err := os.WriteFile(path, content, 0o666); err != nil {
		l.t.Fatal(err)
	}
}

func (l *lake) try(options s3.Options, location string) (*explore.Session, error) {
	session := explore.NewSession(explore.Options{}, s3.New(options), parquet.New(), delta.New(), folder.New())
	l.t.Cleanup(session.Close)
	_, err := session.Open(l.t.Context(), "", location)
	return session, err
}

func (l *lake) open(options s3.Options, location string) *explore.Session {
	l.t.Helper()
	session, err := l.try(options, location)
	if err != nil {
		l.t.Fatal(err)
	}
	return session
}

func TestFilesFoldersAndGlobs(t *testing.T) {
	l := newLake(t)
	const odd = "events/city=São Paulo/a+b %41#?.parquet"
	for _, key := range []string{odd, "events/city=Oslo/0.parquet", "events/city=Oslo/1.parquet", "events/_old/0.parquet", "events_2/0.parquet"} {
		l.put(key, l.first)
	}
	l.put("events/_SUCCESS", nil)
	l.put("events/city=Oslo_$folder$", nil)
	for _, test := range []struct{ location, sql, want string }{
		{"s3://lake/events_2/0.parquet", "SELECT sum(id) FROM `0`", "55"},
		{"s3://lake/" + odd, "SELECT DISTINCT _metadata.file_path FROM `a+b %41#?`", "s3://lake/" + odd},
		{"s3://lake/events", "SELECT sum(id) FROM events", "165"},
		{"s3a://lake/events/", "SELECT sum(id) FROM events WHERE city = 'Oslo'", "110"},
		{"s3://lake/events/*/[01].parquet", "SELECT sum(id) FROM events", "110"},
		{"s3://lake/eve*/**/0.parquet", "SELECT sum(id) FROM lake", "110"},
	} {
		storetest.Expect(t, l.open(s3.Options{}, test.location), test.sql, test.want)
	}

	session := l.open(s3.Options{}, "s3://lake/events")
	l.put("events/city=Oslo/1.parquet", append(l.first[:len(l.first)-1:len(l.first)-1], '!'))
	storetest.ExpectError(t, session, "SELECT sum(id) FROM events", "s3://lake/events/city=Oslo/1.parquet: the file changed")
}

func TestDeltaTable(t *testing.T) {
	l := newLake(t)
	cache, err := share.OpenCache(t.TempDir(), share.CacheOptions{})
	if err != nil {
		t.Fatal(err)
	}
	const all = "SELECT sum(id) + count(DISTINCT note) FROM orders WHERE day = 5"
	session, want := l.open(s3.Options{Cache: cache}, "s3://lake/orders"), fmt.Sprint(3000*3001/2-40*41/2+2960)
	first := storetest.Expect(t, session, all, want)
	again := storetest.Expect(t, l.open(s3.Options{Cache: cache}, "s3://lake/orders"), all, want)
	// Only the log is downloaded again.
	if first.FilesSkipped != 4 || first.BytesDownloaded < 50_000 || again.BytesSaved < 50_000 || again.BytesDownloaded > 5000 {
		t.Errorf("the first run cost %+v, and the second %+v", first, again)
	}
	storetest.Expect(t, session, "SELECT sum(id) FROM orders TIMESTAMP AS OF '2026-01-01 01:30:00'", "210")

	l.orders.Replace(5, 41, 41)
	if _, err := session.Refresh(t.Context(), "orders"); err != nil {
		t.Fatal(err)
	}
	storetest.Expect(t, session, "SELECT sum(id) FROM orders", "861")
	storetest.Expect(t, session, "SELECT count(*) FROM (DESCRIBE HISTORY orders)", "6")
}

func TestAConfinedLogLeadsNowhereElse(t *testing.T) {
	for path, inside := range map[string]bool{
		"s3://lake/orders/own.parquet":                true,
		"s3a://lake/orders/x/../own.parquet":          true,
		"s3://lake/orders_2/secret.parquet":           false,
		"../orders_2/secret.parquet":                  false,
		"x/%2E%2E/../orders_2/secret.parquet":         false,
		"s3://lake/orders/../orders_2/secret.parquet": false,
	} {
		l := newLake(t)
		l.put("orders/own.parquet", l.first)
		l.put("orders_2/secret.parquet", l.first)
		l.put("orders/_delta_log/00000000000000000005.json", fmt.Appendf(nil,
			`{"add":{"path":%q,"partitionValues":{"day":"9"},"size":%d,"modificationTime":0,"dataChange":true}}`+"\n", path, len(l.first)))
		const sql = "SELECT sum(id) FROM orders WHERE day = 9"
		if confined := l.open(s3.Options{Confined: true}, "s3://lake/orders"); inside {
			storetest.Expect(t, confined, sql, "55")
		} else {
			storetest.ExpectError(t, confined, sql, "outside the table's folder")
		}
		for _, request := range l.Seen() {
			if strings.Contains(request.URL.String(), "secret") {
				t.Errorf("%s: asked for %s", path, request.URL)
			}
		}
		// A shallow clone is like this.
		storetest.Expect(t, l.open(s3.Options{}, "s3://lake/orders"), sql, "55")
	}
}

func TestCredentialsAndRegions(t *testing.T) {
	l := newLake(t)
	l.put("one.parquet", l.first)
	needing := func(authorized func(header string, r *http.Request) bool) {
		l.Misbehave(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if authorized(r.Header.Get("Authorization"), r) {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			remotetest.Refuse(w, r, http.StatusForbidden, "AccessDenied")
		})
	}
	reads := func(options s3.Options) {
		t.Helper()
		storetest.Expect(t, l.open(options, "s3://lake/one.parquet"), "SELECT sum(id) FROM one", "55")
	}
	fails := func(location, want string) {
		t.Helper()
		if _, err := l.try(s3.Options{}, location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "DUMMY") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
	fails("s3://pond/orders", "has no bucket pond")
	fails("s3://lake/order", "s3://lake/order: no such file or folder")
	fails("s3://lake/orders/*.csv", "no file matches")
	fails("s3://DUMMY:DUMMY@lake/orders", "expected s3://BUCKET/KEY")

	needing(func(header string, _ *http.Request) bool { return strings.Contains(header, "/eu-north-1/s3/") })
	reads(s3.Options{})
	needing(func(_ string, r *http.Request) bool { return !r.URL.Query().Has("list-type") })
	reads(s3.Options{})
	fails("s3://lake/orders", "refused access (HTTP 403: AccessDenied)")

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	fails("s3://lake/orders", "found no AWS credentials")
	needing(func(header string, _ *http.Request) bool { return header == "" })
	reads(s3.Options{Anonymous: true})

	l.put("config", []byte("[profile team]\naws_access_key_id = DUMMYTEAM\naws_secret_access_key = dummy\n[profile broken]\ncredential_process = echo DUMMY\n"))
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(filepath.Dir(l.orders.Dir), "config"))
	t.Setenv("AWS_PROFILE", "team")
	needing(func(header string, _ *http.Request) bool { return strings.Contains(header, "Credential=DUMMYTEAM/") })
	reads(s3.Options{})
	t.Setenv("AWS_PROFILE", "broken")
	fails("s3://lake/orders", "credential_process")
}
