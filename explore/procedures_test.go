package explore_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
)

const faultyTable = "testdata/catalog/faulty"

func openAs(t *testing.T, s setup, name, location string) *explore.Session {
	t.Helper()
	session := s.session(t, disk.New(), delta.New())
	if _, err := session.Open(t.Context(), name, location); err != nil {
		t.Fatal(err)
	}
	return session
}

// The files are written as those of TestQueries are. Each has a session of its own, since a case may depend on those before it.
// violations.py there makes the Delta table, and takes the rows of violations.txt from DuckDB.
func TestCatalogStatements(t *testing.T) {
	for _, file := range []string{"views", "show", "calls", "violations"} {
		for _, s := range setups {
			t.Run(file+"/"+s.name, func(t *testing.T) {
				session := openOrders(t, s)
				if file != "views" {
					_, err := session.Open(t.Context(), "", faultyTable)
					if _, other := session.Open(t.Context(), "", "testdata/queries/tables/events"); err != nil || other != nil {
						t.Fatal(err, other)
					}
				}
				for _, c := range testenv.Cases(t, "testdata/catalog/"+file+".txt") {
					if err := checkQuery(t, session, c); err != nil {
						t.Errorf("%s: %s\n%v", c.Place, c.Input, err)
					}
				}
			})
		}
	}
}

func TestValidationSaysWhatItChecked(t *testing.T) {
	session := openAs(t, setups[1], "my-file", faultyTable)
	for arguments, want := range map[string]string{
		"table_constraints => false":                  "Nothing was checked",
		"table_constraints => false, not_null => :nn": "Checked: qty NOT NULL; day NOT NULL.",
	} {
		parameters := map[string]any{"t": "my-file"}
		if strings.Contains(arguments, ":nn") {
			parameters["nn"] = "QTY, day"
		}
		result, err := session.Run(t.Context(), "CALL validate_constraints(:t, "+arguments+")", parameters)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(result.Notices(), func(notice string) bool { return strings.HasPrefix(notice, want) }) {
			t.Errorf("%s: got %q", arguments, result.Notices())
		}
	}
}

// expectHealth takes what was found and the total, for each measure in turn.
func expectHealth(t *testing.T, session *explore.Session, arguments, want string) {
	t.Helper()
	_, rows, err := queryText(t.Context(), session, "CALL table_health("+arguments+")")
	var got []string
	for _, row := range rows {
		got = append(got, strings.ReplaceAll(spaced(textRows{row[1:3]})[0], " ", "/"))
	}
	if strings.Join(got, " ") != want || err != nil {
		t.Errorf("%s: got %q, %v; want %s", arguments, spaced(rows), err, want)
	}
}

// Files, sizes, row counts and statistics are as deltalake lists them, and deleted rows as the logs' deletion vectors state them.
func TestHealthOfCorpusTables(t *testing.T) {
	for table, want := range map[string]string{
		"spark-basic-dv-with-checkpoint":    "0/2 46/500 0/2 0/2 0/2",
		"kernel-table-with-dv-small":        "1/1 2/10 0/1 0/1 0/1",
		"spark-table-with-dv-large":         "2/22 11/2004 0/22 8/22 0/22", // its vectors are not under the names that the log gives
		"golden-data-reader-date-types-utc": "1/2 0/1 1/2 0/2 0/2",         // no statistics, but one file is empty
	} {
		expectHealth(t, openAs(t, setups[1], "t", testenv.Shared(t, "corpus", "delta", table)), "'t', 700", want)
	}
}

func TestHealthFindsDamage(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(faultyTable)); err != nil {
		t.Fatal(err)
	}
	session := openAs(t, setups[1], "t", dir)
	expectHealth(t, session, "'t VERSION AS OF 0', small_file_bytes => 0", "0/2 0/24 0/2 0/2 0/2")
	files, _ := filepath.Glob(filepath.Join(dir, "day=1", "*"))
	if err := errors.Join(os.Remove(files[0]), os.Truncate(files[1], 100)); err != nil {
		t.Fatal(err)
	}
	expectHealth(t, session, "'t VERSION AS OF 1'", "4/4 0/49 0/4 1/4 1/4")
	_, rows, err := queryText(t.Context(), session, "CALL table_health('t', per_file => true)")
	for i, fault := range []string{"no such file", "it has 100 bytes, but the table's log needs"} {
		if !slices.ContainsFunc(spaced(rows), func(row string) bool {
			return strings.HasPrefix(row, files[i]) && strings.Contains(row, fmt.Sprint(i == 0, " ", files[i], ": ", fault))
		}) {
			t.Errorf("%s is not reported with %q: %q, %v", files[i], fault, spaced(rows), err)
		}
	}
}

func TestHealthOfPlainFiles(t *testing.T) {
	dir, rows := t.TempDir(), []labID{{1}, {2}}
	if err := errors.Join(
		writer.WriteFile(filepath.Join(dir, "bounded.parquet"), rows),
		writer.WriteFile(filepath.Join(dir, "gone.parquet"), rows),
		writer.WriteFile(filepath.Join(dir, "unbounded.parquet"), rows, writer.SkipPageBounds("id")),
	); err != nil {
		t.Fatal(err)
	}
	session := openAs(t, setups[1], "t", dir)
	if err := os.Remove(filepath.Join(dir, "gone.parquet")); err != nil {
		t.Fatal(err)
	}
	expectHealth(t, session, "'t'", "3/3 0/6 1/3 1/3 0/3")
}

func TestValidationOfAWideTable(t *testing.T) {
	const width = 100
	fields, row, names := writer.Group{}, map[string]any{}, make([]string, width)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
		if fields[names[i]] = writer.Optional(writer.Int(64)); i%40 != 0 {
			row[names[i]] = int64(1)
		}
	}
	l := labOpen(t, explore.Options{}, explore.Knobs{}, map[string][]byte{"t": labFile(t, []map[string]any{row}, writer.NewSchema("t", fields))})
	l.expect("SELECT row_values FROM (CALL validate_constraints('t', not_null => '"+strings.Join(names, ",")+"')) ORDER BY 1", `{"c0":null}`, `{"c40":null}`, `{"c80":null}`)
}
