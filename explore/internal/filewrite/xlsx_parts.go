package filewrite

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

const (
	xmlStart      = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas       = "http://schemas.openxmlformats.org/"
	spreadsheetML = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationships = schemas + "officeDocument/2006/relationships"

	// The header stays in sight.
	sheetStart = xmlStart + `<worksheet ` + spreadsheetML + `><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`
)

const (
	plainStyle = iota
	headerStyle
	// quotedStyle keeps text from becoming a formula when its cell is edited.
	quotedStyle
	firstNumberStyle
)

// styles are the number formats in use.
type styles []string

func (s *styles) add(code string) int {
	if !slices.Contains(*s, code) {
		*s = append(*s, code)
	}
	return firstNumberStyle + slices.Index(*s, code)
}

func (s *styles) forType(t *vector.Type) (style, withFraction int) {
	const mostPlaces = 30
	switch {
	case t.IsInteger() || t.Kind == vector.Decimal && t.Scale <= mostPlaces:
		// The general format would show twelve digits as 1.23E+11.
		return s.add(strings.TrimSuffix("0."+strings.Repeat("0", t.Scale), ".")), plainStyle
	case t.Kind == vector.Date:
		return s.add("yyyy-mm-dd"), plainStyle
	case t.Kind == vector.Time:
		return s.add("hh:mm:ss"), s.add("hh:mm:ss.000")
	case t.Kind == vector.Timestamp:
		zone := ""
		if t.UTC {
			zone = "&quot; UTC&quot;"
		}
		return s.add("yyyy-mm-dd hh:mm:ss" + zone), s.add("yyyy-mm-dd hh:mm:ss.000" + zone)
	}
	return plainStyle, plainStyle
}

func (s styles) xml() string {
	const firstCustomFormat = 164
	const style = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0"%s/>`
	formats, cells := "", fmt.Sprintf(style+style+style, 0, 0, "", 0, 1, ` applyFont="1" quotePrefix="1"`, 0, 0, ` quotePrefix="1"`)
	for i, code := range s {
		formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustomFormat+i, code)
		cells += fmt.Sprintf(style, firstCustomFormat+i, 0, ` applyNumberFormat="1"`)
	}
	if formats != "" {
		formats = fmt.Sprintf(`<numFmts count="%d">%s</numFmts>`, len(s), formats)
	}
	return `<styleSheet ` + spreadsheetML + `>` + formats +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		fmt.Sprintf(`<cellXfs count="%d">%s</cellXfs>`, firstNumberStyle+len(s), cells) +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}

type part struct{ path, content string }

// workbookParts are all but the sheets.
func workbookParts(sheets int, s styles) []part {
	override := func(path, kind string) string {
		return `<Override PartName="/xl/` + path + `" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.` + kind + `+xml"/>`
	}
	link := func(id, kind, path string) string {
		return `<Relationship Id="` + id + `" Type="` + relationships + "/" + kind + `" Target="` + path + `"/>`
	}
	links := func(all string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` + all + `</Relationships>`
	}
	types, linked, listed := override("workbook.xml", "sheet.main")+override("styles.xml", "styles"), link("rId0", "styles", "styles.xml"), ""
	for n := 1; n <= sheets; n++ {
		path, id := fmt.Sprintf("worksheets/sheet%d.xml", n), fmt.Sprint("rId", n)
		types += override(path, "worksheet")
		linked += link(id, "worksheet", path)
		listed += fmt.Sprintf(`<sheet name="Sheet%d" sheetId="%[1]d" r:id="%s"/>`, n, id)
	}
	return []part{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` + types + `</Types>`},
		{"_rels/.rels", links(link("rId1", "officeDocument", "xl/workbook.xml"))},
		// By the program's name, our reader knows that an empty row is one of NULLs.
		{"xl/workbook.xml", `<workbook ` + spreadsheetML + ` xmlns:r="` + relationships + `"><fileVersion appName="Lakeglass"/>` +
			`<bookViews><workbookView/></bookViews><sheets>` + listed + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", links(linked)},
		{"xl/styles.xml", s.xml()},
	}
}
