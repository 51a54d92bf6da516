package browser_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// awaitEqual reads something until it is as wanted.
func awaitEqual[T any](b *tab, what string, read func() T, want T) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); asJSON(read()) != asJSON(want); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s: got %s, want %s", what, asJSON(read()), asJSON(want))
		}
	}
}

// editorTexts are those of the elements that match in the code editor.
func (b *tab) editorTexts(selector string) []string {
	b.t.Helper()
	texts := []string{}
	b.eval(&texts, `(selector) => [...document.getElementById("sql").shadowRoot.querySelectorAll(selector)].map((each) => each.textContent)`, selector)
	return texts
}

// completes types at the cursor, waits for a label at the top of the list, and takes it.
func (b *tab) completes(typed, label string) {
	b.t.Helper()
	b.write(typed)
	awaitEqual(b, "the completion of "+typed, func() []string {
		return b.editorTexts(".cm-tooltip:not(.cm-tooltip-autocomplete-disabled) [aria-selected] .cm-completionLabel")
	}, []string{label})
	b.press(input.Tab)
}

func (b *tab) queryTabs() []string { return b.texts(".query-name") }

// listedQueries are those in the open list of recent or saved ones.
func (b *tab) listedQueries() (texts []string) {
	b.t.Helper()
	b.find(".library", "")
	b.eval(&texts, `() => [...document.querySelectorAll(".library-entry code")].map((each) => each.textContent)`)
	return texts
}

