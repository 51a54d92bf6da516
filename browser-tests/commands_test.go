package browser_test

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// command runs the first command that the palette finds for some words.
func (b *tab) command(words string) {
	b.t.Helper()
	b.press(input.ControlLeft, input.KeyK)
	b.find(".palette [role=option]", "")
	b.write(words)
	b.press(input.Enter)
}

// focusedLabel is the label or else the text of what has the focus.
func (b *tab) focusedLabel() (label string) {
	b.t.Helper()
	b.eval(&label, `() => document.activeElement.ariaLabel ?? document.activeElement.textContent`)
	return label
}

func TestPaletteAndTreeWorkByKeyboard(t *testing.T) {
	b := newTab(t)
	b.open(smallOrders(t), "orders")
	b.open(ledger(t, t.TempDir()).dir, "ledger")

	b.command("previous version")
	b.awaitVersion(2)
	b.command("orders")
	b.awaitTable("orders")
	b.press(input.AltLeft, input.Digit3)
	b.find("[role=tab][aria-selected=true]", "Columns")

	b.press(input.ControlLeft, input.KeyK)
	b.find(".palette [role=option][aria-selected=true]", "")
	b.write("no such thing")
	b.find(".palette [role=status]", "No command matches")
	b.press(input.Escape)
	equal(t, "the focus after the palette", b.focusedLabel(), "Columns")
	b.press(input.ShiftLeft, input.Key('?'))
	b.find(".shortcuts dl > div", "^Layout tab(Alt|⌥)6$")
	b.press(input.Escape)

	b.click("#tables button", "orders")
	for _, key := range []input.Key{input.ArrowDown, input.ArrowRight, input.ArrowRight, input.End} {
		b.press(key)
	}
	b.find("[aria-label='Columns of ledger']", "^id bigintcity stringunits int$")
	b.press(input.Enter)
	b.await("that column of that table", func(s screen) bool {
		return s.Table == "ledger" && s.settled() && len(s.Rows) > 0 && s.Active == s.Rows[0][2]
	})
	b.click("#tables button", "ledger")
	b.press(input.ArrowLeft)
	b.find("[aria-label='Columns of ledger'][aria-expanded=false]", "")
	b.press(input.Delete)
	b.awaitListed("orders")
	contains(t, b.focusedLabel(), "orders")
}
