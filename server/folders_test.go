package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const firstCommit = "_delta_log/00000000000000000000.json"

type servedFolder struct {
	t       *testing.T
	handler http.Handler
	url     string
}

func serveFolder(t *testing.T, folder string) servedFolder {
	t.Helper()
	handler := handlerFor(t, testPage, folder)
	table := listTables(t, handler)[0]
	if table.Name != "events" || len(table.Files) > 0 || table.URL == "" {
		t.Fatalf("listed %+v, want a folder's address and no files", table)
	}
	return servedFolder{t, handler, table.URL}
}

func (f servedFolder) address(question string, paths ...string) string {
	return f.url + question + "?" + url.Values{"path": paths}.Encode()
}

func (f servedFolder) ask(question string, paths ...string) (answers []answer) {
	f.t.Helper()
	if err := json.Unmarshal(get(f.handler, f.address(question, paths...)).Body.Bytes(), &answers); err != nil {
		f.t.Fatal(err)
	}
	return answers
}

func TestLoggedFolderIsRelayedByPath(t *testing.T) {
	const odd = "city=S%C3%A3o Paulo/a+b#1?.parquet"
	folder := folderWith(t, firstCommit, "_delta_log/_sidecars/a.parquet", "_delta_log/.0.json.crc", odd)
	written := time.UnixMilli(1_700_000_000_123)
	large := strings.Repeat("0123456789", inlineSize)
	if err := errors.Join(os.Chtimes(filepath.Join(folder, firstCommit), written, written),
		os.WriteFile(filepath.Join(folder, "large.parquet"), []byte(large), 0o666)); err != nil {
		t.Fatal(err)
	}
	f := serveFolder(t, folder)
	missing := answer{Error: "no such file or folder", Missing: true}
	for _, test := range []struct {
		question string
		paths    []string
		want     []answer
	}{
		{"list", []string{"_delta_log", "", "absent"}, []answer{{Names: []string{filepath.Base(firstCommit)}}, {Names: []string{"large.parquet"}}, missing}},
		{"modified", []string{firstCommit, "absent"}, []answer{{Size: int64(len(firstCommit)), Modified: written.UnixMilli()}, missing}},
		{"locate", []string{odd, "absent", "large.parquet"}, []answer{{Size: int64(len(odd)), Bytes: []byte(odd)}, missing, {Size: int64(len(large))}}},
		{"locate", []string{"file://" + filepath.ToSlash(filepath.Join(folder, "large.parquet"))}, []answer{{Size: int64(len(large))}}},
	} {
		if got := f.ask(test.question, test.paths...); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s %q: got %+v, want %+v", test.question, test.paths, got, test.want)
		}
	}
	expect(t, get(f.handler, f.address("bytes", "large.parquet"), "Range", "bytes=13-15"), http.StatusPartialContent, "345")
	expect(t, get(f.handler, f.address("bytes", "absent")), http.StatusGone, "no such file")
	expect(t, get(f.handler, folderPrefix+"events/list?path="), http.StatusNotFound, "does not offer")

	if err := os.WriteFile(filepath.Join(folder, "_delta_log/00000000000000000001.json"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if names := f.ask("list", "_delta_log")[0].Names; !slices.Contains(names, "00000000000000000001.json") {
		t.Errorf("a new commit is not among %q", names)
	}
}

func TestLoggedFolderGivesNothingFromOutside(t *testing.T) {
	folder := folderWith(t, firstCommit, ".env", ".git/config", "../beside/private.txt")
	beside := filepath.Join(folder, "..", "beside")
	private := filepath.Join(beside, "private.txt")
	if err := errors.Join(os.Symlink(private, filepath.Join(folder, "link")), os.Symlink("../beside", filepath.Join(folder, "linked")),
		os.Symlink("../beside/absent.txt", filepath.Join(folder, "dangling"))); err != nil {
		t.Skip("this system makes no links:", err)
	}
	f := serveFolder(t, folder)
	for path, cause := range map[string]string{
		"../beside/private.txt":               "outside",
		"_delta_log/../../beside/private.txt": "outside",
		private:                               "outside",
		"file://" + private:                   "outside",
		"link":                                "outside",
		"linked/private.txt":                  "outside",
		"linked/absent.txt":                   "outside",
		"dangling":                            "outside",
		"linked":                              "outside",
		"..":                                  "outside",
		".env":                                "start with a dot",
		".git":                                "start with a dot",
		"_delta_log/../.git/config":           "start with a dot",
		filepath.Join(folder, ".env"):         "start with a dot",
	} {
		for _, question := range []string{"list", "modified", "locate"} {
			got := f.ask(question, path)[0]
			if !strings.Contains(got.Error, cause) || !reflect.DeepEqual(got, answer{Error: got.Error}) {
				t.Errorf("%s %s: got %+v, want only a refusal with %q", question, path, got, cause)
			}
		}
		expect(t, get(f.handler, f.address("bytes", path)), http.StatusForbidden, cause)
	}
	for _, question := range []string{"list", "modified", "locate", "bytes"} {
		expect(t, get(f.handler, f.address(question, firstCommit), "Sec-Fetch-Site", "same-site"), http.StatusForbidden, "only the Lakeglass page")
	}
}