func (b *tab) storedUnder(prefix string) (items []string) {
	b.t.Helper()
	for key, item := range b.stored() {
		if strings.HasPrefix(key, prefix) {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return items
}

func TestEditorLoadsCompletesAndMarksFaults(t *testing.T) {
	type address struct {
		Zip string `parquet:"zip"`
	}
	type customer struct {
		ID   int64   `parquet:"id"`
		Name string  `parquet:"full name"`
		Home address `parquet:"home"`
	}
	b := tabWithLateEditor(t)
	b.open(writeFile(t, t.TempDir(), "customers.parquet", encode(t, []customer{{2, "Ada", address{"0150"}}})), "customers")
	b.click("[role=tab]", "SQL")
	b.writeSQL("SELECT * FROM ")
	b.completes("ord", "orders")
	b.completes(" o JOIN cus", "customers")
	b.completes(" c ON c.i", "id")
	b.completes(" = o.i", "id")
	b.completes(" AND c.ful", "full name")
	b.completes(" = 'Ada' AND home.z", "zip")
	b.completes(" <> cit", "city")
	equal(t, "the statement", b.statement(), "SELECT * FROM orders o JOIN customers c ON c.id = o.id AND c.`full name` = 'Ada' AND home.zip <> city")
	b.press(input.ControlLeft, input.Enter)
	equal(t, "the row", b.answer().Rows[0][:5], []string{"2", "Quito", "703", "2", "Ada"})

	// Only the full engine has this function.
	b.writeSQL("SELECT ")
	b.completes("levensh", "levenshtein")
	b.write("1, 2")
	equal(t, "the call", b.statement(), "SELECT levenshtein(1, 2)")

	// The emoji is four bytes, two UTF-16 units and one character.
	b.writeSQL("SELECT ';🙂é' /* ; */;\nSELECT '🙂' AS é, ctiy FROM orders ")
	b.find(".sql-fault", `no column "ctiy"`)
	equal(t, "what is marked while typing", b.editorTexts(".cm-lintRange-error"), []string{"ctiy"})
	equal(t, "the build", b.build(), "lean")
	b.press(input.ControlLeft, input.Enter)
	b.awaitAlert("ctiy")
	equal(t, "what is marked and selected after a run", append(b.editorTexts(".cm-lintRange-error"), b.selectedSQL()), []string{"ctiy", "ctiy"})
	b.write("42")
	equal(t, "marks after an edit", b.editorTexts(".cm-lintRange-error"), []string{})
	b.press(input.ControlLeft, input.Home)
	b.press(input.ControlLeft, input.Enter)
	b.await("the first statement's row", func(s screen) bool { return s.settled() && asJSON(s.Rows) == `[[";🙂é"]]` })
}

// tabWithLateEditor checks that what is typed while the editor loads can be run, and is kept with its cursor.
func tabWithLateEditor(t *testing.T) *tab {
	t.Helper()
	release := make(chan struct{})
	b := proxiedTab(t, server.URL, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/code-editor") {
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	})
	b.load(server.URL)
	b.open(smallOrders(t), "orders")
	b.click("[role=tab]", "SQL")
	check(t, b.find("#sql textarea", "").SelectAllText())
	b.write("SELECT 13")
	b.press(input.ControlLeft, input.Enter)
	equal(t, "the answer without the editor", b.answer().Rows, [][]string{{"13"}})
	b.press(input.ArrowLeft)
	close(release)
	b.inEditor(".cm-focused")
	b.write("2")
	equal(t, "the statement", b.statement(), "SELECT 123")
	return b
}

func TestQueryTabsHistoryAndSavedQueries(t *testing.T) {
	const first, second = "SELECT count(*) FROM orders WHERE id > :least", "SELECT 'second'"
	b, file := newTab(t), smallOrders(t)
	b.open(file, "orders")
	b.runSQL(first)
	b.awaitAlert(":least")
	b.write("90")
	b.press(input.Enter)
	b.await("the count", func(s screen) bool { return s.settled() && asJSON(s.Rows) == `[["10"]]` })
	b.press(input.ControlLeft, input.KeyS)
	b.write("Late orders")
	b.press(input.Enter)

	b.click("[aria-label='New query tab']", "")
	b.runSQL(second)
	equal(t, "the second tab's rows", b.answer().Rows, [][]string{{"second"}})
	b.awaitFragment("second")
	b.click(".query-name", "Late orders")
	equal(t, "the first tab's rows", b.answer().Rows, [][]string{{"10"}})
	equal(t, "the first tab's text", b.statement(), first)
	b.awaitFragment("parameter=least,90")
	b.travel(-1)
	b.find(".query-name[aria-current=true]", "Query 1")
	equal(t, "the rows after Back", b.answer().Rows, [][]string{{"second"}})

	// A link writes over nothing that was typed, and is not itself kept.
	b.goTo("v=1&table=orders&sql=" + url.QueryEscape("DESCRIBE orders"))
	b.find(shown+".blank", "has not been run")
	equal(t, "tabs", b.queryTabs(), []string{"Late orders", "Query 1", "Query 2"})
	b.load(server.URL)
	b.open(file, "orders")
	b.click("[role=tab]", "SQL")
	equal(t, "tabs after a reload", b.queryTabs(), []string{"Late orders", "Query 1"})
	equal(t, "the text after a reload", b.statement(), second)

	b.click("[aria-label='Close Query 1']", "")
	b.click(".notice button", "Undo")
	equal(t, "the text after Undo", b.statement(), second)
	b.click("[aria-label='Close Late orders']", "")
	b.click(".sql-head button", "Saved")
	b.click(".library-entry", "Late orders")
	b.click("#run-sql", "Run")
	equal(t, "the saved query's rows", b.answer().Rows, [][]string{{"10"}})

	b.click(".sql-head button", "Recent")
	equal(t, "the history", b.listedQueries(), []string{first, second, first})
	b.write("SECOND")
	b.press(input.Enter)
	equal(t, "the statement from the history", b.statement(), second)
	b.click(".sql-head button", "Recent")
	b.click(".library button", "Clear history")
	equal(t, "the history once cleared", len(b.storedUnder("lakeglass.sql.history.")), 0)
}

// Every later release must read this text.
func TestStoredQueriesSurviveOtherPagesAndBadStorage(t *testing.T) {
	const sound = `{"format":1,"name":"Answer","sql":"SELECT :n + 1","parameters":{"n":"41"},"time":1767225600000}`
	unreadable := map[string]string{"lakeglass.sql.saved.later": `{"format":2}`, "lakeglass.sql.tab.cut": `{"format":1,"na`, "lakeglass.sql.history.odd": `null`}
	b := newTab(t)
	b.eval(nil, `(items, sound) => Object.assign(localStorage, items, {"lakeglass.sql.tab.a": sound, "lakeglass.sql.saved.answer": sound})`, unreadable, sound)
	b.query("CREATE VIEW v AS SELECT 1")
	openEditor := func(page *tab) {
		page.click("#tables button", "v")
		page.click("[role=tab]", "SQL")
	}
	b.load(server.URL)
	openEditor(b)
	b.warned("3 stored statements that this release cannot read")
	b.click("#run-sql", "Run")
	equal(t, "the stored tab's answer", b.answer().Rows, [][]string{{"42"}})

	// Both pages write in the same query tab, and neither's text is lost.
	b.writeSQL("SELECT 'one'")
	other := b.sibling(server.URL)
	openEditor(other)
	other.writeSQL("SELECT 'two'")
	awaitEqual(b, "stored tabs", func() int { return len(b.storedUnder("lakeglass.sql.tab.")) }, 3)
	contains(t, strings.Join(b.storedUnder("lakeglass.sql.tab."), ""), "SELECT 'one'", "SELECT 'two'")

	other.dismissAlerts()
	other.press(input.ControlLeft, input.KeyS)
	other.write("Later")
	other.press(input.Enter)
	other.warned("Later was not saved")
	other.fillLocalStorage()
	other.runSQL("SELECT 'longer than what was stored'")
	other.warned("blocked or full")
	equal(t, "an answer with full storage", other.answer().Rows, [][]string{{"longer than what was stored"}})
	for key, item := range unreadable {
		var now string
		other.eval(&now, `(key) => localStorage.getItem(key)`, key)
		equal(t, key, now, item)
	}
}

func TestGuestsQueriesAreNotStored(t *testing.T) {
	own := serve(t, "--access-key", accessKey, "--profile", provide(t).profile)
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	b.expectsRefusals.Store(true)
	b.signIn(own.URL + "#v=1&table=local.default.ledger&more&profile=acme&end")
	b.awaitTable("local.default.ledger")
	link := b.guestLink(false)
	b.runSQL("SELECT 'the owner'")
	b.answer()
	before := b.storedUnder("lakeglass.sql.")
	equal(t, "the owner's tab and run", len(before), 2)

	b.load(link)
	b.awaitTable("local.default.ledger")
	b.runSQL("SELECT 'a guest'")
	b.answer()
	b.click(".sql-head button", "Recent")
	equal(t, "the guest's history", b.listedQueries(), []string{"SELECT 'a guest'"})
	equal(t, "storage", b.storedUnder("lakeglass.sql."), before)
}
