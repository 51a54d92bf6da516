package explore_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"lakeglass/explore"
)

func TestWorkbookTypes(t *testing.T) {
	for _, name := range []string{"types.xlsx", "types-1904.xlsx", "types-iso.xlsx"} {
		eachWay(t, fixtureOf(t, "xlsx", name), func(l *lab) {
			const want = "id string, zip string, price decimal(3,1), ratio double, paid boolean, day date, at timestamp_ntz, clock time, took string, note string"
			if got := labSchema(l.table); got != want {
				t.Errorf("%s: schema %s", name, got)
			}
			l.expect("SELECT * FROM t",
				"12345678901234567890 01234 1.5 0.3 true 2024-02-29 2024-01-01T23:59:59.5 12:30:00 37:30:00  <a> & _b_ ",
				"NULL 99 -20.0 0.3333333333333333 false 1904-01-02 1999-12-31T00:00:00 00:00:01 00:05:00 é\n😀")
		})
	}
}

func TestWorkbookIsATableForEachSheet(t *testing.T) {
	eachWay(t, fixtureOf(t, "xlsx", "report.xlsx"), func(l *lab) {
		l.expect("SELECT region, units, double, units_1, column5, store FROM t", "north 3 6 NORTH false 00123", "south 40 80 SOUTH true 01640")
		labExpectError(t, errors.New(l.notices("SELECT * FROM t")), `start in row 4, below "Sales by region"`, "the table t_Q1_odd cells; the table t_Lookup.")
		l.expect("SELECT column1, column2 FROM t_Lookup", "north 1", "south 2")
		const odd = "SELECT * FROM `t_Q1_odd cells`"
		l.expect(odd, "1.5 1 1900-01-01 1234567890123457000 a\rb", "n/a #DIV/0! 1900-02-28 7 _x0041_", "2024-03-04 NULL 1900-03-01 0 NULL")
		labExpectError(t, errors.New(l.notices(odd)), "mixed (from A3), failed (from B3)", "more than 15 digits", "saved as 0")
	})
	eachWay(t, fixtureOf(t, "xlsx", "uncomputed.xlsx"), func(l *lab) {
		l.expect("SELECT * FROM t", "1 NULL")
		labExpectError(t, errors.New(l.notices("SELECT * FROM t")), "formulas without a saved value")
	})
}

func TestWorkbookNamesWhatMayBeMisread(t *testing.T) {
	book := excelize.NewFile()
	for at, row := range map[string][]any{
		"A1": {"item", "price", "sold_on", "units", "id"}, "A2": {"tea", "$1234.5", 46085, 2, "17"}, "A4": {"Total:", nil, nil, 2},
	} {
		if err := book.SetSheetRow("Sheet1", at, &row); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	if err := book.Write(&file); err != nil {
		t.Fatal(err)
	}
	eachWay(t, file.Bytes(), func(l *lab) {
		l.expect("SELECT item FROM t", "tea", "Total:")
		notices := l.notices("SELECT * FROM t")
		labExpectError(t, errors.New(notices), "a unit: price ($1234.5).", "1899-12-30: sold_on (46085).", `labelled "Total"`)
		if strings.Contains(notices, "id (") {
			t.Errorf("a false alarm in %q", notices)
		}
		if _, err := l.OpenWith(t.Context(), "kept", "t", map[string]string{"empty-rows": "keep"}); err != nil {
			t.Fatal(err)
		}
		l.expect("SELECT item FROM kept", "tea", "NULL", "Total:")
	})
}

func TestSheetThatIsLargerThanTheCache(t *testing.T) {
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	for row := 1; row <= 400 && err == nil; row++ {
		name, _ := excelize.CoordinatesToCellName(1, row)
		err = sheet.SetRow(name, []any{row, strings.Repeat("x", 30_000)})
	}
	var file bytes.Buffer
	if err := errors.Join(err, sheet.Flush(), book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	l, err := labOfAll(t, explore.Options{Workers: 2, Memory: 40 << 20}, map[string][]byte{"t": file.Bytes()})
	if err != nil {
		t.Fatal(err)
	}
	l.expect("SELECT count(*), sum(column1), sum(length(column2)) FROM t", "400 80200 12000000")
	l.expect("SELECT column1 FROM t LIMIT 1 OFFSET 3", 4)
}

func TestWorkbookXML(t *testing.T) {
	withSheet := func(rows string) []byte {
		parts := unzipped(t, fixtureOf(t, "xlsx", "uncomputed.xlsx"))
		parts["xl/worksheets/sheet1.xml"] = []byte(`<?xml version="1.0"?><x:worksheet xmlns:x="main"><x:sheetData>` + rows + "</x:sheetData></x:worksheet>")
		return zipped(t, parts, true)
	}
	eachWay(t, withSheet(`<x:row><x:c t = 'inlineStr' note="a>b"><x:is><x:t>a&#x20AC;<!-- <c> -->b<![CDATA[<&amp;>]]></x:t><x:rPh><x:t>guide</x:t></x:rPh></x:is></x:c></x:row>
		<x:row/><x:row><x:c><x:v> 1.1000000000000001E+2 </x:v></x:c><x:c/><x:c><x:v>12345678901234567891</x:v></x:c></x:row>`), func(l *lab) {
		l.expect("SELECT `a€b<&amp;>`, column2 FROM t", "110.00000000000001 12345678901234567891")
	})
	whole := fixtureOf(t, "xlsx", "report.xlsx")
	for says, data := range map[string][]byte{
		"cell B1: damaged: there is no shared string 7": withSheet(`<x:row><x:c r="B1" t="s"><x:v>7</x:v></x:c></x:row>`),
		"past the last column":                          withSheet(`<x:row><x:c r="ZZZZ1"><x:v>7</x:v></x:c></x:row>`),
		"cut short":                                     withSheet(`<x:row><x:c><x:v>7</x:v></x:c>`),
		"over the limit of 1":                           withSheet(`<x:row><x:c><x:v>` + strings.Repeat("7", 2<<20) + `</x:v></x:c></x:row>`),
		"every sheet of the workbook is empty":          withSheet(""),
		"not a complete zip":                            whole[:len(whole)/2],
		"with a password":                               []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and more"),
	} {
		labExpectError(t, failureOf(t, data), says)
	}
}
