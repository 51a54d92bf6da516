package tabletest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/internal/sqltext"
)

// CheckShortcuts tries the statistics and partition values of real writers on
// every column and struct member. The twins compare each answer with a full scan's.
func (p *Twins) CheckShortcuts(t *testing.T, whole Answer) {
	t.Helper()
	p.Expect(t, "SELECT count(*) FROM t", strconv.Itoa(len(whole.Rows)))
	for _, column := range whole.Columns {
		checkColumn(t, p, sqltext.QuoteName(column.Name))
	}
}

func checkColumn(t *testing.T, table *Twins, path string) {
	t.Helper()
	got := table.Ask(t, "SELECT "+path+" FROM t")
	column := got.Columns[0]
	var values []string
	for _, row := range got.Rows {
		if row[0] != nil {
			values = append(values, *row[0])
		}
	}
	table.Expect(t, "SELECT count("+path+") FROM t", strconv.Itoa(len(values)))
	expectCount(t, table, path+" IS NOT NULL", len(values))
	expectCount(t, table, path+" IS NULL", len(got.Rows)-len(values))
	if strings.HasPrefix(column.Type, "struct<") {
		for _, member := range table.Ask(t, "SELECT "+path+".* FROM t LIMIT 0").Columns {
			checkColumn(t, table, path+"."+sqltext.QuoteName(member.Name))
		}
	}
	if column.Family == "nested" || !column.Sortable {
		return
	}
	// Each is asked alone, since the log may know one and not the other.
	least, most := table.Ask(t, "SELECT min("+path+") FROM t").Rows[0][0], table.Ask(t, "SELECT max("+path+") FROM t").Rows[0][0]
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
			table.Ask(t, fmt.Sprintf("SELECT count(*), min(%[1]s), max(%[1]s) FROM t WHERE %[1]s %s %s", path, operator, literal))
		}
	}
	expectCount(t, table, path+" BETWEEN "+sqlLiteral(column, *least)+" AND "+sqlLiteral(column, *most), len(values))
	table.Ask(t, "SELECT "+path+" FROM t ORDER BY "+path+" DESC LIMIT 2")
}

func expectCount(t *testing.T, table *Twins, condition string, want int) {
	t.Helper()
	table.Expect(t, "SELECT count(*) FROM t WHERE "+condition, strconv.Itoa(want))
}

func sqlLiteral(column explore.Column, text string) string {
	quoted := sqltext.QuoteText(text)
	if column.Family == "binary" {
		return "X" + quoted
	}
	return "CAST(" + quoted + " AS " + column.Type + ")"
}
