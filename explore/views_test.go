package explore_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/store/disk"
)

func openOrders(t *testing.T, s setup) *explore.Session {
	t.Helper()
	return openAs(t, s, "", "testdata/queries/tables/orders.parquet")
}

func runScript(t *testing.T, session *explore.Session, script string, parameters map[string]any) (string, error) {
	t.Helper()
	result, err := session.Run(t.Context(), script, parameters)
	if err != nil {
		return "", err
	}
	defer result.Close()
	batch, err := result.Rows(t.Context(), 0, 100)
	if err != nil {
		return "", err
	}
	return strings.Join(labText(t, batch, len(result.Columns())), "; "), nil
}

func expectScript(t *testing.T, session *explore.Session, script string, parameters map[string]any, want string) {
	t.Helper()
	if got, err := runScript(t, session, script, parameters); got != want || err != nil {
		t.Errorf("%s: got %q, %v; want %q", script, got, err, want)
	}
}

func TestAViewCostsNothing(t *testing.T) {
	cost := func(from string) explore.Stats {
		result, err := openOrders(t, setups[1]).Run(t.Context(), "CREATE VIEW v AS TABLE orders; SELECT status FROM "+from+" WHERE id = 7", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer result.Close()
		if _, err := result.Rows(t.Context(), 0, 10); err != nil {
			t.Fatal(err)
		}
		stats := result.Stats()
		stats.ElapsedMs = 0
		return stats
	}
	if direct, viewed := cost("orders"), cost("v"); direct != viewed || viewed.RowGroupsSkipped == 0 {
		t.Errorf("the table cost %+v, and the view %+v", direct, viewed)
	}
}

func TestRestoredViews(t *testing.T) {
	session := setups[1].session(t, disk.New())
	for name, text := range map[string]string{"a": "TABLE b", "b": "TABLE a", "bad": "SELECT (", "first": "SELECT min(id) FROM orders", "ORDERS": "SELECT 0 AS id"} {
		session.RestoreView(plan.View{Name: name, Text: text})
	}
	for statement, want := range map[string]string{
		"TABLE a":   "line 1, column 7: in the view b, which the view a uses: a view cannot use itself: a uses b uses a",
		"TABLE bad": "line 1, column 7: in the view bad: expected an expression",
	} {
		_, err := session.Query(t.Context(), statement)
		labExpectError(t, err, want)
	}
	expectScript(t, session, "TABLE first", nil, "0")
	if _, err := session.Open(t.Context(), "", "testdata/queries/tables/orders.parquet"); err != nil {
		t.Fatal(err)
	}
	expectScript(t, session, "TABLE first", nil, "1")
	result, err := session.Query(t.Context(), "TABLE orders")
	if err != nil || !slices.Equal(result.Notices(), []string{"The table orders hides the view of that name."}) {
		t.Fatalf("got %v", err)
	}
	expectScript(t, session, "DROP VIEW orders", nil, "Dropped the view ORDERS.")
}

func TestViewsAreBounded(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT * FROM v%d":                  "nested too deeply",
		"SELECT a.* FROM v%[1]d a, v%[1]d b": "too complex",
	} {
		session, levels := setups[1].session(t), 30
		if want != "too complex" {
			levels = 500
		}
		session.RestoreView(plan.View{Name: "v0", Text: "SELECT 1"})
		for i := range levels {
			session.RestoreView(plan.View{Name: fmt.Sprint("v", i+1), Text: fmt.Sprintf(text, i)})
		}
		expectScript(t, session, "TABLE v5", nil, "1")
		_, err := session.Query(t.Context(), fmt.Sprint("TABLE v", levels))
		labExpectError(t, err, "line 1, column 7", want)
	}
}

func TestOnlyOneOfManyCreatesAView(t *testing.T) {
	session := openOrders(t, setups[1])
	var created atomic.Int32
	var running sync.WaitGroup
	for range 16 {
		running.Go(func() {
			if _, err := session.Query(t.Context(), "CREATE VIEW v AS TABLE orders"); err == nil {
				created.Add(1)
			}
		})
	}
	if running.Wait(); created.Load() != 1 {
		t.Errorf("%d statements created the view", created.Load())
	}
}

func TestReadOnlySession(t *testing.T) {
	session := setup{options: explore.Options{ReadOnly: true}}.session(t)
	session.RestoreView(plan.View{Name: "v", Text: "SELECT 1"})
	for _, script := range []string{"DROP VIEW v", "CREATE OR REPLACE VIEW v AS SELECT 2; SELECT 3"} {
		_, err := runScript(t, session, script, nil)
		labExpectError(t, err, "cannot be created or dropped")
	}
	expectScript(t, session, "TABLE v", nil, "1")
}

