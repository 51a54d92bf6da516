package explore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

// setup is a way to run queries. No answer may depend on it.
type setup struct {
	name    string
	options explore.Options
	knobs   explore.Knobs
}

var setups = []setup{
	{"plain", explore.Options{Workers: 1, NoPushdown: true}, explore.Knobs{}},
	{"shortcuts", explore.Options{Workers: 1}, explore.Knobs{}},
	{"workers", explore.Options{Workers: 4, NoPushdown: true}, explore.Knobs{Tiny: true, Spill: true}},
	{"wire", explore.Options{Workers: 3}, explore.Knobs{Tiny: true, Wire: true}},
}

func (s setup) session(t *testing.T, connectors ...explore.Connector) *explore.Session {
	session := explore.NewTestSession(s.options, s.knobs, append(connectors, parquet.New(), folder.New())...)
	t.Cleanup(session.Close)
	return session
}

// TestQueries runs testdata/queries/*.txt. The first line of a case is "query",
// whose rows may come in any order, "query ordered", or "error", which is
// followed by a part of the message. Rows come from Spark, through answers.py,
// unless the line ends in "own".
func TestQueries(t *testing.T) {
	const tables = "testdata/queries/tables"
	sources, err := os.ReadDir(tables)
	if err != nil {
		t.Fatal(err)
	}
	files, err := filepath.Glob("testdata/queries/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no query tests: %v", err)
	}
	for _, s := range setups {
		t.Run(s.name, func(t *testing.T) {
			session := s.session(t, disk.New())
			for _, source := range sources {
				if _, err := session.Open(t.Context(), "", filepath.Join(tables, source.Name())); err != nil {
					t.Fatal(err)
				}
			}
			for _, file := range files {
				for _, c := range testenv.Cases(t, file) {
					if err := checkQuery(t, session, c); err != nil {
						t.Errorf("%s: %s\n%v", c.Place, c.Input, err)
					}
				}
			}
			if held := session.Reserved(); held != 0 {
				t.Errorf("closed results still hold %d bytes", held)
			}
		})
	}
}

// What the parser lets through, every later stage must have the stack for.
func TestLargestStatements(t *testing.T) {
	session := setups[len(setups)-1].session(t, disk.New())
	if _, err := session.Open(t.Context(), "t", "testdata/queries/tables/orders.parquet"); err != nil {
		t.Fatal(err)
	}
	repeat := strings.Repeat
	for statement, want := range map[string]string{
		repeat("SELECT id + 1 AS id FROM (", 120) + "TABLE t LIMIT 1" + repeat(")", 120):           "121",
		repeat("SELECT max(id) AS id FROM (", 120) + "TABLE t" + repeat(")", 120):                  "1200",
		"SELECT " + repeat("abs(", 240) + "id" + repeat(")", 240) + " FROM t LIMIT 1":              "1",
		"SELECT id" + repeat(" + id", 980) + " FROM t LIMIT 1":                                     "981",
		"SELECT count(*) FROM t WHERE id = 7" + repeat(" OR id = 8", 9999):                         "2",
		"SELECT count(*) FROM t WHERE id IN (7" + repeat(", 8", 10_000) + ")":                      "2",
		"SELECT count(*) FROM (SELECT DISTINCT id" + repeat(", id + 1", 3000) + " FROM t LIMIT 5)": "5",
		"SELECT count(*) FROM range(2)" + repeat(" LEFT JOIN range(2) USING (id)", 240):            "2",
		"SELECT count(*) FROM (SELECT 0" + repeat(" UNION ALL SELECT 1", 900) + ")":                "901",
		repeat("SELECT (", 60) + "SELECT 7" + repeat(")", 60):                                      "7",
	} {
		_, rows, err := queryText(t.Context(), session, statement)
		if got := spaced(rows); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%.60s...: got %q and %v, want %s", statement, got, err, want)
		}
	}
}

func TestStatementsThatGrowWithoutBoundAreRefused(t *testing.T) {
	session, repeat := setups[1].session(t), strings.Repeat
	doubled := "WITH t0 AS (SELECT 1 AS a)"
	for i := range 50 {
		doubled += fmt.Sprintf(", t%d AS (SELECT x.a FROM t%d x, t%[2]d y)", i+1, i)
	}
	for _, statement := range []string{
		doubled + " TABLE t50",
		repeat("SELECT id FROM range(3) WHERE id NOT IN (", 40) + "SELECT 1" + repeat(")", 40),
		"SELECT 1 FROM range(2)" + repeat(" JOIN range(2) USING (id)", 900),
		"SELECT 0" + repeat(" EXCEPT SELECT 1", 900),
	} {
		_, _, err := queryText(t.Context(), session, statement)
		labExpectError(t, err, "too complex")
	}
}

func checkQuery(t *testing.T, session *explore.Session, c testenv.Case) error {
	kind, statement, _ := strings.Cut(c.Input, "\n")
	kind = strings.TrimSuffix(kind, " own")
	_, rows, err := queryText(t.Context(), session, statement)
	lines := spaced(rows)
	switch kind {
	case "error":
		if err == nil || c.Want == "" || !strings.Contains(err.Error(), c.Want) {
			return fmt.Errorf("got %q and error %q, want an error with %q", lines, fmt.Sprint(err), c.Want)
		}
		return nil
	case "query":
		slices.Sort(lines)
	case "query ordered":
	default:
		return fmt.Errorf("unknown kind of case %q", kind)
	}
	if got := strings.Join(lines, "\n"); err == nil && got != c.Want {
		return fmt.Errorf("got:\n%s\nwant:\n%s", got, c.Want)
	}
	return err
}

// spaced spells rows as the test files do.
func spaced(rows textRows) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			switch {
			case cell == nil:
				cells[j] = "NULL"
			case *cell == "":
				cells[j] = "''"
			default:
				cells[j] = *cell
			}
		}
		lines[i] = strings.Join(cells, " ")
	}
	return lines
}
