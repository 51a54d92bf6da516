package server

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/internal/sharetest"
)

func signedIn(t *testing.T, options Options) *visitor {
	t.Helper()
	options.AccessKey = testKey
	v := visit(t, options)
	v.signIn("/", testKey)
	return v
}

func (v *visitor) invite(request string) (id, token string) {
	v.t.Helper()
	var link struct{ ID, URL string }
	v.decode("POST "+linksRoute, "{"+request+"}", &link)
	token, ok := strings.CutPrefix(link.URL, "https://lake.example.com/guest#guest=")
	if !ok {
		v.t.Fatalf("the link is %q", link.URL)
	}
	return link.ID, token
}

type arrival struct {
	Name, Shared string
	Source       tableSource
}

func (v *visitor) arrive(token string) (a arrival) {
	v.t.Helper()
	v.decode("POST "+arrivalRoute, token, &a)
	return a
}

func TestGuestReadsOneTableUntilTheLinkIsRevoked(t *testing.T) {
	source := twoVersions(t)
	p := sharetest.Provide(t, source.Dir)
	for name, test := range map[string]struct {
		options Options
		request string
	}{
		"profile":  {Options{Profiles: []string{p.Profile}}, `"profile":"1","table":"local.default.orders"`},
		"provided": {Options{Provide: []ProvidedTable{{"orders", source.Dir}}}, `"profile":"1","table":"local.default.orders"`},
		"source":   {Options{Sources: []string{source.Dir}}, `"table":"orders"`},
	} {
		t.Run(name, func(t *testing.T) {
			options := test.options
			options.StateDir, options.PublicURL = t.TempDir(), "https://lake.example.com"
			options.Provide = append(options.Provide, ProvidedTable{"other", orders(t).folder})
			owner := signedIn(t, options)
			wholeID, wholeToken := owner.invite(test.request + `,"hours":1`)
			_, pinnedToken := owner.invite(test.request + `,"hours":1,"version":0`)
			owner.gets("POST "+linksRoute, "{"+test.request+`,"hours":1,"version":2}`, http.StatusUnprocessableEntity, "no version 2")

			// All that follows is after a restart.
			owner = signedIn(t, options)
			whole, pinned := owner.stranger(), owner.stranger()
			all, one := whole.arrive(wholeToken).Shared, pinned.arrive(pinnedToken).Shared
			old, current := whole.fileAt(all, 0), whole.fileAt(all, 1)
			expect(t, whole.ask(all, "changes v0 v1"), http.StatusOK, `"remove"`)
			expect(t, whole.magic(all+current), http.StatusPartialContent, "PAR1")

			expect(t, pinned.ask(one, "outline"), http.StatusOK, `"version":0`)
			expect(t, pinned.magic(one+old), http.StatusPartialContent, "PAR1")
			expect(t, pinned.magic(one+current), http.StatusForbidden, "for version 0 only")
			for _, question := range []string{"at v1", "latest 1", "hinted 1 5", "at t1767229200000000", "history 0", "changes v0 v0"} {
				expect(t, pinned.ask(one, question), http.StatusForbidden, "for version 0 only")
			}
			expect(t, pinned.magic(all+current), http.StatusForbidden, "to this browser")

			others := owner.tablesOf(fmt.Sprint(len(owner.app.profiles)))
			other := others[len(others)-1]
			otherFile := owner.fileAt(other, 0)
			expect(t, whole.magic(other+otherFile), http.StatusForbidden, "to this browser")
			expect(t, whole.magic(all+otherFile), http.StatusNotFound, "no such file")
			for _, line := range []string{"GET /", "GET " + sharesRoute, "GET " + sourcesRoute, "GET /tables/orders/history", "GET " + linksRoute, "POST " + linksRoute} {
				whole.gets(line, "", http.StatusUnauthorized, "key")
			}
			whole.gets("POST "+arrivalRoute, wholeID, http.StatusForbidden, "revoked, or is incomplete")

			owner.gets("GET "+linksRoute, "", http.StatusOK, wholeID)
			owner.gets("DELETE "+linksRoute+"/"+wholeID, "", http.StatusNoContent, "")
			expect(t, whole.magic(all+current), http.StatusForbidden, "revoked")
			expect(t, whole.ask(all, "outline"), http.StatusForbidden, "revoked")
			whole.gets("POST "+arrivalRoute, wholeToken, http.StatusForbidden, "revoked")
			expect(t, pinned.magic(one+old), http.StatusPartialContent, "PAR1")

			signedIn(t, Options{StateDir: options.StateDir}).stranger().gets("POST "+arrivalRoute, pinnedToken, http.StatusUnprocessableEntity, "not started with")
			options.PublicURL = ""
			visit(t, options).gets("POST "+arrivalRoute, pinnedToken, http.StatusForbidden, "takes no guest links")
		})
	}
}