func TestScripts(t *testing.T) {
	session := setups[1].session(t)
	expectScript(t, session, "CREATE VIEW `a;` AS SELECT ';' /* ; */;; -- ;\nTABLE `a;`; -- done", nil, ";")
	const faulty = "CREATE VIEW b AS SELECT 1;\n  SELECT x FROM b"
	_, err := runScript(t, session, faulty, nil)
	if fault, ok := errors.AsType[*explore.SQLError](err); !ok || fault.Line != 2 || fault.Column != 10 || faulty[fault.Start:fault.End] != "x" {
		t.Errorf("got %#v", err)
	}
	// A slip in the syntax is found before anything runs.
	_, err = runScript(t, session, "DROP VIEW b; SELECT (", nil)
	labExpectError(t, err, "line 1, column 22")
	expectScript(t, session, "TABLE b", nil, "1")
	_, err = session.Query(t.Context(), "DROP VIEW b; SELECT 1")
	labExpectError(t, err, "only one statement")
}

func TestParameters(t *testing.T) {
	session := openOrders(t, setups[len(setups)-1])
	noon := time.Date(2024, 1, 31, 13, 0, 0, 0, time.FixedZone("", 3600))
	for _, c := range []struct {
		value      any
		kind, text string
	}{
		{nil, "void", "NULL"}, {true, "boolean", "true"}, {-7, "bigint", "-7"}, {int32(7), "int", "7"},
		{int64(9007199254740993), "bigint", "9007199254740993"}, {uint64(1<<64 - 1), "ubigint", "18446744073709551615"},
		{0.1, "double", "0.1"}, {float32(0.1), "float", "0.1"}, {`' OR :x --\`, "string", `' OR :x --\`}, {[]byte{0, 255}, "binary", "00ff"},
		{noon, "timestamp", "2024-01-31T12:00:00Z"}, {noon.Add(1), "timestamp(9)", "2024-01-31T12:00:00.000000001Z"},
		{explore.Typed{Type: "decimal(10,2)", Text: "1.5"}, "decimal(10,2)", "1.50"}, {explore.Typed{Type: "DATE", Text: "2024-01-31"}, "date", "2024-01-31"},
	} {
		expectScript(t, session, "SELECT :X", map[string]any{"x": c.value}, c.text)
		expectScript(t, session, "SELECT data_type FROM (DESCRIBE SELECT :x)", map[string]any{"x": c.value}, c.kind)
	}
	expectScript(t, session, "SELECT id FROM orders WHERE id > :n ORDER BY :n, id LIMIT :n OFFSET :skip", map[string]any{"n": 2, "skip": "3"}, "6; 7")
	expectScript(t, session, "SELECT id % :n, count(*) FROM orders GROUP BY id % :n ORDER BY 1", map[string]any{"n": 2}, "0 600; 1 600")

	for _, c := range []struct {
		script string
		value  any
		want   string
	}{
		{"SELECT :dya", 1, `line 1, column 8: no value was given for the parameter :dya; did you mean "day"?`},
		{"SELECT ':day'", 1, `a value was given for the parameter "day", but the SQL has no :day`},
		{"CREATE VIEW v AS SELECT 1", 1, "the SQL has no :day"},
		{"SELECT ?", 1, "a parameter needs a name"},
		{"CREATE VIEW v AS SELECT :day", 1, "line 1, column 25: a view cannot have a parameter"},
		{"SELECT :day", struct{}{}, "the parameter :day is a Go struct {}"},
		{"SELECT :day", explore.Typed{Type: "dat", Text: "1"}, `line 1, column 8: in the parameter :day: no type "dat"; did you mean "date"?`},
		{"SELECT :day", explore.Typed{Type: "int) + (1", Text: "1"}, "in the parameter :day: expected nothing more"},
		{"SELECT :day", explore.Typed{Type: "date", Text: "soon"}, "in the parameter :day: CAST('soon' AS date)"},
		{"SELECT 1 LIMIT :day", "many", "in the parameter :day: CAST('many' AS bigint)"},
		{"SELECT 1 LIMIT :day", -1, "LIMIT needs a whole number"},
	} {
		_, err := runScript(t, session, c.script, map[string]any{"day": c.value})
		labExpectError(t, err, c.want)
	}
	expectScript(t, session, "SHOW VIEWS", nil, "")
}
