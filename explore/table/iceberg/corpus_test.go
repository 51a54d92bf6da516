package iceberg_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/sqltext"
)

// otherFormats are the tables whose data files are not all Parquet.
var otherFormats = map[string]string{"impala-mixed_file_format_test": "ORC", "impala-v3_row_lineage_orc": "ORC", "impala-v3_default_value_avro": "Avro"}

// recorded is a line of digests.jsonl: another reader's answer for the current snapshot.
type recorded struct {
	Table, Digest string
	Rows          int
}

func corpusPath(t *testing.T, parts ...string) string {
	t.Helper()
	return testenv.Shared(t, append([]string{"corpus", "iceberg"}, parts...)...)
}

func openCorpus(t *testing.T, parts ...string) *tabletest.Twins {
	t.Helper()
	return open(t, disk.New(), corpusPath(t, parts...))
}

func TestCorpus(t *testing.T) {
	digests := map[string]recorded{}
	for line := range bytes.Lines(testenv.ReadFile(t, "testdata", "digests.jsonl")) {
		var r recorded
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		digests[r.Table] = r
	}
	lines := strings.Split(strings.TrimSpace(string(testenv.ReadFile(t, corpusPath(t, "SOURCES.tsv")))), "\n")
	for _, line := range lines[1:] {
		cells := strings.Split(line, "\t")
		name, stated := cells[0], cells[len(cells)-1]
		t.Run(name, func(t *testing.T) {
			table := openCorpus(t, name)
			if format := otherFormats[name]; format != "" {
				expectError(t, table, "SELECT * FROM t", "has "+format+" data files")
				table.Expect(t, "SELECT count(*) > 1 FROM (DESCRIBE HISTORY t)", "true")
				table.Expect(t, "SELECT count(*) > 0 FROM (DESCRIBE t)", "true")
				return
			}
			whole := table.Ask(t, "SELECT * FROM t")
			switch want, has := digests[name]; {
			case strings.HasPrefix(stated, "_expected/cases.json"):
				checkStatedCases(t, name, table)
			case stated != "none noted":
				checkStatedInWords(t, name)
			case !has:
				t.Error("it has no stated result and no digest")
			case len(whole.Rows) != want.Rows || tabletest.Digest(whole.Names(), whole.Rows) != want.Digest:
				t.Errorf("got %d rows, and the other reader %d with another digest: %.600s", len(whole.Rows), want.Rows, strings.Join(whole.Lines(), "\n"))
			}
			// These are many small queries, none of which has code of its own for WebAssembly.
			if len(whole.Rows) <= 20 && runtime.GOOS != "js" {
				table.CheckShortcuts(t, whole)
				checkHistory(t, table)
			}
		})
	}
}

// checkHistory holds each snapshot's counts and changes against its rows and its parent's.
func checkHistory(t *testing.T, table *tabletest.Twins) {
	t.Helper()
	for _, commit := range table.Ask(t, "SELECT version, parentVersion, numRows, rowsAdded - rowsRemoved FROM (DESCRIBE HISTORY t) WHERE unreadable IS NULL").Rows {
		version := *commit[0]
		after := table.Ask(t, "SELECT * FROM t VERSION AS OF "+version)
		if commit[2] == nil || *commit[2] != strconv.Itoa(len(after.Rows)) {
			t.Errorf("snapshot %s has %d rows, but its history says otherwise", version, len(after.Rows))
		}
		var before tabletest.Answer
		if commit[1] != nil {
			var err error
			if before, err = table.Try(t, "SELECT * FROM t VERSION AS OF "+*commit[1]); err != nil {
				table.Expect(t, "SELECT count(*) FROM (DESCRIBE HISTORY t) WHERE unreadable IS NULL AND version = "+*commit[1], "0")
				continue
			}
		}
		if commit[3] == nil || *commit[3] != strconv.Itoa(len(after.Rows)-len(before.Rows)) {
			t.Errorf("snapshot %s went from %d rows to %d, but its history says otherwise", version, len(before.Rows), len(after.Rows))
		}
		if commit[1] != nil && !reflect.DeepEqual(before.Columns, after.Columns) {
			continue
		}
		changed := func(kind string) []string {
			return table.Ask(t, fmt.Sprintf("SELECT * FROM t CHANGES FROM VERSION %[1]s TO VERSION %[1]s WHERE _change_type = '%s'", version, kind)).Only(t, after.Names()).Lines()
		}
		gained, lost := slices.Concat(before.Lines(), changed("insert")), slices.Concat(after.Lines(), changed("delete"))
		if !slices.Equal(slices.Sorted(slices.Values(gained)), slices.Sorted(slices.Values(lost))) {
			t.Errorf("snapshot %s: its parent's rows and its inserts are %q, but its own rows and its deletes %q", version, gained, lost)
		}
	}
}

