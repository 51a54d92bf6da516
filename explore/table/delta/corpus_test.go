package delta_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
)

// recorded is what another reader finds in a table of the corpus. interop/delta_digests.py writes them.
type recorded struct {
	Table string
	// Stated marks the rows that come with the table. All the others are Spark's.
	Stated               bool
	Version, ChangesFrom *int
	Refused              string
	Rows                 int
	Digest, Types        string
}

// refusals holds the cause that each refused table's error must give.
var refusals = map[string]string{
	"golden-deltalog-invalid-protocol-version":                              "reader version 99",
	"golden-deltalog-state-reconstruction-from-checkpoint-missing-metadata": "no metaData action",
	"golden-deltalog-state-reconstruction-from-checkpoint-missing-protocol": "no protocol action",
	"golden-deltalog-state-reconstruction-without-metadata":                 "no metaData action",
	"golden-deltalog-state-reconstruction-without-protocol":                 "no protocol action",
	"golden-versions-not-contiguous":                                        "gap: commit 1",
	"rs-simple_table_features":                                              `reader version 5 (the newest known is 3) and the reader feature "blahabl"`,
	"spark-catalog-owned-preview":                                           `"catalogManaged"`,
}

// logOnly holds the version and the number of files that SOURCES.tsv states of the tables
// that have no data files. TestTablesWithoutData checks the files' names.
var logOnly = map[string]string{
	"golden-canonicalized-paths-normal-a":                   "1 | 0",
	"golden-canonicalized-paths-normal-b":                   "1 | 0",
	"golden-canonicalized-paths-special-a":                  "1 | 0",
	"golden-canonicalized-paths-special-b":                  "1 | 0",
	"golden-checkpoint":                                     "14 | 1",
	"golden-delete-re-add-same-file-different-transactions": "3 | 2",
	"golden-log-replay-special-characters-b":                "0 | 1",
}

// overruled lists the recorded answers that are wrong, or are failures on a sound table. Other checks cover each.
var overruled = map[string][]string{
	// SOURCES.tsv says that the stated timestamps are off, and Spark agrees.
	"golden-data-reader-partition-values": {"stated"},
	// Spark's feed fails on partition columns that are mapped by id.
	"golden-data-reader-timestamp_ntz-id-mode": {"changes"},
	// Version 5's inline deletion vector ends in the padding of Rust's Z85, which Spark misreads. cases.json has the rows.
	"kernel-cdf-table-with-dv": {"version 5", "changes"},
	// Spark fails on the colons in its file's path, which are not escaped.
	"kernel-timestamp-partitioned-table": {"latest"},
	// A preview of the feature widened tinyint to decimal(4,1), which Spark no longer allows.
	"kernel-type-widening": {"latest", "changes"},
	// Their removes are too old to state sizes and partition values, which Spark's feed needs.
	"golden-snapshot-data2":                  {"changes"},
	"golden-snapshot-data2-deleted":          {"changes"},
	"golden-snapshot-data3":                  {"changes"},
	"golden-snapshot-repartitioned":          {"changes"},
	"golden-time-travel-partition-changes-b": {"changes"},
	"spark-delta-0.1.0":                      {"changes"},
}

// falseStatistics names the columns that a log was edited to describe, but that no data file has.
var falseStatistics = map[string]string{"kernel-parsed-stats": "ts_col"}

// falseFeeds are the tables whose commits, having been edited, do not add up to their latest version.
var falseFeeds = []string{
	"kernel-cdf-table-simple",           // change data without data
	"kernel-cdf-table-update-ops",       // the same, and of the types update_pre and update_post
	"kernel-parquet_row_group_skipping", // a column that only the checkpoint has
}

func TestCorpus(t *testing.T) {
	corpus := testenv.Shared(t, "corpus", "delta")
	records := map[string][]recorded{}
	for line := range bytes.Lines(testenv.ReadFile(t, "testdata/digests.jsonl")) {
		r := decode[recorded](t, line)
		records[r.Table] = append(records[r.Table], r)
	}
	sources := strings.Split(strings.TrimSpace(string(testenv.ReadFile(t, filepath.Join(corpus, "SOURCES.tsv")))), "\n")
	for _, line := range sources[1:] {
		fields := strings.Split(line, "\t")
		name, stated := fields[0], fields[len(fields)-1]
		t.Run(name, func(t *testing.T) { checkTable(t, filepath.Join(corpus, name), stated, records[name]) })
	}
}

