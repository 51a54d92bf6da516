package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

// patience bounds a wait only so that a hang fails. No test measures speed.
const patience = 5 * time.Minute

// shown scopes a selector to the view in front.
const shown = "[role=tabpanel]:not([hidden]) "

// A tab is the page in a profile of its own. Any console error fails its test.
type tab struct {
	t       *testing.T
	page    *rod.Page
	profile proto.BrowserBrowserContextID
	// expectsRefusals lets the server answer with an error status, which the console would report.
	expectsRefusals atomic.Bool
	// expectsBlocks lets a request fail altogether, as one does that CORS forbids.
	expectsBlocks atomic.Bool
	// allowOfflineCopy gives later documents their service worker back. Its download would burden every other test.
	allowOfflineCopy func() error
}

func newTab(t *testing.T) *tab {
	t.Helper()
	return openTab(t, server.URL, proto.TargetCreateBrowserContext{})
}

func openTab(t *testing.T, url string, options proto.TargetCreateBrowserContext) *tab {
	t.Helper()
	b := blankTab(t, options)
	b.load(url)
	return b
}

func blankTab(t *testing.T, options proto.TargetCreateBrowserContext) *tab {
	t.Helper()
	profile, err := options.Call(browser)
	check(t, err)
	t.Cleanup(func() {
		check(t, proto.TargetDisposeBrowserContext{BrowserContextID: profile.BrowserContextID}.Call(browser))
	})
	return tabIn(t, profile.BrowserContextID)
}

// sibling opens the page in another tab of the same profile.
func (b *tab) sibling(address string) *tab {
	b.t.Helper()
	other := tabIn(b.t, b.profile)
	other.load(address)
	return other
}

func tabIn(t *testing.T, profile proto.BrowserBrowserContextID) *tab {
	t.Helper()
	inProfile := *browser.Browser
	inProfile.BrowserContextID = profile
	page, err := inProfile.Page(proto.TargetCreateTarget{})
	check(t, err)

	b := &tab{t: t, page: page, profile: profile}
	b.failOnConsoleErrors()
	b.allowOfflineCopy, err = page.EvalOnNewDocument(`delete Navigator.prototype.serviceWorker`)
	check(t, err)
	check(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1360, Height: 820, DeviceScaleFactor: 1}))
	return b
}

// load opens an address in a new document, even if only its fragment differs.
func (b *tab) load(address string) {
	b.t.Helper()
	check(b.t, b.page.Navigate("about:blank"))
	check(b.t, b.page.Navigate(address))
	check(b.t, b.page.WaitLoad())
	b.eval(nil, `() => lakeglass.ready`)
}

// leaveBy does what makes the page load another document, and waits for that one. A look at the old one could be cut off.
func (b *tab) leaveBy(action func()) {
	b.t.Helper()
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	loaded := page.WaitEvent(&proto.PageLoadEventFired{})
	action()
	loaded()
	b.eval(nil, `() => lakeglass.ready`)
}

// The log also gets what workers print, failed requests and breaches of the CSP.
func (b *tab) failOnConsoleErrors() {
	t, page := b.t, b.page
	ctx, stop := context.WithCancel(context.Background())
	listen := page.Context(ctx).EachEvent(
		func(e *proto.RuntimeExceptionThrown) { t.Errorf("uncaught: %s", asJSON(e.ExceptionDetails)) },
		func(e *proto.RuntimeConsoleAPICalled) {
			if e.Type == proto.RuntimeConsoleAPICalledTypeError {
				t.Errorf("console: %s", asJSON(e.Args))
			}
		},
		func(e *proto.LogEntryAdded) {
			expected := b.expectsRefusals.Load() && strings.Contains(e.Entry.Text, "the server responded with a status of")
			expected = expected || b.expectsBlocks.Load() && (strings.Contains(e.Entry.Text, "CORS policy") || strings.Contains(e.Entry.Text, "net::ERR_"))
			if e.Entry.Level == proto.LogLogEntryLevelError && !expected {
				t.Errorf("log: %s (%s)", e.Entry.Text, e.Entry.URL)
			}
		},
	)
	done := make(chan struct{})
	go func() { listen(); close(done) }()
	t.Cleanup(func() { stop(); <-done })
}

// eval calls a function in the page and decodes what it gives into result, unless that is nil.
func (b *tab) eval(result any, function string, arguments ...any) {
	b.t.Helper()
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	value, err := page.Eval(function, arguments...)
	check(b.t, err)
	if result != nil {
		check(b.t, json.Unmarshal([]byte(value.Value.JSON("", "")), result))
	}
}

func (b *tab) query(sql string) (result struct {
	Rows    [][]string
	Notices []string
	Stats   struct {
		BytesRead, BytesDownloaded, BytesSaved int64
		FromMetadata                           bool
	}
},
) {
	b.t.Helper()
	b.eval(&result, `sql => lakeglass.query(sql)`, sql)
	return result
}

func (b *tab) drop(paths ...string) {
	b.t.Helper()
	check(b.t, harness.Drop(b.page, paths...))
}

// open drops a file or folder and waits for the rows of the table it makes.
func (b *tab) open(path, table string) screen {
	b.t.Helper()
	b.drop(path)
	return b.awaitTable(table)
}

// find waits for an element that is laid out and whose text matches a pattern.
func (b *tab) find(selector, pattern string) *rod.Element {
	b.t.Helper()
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	found, err := page.ElementByJS(rod.Eval(`(selector, pattern) => [...document.querySelectorAll(selector)].find(
		(each) => each.checkVisibility({visibilityProperty: true}) && new RegExp(pattern).test(each.textContent.trim())) ?? null`, selector, pattern))
	if err != nil {
		b.t.Fatalf("found no %s with text %s: %v\n%s", selector, pattern, err, asJSON(b.look()))
	}
	return found.Context(b.page.GetContext())
}

