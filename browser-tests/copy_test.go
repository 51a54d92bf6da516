package browser_test

import (
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// copied returns what an action puts on the clipboard.
func (b *tab) copied(action func()) (text string) {
	b.t.Helper()
	check(b.t, proto.BrowserGrantPermissions{
		BrowserContextID: b.profile,
		Permissions:      []proto.BrowserPermissionType{proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite},
	}.Call(browser))
	b.dismissNotices()
	action()
	b.find(".notice", "Copied")
	b.eval(&text, `() => navigator.clipboard.readText()`)
	return text
}

func (b *tab) cell(text string) *rod.Element { return b.find(shown+"[role=gridcell]", "^"+text+"$") }

// One test, since tabs share the clipboard.
func TestCopyingARange(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.runSQL("SELECT * FROM VALUES (1, 'a|b', -1.50), (2, '=A1', NULL), (3, 'c', 2.25) AS v(id, note, price)")
	b.answer()
	withKeys := func() { b.press(input.ControlLeft, input.KeyC) }
	fromMenu := func(item string) func() {
		return func() {
			b.clickOn(b.cell("=A1"), proto.InputMouseButtonRight)
			b.click("[role=menuitem]", item)
		}
	}

	b.pointAt(b.cell(`a\|b`))
	check(t, b.page.Mouse.Down(proto.InputMouseButtonLeft, 1))
	b.pointAt(b.cell("NULL"))
	check(t, b.page.Mouse.Up(proto.InputMouseButtonLeft, 1))
	equal(t, "TSV", b.copied(withKeys), "a|b\t-1.50\n'=A1\t\n")
	equal(t, "selected", b.texts("[role=gridcell][aria-selected=true]"), []string{"a|b", "-1.50", "=A1", "NULL"})
	equal(t, "CSV", b.copied(fromMenu("Copy as CSV")), "note,price\na|b,-1.50\n'=A1,\n")
	equal(t, "JSON", b.copied(fromMenu("Copy as JSON")), "[\n  {\"note\":\"a|b\",\"price\":-1.50},\n  {\"note\":\"=A1\",\"price\":null}\n]\n")
	equal(t, "Markdown", b.copied(fromMenu("Copy as Markdown")), "| note | price |\n| --- | ---: |\n| a\\|b | -1.50 |\n| =A1 | *NULL* |\n")

	b.clickOn(b.cell("=A1"), proto.InputMouseButtonLeft)
	equal(t, "one cell", b.copied(withKeys), "'=A1")
	b.press(input.ShiftLeft, input.ArrowDown)
	b.press(input.ShiftLeft, input.ArrowLeft)
	equal(t, "by keyboard, unguarded", b.copied(func() {
		b.press(input.ShiftLeft, input.F10)
		b.click("[role=menuitemcheckbox][aria-checked=true]", "Guard against formulas")
		b.click("[role=menuitem]", "Copy as TSV, with names")
	}), "id\tnote\n2\t=A1\n3\tc\n")
	b.click(shown+".grid-body .row-number", "3")
	equal(t, "a row", b.copied(withKeys), "3\tc\t2.25\n")

	b.runSQL("SELECT id FROM orders WHERE id % 2 = 0")
	b.answer()
	b.clickOn(b.find(shown+"[role=gridcell]", ""), proto.InputMouseButtonLeft)
	b.press(input.ControlLeft, input.KeyA)
	all := b.copied(withKeys)
	equal(t, "rows out of sight", all, asCSV(t, ordersFile(t), "SELECT id FROM t WHERE id % 2 = 0"))
	b.press(input.Escape)
	equal(t, "after Escape", b.copied(withKeys), strings.Split(all, "\n")[1])
}
