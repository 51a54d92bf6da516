package explore_test

import (
	"strings"
	"testing"

	"lakeglass/explore"
)

// explainedSteps gives some columns of EXPLAIN STEPS, a line for each step.
func explainedSteps(t *testing.T, statement string, names ...string) string {
	t.Helper()
	files := map[string][]byte{}
	salesFiles(t, files, "t")
	columns, rows, err := queryText(t.Context(), labOpen(t, explore.Options{Workers: 1}, explore.Knobs{}, files).Session, statement)
	if err != nil {
		t.Fatal(err)
	}
	places := map[string]int{}
	for i, column := range columns {
		places[column.Name] = i
	}
	var lines []string
	for _, row := range plainCells(rows) {
		var cells []string
		for _, name := range names {
			cells = append(cells, row[places[name]])
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return strings.Join(lines, "\n")
}

func TestExplainSteps(t *testing.T) {
	// Each of the eight files has two row groups of 20,000 rising ids.
	for _, c := range []struct{ statement, columns, want string }{
		{
			"EXPLAIN STEPS SELECT id AS `two\n  lines` FROM t WHERE id < 10 UNION ALL SELECT 1 LIMIT 3", "id parent step rows files_read",
			"1 | NULL | Output | NULL | NULL\n2 | 1 | Limit | NULL | NULL\n3 | 2 | Union | NULL | NULL\n4 | 3 | Filter | NULL | NULL\n5 | 4 | Scan | NULL | NULL\n" +
				"6 | 3 | Output | NULL | NULL\n7 | 6 | Values | NULL | NULL",
		},
		{
			"EXPLAIN ANALYZE STEPS SELECT sum(amount) FROM t WHERE id >= 50000 AND id < 90000", "step files_read files_skipped row_groups_read row_groups_skipped pushed",
			"Output | NULL | NULL | NULL | NULL | NULL\nAggregate | NULL | NULL | NULL | NULL | NULL\nFilter | NULL | NULL | NULL | NULL | NULL\n" +
				`Scan | 2 | 6 | 3 | 13 | ["id >= 50000 AND id < 90000"]`,
		},
		{
			"EXPLAIN ANALYZE STEPS SELECT sum(amount) FROM t WHERE part = 2 AND id % 4 = 0", "step rows",
			"Output | 1\nAggregate | 1\nFilter | 10000\nScan | 40000",
		},
	} {
		if got := explainedSteps(t, c.statement, strings.Fields(c.columns)...); got != c.want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", c.statement, got, c.want)
		}
	}
}
