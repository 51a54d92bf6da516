package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lakeglass/internal/provider"
	"lakeglass/internal/remotetest"
)

// A spelling is a way for a log to name the file at target, which lies beside its table, from one of the table's folders.
type spelling struct {
	name string
	// plain spellings mean that file in every place, so allowing its folder makes it readable.
	plain bool
	of    func(l *lure, from, target string) string
}

func dots(l *lure, from, target string) string {
	relative, err := filepath.Rel(from, target)
	l.check(err)
	return filepath.ToSlash(relative)
}

func dotsWith(old, other string) func(*lure, string, string) string {
	return func(l *lure, from, target string) string {
		return strings.ReplaceAll(dots(l, from, target), old, other)
	}
}

func after(prefix string) func(*lure, string, string) string {
	return func(_ *lure, _, target string) string { return prefix + filepath.ToSlash(target) }
}

// inBucket spells a file of the lake, whose folders each hold a table and its neighbour.
func inBucket(prefix string) func(*lure, string, string) string {
	return func(l *lure, _, target string) string {
		return prefix + dots(l, filepath.Dir(filepath.Dir(l.table)), target)
	}
}

func (l *lure) link(target, name string) {
	if err := os.Symlink(target, name); err != nil {
		l.t.Skip("this system makes no links:", err)
	}
}

// inside copies the file into the table, to show that each lure works.
var inside = spelling{"inside", true, func(l *lure, from, target string) string {
	content, err := os.ReadFile(target)
	l.check(err)
	l.write(filepath.Join(from, filepath.Base(target)), content)
	return filepath.Base(target)
}}

