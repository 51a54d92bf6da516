package delta_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/internal/sqltext"
)

// checkShortcuts tries the statistics and partition values of real writers on
// every column and struct member. The twins compare each answer with a full scan's.
func checkShortcuts(t *testing.T, table *twins, whole answer) {
	t.Helper()
	expectLines(t, table, "SELECT count(*) FROM t", strconv.Itoa(len(whole.rows)))
	for _, column := range whole.columns {
		checkColumn(t, table, sqltext.QuoteName(column.Name))
	}
}

func checkColumn(t *testing.T, table *twins, path string) {
	t.Helper()
	got := table.ask(t, "SELECT "+path+" FROM t")
	column := got.columns[0]
	var values []string
	for _, row := range got.rows {
		if row[0] != nil {
			values = append(values, *row[0])
		}
	}
	expectLines(t, table, "SELECT count("+path+") FROM t", strconv.Itoa(len(values)))
	expectCount(t, table, path+" IS NOT NULL", len(values))
	expectCount(t, table, path+" IS NULL", len(got.rows)-len(values))
	if strings.HasPrefix(column.Type, "struct<") {
		for _, member := range table.ask(t, "SELECT "+path+".* FROM t LIMIT 0").columns {
			checkColumn(t, table, path+"."+sqltext.QuoteName(member.Name))
		}
	}
	if column.Family == "nested" || !column.Sortable {
		return
	}
	// Each is asked alone, since the log may know one and not the other.
	least, most := table.ask(t, "SELECT min("+path+") FROM t").rows[0][0], table.ask(t, "SELECT max("+path+") FROM t").rows[0][0]
	if len(values) == 0 {
		return
	}
	if least == nil || most == nil {
		t.Fatalf("%s has values, but no bounds", path)
	}
	for _, probe := range slices.Compact([]string{*least, values[len(values)/2], *most}) {
		literal, equal := sqlLiteral(column, probe), 0
		for _, value := range values {
			if value == probe {
				equal++
			}
		}
		expectCount(t, table, path+" = "+literal, equal)
		expectCount(t, table, path+" <> "+literal, len(values)-equal)
		for _, operator := range []string{"<", ">="} {
			table.ask(t, fmt.Sprintf("SELECT count(*), min(%[1]s), max(%[1]s) FROM t WHERE %[1]s %s %s", path, operator, literal))
		}
	}
	expectCount(t, table, path+" BETWEEN "+sqlLiteral(column, *least)+" AND "+sqlLiteral(column, *most), len(values))
	table.ask(t, "SELECT "+path+" FROM t ORDER BY "+path+" DESC LIMIT 2")
}

func expectCount(t *testing.T, table *twins, condition string, want int) {
	t.Helper()
	expectLines(t, table, "SELECT count(*) FROM t WHERE "+condition, strconv.Itoa(want))
}

func sqlLiteral(column explore.Column, text string) string {
	quoted := sqltext.QuoteText(text)
	if column.Family == "binary" {
		return "X" + quoted
	}
	return "CAST(" + quoted + " AS " + column.Type + ")"
}
