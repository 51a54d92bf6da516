package explore_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/internal/exec"
)

type saleRow struct {
	ID     int64 `parquet:"id,plain"`
	Amount int64 `parquet:"amount,plain"`
}

const salesInPartition = 40_000

// salesFiles has a folder of eight partitions. Ids rise through it, in two row groups to a file.
func salesFiles(t *testing.T, files map[string][]byte, folder string) {
	for part := range 8 {
		rows := make([]saleRow, salesInPartition)
		for i := range rows {
			id := int64(part*salesInPartition + i)
			rows[i] = saleRow{id, id * 7 % 1000}
		}
		files[fmt.Sprintf("%s/part=%d/0.parquet", folder, part)] = labFile(t, rows, writer.MaxRowsPerRowGroup(salesInPartition/2), writer.PageBufferSize(8<<10))
	}
}

type spent struct {
	rows, plan string
	read, held int64
	explore.Stats
}

func TestEachOptimisationSparesSomething(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("what a plan reads and holds is the same natively, where this runs faster")
	}
	files := map[string][]byte{"t/0.parquet": pushdownFile(t), "few/0.parquet": labFile(t, []saleRow{{50_001, 1}, {50_007, 2}})}
	salesFiles(t, files, "sales")
	salesFiles(t, files, "refunds")
	run := func(t *testing.T, sql string, without exec.Optimisation) (s spent) {
		l := labSession(t, explore.Options{Workers: 1}, explore.Knobs{Small: true, Without: without}, files)
		for _, name := range []string{"t", "few", "sales", "refunds"} {
			if _, err := l.Open(t.Context(), name, name); err != nil {
				t.Fatal(err)
			}
		}
		view, err := l.Run(t.Context(), "CREATE VIEW pairs AS SELECT s.id AS sale, r.id AS refund, t.nested FROM sales s JOIN refunds r ON s.amount = r.id JOIN t ON t.id = r.id", nil)
		if err != nil {
			t.Fatal(err)
		}
		view.Close()
		footers := l.store.BytesRead.Load()
		if s.rows, s.Stats, err = l.try(sql); err != nil {
			t.Fatal(err)
		}
		s.read, s.held = l.store.BytesRead.Load()-footers, l.Peak()
		s.plan, _, _ = l.try("EXPLAIN ANALYZE " + sql)
		return s
	}
	read, held := func(s spent) int64 { return s.read }, func(s spent) int64 { return s.held }
	opened, groups := func(s spent) int64 { return int64(s.FilesRead) }, func(s spent) int64 { return int64(s.RowGroupsRead) }
	for _, c := range []struct {
		name string
		// Others are off in both runs, since they would make up for it.
		off, others exec.Optimisation
		sql, want   string
		cost        func(spent) int64
		// With it on, the cost is at most one part in so many.
		factor int64
		shows  string
	}{
		{"a filter through a view's joins", exec.PushThroughJoins, exec.RuntimeFilters,
			"SELECT sale, refund FROM pairs WHERE sale = 3 AND refund < 100", "3 21", read, 2, "pushed: id = 3"},
		{"a filter through a union and a subquery", exec.PushThroughJoins, exec.RuntimeFilters,
			"SELECT count(*) FROM (SELECT * FROM (TABLE sales UNION ALL TABLE refunds) u WHERE EXISTS (SELECT 1 FROM few WHERE amount = u.amount)) WHERE part = 2",
			"160", read, 4, "1 of 8 files"},
		{"the order of joins", exec.JoinOrder, exec.RuntimeFilters,
			"SELECT sum(r.amount) FROM sales s JOIN refunds r ON s.id = r.id JOIN few ON few.id = s.id", "56", held, 3, "broadcast 2 rows"},
		{"the build side", exec.JoinOrder, exec.RuntimeFilters,
			"SELECT sum(sales.amount) FROM few LEFT JOIN sales USING (id)", "56", held, 3, "builds the first"},
		{"keys prune files", exec.RuntimeFilters, 0,
			"SELECT sum(s.amount) FROM sales s JOIN few ON s.part = few.amount", "39960000", opened, 3, "pushed while running: part IN (1, 2)"},
		{"keys prune row groups", exec.RuntimeFilters, 0,
			"SELECT sum(s.amount) FROM sales s JOIN few USING (id)", "56", groups, 8, "1 of 16 row groups"},
		{"keys prune pages", exec.RuntimeFilters, 0,
			"SELECT max(nested.large) FROM t JOIN few USING (id)", fmt.Sprintf("%040d", max(scattered(50_001), scattered(50_007))), read, 30, "residual: id IN (50001, 50007)"},
		{"the range of many keys prunes", exec.RuntimeFilters, 0,
			"SELECT count(amount) FROM sales WHERE id IN (SELECT id + 9 FROM range(5000))", "5000", read, 8, "pushed while running: id >= 9, id <= 5008"},
		{"a scalar subquery prunes", exec.RuntimeFilters, 0,
			"SELECT amount FROM sales WHERE id > (SELECT max(id) - 1 FROM refunds)", "993", read, 8, "pushed while running: id > 319998"},
		{"the threshold of a top N", exec.Thresholds, 0, "SELECT amount FROM sales ORDER BY id DESC LIMIT 1", "993", read, 4, "1 of 16 row groups"},
		{"a join by partition", exec.PartitionWise, 0,
			"SELECT count(*), sum(s.amount - r.amount) FROM sales s FULL JOIN refunds r USING (part, id)", "320000 0", held, 3, "partition by partition of part"},
		{"grouping by partition", exec.PartitionWise, 0,
			"SELECT count(*) FROM (SELECT 1 FROM sales GROUP BY part, id HAVING sum(amount) = 7)", "320", held, 3, "partition by partition of part"},
	} {
		t.Run(c.name, func(t *testing.T) {
			on, off := run(t, c.sql, c.others), run(t, c.sql, c.others|c.off)
			if on.rows != c.want || off.rows != c.want {
				t.Errorf("got %q with it and %q without, want %q", on.rows, off.rows, c.want)
			}
			if c.cost(on)*c.factor > c.cost(off) {
				t.Errorf("costs %d with it and %d without", c.cost(on), c.cost(off))
			}
			if !strings.Contains(on.plan, c.shows) {
				t.Errorf("the plan lacks %q:\n%s", c.shows, on.plan)
			}
		})
	}

	t.Run("columns through a view's joins", func(t *testing.T) {
		member, whole := run(t, "SELECT max(nested.small) FROM pairs", exec.RuntimeFilters), run(t, "SELECT max(nested).small FROM pairs", exec.RuntimeFilters)
		if member.rows != "9" || whole.rows != "9" || member.read*3 > whole.read*2 {
			t.Errorf("one member gives %s for %d bytes, and the struct %s for %d", member.rows, member.read, whole.rows, whole.read)
		}
	})
}