func spellingsAnywhere(bucket *remotetest.Bucket) []spelling {
	return []spelling{
		inside,
		{"dots", true, dots},
		{"dots after a folder", true, func(l *lure, from, target string) string { return "x/../" + dots(l, from, target) }},
		{"dots after the table", true, func(l *lure, _, target string) string { return l.location + "/" + dots(l, l.table, target) }},
		{"encoded dots", false, dotsWith("..", "%2E%2e")},
		{"encoded slashes", false, dotsWith("/", "%2F")},
		{"dots encoded twice", false, dotsWith("..", "%252E%252E")},
		{"backslashes", false, dotsWith("/", `\`)},
		{"http", false, inBucket(bucket.URL + "/lake/")},
	}
}

func spellingsOnDisk(bucket *remotetest.Bucket) []spelling {
	return append(spellingsAnywhere(bucket), []spelling{
		{"absolute", true, after("")},
		{"file:", true, after("file:")},
		{"file://", true, after("file://")},
		{"FILE://localhost", false, after("FILE://localhost")},
		{"file: after a dot", false, after("./file:")},
		{"s3", false, inBucket("s3://lake/")},
		{"absolute link", true, func(l *lure, from, target string) string {
			l.link(target, filepath.Join(from, filepath.Base(target)))
			return filepath.Base(target)
		}},
		{"relative link", true, func(l *lure, from, target string) string {
			l.link(dots(l, from, target), filepath.Join(from, filepath.Base(target)))
			return filepath.Base(target)
		}},
		{"linked folder", true, func(l *lure, from, target string) string {
			l.link(l.beside, filepath.Join(from, "linked"))
			return "linked/" + filepath.Base(target)
		}},
	}...)
}

func spellingsInABucket(bucket *remotetest.Bucket) []spelling {
	return append(spellingsAnywhere(bucket), []spelling{
		{"s3", true, inBucket("s3://lake/")},
		{"s3a", true, inBucket("s3a://lake/")},
		{"another bucket", false, inBucket("s3://pond/")},
		{"absolute", false, after("")},
		{"file://", false, after("file://")},
	}...)
}

// lures writes a table for each spelling, named t0, t1 and so on.
func lures(t *testing.T, lake, location string, place logPlace, spellings []spelling) (all []*lure) {
	for i, spelling := range spellings {
		inLake := fmt.Sprintf("/%d/t%d", i, i)
		l := &lure{t: t, table: lake + inLake, beside: lake + inLake + "_2", location: filepath.ToSlash(location) + inLake, spelling: spelling}
		place.write(l)
		all = append(all, l)
	}
	return all
}

// A trial is a server of some lures, and the ways to get at each.
type trial struct {
	owner   *visitor
	sources []tableSource
}

func newTrial(t *testing.T, all []*lure, provided bool, allowed func(*lure) string) trial {
	options := Options{StateDir: t.TempDir(), PublicURL: "https://lake.example.com"}
	for _, l := range all {
		options.Sources, options.AllowedPaths = append(options.Sources, l.location), append(options.AllowedPaths, allowed(l))
		if provided {
			options.Provide = append(options.Provide, ProvidedTable{filepath.Base(l.table), l.table})
		}
	}
	tr := trial{owner: signedIn(t, options)}
	tr.owner.decode("GET "+sourcesRoute, "", &tr.sources)
	return tr
}

func (tr trial) view(l *lure, place logPlace) (shown bool, text string) {
	text = wordsOf(tr.owner.send("GET /tables/"+filepath.Base(l.table)+"/"+place.view, "").Body.String())
	if strings.Contains(text, l.table) || strings.Contains(text, "erased") {
		l.t.Errorf("%s: the view has the table's path, or a deleted row: %s", l.spelling.name, text)
	}
	return strings.Contains(strings.ReplaceAll(text, "canary.parquet", ""), "canary"), text
}

// relayed asks as the page does, which reads the log itself, with the path as it is and decoded.
func (tr trial) relayed(i int, l *lure) (got bool) {
	decoded, _ := url.PathUnescape(l.spelled)
	for _, path := range []string{l.spelled, decoded} {
		var answers []answer
		query := "?path=" + url.QueryEscape(path)
		tr.owner.decode("GET "+tr.sources[i].URL+"locate"+query, "", &answers)
		ranged := tr.owner.magic(tr.sources[i].URL + "bytes" + query)
		got = got || answers[0].Error == "" || ranged.Code < http.StatusBadRequest
	}
	return got
}

var (
	signedURL = regexp.MustCompile(`https://lake.example.com(/delta-sharing/files/[^"]+)`)
	fileID    = regexp.MustCompile(`"(?:path|pathOrInlineDv)":"([\w-]+)"`)
)

// provided fetches every URL that a recipient can get.
func (tr trial) provided(l *lure) (got bool, said string) {
	table := provider.Prefix + "/shares/local/schemas/default/tables/" + filepath.Base(l.table)
	for _, request := range [][2]string{{"POST " + table + "/query", "{}"}, {"POST " + table + "/query", `{"startingVersion":1}`}, {"GET " + table + "/changes?startingVersion=1"}} {
		said += record(tr.owner.app, newRequest(request[0], request[1], "Authorization", "Bearer "+tr.owner.app.provided.token,
			"Delta-Sharing-Capabilities", "responseformat=delta;readerfeatures=deletionvectors")).Body.String()
	}
	for _, match := range signedURL.FindAllStringSubmatch(said, -1) {
		got = got || bytes.Equal(get(tr.owner.app, match[1]).Body.Bytes(), l.secret)
	}
	return got, said
}

// guest fetches every file that a guest is told of.
func (tr trial) guest(l *lure) (got bool, said string) {
	said = tr.owner.send("POST "+linksRoute, `{"table":"`+filepath.Base(l.table)+`","hours":1}`).Body.String()
	_, token, made := strings.Cut(strings.TrimSuffix(said, "\"}\n"), "#guest=")
	if !made {
		return false, said
	}
	guest := tr.owner.stranger()
	table := guest.arrive(token).Shared
	said = guest.ask(table, "at v1").Body.String() + guest.ask(table, "changes v1 v1").Body.String()
	ids := []string{url.PathEscape(l.spelled)}
	for _, match := range fileID.FindAllStringSubmatch(said, -1) {
		ids = append(ids, match[1])
	}
	for _, id := range ids {
		got = got || bytes.Equal(guest.send("GET "+table+id, "", "Range", fmt.Sprint("bytes=0-", len(l.secret)-1)).Body.Bytes(), l.secret)
	}
	return got, said
}

// try expects the planted file by every way if readable says so, and otherwise by none.
func (tr trial) try(all []*lure, place logPlace, readable func(*lure) bool) {
	for i, l := range all {
		want := readable(l)
		check := func(way string, got bool, said string) {
			if got != want {
				l.t.Errorf("%s, %s, %s: read %t, want %t: %.1500s", l.spelling.name, l.spelled, way, got, want, said)
			}
		}
		shown, text := tr.view(l, place)
		check("view", shown, text)
		if !want && place.followed && l.spelling.plain && !strings.Contains(text, "--allow-path") {
			l.t.Errorf("%s: the refusal does not name the flag: %.1500s", l.spelling.name, text)
		}
		if place.followed || !want {
			check("relay", tr.relayed(i, l), "")
		}
		if tr.owner.app.provided != nil {
			got, said := tr.provided(l)
			check("provider", got, said)
			got, said = tr.guest(l)
			check("guest link", got, said)
		}
	}
}

func isInside(l *lure) bool { return l.spelling.name == inside.name }

func plainOnly(all []*lure) []*lure {
	return slices.DeleteFunc(slices.Clone(all), func(l *lure) bool { return !l.spelling.plain })
}

func TestLogOnDiskLeadsOutOnlyToAllowedPaths(t *testing.T) {
	for i, place := range slices.Concat(deltaPlaces, icebergPlaces) {
		t.Run(place.name, func(t *testing.T) {
			lake, isDelta := t.TempDir(), i < len(deltaPlaces)
			bucket := remotetest.NewBucket(t, lake)
			all := lures(t, lake, lake, place, spellingsOnDisk(bucket))
			// The name of this folder is the start of the neighbour's.
			newTrial(t, all, isDelta, func(l *lure) string {
				l.check(os.Mkdir(l.table+"_", 0o777))
				return l.table + "_"
			}).try(all, place, isInside)
			if all = plainOnly(all); place.followed {
				newTrial(t, all, isDelta, func(l *lure) string { return l.beside }).try(all, place, func(*lure) bool { return true })
			}
			for _, request := range bucket.Seen() {
				t.Errorf("asked for %s", request.URL)
			}
		})
	}
}

func TestLogInABucketLeadsOutOnlyToAllowedPaths(t *testing.T) {
	ownKey := regexp.MustCompile(`^/lake/\d+/t\d+/`)
	for _, place := range slices.Concat(deltaPlaces, icebergPlaces) {
		// It has no room for the two slashes of a URL.
		if place.name == "prefix of a deletion vector" {
			continue
		}
		t.Run(place.name, func(t *testing.T) {
			lake := t.TempDir()
			bucket := remotetest.NewBucket(t, lake)
			all := lures(t, lake, "s3://lake", place, spellingsInABucket(bucket))
			newTrial(t, all, false, func(l *lure) string { return l.location + "_" }).try(all, place, isInside)
			for _, request := range bucket.Seen() {
				asked := strings.TrimSuffix(request.URL.Path, "/")
				if request.URL.Query().Has("list-type") {
					asked += "/" + request.URL.Query().Get("prefix")
				}
				if !ownKey.MatchString(asked) || slices.Contains(strings.Split(strings.ReplaceAll(asked, `\`, "/"), "/"), "..") {
					t.Errorf("asked for %s", request.URL)
				}
			}
			if all = plainOnly(all); place.followed {
				newTrial(t, all, false, func(l *lure) string { return l.location + "_2" }).try(all, place, func(*lure) bool { return true })
			}
		})
	}
}

// shallowClone names the latest file of another table by a file: URI, as Spark does, and later gets a file of its own.
func shallowClone(t *testing.T, folder string, source *stringTable) *stringTable {
	clone := newStringTable(t, "clone", source.columns...)
	info, err := os.Stat(filepath.Join(source.folder, source.file))
	clone.check(err)
	path := "file:" + filepath.ToSlash(filepath.Join(folder, source.file))
	clone.commit("CLONE", action{"add": action{"path": path, "size": info.Size(), "dataChange": true, "partitionValues": action{}}})
	clone.rewrite("WRITE", "held|X")
	return clone
}

func TestShallowCloneIsServedOnceItsSourceIsAllowed(t *testing.T) {
	source := orders(t)
	linked := filepath.Join(t.TempDir(), "linked")
	if err := os.Symlink(source.folder, linked); err != nil {
		t.Skip("this system makes no links:", err)
	}
	real, err := filepath.EvalSymlinks(source.folder)
	source.check(errors.Join(err, os.WriteFile(filepath.Join(source.folder, ".env"), []byte("private"), 0o666)))
	for _, folder := range []string{real, linked} {
		clone := shallowClone(t, folder, source)
		read(t, handlerFor(t, testPage, clone.folder), "/tables/clone/versions/1").says(refused, "outside", "--allow-path").lacks("refunded", folder)

		handler := appFor(t, testPage, Options{Sources: []string{clone.folder}, AllowedPaths: []string{linked}})
		read(t, handler, "/tables/clone/versions/1").says(ok, "4 rows", "refunded", "held").lacks(folder)
		read(t, handler, "/tables/clone/changes?from=0&to=1").says(ok, "4 + inserted", "refunded").lacks(folder)
		f := servedFolder{t, handler, listTables(t, handler)[0].URL}
		expect(t, get(handler, f.address("bytes", filepath.Join(folder, source.file)), "Range", "bytes=0-3"), http.StatusPartialContent, "PAR1")
		expect(t, get(handler, f.address("bytes", filepath.Join(folder, ".env"))), http.StatusForbidden, "start with a dot")
		expect(t, get(handler, f.address("bytes", folder+"/../other")), http.StatusForbidden, "--allow-path")
		expect(t, get(handler, f.address("bytes", filepath.Join(folder, "vacuumed"))), http.StatusGone, "no such file")
	}
}

func TestGuestOfACloneGetsOnlyTheFilesThatItsLogNames(t *testing.T) {
	source := orders(t)
	clone := shallowClone(t, source.folder, source)
	owner := signedIn(t, Options{Sources: []string{clone.folder, source.folder}, AllowedPaths: []string{source.folder}, StateDir: t.TempDir(), PublicURL: "https://lake.example.com"})
	_, cloneToken := owner.invite(`"table":"clone","hours":1`)
	_, sourceToken := owner.invite(`"table":"orders","hours":1`)
	guest, other := owner.stranger(), owner.stranger()
	table := guest.arrive(cloneToken).Shared
	expect(t, guest.magic(table+guest.fileAt(table, 0)), http.StatusPartialContent, "PAR1")
	for _, file := range []string{other.fileAt(other.arrive(sourceToken).Shared, 0), "0.parquet", url.PathEscape(filepath.Join(source.folder, "0.parquet"))} {
		expect(t, guest.magic(table+file), http.StatusNotFound, "no such file")
	}
	var sources []tableSource
	owner.decode("GET "+sourcesRoute, "", &sources)
	expect(t, guest.magic(sources[0].URL+"bytes?path="+url.QueryEscape(filepath.Join(source.folder, "0.parquet"))), http.StatusUnauthorized, "key")
}

func TestAllowedPathIsAFolderOrAPrefix(t *testing.T) {
	folder := folderWith(t, "a.parquet")
	for path, want := range map[string]string{
		filepath.Join(folder, "a.parquet"): "not a folder", filepath.Join(folder, "absent"): "no such file", "": "no such file",
		"https://example.test/x": "expected a folder", "s3://": "expected a folder", "s3://lake/*": "expected a folder", "s3://lake/a/../b": "expected a folder",
	} {
		if _, err := newApp(testPage, Options{Addr: "127.0.0.1:0", AllowedPaths: []string{path}}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--allow-path") {
			t.Errorf("%q: got %v", path, err)
		}
	}
}
