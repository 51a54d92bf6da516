package server

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakeglass/internal/remotetest"
)

func TestURLIsRelayedWithoutItsSignature(t *testing.T) {
	web := remotetest.NewWeb(t, []byte("0123456789"))
	handler := handlerFor(t, testPage, web.Signed)
	if listed := get(handler, sourcesRoute).Body.String(); strings.Contains(listed, "s3cr3t") || !strings.Contains(listed, `"name":"orders.parquet"`) {
		t.Fatalf("listed %s", listed)
	}
	old := listTables(t, handler)[0].Files[0].URL
	expect(t, get(handler, old, "Range", "bytes=2-5"), http.StatusPartialContent, "2345")
	web.Replace([]byte("abcdefghij"), 0)
	expect(t, get(handler, old, "Range", "bytes=2-5"), http.StatusUnprocessableEntity, "changed on its server")
	expect(t, get(handler, listTables(t, handler)[0].Files[0].URL, "Range", "bytes=2-5"), http.StatusPartialContent, "cdef")

	web.Misbehave(remotetest.IgnoreRange)
	options := Options{Addr: "127.0.0.1:0", Sources: []string{web.Signed}}
	if _, err := newApp(testPage, options); err == nil || !strings.Contains(err.Error(), "--download") || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("got %v", err)
	}
	options.HTTP.Download = true
	handler = appFor(t, testPage, options)
	asked := len(web.Seen())
	expect(t, get(handler, listTables(t, handler)[0].Files[0].URL, "Range", "bytes=2-5"), http.StatusPartialContent, "cdef")
	if len(web.Seen()) != asked {
		t.Error("loading the page downloaded the file again")
	}
}

func TestTableInABucketGivesNothingFromOutside(t *testing.T) {
	folder := folderWith(t, firstCommit, "a.parquet", ".env", "../events_2/secret")
	bucket := remotetest.NewBucket(t, filepath.Dir(folder))
	f := serveFolder(t, "s3://lake/events")
	content, _ := os.ReadFile(filepath.Join(folder, "a.parquet"))
	for _, path := range []string{"a.parquet", "s3://lake/events/a.parquet"} {
		if got := f.ask("locate", path)[0]; string(got.Bytes) != string(content) {
			t.Errorf("%s: got %+v", path, got)
		}
		expect(t, get(f.handler, f.address("bytes", path), "Range", "bytes=1-2"), http.StatusPartialContent, string(content[1:3]))
	}
	if got := f.ask("list", "", "absent"); !slices.Equal(got[0].Names, []string{"a.parquet"}) || !got[1].Missing {
		t.Errorf("listed %+v", got)
	}

	before := len(bucket.Seen())
	for _, path := range []string{
		"../events_2/secret", "..", "../..", "x/../../events_2/secret", `..\events_2\secret`, "s3://lake/events_2/secret", "s3://lake/events/../events_2/secret",
		"s3://pond/events/a.parquet", "s3://lake/", bucket.URL + "/lake/events_2/secret", filepath.Join(folder, "a.parquet"), "file://" + folder, ".env", "s3://lake/events/.env",
	} {
		for _, question := range []string{"locate", "list", "modified"} {
			if got := f.ask(question, path)[0]; got.Error == "" {
				t.Errorf("%s %s: got %+v", question, path, got)
			}
		}
		if got := get(f.handler, f.address("bytes", path), "Range", "bytes=0-1"); got.Code < http.StatusBadRequest {
			t.Errorf("%s: got %d", path, got.Code)
		}
	}
	for _, request := range bucket.Seen()[before:] {
		t.Errorf("asked for %s", request.URL)
	}
}

func TestIcebergTableIsOfferedByItsFolderOrAMetadataFile(t *testing.T) {
	folder := folderWith(t, "metadata/v1.metadata.json", "metadata/v2.metadata.json", "metadata/version-hint.text")
	remotetest.NewBucket(t, filepath.Dir(folder))
	for _, root := range []string{folder, "s3://lake/events"} {
		if names := serveFolder(t, root).ask("list", "metadata")[0].Names; len(names) != 3 {
			t.Errorf("%s: listed %q", root, names)
		}
		if names := serveFolder(t, root+"/metadata/v1.metadata.json").ask("list", "metadata")[0].Names; !slices.Equal(names, []string{"v1.metadata.json"}) {
			t.Errorf("%s: listed %q", root, names)
		}
	}
}

func TestRemoteSourcesAreNeitherLinkedNorProvided(t *testing.T) {
	remotetest.NewBucket(t, filepath.Dir(twoVersions(t).Dir))
	sources := []string{"s3://lake/orders", remotetest.NewWeb(t, []byte("PAR1")).Signed, folderWith(t, "metadata/v1.metadata.json")}
	owner := signedIn(t, Options{Sources: sources, StateDir: t.TempDir()})
	for table, cause := range map[string]string{"orders": "at a URL or in S3", "orders_2": "at a URL or in S3", "events": "an Iceberg table"} {
		owner.gets("POST "+linksRoute, `{"table":"`+table+`","hours":1}`, http.StatusUnprocessableEntity, cause)
	}
	_, err := newApp(testPage, Options{Addr: "127.0.0.1:0", Provide: []ProvidedTable{{"orders", "s3://lake/orders"}}})
	if err == nil || !strings.Contains(err.Error(), "only a Delta table on this machine") {
		t.Errorf("got %v", err)
	}
}