// statedCase is an entry of a table's cases.json.
type statedCase struct {
	Kind, Metadata, Version string
	Snapshot                string `json:"snapshot_from_id"`
	Columns, Exclude        []string
	Rows                    [][]string
	Count                   int
}

// ourNames are for the columns that the cases name in another way. DuckDB numbers the second of two names that differ only in case.
var ourNames = map[string]string{
	"*": "*", "_row_id": "_metadata.row_id", "_last_updated_sequence_number": "_metadata.row_commit_version", "user_id_1": "uSeR_Id",
}

func checkStatedCases(t *testing.T, name string, current *tabletest.Twins) {
	t.Helper()
	var cases []statedCase
	if err := json.Unmarshal(testenv.ReadFile(t, corpusPath(t, name, "_expected", "cases.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range cases {
		table, from := current, " FROM t"
		if c.Version != "" {
			c.Metadata = c.Version + ".metadata.json"
		}
		if c.Metadata != "" {
			table = openCorpus(t, name, "metadata", c.Metadata)
		}
		if c.Snapshot != "" {
			from += " VERSION AS OF " + c.Snapshot
		}
		if c.Kind == "count" {
			table.Expect(t, "SELECT count(*)"+from, strconv.Itoa(c.Count))
			continue
		}
		for i, column := range c.Columns {
			c.Columns[i] = cmp.Or(ourNames[column], sqltext.QuoteName(column))
		}
		got := table.Ask(t, "SELECT "+strings.Join(c.Columns, ", ")+from)
		if c.Exclude != nil {
			got = got.Only(t, slices.DeleteFunc(got.Names(), func(name string) bool { return slices.Contains(c.Exclude, name) }))
		}
		expectShown(t, got, c.Rows)
	}
}

// checkStatedInWords has the results that SOURCES.tsv gives in a sentence.
func checkStatedInWords(t *testing.T, name string) {
	t.Helper()
	const nulls = "SELECT count(*), count(a), count(b) FROM t VERSION AS OF "
	const early, late = nulls + "6597550917742534971", nulls + "2651609110244230974"
	const rows = "SELECT count(*) FROM t"
	checks := map[string][][3]string{
		"icebird-java-bunnies":  {{"v2", rows, "21"}, {"v3", rows, "21"}, {"v4", rows, "15"}, {"v5", rows, "15"}},
		"icebird-spark-bunnies": {{"v1", rows, "21"}, {"v3", rows, "20"}, {"v5", rows, "20"}},
		"duckdb-name_mapping": {
			{"v3", early, "10000 | 10000 | 10000"}, {"v4", early, "10000 | 10000 | 10000"}, {"v3.1", early, "10000 | 10000 | 0"},
			{"v4.1", early, "10000 | 10000 | 0"}, {"v3.2", early, "10000 | 0 | 0"}, {"v7", late, "10000 | 10000 | 0"},
		},
	}[name]
	if checks == nil {
		t.Error("nothing checks its stated result")
	}
	for _, check := range checks {
		openCorpus(t, name, "metadata", check[0]+".metadata.json").Expect(t, check[1], check[2])
	}
}

// Without its hint, a folder must open at the metadata file that its source calls the newest. One stands for those that only count from v1.
func TestCorpusNewestMetadata(t *testing.T) {
	const detail = "SELECT version, numFiles, properties FROM (DESCRIBE DETAIL t)"
	for line := range strings.Lines(string(testenv.ReadFile(t, corpusPath(t, "SOURCES.tsv")))) {
		name, _, _ := strings.Cut(line, "\t")
		_, newest, stated := strings.Cut(line, "newest=")
		if newest, _, _ = strings.Cut(newest, ";"); !stated || len(newest) == len("metadata/v2.metadata.json") && name != "icebird-java-bunnies" {
			continue
		} else if name == "duckdb-name_mapping" {
			newest = "metadata/v7.metadata.json" // the others with later times are edits of earlier ones; its hint says 7 too
		}
		store := testenv.InMemory(t, corpusPath(t, name))
		delete(store.Files, "t/metadata/version-hint.text")
		open(t, store, "t").Expect(t, detail, openCorpus(t, name, filepath.FromSlash(newest)).Ask(t, detail).Lines()...)
	}
}
