package csv_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"lakeglass/explore"
	"lakeglass/explore/internal/textfile"
)

const (
	all = "SELECT * FROM t"

	clean = "zip,name,day,amount\n01234,Zoë,2026-03-04,1234.50\n99501,\"Ruiz, \"\"Ana\"\"\",2026-03-17,-2.25\n60601,,2026-12-25,\n"
	rows  = "zip string|name string|day date|amount decimal(6,2)\n01234|Zoë|2026-03-04|1234.50\n99501|Ruiz, \"Ana\"|2026-03-17|-2.25\n60601|∅|2026-12-25|∅"
)

func saved(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	for name, c := range map[string]struct{ content, notice string }{
		"clean":              {content: clean},
		"CRLF and BOM":       {content: "\ufeff" + saved("\n", "\r\n")},
		"CR":                 {content: saved("\n", "\r")},
		"mixed line ends":    {content: saved("50\n", "50\r\n")},
		"no last line end":   {content: strings.TrimSuffix(clean, "\n")},
		"empty lines":        {content: "\n" + saved("50\n", "50\n\n  \n") + "\n\n"},
		"tabs":               {content: saved(", ", ", ", ",", "\t")},
		"pipes":              {content: saved(", ", ", ", ",", "|")},
		"German":             {content: saved(", ", ", ", ",", ";", "1234.50", "1.234,50", ".", ",", "2026-03-04", "04.03.2026", "2026-03-17", "17.03.2026")},
		"American":           {content: saved("1234.50", `"1,234.50"`, "2026-03-04", "3/4/2026", "2026-03-17", "3/17/2026")},
		"Excel's sep line":   {content: "sep=;\n" + saved(", ", ", ", ",", ";")},
		"spaces":             {content: saved(", ", ", ", ",", ", ")},
		"delimiter at ends":  {content: saved("\n", ",\n")},
		"and not the header": {content: saved("amount\n", "amount\n", "\n", ",\n")},
		"backslashes":        {content: saved(`""Ana""`, `\"Ana\"`)},
		"single quotes":      {content: saved(`"Ruiz, ""Ana"""`, `'Ruiz, "Ana"'`)},
		"all in quotes": {content: `"zip","name","day","amount"` + "\n" + `"01234","Zoë","2026-03-04","1234.50"` + "\n" +
			`"99501","Ruiz, ""Ana""","2026-03-17","-2.25"` + "\n" + `"60601","","2026-12-25",""`},
		"UTF-16LE":      {content: encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), saved(", ", ", ", ",", "\t", "\n", "\r\n"))},
		"UTF-16BE":      {content: encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean)},
		"gzip in two":   {content: gzipped(clean[:30]) + gzipped(clean[30:])},
		"Zstandard":     {content: zstandard(clean)},
		"Windows-1252":  {encoded(charmap.Windows1252, clean), "Windows-1252"},
		"title":         {"Sales, by day\n\n" + clean, `line 3, below "Sales by day"`},
		"padded title":  {"Sales,,,\n,,,\n" + clean, "line 3"},
		"comments":      {"# from: us\n# to: you\n" + clean, "line 3"},
		"groups":        {"Who,,What,\n" + clean, "line 2"},
		"bare commas":   {saved("\n", "\r\n") + ",,,\r\n,,,\r\n", "every field is empty"},
		"unclosed note": {"\"Sales\" by day\n" + clean, "line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			// The name says nothing, so the content has to.
			openFiles(t, explore.Options{}, textfile.DefaultSizes(), nil, map[string]string{"data": c.content}).expect(all, rows, c.notice)
		})
	}
}