func checkTable(t *testing.T, folder, stated string, records []recorded) {
	if records == nil {
		t.Fatal("it has no digests; run interop/delta_digests.py")
	}
	name, table := filepath.Base(folder), openTwins(t, disk.New(), folder)
	for _, r := range records {
		if !slices.Contains(overruled[name], r.question()) {
			r.check(t, table)
		}
	}
	if strings.HasSuffix(name, "-with-dv-large") {
		table = withoutTestPrefix(t, folder)
	}
	checkStated(t, table, folder, stated, records)
	whole, err := table.Try(t, "SELECT * FROM t")
	if err != nil || t.Failed() {
		return
	}
	table.CheckShortcuts(t, whole.Only(t, slices.DeleteFunc(whole.Names(), func(column string) bool { return column == falseStatistics[name] })))
	// The records say which feeds must be readable.
	if _, err := table.Try(t, recorded{ChangesFrom: new(0)}.statement()); err == nil && !slices.Contains(falseFeeds, name) {
		checkNetChanges(t, table, whole)
	} else if err != nil && slices.Contains(overruled[name], "changes") {
		t.Error(err)
	}
}

// checkNetChanges requires that the changes since before the first commit insert the latest rows, and do nothing else.
func checkNetChanges(t *testing.T, table *tabletest.Twins, whole tabletest.Answer) {
	const changes = "FROM t CHANGES FROM VERSION 0 WITH (deduplicationMode = 'netChanges')"
	if got := table.Ask(t, "SELECT * "+changes).Only(t, whole.Names()).Lines(); !slices.Equal(got, whole.Lines()) {
		t.Errorf("its net changes are %.400s, but its rows are %.400s", fmt.Sprint(got), fmt.Sprint(whole.Lines()))
	}
	table.Expect(t, "SELECT _change_type "+changes+" WHERE _change_type <> 'insert'")
}

// checkStated goes by the last column of SOURCES.tsv.
func checkStated(t *testing.T, table *tabletest.Twins, folder, stated string, records []recorded) {
	name := filepath.Base(folder)
	_, err := table.Try(t, "SELECT * FROM t")
	cause, refused := refusals[name]
	if refused && (err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), cause)) {
		t.Errorf("got %v; want the table's name and %q", err, cause)
	}
	switch {
	case strings.Contains(stated, "refuse"):
		if !refused {
			t.Error("it must be refused")
		}
	case strings.HasPrefix(stated, "_expected/*.parquet"):
		if !records[0].Stated {
			t.Error("its stated rows have no digest")
		}
	case strings.HasPrefix(stated, "_expected/cases.json"):
		for _, c := range decode[[]statedCase](t, testenv.ReadFile(t, filepath.Join(folder, "_expected", "cases.json"))) {
			c.check(t, table)
		}
	case strings.HasPrefix(stated, "log only"):
		table.Expect(t, "SELECT version, numFiles FROM (DESCRIBE DETAIL t)", logOnly[name])
	case name == "spark-table-with-dv-special-char":
		filledTemplate(t, folder).Expect(t, "SELECT id FROM t", "1", "3", "5", "7", "9")
	case name == "rs-table_with_edge_timestamps":
		table.Expect(t, "SELECT * FROM t", "9999-12-30T00:00:00Z | 2022-02-01T00:00:00Z | 2", "9999-12-31T00:00:00Z | 2022-01-01T00:00:00Z | 1")
	case stated != "none noted":
		t.Errorf("nothing checks %q", stated)
	}
}

func (r recorded) question() string {
	switch {
	case r.Stated:
		return "stated"
	case r.Version != nil:
		return fmt.Sprint("version ", *r.Version)
	case r.ChangesFrom != nil:
		return "changes"
	}
	return "latest"
}

func (r recorded) statement() string {
	switch {
	case r.Version != nil:
		return fmt.Sprintf("SELECT * FROM t VERSION AS OF %d", *r.Version)
	case r.ChangesFrom != nil:
		return fmt.Sprintf("SELECT * FROM t CHANGES FROM VERSION %d WITH (deduplicationMode = 'none')", *r.ChangesFrom)
	}
	return "SELECT * FROM t"
}

