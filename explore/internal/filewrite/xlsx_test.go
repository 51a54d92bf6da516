//go:build !js

package filewrite

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/vector"
)

// sheetsOf writes a column named c, and returns each sheet's cells as "type:content".
func sheetsOf(t *testing.T, sheetRows int, values ...vector.Scalar) (sheets [][]string, notices []string) {
	t.Helper()
	v := vector.New(values[0].Type)
	for _, value := range values {
		v.Append(value)
	}
	var file bytes.Buffer
	writer, _ := newWorkbook(&file, []vector.Field{{Name: "c", Type: v.Type}})
	book := writer.(*workbook)
	book.sheetRows = sheetRows
	err := errors.Join(book.Write(t.Context(), &vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}}), book.Close())
	archive, zipErr := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err = errors.Join(err, zipErr); err != nil {
		t.Fatal(err)
	}
	for n := 1; ; n++ {
		part, err := archive.Open(fmt.Sprintf("xl/worksheets/sheet%d.xml", n))
		if err != nil {
			return sheets, book.notices()
		}
		var sheet struct {
			Cells []struct {
				Type   string `xml:"t,attr"`
				Number string `xml:"v"`
				Text   string `xml:"is>t"`
			} `xml:"sheetData>row>c"`
		}
		if err := xml.NewDecoder(part).Decode(&sheet); err != nil {
			t.Fatal(err)
		}
		var cells []string
		for _, c := range sheet.Cells {
			cells = append(cells, c.Type+":"+c.Number+c.Text)
		}
		sheets = append(sheets, cells)
	}
}

func TestCellsAreTypedOrReported(t *testing.T) {
	of := func(t *vector.Type, n int64) vector.Scalar { return vector.Scalar{Type: t, Int: n} }
	float := func(f float64) vector.Scalar { return vector.Scalar{Type: vector.Of(vector.Float64), Float: f} }
	date, micros := vector.Of(vector.Date), vector.TimestampOf(vector.Micros, true)
	for _, c := range []struct {
		value        vector.Scalar
		cell, notice string
	}{
		{vector.BooleanOf(true), "b:1", ""},
		{vector.Int64Of(-999_999_999_999_999), ":-999999999999999", ""},
		{vector.Int64Of(1_000_000_000_000_001), "inlineStr:1000000000000001", "keeps 15 digits"},
		{of(vector.DecimalOf(18, 17), 15e16), ":1.50000000000000000", ""},
		{of(vector.DecimalOf(18, 17), 15e16+1), "inlineStr:1.50000000000000001", "keeps 15 digits"},
		{float(0.5), ":0.5", ""},
		{float(0.30000000000000004), ":0.30000000000000004", "shows 15 digits"},
		{float(math.NaN()), "inlineStr:NaN", "no NaN"},
		{float(5e-324), "inlineStr:5e-324", "no NaN"},
		{of(date, 0), ":25569", ""},
		{of(date, -25508), ":61", ""},
		{of(date, -25509), "inlineStr:1900-02-28", "March 1900"},
		{of(date, 2932897), "inlineStr:+10000-01-01", "March 1900"},
		{of(micros, -6*3600e6), ":25568.75", ""},
		{of(micros, 1), "inlineStr:1970-01-01T00:00:00.000001Z", "milliseconds"},
		{of(vector.Of(vector.Time), 12*3600e9), ":0.5", ""},
		{vector.StringOf("007"), "inlineStr:007", ""},
		{vector.StringOf("=A1&\"<\r\n\x01_x0041_"), "inlineStr:=A1&\"<\r\n_x0001__x005F_x0041_", ""},
	} {
		sheets, notices := sheetsOf(t, excelRows, c.value)
		notice := strings.Join(notices, "")
		if sheets[0][1] != c.cell || (notice == "") != (c.notice == "") || !strings.Contains(notice, c.notice) {
			t.Errorf("got %q and %q, want %q and %q", sheets[0][1], notice, c.cell, c.notice)
		}
	}
}

func TestRowsPastTheLimitGoOnAnotherSheet(t *testing.T) {
	sheets, notices := sheetsOf(t, 3, vector.Int64Of(1), vector.Int64Of(2), vector.Int64Of(3))
	if want := [][]string{{"inlineStr:c", ":1", ":2"}, {"inlineStr:c", ":3"}}; !slices.EqualFunc(sheets, want, slices.Equal) {
		t.Errorf("got %q", sheets)
	}
	if want := "An Excel sheet holds 2 rows under its header, so the 3 rows take 2 sheets."; !slices.Equal(notices, []string{want}) {
		t.Errorf("got %q", notices)
	}
	if got := columnLetters(excelColumns - 1); got != "XFD" {
		t.Errorf("the last column is %s", got)
	}
}