func TestDoubtsAreToldAndOptionsSettleThem(t *testing.T) {
	for _, c := range []struct {
		content      string
		chosen       options
		want, notice string
	}{
		{"d,n\n03/04/2026,1\n", nil, "d string|n bigint\n03/04/2026|1", "day or the month comes first in 03/04/2026"},
		{"d,n\n03/04/2026,1\n", options{"dates": "dmy"}, "d date|n bigint\n2026-04-03|1", ""},
		{"a,b\n03/04/2026,03/14/2026\n", nil, "a date|b date\n2026-03-04|2026-03-14", "read as mdy"},
		{"a;b\n1.234;x\n", nil, "a string|b string\n1.234|x", "decimals or thousands"},
		{"a;b\n1.234;x\n", options{"decimal": "point"}, "a decimal(4,3)|b string\n1.234|x", ""},
		{"a;b\n1.234;0,5\n", nil, "a bigint|b decimal(2,1)\n1234|0.5", "with a decimal comma"},
		{"a\tb\n1.234\tx\n", nil, "a decimal(4,3)|b string\n1.234|x", "with a decimal point"},
		{"a,b\n$5.50,x\n7 %,y\n", nil, "a string|b string\n$5.50|x\n7 %|y", "have a unit"},
		{"due_date,b\n46085,x\n", nil, "due_date bigint|b string\n46085|x", "serial numbers"},
		{"a,b\n1.234,x\n", nil, "a decimal(4,3)|b string\n1.234|x", ""},
		{"a,b\n\"1,234\",x\n", nil, "a bigint|b string\n1234|x", "with a decimal point"},
		{"amount\n1,5\n2,25\n", nil, "amount decimal(3,2)\n1.50\n2.25", ""},
		{"a,b\n1,2\n", options{"type:A": "text"}, "a bigint|b bigint\n1|2", `no column "A"`},
		{"a,b\n1,2\nNA,3\n4,5\n", nil, "a string|b bigint\n1|2\nNA|3\n4|5", `"NA" is not like`},
		{"a,b\n1,NA\nNA,\"NA\"\n", options{"null": "NA"}, "a bigint|b string\n1|∅\n∅|NA", ""},
		{"1,x\n2,y\n", nil, "column1 bigint|column2 string\n1|x\n2|y", "line 1 was taken to be a row"},
		{"1,x\n2,y\n", options{"header": "yes"}, "1 bigint|x string\n2|y", ""},
		{"land,2020,2021\nPeru,1,2\n", nil, "land string|2020 bigint|2021 bigint\nPeru|1|2", "taken to be the header"},
		{",a\n0,x\n", nil, "column1 bigint|a string\n0|x", ""},
		{"a,a\nx,\"\"\n", nil, "a string|a_1 string\nx|", ""},
		{"a,b\n", nil, "a string|b string", ""},
		{"a\n1\n\n2\n", nil, "a bigint\n1\n∅\n2", "empty lines are NULL"},
		{"a,b\n1,2\n,\n\n", nil, "a bigint|b bigint\n1|2\n∅|∅", "are rows of NULLs"},
		{"a,b\n1,2\n,\n", options{"empty-rows": "skip"}, "a bigint|b bigint\n1|2", "were left out"},
		{"a;b\n1;2\n;\n", options{"empty-rows": "keep"}, "a bigint|b bigint\n1|2\n∅|∅", "are rows of NULLs"},
		{"a,b\nx,1\nTotal,1\n", nil, "a string|b bigint\nx|1\nTotal|1", `labelled "Total"`},
		{"a,b;c\nx,y;z\n", nil, "a,b string|c string\nx,y|z", "comma fits too"},
		{"a,b;c\nx,y;z\n", options{"delimiter": ","}, "a string|b;c string\nx|y;z", ""},
		{"a,b\nx,y\nc,d\n1,2\n", options{"skip": "2", "type:d": "text"}, "c bigint|d string\n1|2", ""},
		{"a,b\n5\" disk, x \n\"two\nlines\",y\n", nil, "a string|b string\n5\" disk| x \ntwo\nlines|y", ""},
		{"a\tb\n\"No\" she said\t1\n", nil, "a string|b bigint\n\"No\" she said|1", ""},
	} {
		open(t, c.content, c.chosen).expect(all, c.want, c.notice)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for content, part := range map[string]string{
		"a,b\n1,\"x\ny\"\n2,x,y\n3,z\n": `t.csv: line 4 has 3 fields where the table has 2: "2,x,y"`,
		"a,b,c\n1,2\n3,4\n":             "line 2 has 2 fields where the table has 3",
		"a,b\nx,y,z\nu,v,w\n":           "line 2 has 3 fields where the table has 2",
		"a,b\n1,x\n2,\"y\n3,z\n":        "line 3 has a quote that is never closed",
		"a,b\n1,x\n2,\"y\"z\n":          "line 3 has text after a closing quote",
		"<!DOCTYPE html>\n<p>a,b":       "HTML",
		"\x00\x01\x02\x00\x00\x03":      "not text",
		"\n\n":                          "only empty lines",
		gzipped(clean)[:40]:             "gzip data is cut short",
		gzipped(clean)[:60] + "garbage" + gzipped(clean)[67:]: "gzip data is",
	} {
		open(t, content, nil).expectFailure(part)
	}
	open(t, clean, options{"dates": "dym"}).expectFailure("must be one of dmy, mdy, ymd")
	prose := map[string]string{"notes.txt": "Dear all, hello.\nWell, goodbye.\n"}
	openFiles(t, explore.Options{}, textfile.DefaultSizes(), nil, prose).expectFailure("not a table")
}

func TestFilesThatDisagreeKeepTheirSpelling(t *testing.T) {
	files := map[string]string{"a.csv": "id,n,e\n1.50,1,\n+2,2,\n", "b.csv": "id;n;e\n007;0,5;3\n"}
	openFiles(t, explore.Options{}, textfile.DefaultSizes(), nil, files).
		expect(all, "id string|n decimal(21,1)|e bigint\n1.50|1.0|∅\n+2|2.0|∅\n007|0.5|3", "")
}
