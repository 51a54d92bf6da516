//go:build !js

package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// query runs a statement, in which t is the table at path if there is one.
func query(t *testing.T, path, statement string) *explore.Result {
	t.Helper()
	session := explore.NewSession(explore.Options{}, connectors.With(disk.New())...)
	t.Cleanup(session.Close)
	if path != "" {
		_, err := session.Open(t.Context(), "t", path)
		check(t, err)
	}
	result, err := session.Query(t.Context(), statement)
	check(t, err)
	return result
}

// cells has a line for each row, in which NULL is apart from all text.
func cells(t *testing.T, result *explore.Result) (lines []string) {
	t.Helper()
	columns := len(result.Columns())
	for batch, err := range result.Batches(t.Context()) {
		check(t, err)
		for row := range batch.Len() {
			var line []byte
			for column := range columns {
				if line = append(line, '|'); batch.IsNull(row, column) {
					line = append(line, "∅"...)
				} else {
					line, err = batch.AppendText(line, row, column)
					check(t, err)
				}
			}
			lines = append(lines, string(line))
		}
	}
	return lines
}

func sameRows(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %.600s\nwant %.600s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func exported(t *testing.T, result *explore.Result, format Format) (path string, notices []string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "out."+string(format)))
	check(t, err)
	defer file.Close()
	notices, err = Write(t.Context(), file, result, format)
	check(t, err)
	return file.Name(), notices
}

func readsBack(t *testing.T, result *explore.Result, format Format, sameTypes bool) {
	t.Helper()
	path, _ := exported(t, result, format)
	back := query(t, path, "SELECT * FROM t")
	if sameTypes && !slices.Equal(back.Columns(), result.Columns()) {
		t.Errorf("got the columns\n%v, want\n%v", back.Columns(), result.Columns())
	}
	sameRows(t, cells(t, back), cells(t, result))
}

var typedFormats = []Format{Parquet, Arrow, Vortex}

// ids gives i from 0 up, and n, which is NULL for every seventh.
const ids = "(SELECT i, if(i % 7 = 3, NULL, i) AS n FROM (SELECT explode(sequence(0, 2499)) AS i))"

const plainColumns = `i, n % 2 = 0 AS flag, CAST(n - 1000 AS decimal(9,2)) / 8 AS price, DATE '2024-02-28' + n AS day,
	TIMESTAMP_NTZ '2024-01-01 00:00:00.25' + make_interval(0, 0, 0, 0, n) AS local,
	if(n % 5 = 0, '', concat(' =é,"\n<&_x0041_\u0001', n)) AS text`

const otherColumns = `CAST(n % 256 - 128 AS tinyint) AS tiny, CAST(-n AS smallint) AS small, 9223372036854775807 - n AS big,
	CAST(n % 256 AS utinyint) AS u8, CAST(65535 - n AS usmallint) AS u16, CAST(4294967295 - n AS uint) AS u32,
	CAST(18446744073709551615 - n AS ubigint) AS u64, CAST(n / 3 AS float) AS single,
	CASE n % 5 WHEN 0 THEN double('NaN') WHEN 1 THEN double('-0.0') WHEN 2 THEN 0D ELSE n / 3 END AS real,
	CAST(n - 99 AS decimal(5,1)) AS d5, CAST(n - 99 AS decimal(18,9)) AS d18, CAST(n - 99 AS decimal(20,12)) AS d20, CAST(n - 99 AS decimal(38,33)) AS d38,
	timestamp_micros(n - 99) AS instant, CAST(concat('12:00:00.00000', n) AS time) AS clock, unhex(md5(string(n))) AS bytes,
	CAST(regexp_replace(md5(string(n)), '(.{8})(.{4})(.{4})(.{4})', '$1-$2-$3-$4-') AS uuid) AS id, NULL AS nothing,
	parse_json(if(n % 3 = 0, 'null', concat('{"a":[', n, ']}'))) AS variant,
	if(n % 4 = 0, NULL, slice(array(array(n, NULL), NULL, slice(array(i), 1, 0)), 1, i % 4)) AS lists,
	if(n % 5 = 0, NULL, named_struct('z', n, 'a', if(i % 2 = 0, NULL, array(named_struct('s', string(n)))))) AS record,
	if(n % 6 = 0, NULL, map('k', array(n), string(i), NULL)) AS lookup`

func TestEveryTypeReadsBack(t *testing.T) {
	for _, format := range typedFormats {
		for _, filter := range []string{"true", "false"} {
			t.Run(string(format)+"/"+filter, func(t *testing.T) {
				readsBack(t, query(t, "", "SELECT "+plainColumns+", "+otherColumns+" FROM "+ids+" WHERE "+filter), format, true)
			})
		}
	}
	const plain = "SELECT " + plainColumns + ", 9223372036854775807 - n AS big FROM " + ids
	for _, format := range []Format{CSV, JSONLines} {
		t.Run(string(format), func(t *testing.T) { readsBack(t, query(t, "", plain), format, false) })
	}
	t.Run("xlsx", func(t *testing.T) {
		path, _ := exported(t, query(t, "", plain), XLSX)
		sameRows(t, cells(t, query(t, path, "SELECT * FROM t")), cells(t, query(t, "", plain)))
	})
}