func (r recorded) check(t *testing.T, table *tabletest.Twins) {
	t.Helper()
	statement, reader := r.statement(), "Spark"
	if r.Stated {
		reader = "its source"
	}
	got, err := table.Try(t, statement)
	if r.Refused != "" {
		if err == nil {
			t.Errorf("%s: got %d rows; Spark refuses with %s", statement, len(got.Rows), r.Refused)
		}
		return
	}
	if err != nil {
		t.Errorf("%s: %v; %s gives %d rows", statement, err, reader, r.Rows)
		return
	}
	if r.ChangesFrom != nil {
		// Spark took _commit_timestamp from file times, which each copy of the corpus has its own of.
		got = got.Only(t, got.Names()[:len(got.Columns)-1])
	}
	if len(got.Rows) != r.Rows || tabletest.Digest(got.Names(), got.Rows) != r.Digest {
		t.Errorf("%s: got %d rows of %v: %.400s\n%s gives %d, with another digest", statement, len(got.Rows), got.Names(), strings.Join(got.Lines(), "\n"), reader, r.Rows)
	}
	var types []string
	for _, column := range got.Columns {
		types = append(types, column.Type)
	}
	if !r.Stated && tabletest.Digest(types, nil) != r.Types {
		t.Errorf("%s: got the types %v, which are not Spark's", statement, types)
	}
	if r.Version != nil {
		table.Expect(t, strings.Replace(statement, "*", "count(*)", 1), strconv.Itoa(r.Rows))
	}
}

// statedCase is an entry of a table's cases.json.
type statedCase struct {
	Kind, StartTimestamp string
	Version, Start, End  *int
	Columns              []string
	Rows                 [][]string
}

func (c statedCase) check(t *testing.T, table *tabletest.Twins) {
	t.Helper()
	statement := recorded{Version: c.Version}.statement()
	if c.Kind == "changes" {
		bounds := "TIMESTAMP '" + c.StartTimestamp + "'"
		if c.Start != nil {
			bounds = fmt.Sprint("VERSION ", *c.Start)
		}
		if c.End != nil {
			bounds += fmt.Sprint(" TO VERSION ", *c.End)
		}
		statement += " CHANGES FROM " + bounds + " WITH (deduplicationMode = 'none')"
	}
	got := table.Ask(t, statement).Only(t, c.Columns)
	rows := make([][]string, len(got.Rows))
	for i, row := range got.Rows {
		for at, cell := range row {
			rows[i] = append(rows[i], asArrowShows(got.Columns[at].Family, got.Columns[at].Name, cell))
		}
	}
	slices.SortFunc(rows, slices.Compare)
	slices.SortFunc(c.Rows, slices.Compare)
	if !slices.EqualFunc(rows, c.Rows, slices.Equal) {
		t.Errorf("%s:\ngot  %.800s\nwant %.800s", statement, fmt.Sprintf("%q", rows), fmt.Sprintf("%q", c.Rows))
	}
}

var (
	wholeNumber  = regexp.MustCompile(`^-?\d+$`)
	shortMillis  = regexp.MustCompile(`\.\d\d?Z`)
	structMarker = strings.NewReplacer(`":`, ": ", `,"`, ", ", `"`, "")
)

// asArrowShows respells a cell in the style of cases.json.
func asArrowShows(family, column string, cell *string) string {
	switch {
	case cell == nil:
		return ""
	case family == "float" && wholeNumber.MatchString(*cell):
		return *cell + ".0"
	case family == "nested":
		return structMarker.Replace(*cell)
	case family == "timestamp":
		text := shortMillis.ReplaceAllStringFunc(*cell, func(fraction string) string {
			return (strings.TrimSuffix(fraction, "Z") + "00")[:4] + "Z"
		})
		if column == "_commit_timestamp" {
			return strings.TrimSuffix(text, "Z") // delta-rs gives it no zone
		}
		return text
	}
	return *cell
}

// filledTemplate gives the log the absolute path of its deletion vector's folder.
func filledTemplate(t *testing.T, folder string) *tabletest.Twins {
	const first, vectors = "t/_delta_log/00000000000000000000.json", "/folder&with%special char"
	store := testenv.InMemory(t, folder)
	store.Files[first] = bytes.ReplaceAll(store.Files[first], []byte("{{FOLDER_WITH_SPECIAL_CHAR}}"), []byte("/folder&with%25special%20char"))
	for name, data := range store.Files {
		if strings.HasPrefix(name, "t"+vectors) {
			store.Files[name[1:]] = data
			delete(store.Files, name)
		}
	}
	return openTwins(t, store, "t")
}

// withoutTestPrefix renames deletion vectors to what the log says. Delta's own tests put a prefix before their names.
func withoutTestPrefix(t *testing.T, folder string) *tabletest.Twins {
	store := &testenv.Store{Files: map[string][]byte{}}
	for name, data := range testenv.InMemory(t, folder).Files {
		store.Files[strings.Replace(name, "test%dv%prefix-", "", 1)] = data
	}
	return openTwins(t, store, "t")
}

// inMemory holds a folder's files under t.
func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func openTwins(t *testing.T, store explore.Connector, location string) *tabletest.Twins {
	t.Helper()
	return tabletest.Open(t, location, store, parquet.New(), delta.New())
}
