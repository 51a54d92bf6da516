package server

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// folderWith makes a folder named events in which each file holds its own path.
func folderWith(t *testing.T, paths ...string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "events")
	for _, path := range paths {
		location := filepath.Join(folder, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(location), 0o777), os.WriteFile(location, []byte(path), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func listTables(t *testing.T, handler http.Handler) []tableSource {
	t.Helper()
	var tables []tableSource
	if err := json.Unmarshal(get(handler, sourcesRoute).Body.Bytes(), &tables); err != nil {
		t.Fatal(err)
	}
	return tables
}

func urlsByPath(table tableSource) map[string]string {
	urls := map[string]string{}
	for _, file := range table.Files {
		urls[file.Path] = file.URL
	}
	return urls
}

func TestFileIsListedAndReadByRange(t *testing.T) {
	handler := handlerFor(t, testPage, filepath.Join(folderWith(t, "orders.parquet"), "orders.parquet"))
	expect(t, get(handler, "/"), http.StatusOK, sourcesRoute)
	url := listTables(t, handler)[0].Files[0].URL
	expect(t, get(handler, sourcesRoute), http.StatusOK,
		`[{"name":"orders.parquet","folder":false,"files":[{"path":"orders.parquet","url":"`+url+`","size":14}]}]`)

	response := get(handler, url, "Range", "bytes=7-10")
	expect(t, response, http.StatusPartialContent, "parq")
	if header := response.Header(); header.Get("Content-Range") != "bytes 7-10/14" || header.Get("Cache-Control") != "no-store" {
		t.Errorf("headers %v", header)
	}
	expect(t, get(handler, url, "Range", "bytes=14-20"), http.StatusRequestedRangeNotSatisfiable, "")
	expect(t, get(handler, relayPrefix+"orders.parquet"), http.StatusNotFound, "does not offer")
}

func TestHiddenFilesAreListedButWithheld(t *testing.T) {
	readable := map[string]bool{
		"day=1/a.parquet": true, "_shard=2/b.parquet": true,
		".env": false, "_SUCCESS": false, "day=1/.a.parquet.crc": false,
	}
	handler := handlerFor(t, testPage, folderWith(t, slices.Collect(maps.Keys(readable))...))
	table := listTables(t, handler)[0]
	if table.Name != "events" || !table.Folder || len(table.Files) != len(readable) {
		t.Fatalf("listed %+v", table)
	}
	for path, url := range urlsByPath(table) {
		if readable[path] {
			expect(t, get(handler, url), http.StatusOK, path)
		} else {
			expect(t, get(handler, url), http.StatusNotFound, "does not offer")
		}
	}
}

func TestGlobListsItsMatchesRelativeToTheLastPlainFolder(t *testing.T) {
	folder := folderWith(t, "a.parquet", "day=1/b.parquet", "day=1/c.txt")
	table := listTables(t, handlerFor(t, testPage, filepath.Join(folder, "**", "*.parquet")))[0]
	paths := slices.Sorted(maps.Keys(urlsByPath(table)))
	if table.Name != "events" || !table.Folder || !slices.Equal(paths, []string{"a.parquet", "day=1/b.parquet"}) {
		t.Errorf("listed %+v", table)
	}
}

func TestChangedFileIsRefusedUntilItIsListedAgain(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"size": func(path string) error { return os.Truncate(path, 3) },
		"time": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) },
	} {
		t.Run(name, func(t *testing.T) {
			folder := folderWith(t, "a.parquet", "b.parquet")
			handler := handlerFor(t, testPage, folder)
			before := urlsByPath(listTables(t, handler)[0])
			if err := change(filepath.Join(folder, "a.parquet")); err != nil {
				t.Fatal(err)
			}
			after := urlsByPath(listTables(t, handler)[0])
			expect(t, get(handler, before["a.parquet"]), http.StatusConflict, "changed on disk")
			expect(t, get(handler, after["a.parquet"]), http.StatusOK, "a.p")
			if before["b.parquet"] != after["b.parquet"] {
				t.Error("the unchanged file got a new handle")
			}
		})
	}
}

func TestDeletedSourceFailsAlone(t *testing.T) {
	folder := folderWith(t, "a.parquet", "b.parquet")
	handler := handlerFor(t, testPage, filepath.Join(folder, "a.parquet"), filepath.Join(folder, "b.parquet"))
	if err := os.Remove(filepath.Join(folder, "a.parquet")); err != nil {
		t.Fatal(err)
	}
	tables := listTables(t, handler)
	expect(t, get(handler, tables[0].Files[0].URL), http.StatusNotFound, "moved or deleted")
	expect(t, get(handler, tables[1].Files[0].URL), http.StatusOK, "b.parquet")
}

func TestMissingSourceStopsTheStart(t *testing.T) {
	_, err := newApp(testPage, Options{Addr: "127.0.0.1:0", Sources: []string{filepath.Join(t.TempDir(), "absent.parquet")}})
	if err == nil || !strings.Contains(err.Error(), "absent.parquet") {
		t.Errorf("got %v", err)
	}
}

func TestDataRoutesRefuseOtherSites(t *testing.T) {
	handler := handlerFor(t, testPage, folderWith(t, "a.parquet"))
	for _, path := range []string{sourcesRoute, listTables(t, handler)[0].Files[0].URL} {
		expect(t, get(handler, path, "Sec-Fetch-Site", "same-origin"), http.StatusOK, "a.parquet")
		expect(t, get(handler, path, "Sec-Fetch-Site", "same-site"), http.StatusForbidden, "only the Lakeglass page")
		expect(t, get(handler, path, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "only the Lakeglass page")
	}
}