func TestRowsOfOnlyNullsOrEmptyTextReadBack(t *testing.T) {
	for _, statement := range []string{
		"SELECT * FROM VALUES (NULL, NULL, NULL), (1, 'x', NULL), (NULL, NULL, NULL), (NULL, '', ''), (2, 'y', NULL), (NULL, NULL, NULL) AS t(n, s, e)",
		"SELECT * FROM VALUES (NULL), (1), (NULL), (NULL) AS t(n)",
		"SELECT * FROM VALUES (''), (NULL), ('x'), ('') AS t(s)",
		"SELECT CAST(NULL AS int) AS n, CAST(NULL AS string) AS s",
	} {
		for _, format := range []Format{CSV, JSONLines, XLSX, Parquet, Arrow, Vortex} {
			t.Run(string(format), func(t *testing.T) { readsBack(t, query(t, "", statement), format, false) })
		}
	}
}

func TestHardCasesReadBack(t *testing.T) {
	for _, file := range []string{"decimal", "int64", "int96", "names", "nan", "nanos", "unsigned"} {
		for _, format := range typedFormats {
			t.Run(file+"/"+string(format), func(t *testing.T) {
				// An INT96 column gets the unit that its values need.
				readsBack(t, query(t, testenv.Shared(t, "cases", file+".parquet"), "SELECT * FROM t"), format, file != "int96")
			})
		}
	}
}

// The bounds are what Lakeglass prunes by and answers MIN and MAX from. The keys outgrow their dictionaries.
func TestParquetStatisticsHold(t *testing.T) {
	const rows = `(SELECT CAST(i - 30000 AS decimal(38,3)) AS wide, CAST(i - 30000 AS decimal(22,3)) AS short, CAST(i * 71000L AS uint) AS u32,
		CAST(i * 300000000000000BD AS ubigint) AS u64, concat(repeat('é', 9), md5(string(i))) AS text, if(i % 9 = 0, double('NaN'), i) AS real
		FROM (SELECT explode(sequence(0, 59999)) AS i))`
	path, _ := exported(t, query(t, "", "SELECT * FROM "+rows), Parquet)
	for _, statement := range []string{
		"SELECT min(wide), max(wide), min(short), max(short), min(u32), max(u32), min(u64), max(u64), min(text), max(text), min(real), max(real) FROM %s",
		"SELECT * FROM %s WHERE wide IN (-29999, 29000) OR short = -1 OR u32 > 4259900000 OR u64 > 17999000000000000000 OR text > 'éééééééééfff'",
	} {
		sameRows(t, cells(t, query(t, path, fmt.Sprintf(statement, "t"))), cells(t, query(t, "", fmt.Sprintf(statement, rows))))
	}
}

func TestWhatAFormatCannotHoldFailsByName(t *testing.T) {
	for _, c := range []struct {
		format      Format
		value, want string
	}{
		{Parquet, "array(INTERVAL -1 DAY)", "unsigned"},
		{Parquet, "CAST(X'ff' AS string)", "not UTF-8"},
		{Parquet, "named_struct('a', 1, 'a', 2)", "two members"},
		{Arrow, "CAST(X'ff' AS string)", "not UTF-8"},
		{Vortex, "INTERVAL 1 DAY", "interval"},
		{XLSX, "repeat('😀', 16384)", "row 1: the text has 32768 characters"},
	} {
		_, err := Write(t.Context(), io.Discard, query(t, "", "SELECT 1, "+c.value+" AS odd"), c.format)
		if err == nil || !strings.Contains(err.Error(), `column "odd"`) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v, want %q", c.value, c.format, err, c.want)
		}
	}
}

func TestRepeatedNamesAreNumberedAndReported(t *testing.T) {
	path, notices := exported(t, query(t, "", "SELECT 1 AS id, 2 AS id"), Parquet)
	sameRows(t, cells(t, query(t, path, "SELECT id_2, id FROM t")), []string{"|2|1"})
	sameRows(t, notices, []string{`Column 2 repeats the name "id", and is written as "id_2".`})
}

// A fullDisk takes so many bytes, and fails once.
type fullDisk struct{ room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(data []byte) (int, error) {
	room := d.room
	if d.room -= len(data); room >= 0 && d.room < 0 {
		return room, errFull
	}
	return len(data), nil
}

func TestAFailedWriteIsTheErrorWhereverItComes(t *testing.T) {
	result := query(t, "", "SELECT id, md5(string(id)) AS s FROM range(9000)")
	for _, format := range []Format{CSV, JSONLines, XLSX, Parquet, Arrow, Vortex} {
		var whole bytes.Buffer
		_, err := Write(t.Context(), &whole, result, format)
		check(t, err)
		for _, room := range []int{0, 5, whole.Len() / 2, whole.Len() - 100, whole.Len() - 1} {
			if _, err := Write(t.Context(), &fullDisk{room}, result, format); !errors.Is(err, errFull) || err.Error() != errFull.Error() {
				t.Errorf("%s with room for %d of %d bytes: got %v", format, room, whole.Len(), err)
			}
		}
	}
}

func TestNamesThatAreNotUTF8AreSpelledOutOrRefused(t *testing.T) {
	for _, item := range []string{"1 AS `caf\xe9`", "named_struct('caf\xe9', 1) AS s"} {
		for _, format := range typedFormats {
			_, err := Write(t.Context(), io.Discard, query(t, "", "SELECT "+item), format)
			if err == nil || !strings.Contains(err.Error(), `the name "caf\xe9" is not UTF-8`) {
				t.Errorf("%q as %s: got %v", item, format, err)
			}
		}
	}
	for _, format := range []Format{CSV, JSONLines, XLSX} {
		path, _ := exported(t, query(t, "", "SELECT 1 AS `caf\xe9`"), format)
		if got := query(t, path, "SELECT * FROM t").Columns()[0].Name; got != `caf\xe9` {
			t.Errorf("%s: got the name %q", format, got)
		}
	}
}
