package explore_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
)

// corpusEntry is what other readers find in one file. interop/corpus_digests.py writes them.
type corpusEntry struct {
	File, Reader string
	// MayRefuse is the reason why a reader may fail on the file.
	MayRefuse string
	Rows      int
	Columns   [][2]string // name and digest
}

// corpusRefusals holds the cause that each refused file's error must give.
var corpusRefusals = map[string]string{
	"apache/uniform_encryption.parquet.encrypted":           "encrypted Parquet files are not supported",
	"apache/datapage_v1-corrupt-checksum.parquet":           "fails its checksum",
	"apache/rle-dict-uncompressed-corrupt-checksum.parquet": "fails its checksum",
	"apache/large_string_map.brotli.parquet":                "over the memory budget",
	"apache/shredded_variant/case-040.parquet":              "value and typed_value are both set",
	"apache/shredded_variant/case-042.parquet":              "value and typed_value are both set",
	"apache/shredded_variant/case-043-INVALID.parquet":      "both shredded and in value",
	"apache/shredded_variant/case-087.parquet":              "not an object has shredded fields",
	"apache/shredded_variant/case-125-INVALID.parquet":      "both shredded and in value",
	"apache/shredded_variant/case-127.parquet":              "cannot be shredded as",
	"apache/shredded_variant/case-128.parquet":              "not an object has shredded fields",
	"apache/shredded_variant/case-137.parquet":              "cannot be shredded as",
}

// corpusMemory is below the size of one key of large_string_map, so its refusal is quick.
const corpusMemory = 512 << 20

func corpusEntries(t *testing.T) []corpusEntry {
	t.Helper()
	return readJSONLines[corpusEntry](t, "testdata/corpus-digests.jsonl")
}

