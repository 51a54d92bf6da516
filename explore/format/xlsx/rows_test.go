package xlsx

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

func TestWhatFollowsTheCellsIsNoData(t *testing.T) {
	const after = `<controls><control><controlPr><anchor><from><xdr:col>3</xdr:col><xdr:row>1</xdr:row></from></anchor></controlPr></control></controls>` +
		`<extLst><ext><x14:dataValidations><x14:dataValidation><x14:formula1><xm:f>Lists!A1:A3</xm:f></x14:formula1></x14:dataValidation></x14:dataValidations></ext></extLst>`
	open := func(cells string) (source.TextFile, error) {
		data := zipped(t, oneSheet(t), map[string][]byte{sheetPart: []byte("<worksheet>" + cells + after + "</worksheet>")})
		return format{}.Sniff(t.Context(), testenv.Reader(data), source.Options{"header": "no", "empty-rows": "keep"})
	}
	file, err := open("<sheetData><row><c><v>1</v></c></row><row><c><v>2</v></c></row></sheetData>")
	must(t, err)
	if _, rows := source.CountRows(file); rows != 2 {
		t.Errorf("got %d rows, want 2", rows)
	}
	if _, err := open("<sheetData/>"); err == nil || !strings.Contains(err.Error(), "every sheet of the workbook is empty") {
		t.Errorf("a sheet without cells gave %v", err)
	}
}