func (b *tab) box(target *rod.Element) *proto.DOMRect {
	b.t.Helper()
	box := b.boxIfShown(target)
	if box == nil {
		b.t.Fatalf("%v is no longer on the page", target)
	}
	return box
}

func (b *tab) boxIfShown(target *rod.Element) *proto.DOMRect {
	b.t.Helper()
	// The page paints the result of the last action in the next frame, and things may move then.
	b.eval(nil, `() => new Promise(requestAnimationFrame)`)
	shape, err := target.Shape()
	check(b.t, err)
	return shape.Box()
}

// clickFound looks again if a redraw, as when a count arrives, replaced the element after it was found.
func (b *tab) clickFound(find func() *rod.Element) {
	b.t.Helper()
	const redraws = 3
	for range redraws {
		if box := b.boxIfShown(find()); box != nil {
			check(b.t, b.page.Mouse.MoveTo(middleOf(box)))
			check(b.t, b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
			return
		}
	}
	b.t.Fatalf("%v is replaced before it can be clicked", find())
}

func middleOf(box *proto.DOMRect) proto.Point {
	return proto.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2}
}

func (b *tab) pointAt(target *rod.Element) {
	b.t.Helper()
	check(b.t, b.page.Mouse.MoveTo(middleOf(b.box(target))))
}

func (b *tab) clickOn(target *rod.Element, button proto.InputMouseButton) {
	b.t.Helper()
	b.pointAt(target)
	check(b.t, b.page.Mouse.Click(button, 1))
}

// click clicks the element whose text starts with text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.clickFound(func() *rod.Element { return b.find(selector, "^"+regexp.QuoteMeta(text)) })
}

// reach scrolls to the element whose text starts with a pattern, and clicks it.
func (b *tab) reach(selector, pattern string) {
	b.t.Helper()
	b.clickFound(func() *rod.Element {
		target := b.find(selector, "^"+pattern)
		check(b.t, target.WaitStableRAF())
		b.eval(nil, `(target) => target.scrollIntoViewIfNeeded()`, target.Object)
		return target
	})
}

// press presses the keys in order and then lets them all go.
func (b *tab) press(keys ...input.Key) {
	b.t.Helper()
	check(b.t, b.page.KeyActions().Press(keys...).Do())
}

func (b *tab) write(text string) {
	b.t.Helper()
	check(b.t, b.page.InsertText(text))
}

func (b *tab) header(column string) *rod.Element {
	b.t.Helper()
	return b.find(shown+"[role=columnheader]", "^"+regexp.QuoteMeta(column)+`\d? `)
}

func (b *tab) sortBy(column string) {
	b.t.Helper()
	// The middle of a header may lie on its chart, where a click filters.
	name, err := b.header(column).Element(".name")
	check(b.t, err)
	b.clickOn(name, proto.InputMouseButtonLeft)
}

func (b *tab) columnMenu(column, item string) {
	b.t.Helper()
	opener, err := b.header(column).Element("button")
	check(b.t, err)
	b.clickOn(opener, proto.InputMouseButtonLeft)
	b.click("[role=menuitem]", item)
}

func (b *tab) filter(column, condition string, values ...string) {
	b.t.Helper()
	b.columnMenu(column, "Filter")
	check(b.t, b.find(".filter-editor select", "").Select([]string{"^" + condition + "$"}, true, rod.SelectorTypeRegex))
	for _, value := range values {
		b.press(input.Tab)
		b.write(value)
	}
	b.click(".filter-editor button", "Apply")
}

func (b *tab) runSQL(sql string) {
	b.t.Helper()
	b.click("[role=tab]", "SQL")
	b.writeSQL(sql)
	b.press(input.ControlLeft, input.Enter)
}

// inEditor waits for an element in the code editor's shadow root.
func (b *tab) inEditor(selector string) *rod.Element {
	b.t.Helper()
	b.find("#sql", "")
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	found, err := page.ElementByJS(rod.Eval(`(selector) => document.getElementById("sql").shadowRoot?.querySelector(selector) ?? null`, selector))
	check(b.t, err)
	return found.Context(b.page.GetContext())
}

// writeSQL replaces all the text in the SQL editor.
func (b *tab) writeSQL(sql string) {
	b.t.Helper()
	_, err := b.inEditor(".cm-content").Eval(`() => this.focus()`)
	check(b.t, err)
	b.press(input.ControlLeft, input.KeyA)
	b.write(sql)
}

// statement is all the text in the SQL editor.
func (b *tab) statement() (text string) {
	b.t.Helper()
	lines, err := b.inEditor(".cm-content").Eval(`() => [...this.children].map((line) => line.querySelector(".cm-placeholder") ? "" : line.textContent).join("\n")`)
	check(b.t, err)
	return lines.Value.Str()
}

// selectedSQL is the text that is selected in the SQL editor.
func (b *tab) selectedSQL() (text string) {
	b.t.Helper()
	b.eval(&text, `() => document.getElementById("sql").shadowRoot.getSelection().toString()`)
	return text
}

func (b *tab) goToRow(row int) {
	b.t.Helper()
	b.click(shown+"[aria-label='Go to row']", "")
	b.write(fmt.Sprint(row))
	b.press(input.Enter)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %s, want %s", what, asJSON(got), asJSON(want))
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}
