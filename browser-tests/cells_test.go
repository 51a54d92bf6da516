package browser_test

import (
	"math"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/parquet-go/parquet-go"
)

func (b *tab) viewerText() (text string) {
	b.t.Helper()
	b.find(shown+".viewer pre", ".")
	b.eval(&text, `(shown) => document.querySelector(shown + ".viewer pre").textContent`, shown)
	return text
}

func TestCellsAreExactText(t *testing.T) {
	type detail struct {
		IDs  []int64 `parquet:"ids,list"`
		Note string  `parquet:"note"`
	}
	type row struct {
		Big    int64   `parquet:"big"`
		Text   *string `parquet:"text"`
		Detail detail  `parquet:"detail"`
	}
	const markup = `<img src=x onerror=alert(1)>`
	long := strings.Repeat("0123456789", 500)
	rows := []row{
		{Big: math.MaxInt64, Detail: detail{IDs: []int64{1<<53 + 1, -1}, Note: `a, "b": [c]`}},
		{Text: new("")},
		{Text: new("NULL")},
		{Text: new(markup)},
		{Text: new(long)},
	}
	b := newTab(t)
	s := b.open(writeFile(t, t.TempDir(), "cells.parquet", encode(t, rows)), "cells")
	equal(t, "a 64-bit integer", s.Rows[0][0], "9223372036854775807")
	equal(t, "markup", s.Rows[3][1], markup)

	var looks []string
	b.eval(&looks, `() => [...document.querySelectorAll("[role=gridcell][aria-colindex='2']")].slice(0, 3).map((cell) => cell.className)`)
	equal(t, "NULL, the empty string and the word NULL", looks, []string{"text null", "text empty", "text"})

	b.click(shown+"[role=gridcell]", `{"ids":[9007199254740993`)
	b.click(shown+".viewer button", "JSON")
	equal(t, "the nested value", b.viewerText(), `{
  "ids": [
    9007199254740993,
    -1
  ],
  "note": "a, \"b\": [c]"
}`)

	if len(s.Rows[4][1]) >= len(long) {
		t.Error("the grid holds all of a long cell")
	}
	b.click(shown+"[role=gridcell]", "0123456789")
	b.find(shown+".viewer pre", "^0123456789")
	equal(t, "the long value", b.viewerText(), long)

	check(t, proto.BrowserGrantPermissions{
		BrowserContextID: b.profile,
		Permissions:      []proto.BrowserPermissionType{proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite},
	}.Call(browser))
	b.press(input.ControlLeft, input.KeyC)
	b.find(".notice", "Copied")
	var copied string
	b.eval(&copied, `() => navigator.clipboard.readText()`)
	equal(t, "the clipboard", copied, long)
}

// Whatever a cell shows must come back as a literal that finds that cell.
func TestKeepingAValueFindsItsRow(t *testing.T) {
	type row struct {
		Text    string   `parquet:"it's a name"`
		Single  float32  `parquet:"single"`
		Double  float64  `parquet:"double"`
		Wide    uint64   `parquet:"wide"`
		Money   int64    `parquet:"money,decimal(3:18)"`
		Day     int32    `parquet:"day,date"`
		Instant int64    `parquet:"instant,timestamp(nanosecond)"`
		Clock   int64    `parquet:"clock,time(microsecond)"`
		Bytes   []byte   `parquet:"bytes"`
		UUID    [16]byte `parquet:"uuid,uuid"`
		Flag    bool     `parquet:"flag"`
		Absent  *int32   `parquet:"absent"`
	}
	rows := []row{
		{"a'b\\n%\n", 0.1, math.NaN(), math.MaxUint64, -50, 19_000, 1_700_000_000_123_456_789, 45_000_500_000, []byte{0xab, 0}, [16]byte{1}, true, nil},
		{"a'b\n%\n", 0.2, 1, math.MaxUint64 - 1, -51, 19_001, 1_700_000_000_123_456_788, 45_000_500_001, []byte{0xab}, [16]byte{2}, false, new(int32(1))},
	}
	b := newTab(t)
	b.open(writeFile(t, t.TempDir(), "odd `name.parquet", encode(t, rows)), "odd `name")
	for range parquet.SchemaOf(row{}).Fields() {
		before := b.answer()
		b.press(input.AltLeft, input.ArrowDown)
		b.click("[role=menuitem]", "Keep rows with this value")
		after := b.answer()
		if after.Total != 1 || after.Active != before.Active {
			t.Errorf("%q keeps %d rows and shows %q, want the one with %q", after.Chips, after.Total, after.Active, before.Active)
		}
		b.click(shown+".chips button", "Clear")
		b.answer()
		b.press(input.ArrowRight)
	}
}

func TestTextSearchTakesWildcardsLiterally(t *testing.T) {
	type row struct {
		Text string `parquet:"text"`
	}
	b := newTab(t)
	b.open(writeFile(t, t.TempDir(), "texts.parquet", encode(t, []row{{`x5%_\A`}, {`x50_\a`}, {`x5%0\a`}, {`x5%_a`}})), "texts")
	b.filter("text", "contains, in any case", `5%_\a`)
	equal(t, "matches", b.answer().Rows, [][]string{{`x5%_\A`}})
}
