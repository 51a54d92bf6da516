//go:build !js

package spark

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
	"lakeglass/internal/icebergtest"
	"lakeglass/internal/sharetest"
	"lakeglass/internal/sparktest"
)

// A lake has the table orders twice: on the cluster, and as one of the session's own. The table names is only the session's.
type lake struct {
	*explore.Session
	t      *testing.T
	server *sparktest.Server
	orders *sharetest.Table
}

const there = "spark.spark_catalog.shop."

func newLake(t *testing.T, options Options, more map[string]string) *lake {
	l := &lake{t: t, orders: sharetest.NewTable(t)}
	l.orders.Append(1, 1, 60)
	l.orders.Append(2, 61, 90)
	l.orders.Replace(2, 81, 100)
	names := filepath.Join(t.TempDir(), "names.csv")
	if err := os.WriteFile(names, []byte("id,name\n7,confidential\n95,private\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	l.server = sparktest.Start(t, map[string]string{"orders": l.orders.Dir})
	for name, location := range more {
		l.server.Offer("spark_catalog.shop."+name, location)
	}
	l.Session = explore.NewSession(explore.Options{}, append(connectors.With(disk.New()), connect(t, l.server.URL, options))...)
	t.Cleanup(l.Close)
	for _, location := range []string{l.orders.Dir, names} {
		if _, err := l.Open(t.Context(), "", location); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func lines(batch *explore.Batch, columns int) (rows []string) {
	for row := range batch.Len() {
		var line []byte
		for column := range columns {
			line, _ = batch.AppendText(append(line, ' '), row, column)
		}
		rows = append(rows, string(line[1:]))
	}
	return rows
}

// rows starts with a line of the columns, and says where the statement ran.
func (l *lake) rows(statement string, parameters map[string]any) (rows []string, ranOn string) {
	l.t.Helper()
	result, err := l.Run(l.t.Context(), statement, parameters)
	if err != nil {
		l.t.Fatalf("%s: %v", statement, err)
	}
	defer result.Close()
	rows = []string{fmt.Sprint(result.Columns())}
	for batch, err := range result.Batches(l.t.Context()) {
		if err != nil {
			l.t.Fatalf("%s: %v", statement, err)
		}
		rows = append(rows, lines(batch, len(result.Columns()))...)
	}
	return rows, result.Stats().RanOn
}

// same runs a statement with each @ as the cluster's schema, and as nothing. It returns the last statement that the cluster got, if any.
func (l *lake) same(statement, wantOn string, parameters map[string]any) sparktest.Statement {
	l.t.Helper()
	want, _ := l.rows(strings.ReplaceAll(statement, "@", ""), parameters)
	got, ranOn := l.rows(strings.ReplaceAll(statement, "@", there), parameters)
	if !slices.Equal(got, want) || ranOn != wantOn || len(want) < 2 {
		l.t.Errorf("%s\nran on %s: %q\nwant %q", statement, ranOn, got, want)
	}
	sent := append([]sparktest.Statement{{}}, l.server.Statements()...)
	return sent[len(sent)-1]
}

func TestWholeStatementsRunOnTheCluster(t *testing.T) {
	l := newLake(t, Options{}, nil)
	for _, statement := range []string{
		"TABLE @orders ORDER BY id",
		"SELECT `count(*)`, `day+1` FROM (SELECT count(*), (day+1) FROM @orders GROUP BY 2) ORDER BY ALL",
		"SELECT max(orders.id) FROM @orders VERSION AS OF 1 -- a comment",
		"SELECT count(*) FROM @orders TIMESTAMP AS OF '2026-01-01 00:30:00'",
		"WITH o AS (SELECT * FROM @orders) SELECT a.id FROM o a JOIN o b ON a.id = b.id + 90 ORDER BY 1 LIMIT 3 OFFSET 1",
		"SELECT * FROM (SELECT day, id FROM @orders ORDER BY day DESC, id DESC) WHERE id % 20 = 0",
		"CREATE OR REPLACE VIEW late(n) AS SELECT id FROM @orders WHERE day = 2; SELECT min(late.n) FROM late",
		"SELECT map('a', id) AS m, day FROM @orders WHERE id IN (3, 99) ORDER BY day",
	} {
		l.same(statement, "spark", nil)
	}
	l.same("SELECT version, timestamp FROM (DESCRIBE HISTORY @orders)", "both", nil)
	l.same("DESCRIBE @orders", "spark", nil)
	for statement, want := range map[string]string{
		"SHOW CATALOGS IN spark": "spark_catalog", "SHOW SCHEMAS IN spark.spark_catalog": "shop", "SHOW TABLES IN spark.spark_catalog.shop": "shop orders false",
		"SELECT count(*) FROM `spark.spark_catalog.shop.orders` WHERE `spark.spark_catalog.shop.orders`.id > 90": "10",
	} {
		if got, _ := l.rows(statement, nil); !slices.Equal(got[1:], []string{want}) {
			t.Errorf("%s: got %q", statement, got)
		}
	}
}

func TestValuesAreBound(t *testing.T) {
	const odd = `'); DROP TABLE orders; -- \ ${env:HOME}`
	sent := newLake(t, Options{}, nil).same("SELECT id, :odd AS a, 'typed' AS b, hex(:raw) AS c FROM @orders WHERE id > :least ORDER BY id LIMIT :n", "spark",
		map[string]any{"odd": odd, "least": 12, "n": 2, "raw": "\xff"})
	values := fmt.Sprint(sent.Values)
	if strings.ContainsAny(sent.SQL, "'$") || strings.Contains(sent.SQL, "12") || !strings.Contains(values, odd) || !strings.Contains(values, "typed") {
		t.Errorf("sent %+v", sent)
	}
}

func TestJoinWithALocalFileSendsColumnsAndFiltersAndNoneOfTheFile(t *testing.T) {
	l := newLake(t, Options{}, nil)
	for statement, want := range map[string]string{
		"SELECT name, day FROM @orders o JOIN names n ON o.id = n.id WHERE day IN (1, 2) AND o.id % 2 = 1 AND name <> 'x' ORDER BY 1": "SELECT `day`, `id` FROM `spark_catalog`.`shop`.`orders` VERSION AS OF 2 WHERE (`day` IN (CAST(:v0 AS int), CAST(:v1 AS int)))",
		"SELECT name FROM (SELECT day, count(*) AS n FROM @orders GROUP BY day) JOIN names ON id < n WHERE n > 30":                    "GROUP BY day) AS q(`day`, `n`) WHERE (`n` > CAST(:v0 AS bigint))",
		"WITH top AS (SELECT id FROM @orders ORDER BY id DESC LIMIT 9) SELECT name FROM top JOIN names USING (id)":                    "ORDER BY id DESC, 1 LIMIT 9)",
		"SELECT name FROM names n WHERE EXISTS (SELECT max(day) FROM @orders o WHERE o.id = n.id GROUP BY o.id) ORDER BY 1":           "FROM `spark_catalog`.`shop`.`orders` VERSION AS OF 2",
	} {
		sent := l.same(statement, "both", nil)
		if all := fmt.Sprint(sent); !strings.Contains(sent.SQL, want) || strings.Contains(all, "95") || strings.Contains(all, "note") || strings.Contains(all, "name") {
			t.Errorf("%s\nsent %s", statement, all)
		}
	}
}

func TestPagesAreStretchesOfOneOrderAndCrossTheNetworkAlone(t *testing.T) {
	type row struct{ ID, Kind int64 }
	rows, large := make([]row, 120_000), filepath.Join(t.TempDir(), "large.parquet")
	for i := range rows {
		rows[i] = row{int64(i), int64(i % 3)}
	}
	if err := parquet.WriteFile(large, rows); err != nil {
		t.Fatal(err)
	}
	l := newLake(t, Options{}, map[string]string{"large": large})
	for clauses, rowAt := range map[string]func(int64) string{
		"":                   func(n int64) string { return fmt.Sprint(n, n%3) },
		"ORDER BY Kind DESC": func(n int64) string { return fmt.Sprint(n%40_000*3+2-n/40_000, 2-n/40_000) },
	} {
		result, err := l.Query(t.Context(), "SELECT * FROM "+there+"large "+clauses)
		if err != nil {
			t.Fatal(err)
		}
		l.server.Statements() // those that open the table
		for _, offset := range []int64{0, 39_999, 110_000, 119_999} {
			page, err := result.Rows(t.Context(), offset, 2)
			want := []string{rowAt(offset), rowAt(offset + 1)}[:min(2, 120_000-offset)]
			if err != nil || !slices.Equal(lines(page, 2), want) {
				t.Fatalf("%s from %d: %v, %v", clauses, offset, page, err)
			}
		}
		pages := l.server.Statements()
		for _, sent := range pages {
			if clauses != "" && !strings.Contains(sent.SQL, "ORDER BY Kind DESC, 1)") {
				t.Errorf("ties are left to Spark: %s", sent.SQL)
			}
		}
		if len(pages) == 0 {
			t.Errorf("%s: no page was asked for", clauses)
		}
		if count, err := result.Count(t.Context()); count != 120_000 || err != nil || result.Stats().BytesDownloaded > 5000 {
			t.Errorf("%s: %d rows, %v, %+v", clauses, count, err, result.Stats())
		}
	}

	// Two runs of this could differ, so its pages come from one.
	result, err := l.Query(t.Context(), "SELECT rand() FROM "+there+"large")
	if err != nil {
		t.Fatal(err)
	}
	l.server.Statements()
	first, _ := result.Rows(t.Context(), 0, 5)
	again, _ := result.Rows(t.Context(), 3, 2)
	if !slices.Equal(lines(first, 1)[3:], lines(again, 1)) || len(l.server.Statements()) != 1 {
		t.Error("a random column's pages came from different runs")
	}
	_, err = result.Rows(t.Context(), 20_000, 2)
	wantError(t, err, "only the first 10,000 can be paged")
}

func TestTableStaysAtItsVersionUntilRefreshed(t *testing.T) {
	l := newLake(t, Options{}, nil)
	for _, want := range []string{"80", "81"} {
		if table, err := l.Refresh(t.Context(), there+"orders"); err != nil || table.Format != "delta" {
			t.Fatalf("got %+v, %v", table, err)
		}
		l.orders.Append(3, 200, 200)
		_, _ = firstCell(t.Context(), connect(t, l.server.URL, Options{}), "DESCRIBE HISTORY spark_catalog.shop.orders")
		if got, _ := l.rows("SELECT count(*) FROM "+there+"orders", nil); got[1] != want {
			t.Errorf("got %s rows, want %s", got[1], want)
		}
	}
}

func TestIcebergTableTravelsInTimeAndHasNoHistory(t *testing.T) {
	orders := icebergtest.ReadOrders(t)
	l := newLake(t, Options{}, map[string]string{"berg": orders.Folder})
	if _, err := l.Open(t.Context(), "berg", orders.Folder); err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"", "VERSION AS OF " + orders.Loaded, "VERSION AS OF 'settled'"} {
		l.same("SELECT * FROM @berg "+version+" ORDER BY id", "spark", nil)
	}
	_, err := l.Query(t.Context(), "DESCRIBE HISTORY "+there+"berg")
	wantError(t, err, "only Delta tables show their history")
}

func TestChangesAreThoseOfTheLocalEngine(t *testing.T) {
	l := newLake(t, Options{}, nil)
	for _, clauses := range []string{
		"FROM VERSION 1", "FROM VERSION 0 EXCLUSIVE TO VERSION 2 WITH (deduplicationMode = 'netChanges')",
		"FROM TIMESTAMP '2026-01-01 01:30:00' WITH (computeUpdates = true, key = 'id')",
		"FROM VERSION 0 WITH (deduplicationMode = 'netChanges', computeUpdates = true, key = 'id')",
	} {
		l.same("SELECT *, _metadata.changed_columns, _metadata.update_order FROM @orders CHANGES "+clauses+" ORDER BY id, _commit_version, _change_type", "spark", nil)
	}
	l.same("SELECT count(DISTINCT _metadata.update_id), count(*) FROM @orders CHANGES FROM VERSION 1 WITH (computeUpdates = true, key = 'id')", "spark", nil)
}

func TestLocalTableRunsOnTheClusterOnlyIfItIsTheSameThere(t *testing.T) {
	const query, hint = "SELECT max(orders.id) FROM orders VERSION AS OF 1", " /*+ ON SPARK */"
	l, other := newLake(t, Options{}, nil), sharetest.NewTable(t)
	other.Append(1, 1, 1)
	path := "delta.file:" + filepath.ToSlash(l.orders.Dir)
	l.server.Offer(path, other.Dir)
	_, err := l.Query(t.Context(), query+hint)
	wantError(t, err, "the cluster cannot read orders: another table lies at its path there")
	_, err = l.Query(t.Context(), "SELECT * FROM names"+hint)
	wantError(t, err, "only Delta tables and Parquet files")

	l = newLake(t, Options{Default: true}, nil)
	if _, ranOn := l.rows(query, nil); ranOn != "local" {
		t.Errorf("a table that the cluster lacks ran on %s", ranOn)
	}
	l.server.Offer("delta.file:"+filepath.ToSlash(l.orders.Dir), l.orders.Dir)
	for _, statement := range []string{query, query + hint, "SELECT 90", "SELECT max(id) FROM spark_catalog.shop.orders VERSION AS OF 1"} {
		if got, ranOn := l.rows(statement, nil); got[1] != "90" || ranOn != "spark" {
			t.Errorf("%s: %q on %s", statement, got, ranOn)
		}
	}
	if got, _ := l.rows("EXPLAIN COST "+query+hint, nil); !strings.HasSuffix(got[1], " true NULL") {
		t.Errorf("got %q", got)
	}
}

func TestPlanningStartsNoScanAndFaultsHaveAPlace(t *testing.T) {
	l := newLake(t, Options{}, nil)
	l.server.Before(func(_ context.Context, s sparktest.Statement) error {
		if !strings.HasPrefix(s.SQL, "DESCRIBE") && !strings.HasSuffix(s.SQL, "LIMIT 0") {
			t.Errorf("sent %s", s.SQL)
		}
		return nil
	})
	l.rows("EXPLAIN SELECT * FROM "+there+"orders JOIN names USING (id)", nil)
	for statement, want := range map[string]string{
		"SELECT nota FROM @orders":                     `column 8: no column "nota"`,
		"SELECT * FROM @absent":                        "column 15: Spark: [TABLE_OR_VIEW_NOT_FOUND]",
		"SELECT * FROM spark.shop.orders":              "is named spark.catalog.schema.table",
		"SELECT * FROM @orders VERSION AS OF 9":        "has no version 9; its versions are 0 to 2",
		"SELECT reflect('a', 'b') FROM @orders":        `no function "reflect"`,
		"CALL layout_files('@orders')":                 "are Spark's",
		"DELETE FROM @orders":                          "tables are only read",
		"SELECT * FROM @orders, names /*+ ON SPARK */": "this cannot run on Spark",
	} {
		_, err := l.Query(t.Context(), strings.ReplaceAll(statement, "@", there))
		wantError(t, err, want)
	}
}