func TestGuestOfAFolderGetsOnlyItsTablesFiles(t *testing.T) {
	folder := filepath.Dir(sharetest.NewTable(t).Append(1, 1, 3))
	if err := errors.Join(os.RemoveAll(filepath.Join(folder, "_delta_log")),
		os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("private"), 0o666), os.WriteFile(filepath.Join(folder, ".env"), []byte("private"), 0o666)); err != nil {
		t.Fatal(err)
	}
	owner := signedIn(t, Options{Sources: []string{folder}, StateDir: t.TempDir(), PublicURL: "https://lake.example.com"})
	id, token := owner.invite(`"table":"orders","hours":0.5`)
	guest := owner.stranger()
	files := guest.arrive(token).Source.Files
	if len(files) != 1 {
		t.Fatalf("got %+v", files)
	}
	expect(t, guest.magic(files[0].URL), http.StatusPartialContent, "PAR1")
	var sources []tableSource
	owner.decode("GET "+sourcesRoute, "", &sources)
	notes := urlsByPath(sources[0])["notes.txt"]
	expect(t, guest.magic(notes), http.StatusUnauthorized, "key")
	expect(t, guest.magic(filepath.Dir(files[0].URL)+"/"+filepath.Base(notes)), http.StatusNotFound, "does not offer")
	owner.send("DELETE "+linksRoute+"/"+id, "")
	expect(t, guest.magic(files[0].URL), http.StatusForbidden, "revoked")
}

func TestGuestLinkIsRefusedWithWhatToDo(t *testing.T) {
	p, line := sharetest.Provide(t, twoVersions(t).Dir), "POST "+linksRoute
	visit(t, Options{StateDir: t.TempDir()}).gets(line, "{}", http.StatusConflict, "--access-key")
	owner := signedIn(t, Options{StateDir: t.TempDir(), Profiles: []string{p.Profile}})
	owner.gets(line, `{"profile":"`+owner.drop(p)+`","table":"local.default.orders","hours":1}`, http.StatusUnprocessableEntity, "its --profile on the command line")
	owner.gets(line, `{"profile":"1","table":"local.default.absent","hours":1}`, http.StatusUnprocessableEntity, "has no table")
	owner.gets(line, `{"profile":"1","table":"local.default.orders"}`, http.StatusBadRequest, "up to a year")
	signedIn(t, Options{StateDir: p.Profile, Profiles: []string{p.Profile}}).
		gets(line, `{"profile":"1","table":"local.default.orders","hours":1}`, http.StatusUnprocessableEntity, "cannot be saved")
}

// Every later release must open the first of these.
func TestStoredGuestLinkOfFormatOne(t *testing.T) {
	p, state := sharetest.Provide(t, twoVersions(t).Dir), t.TempDir()
	stored := `{"format": 1, "table": {"name": "local.default.orders", "catalog": "acme", "endpoint": "` + p.URL + `/delta-sharing"},
		"version": 0, "created": "2026-01-01T00:00:00Z", "expires": "2999-01-01T00:00:00Z"}`
	guest := signedIn(t, Options{StateDir: state, Profiles: []string{p.Profile}}).stranger()
	store := func(text string) {
		path := filepath.Join(state, "guest-links", "1bf52a2a4b87f878782e496ca9f880ee.json")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	store(stored)
	table := guest.arrive("GUESTTOKEN").Shared
	expect(t, guest.ask(table, "outline"), http.StatusOK, `"version":0`)
	for text, want := range map[string]string{
		strings.Replace(stored, "2999", "2026", 1): "has expired, on 2026-01-01", strings.Replace(stored, ": 1,", ": 2,", 1): "a newer Lakeglass", stored[:90]: "damaged",
	} {
		store(text)
		expect(t, guest.ask(table, "outline"), http.StatusForbidden, want)
		guest.gets("POST "+arrivalRoute, "GUESTTOKEN", http.StatusForbidden, want)
	}
}
