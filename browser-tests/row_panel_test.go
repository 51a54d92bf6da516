package browser_test

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

func TestRowPanelShowsEachKindOfValueAndItsFile(t *testing.T) {
	type picture struct {
		Bytes []byte  `parquet:"bytes"`
		IDs   []int64 `parquet:"ids,list"`
		Note  string  `parquet:"note"`
	}
	type row struct {
		ID      int32   `parquet:"id"`
		Blob    []byte  `parquet:"blob"`
		Picture picture `parquet:"picture"`
	}
	var drawn bytes.Buffer
	check(t, png.Encode(&drawn, image.NewGray(image.Rect(0, 0, 7, 5))))
	dir := filepath.Join(t.TempDir(), "media")
	writeFile(t, dir, "a.parquet", encode(t, []row{{ID: 1, Blob: []byte("héllo")}, {ID: 3, Blob: drawn.Bytes()[:20]}}))
	writeFile(t, dir, "b.parquet", encode(t, []row{{ID: 2}, {ID: 4, Blob: drawn.Bytes(), Picture: picture{drawn.Bytes(), []int64{1<<53 + 1}, `"a": [<b>, \`}}}))
	b := newTab(t)
	b.open(dir, "media")
	b.columnMenu("id", "Sort descending")
	b.answer()
	inPanel := func(selector, pattern string) { b.find(shown+".viewer "+selector, pattern) }

	b.click(shown+"[aria-label='Row panel']", "")
	inPanel(".row-origin", `^Row 2 of .*b\.parquet$`)
	b.click(shown+".field-head", "picture")
	inPanel(".json-tree figcaption", "^PNG, 7 × 5$")
	equal(t, "the keys", b.texts(".json-tree .json-key"), []string{"bytes", "ids", "note"})
	equal(t, "a number past 2^53", b.texts(".json-tree .json-number"), []string{"9007199254740993"})
	equal(t, "a string full of punctuation", b.texts(".json-tree .json-string")[1], `"\"a\": [<b>, \\"`)

	b.click(shown+".field-head", "blob")
	inPanel(".value-body > figure", "^PNG, 7 × 5$")
	b.click(shown+"[aria-label='Next row']", "")
	inPanel("figcaption", "cannot be drawn")
	inPanel(".row-origin", `^Row 2 of .*a\.parquet$`)
	b.click(shown+".viewer button", "Hex")
	inPanel("pre", "^0000  89 50 4e 47 0d 0a 1a 0a  ·PNG····\n0008 ")

	b.click(shown+"[role=gridcell]", "68c3a9")
	inPanel(".row-origin", `^Row 1 of .*a\.parquet$`)
	b.click(shown+".viewer button", "Text")
	inPanel("pre", "^héllo$")
	b.press(input.Escape)
	b.find(shown+"[aria-label='Row panel'][aria-pressed=false]", "")
}
