package xlsx

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/table/folder"
)

func sheetOf(rows string) []byte {
	return []byte("<worksheet><sheetData>" + rows + "</sheetData></worksheet>")
}

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	parts := oneSheet(t)
	withSheet := func(rows string) []byte {
		return zipped(t, parts, map[string][]byte{sheetPart: sheetOf(rows), stringsPart: []byte("<sst><si><t>" + strings.Repeat("x", 500_000) + "</t></si></sst>")})
	}
	const shared = `<c t="s"><v>0</v></c>`
	sheets := "<workbook>" + strings.Repeat(`<sheet name="a" r:id="rId1"/>`, filelimit.Tables+1) + "</workbook>"
	formattest.Refuses(t, map[string]formattest.Hostile{
		"sheets": {Data: zipped(t, parts, map[string][]byte{workbookPart: []byte(sheets)}), Want: "it has more sheets than the limit of 10000"},
		// The row has to grow to the limit before it is over it.
		"row":            {Data: withSheet("<row>" + strings.Repeat(shared, mostColumns) + "</row>"), Want: "which is over the limit of 64.0 MiB", Allowed: 6 * filelimit.Record},
		"cell":           {Data: withSheet(`<row><c><is>` + strings.Repeat("<r><t>"+strings.Repeat("x", 1000)+"</t></r>", 1100) + "</is></c></row>"), Want: "over the limit of 1.0 MiB"},
		"ends of rows":   {Data: withSheet("<row>" + shared + "</row>" + strings.Repeat("<a></row>", 5000)), Want: "after row 1, a row ends that has not started"},
		"cell of no row": {Data: withSheet("<row></row>" + shared), Want: "after row 1, a cell lies outside any row"},
	}, New(), folder.New())
}
