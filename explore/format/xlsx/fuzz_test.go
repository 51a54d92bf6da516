package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/textfile"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	workbookPart = "xl/workbook.xml"
	sheetPart    = "xl/worksheets/sheet1.xml"
	stringsPart  = "xl/sharedStrings.xml"
	stylesPart   = "xl/styles.xml"
)

// partsOf leaves out the parts of a fixture that are never read.
func partsOf(t testing.TB, name string) map[string][]byte {
	data := testenv.ReadFile(t, "testdata", name)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	parts := map[string][]byte{}
	for _, member := range archive.File {
		if !strings.HasPrefix(member.Name, "docProps/") && !strings.HasPrefix(member.Name, "xl/theme/") {
			parts[member.Name], err = fs.ReadFile(archive, member.Name)
			must(t, err)
		}
	}
	return parts
}

// oneSheet is a workbook that lists only sheetPart, and has shared strings.
func oneSheet(t testing.TB) map[string][]byte {
	parts := partsOf(t, "report.xlsx")
	maps.DeleteFunc(parts, func(name string, _ []byte) bool {
		return strings.HasPrefix(name, "xl/worksheets/") && name != sheetPart
	})
	parts[workbookPart] = partsOf(t, "types.xlsx")[workbookPart]
	return parts
}

// zipped stores a workbook with some of its parts replaced.
func zipped(t testing.TB, parts, replaced map[string][]byte) []byte {
	parts = maps.Clone(parts)
	maps.Copy(parts, replaced)
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, part := range parts {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = member.Write(part)
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

// FuzzWorkbook changes the XML, since a change to the zip would only fail its checksum.
func FuzzWorkbook(f *testing.F) {
	around, report := oneSheet(f), partsOf(f, "report.xlsx")
	for _, name := range []string{"types.xlsx", "types-1904.xlsx", "types-iso.xlsx", "uncomputed.xlsx"} {
		parts := partsOf(f, name)
		f.Add(parts[workbookPart], parts[sheetPart], parts[stringsPart], parts[stylesPart])
	}
	for _, name := range slices.Sorted(maps.Keys(report)) {
		if strings.HasPrefix(name, "xl/worksheets/sheet") {
			f.Add(around[workbookPart], report[name], report[stringsPart], report[stylesPart])
		}
	}
	f.Fuzz(func(t *testing.T, book, sheet, shared, styles []byte) {
		data := zipped(t, around, map[string][]byte{workbookPart: book, sheetPart: sheet, stringsPart: shared, stylesPart: styles})
		if err := formattest.Exercise(t, New(), data); errors.Is(err, textfile.ErrChanged) {
			t.Errorf("the survey passed what cannot be read: %v", err)
		}
	})
}