func TestEveryCorpusFileHasAnEntry(t *testing.T) {
	entries := corpusEntries(t)
	err := fs.WalkDir(os.DirFS(testenv.Shared(t, "corpus", "parquet")), ".", func(file string, _ fs.DirEntry, err error) error {
		if strings.Contains(file, ".parquet") && !slices.ContainsFunc(entries, func(e corpusEntry) bool { return e.File == file }) {
			t.Errorf("%s has no digests; run python -m interop.corpus_digests", file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCorpus(t *testing.T) {
	testenv.Shared(t)
	for _, entry := range corpusEntries(t) {
		t.Run(entry.File, func(t *testing.T) {
			file := testenv.Shared(t, "corpus", "parquet", entry.File)
			var columns []explore.Column
			var rows textRows
			for _, noPushdown := range []bool{false, true} {
				session, err := openAsT(t, explore.Options{Memory: corpusMemory, NoPushdown: noPushdown}, file)
				if err == nil {
					columns, rows, err = queryText(t.Context(), session, "SELECT * FROM t")
				}
				if cause, refused := corpusRefusals[entry.File]; refused {
					entry.checkRefusal(t, err, cause)
					continue
				}
				if err != nil {
					t.Fatal(err)
				}
				entry.checkValues(t, columns, rows)
			}
			for i, column := range columns {
				if column.Family != "nested" && column.Sortable && !t.Failed() {
					checkShortcuts(t, file, column, columnTexts(rows, i))
				}
			}
		})
	}
}

func (e corpusEntry) checkRefusal(t *testing.T, err error, cause string) {
	t.Helper()
	if e.MayRefuse == "" {
		t.Fatal("its source gives no reason to refuse it")
	}
	if err == nil || !strings.Contains(err.Error(), path.Base(e.File)) || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v; want the file's name and %q, because %s", err, cause, e.MayRefuse)
	}
}

func (e corpusEntry) checkValues(t *testing.T, columns []explore.Column, rows textRows) {
	t.Helper()
	if len(rows) != e.Rows || len(columns) != len(e.Columns) {
		t.Fatalf("got %d rows and %d columns; %s gives %d and %d", len(rows), len(columns), e.Reader, e.Rows, len(e.Columns))
	}
	for i, column := range columns {
		texts := columnTexts(rows, i)
		if got := [2]string{column.Name, columnDigest(texts)}; got != e.Columns[i] {
			t.Errorf("got %v, beginning %.300s; %s gives %v (see corpus_digests.py --show)",
				got, textRows{texts}.lines()[0], e.Reader, e.Columns[i])
		}
	}
}

func columnTexts(rows textRows, column int) []*string {
	texts := make([]*string, len(rows))
	for i, row := range rows {
		texts[i] = row[column]
	}
	return texts
}

func columnDigest(texts []*string) string {
	var data []byte
	for _, text := range texts {
		if text == nil {
			data = append(data, '-')
		} else {
			data = fmt.Appendf(data, "%d:%s", len(*text), *text)
		}
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

// checkShortcuts tries the statistics, indexes and dictionaries of real writers
// on a column whose texts have matched their digest.
func checkShortcuts(t *testing.T, file string, column explore.Column, texts []*string) {
	t.Helper()
	answer := answersBothWays(t, file)
	expectCount := func(statement string, want int) {
		t.Helper()
		if got := answer(statement); len(got) != 1 || *got[0][0] != strconv.Itoa(want) {
			t.Errorf("%s: got %v, want %d", statement, got.lines(), want)
		}
	}
	name := "`" + strings.ReplaceAll(column.Name, "`", "``") + "`"
	values := slices.DeleteFunc(slices.Clone(texts), func(text *string) bool { return text == nil })
	expectCount("SELECT count("+name+") FROM t", len(values))
	expectCount("SELECT count(*) FROM t WHERE "+name+" IS NULL", len(texts)-len(values))
	least, most := answer("SELECT min(" + name + ") FROM t")[0][0], answer("SELECT max(" + name + ") FROM t")[0][0]
	if (least == nil || most == nil) != (len(values) == 0) {
		t.Fatalf("%s has %d values, and its bounds are %v", name, len(values), textRows{{least, most}}.lines())
	}
	if len(values) == 0 {
		return
	}
	middle := *values[len(values)/2]
	for _, probe := range slices.Compact([]string{*least, middle, *most}) {
		matches := 0
		for _, text := range values {
			if *text == probe || column.Family == "float" && strings.TrimPrefix(*text, "-") == "0" && strings.TrimPrefix(probe, "-") == "0" {
				matches++
			}
		}
		if matches == 0 {
			t.Errorf("%s has the bound %s, which is none of its values", name, probe)
		}
		expectCount("SELECT count(*) FROM t WHERE "+name+" = "+sqlLiteral(column, probe), matches)
	}
	expectCount(fmt.Sprintf("SELECT count(*) FROM t WHERE %s BETWEEN %s AND %s", name, sqlLiteral(column, *least), sqlLiteral(column, *most)), len(values))
	answer("SELECT count(*) FROM t WHERE " + name + " > " + sqlLiteral(column, middle))
	answer("SELECT " + name + " FROM t WHERE " + name + " = " + sqlLiteral(column, middle) + " LIMIT 100")
	answer("SELECT " + name + " FROM t ORDER BY " + name + " DESC LIMIT 3")
}

// answersBothWays returns a function that runs a statement with shortcuts on and off, and requires one answer.
func answersBothWays(t *testing.T, file string) func(statement string) textRows {
	t.Helper()
	var sessions [2]*explore.Session
	for i := range sessions {
		var err error
		if sessions[i], err = openAsT(t, explore.Options{NoPushdown: i == 1}, file); err != nil {
			t.Fatal(err)
		}
	}
	return func(statement string) textRows {
		t.Helper()
		var answers [2]textRows
		for i, session := range sessions {
			var err error
			if _, answers[i], err = queryText(t.Context(), session, statement); err != nil {
				t.Fatalf("%.300s: %v", statement, err)
			}
		}
		if on, off := answers[0].lines(), answers[1].lines(); !slices.Equal(on, off) {
			t.Errorf("%.300s: %.300s with shortcuts, %.300s without", statement, fmt.Sprint(on), fmt.Sprint(off))
		}
		return answers[0]
	}
}

func sqlLiteral(column explore.Column, text string) string {
	quoted := "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
	switch column.Family {
	case "integer":
		return text
	case "binary":
		return "X" + quoted
	case "string", "timestamp":
		return quoted
	default:
		return "CAST(" + quoted + " AS " + column.Type + ")"
	}
}
