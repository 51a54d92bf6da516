package browser_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func (b *tab) pick(tool, column string) {
	b.t.Helper()
	b.click(shown+".toolbar button", tool)
	b.write(column)
	b.press(input.Enter)
}

func sumOfUnits(rows []order) (sum int) {
	for _, o := range rows {
		sum += int(o.Units)
	}
	return sum
}

func TestAggregateAndPivot(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	b.filter("units", "is less than", "60")
	all = keep(all, func(o order) bool { return o.Units < 60 })
	b.answer()
	b.pick("Group", "units")
	b.answer()
	b.pick("Aggregate", "id")
	b.click("[role=menuitem]", "Greatest")
	b.answer()
	b.pick("Pivot", "city")
	b.answer()
	b.columnMenu("Lima: max_id", "Sort descending")
	b.answer()
	b.filter("max_id", "is at least", "99500")

	var want [][]string
	for units := range int32(60) {
		group := keep(all, func(o order) bool { return o.Units == units })
		row := []string{fmt.Sprint(units), strconv.Itoa(len(group)), fmt.Sprint(group[len(group)-1].ID)}
		for _, city := range []string{"Hanoi", "Lima", "Oslo", "Quito"} {
			inCity := keep(group, func(o order) bool { return o.City == city })
			row = append(row, fmt.Sprint(inCity[len(inCity)-1].ID))
		}
		if group[len(group)-1].ID >= 99_500 {
			want = append(want, row)
		}
	}
	slices.SortFunc(want, func(a, b []string) int { return cmp.Or(cmp.Compare(len(b[4]), len(a[4])), cmp.Compare(b[4], a[4])) })
	isPivot := func(s screen) bool { return s.settled() && s.Total == len(want) }
	showsPivot := func(s screen) {
		t.Helper()
		equal(t, "headers", s.Headers, []string{"units int", "count bigint", "max_id bigint", "Hanoi: max_id bigint", "Lima: max_id bigint", "Oslo: max_id bigint", "Quito: max_id bigint"})
		equal(t, "rows", s.Rows, want[:len(s.Rows)])
	}
	showsPivot(b.await("the pivot", isPivot))
	b.followAfterClearing(b.awaitLink("filter=max_id,ge,99500&group=units&aggregate=id,max&pivot=city&sort=Lima:+max_id,desc"))
	showsPivot(b.await("the link's pivot", isPivot))
	b.click(shown+"button", "Edit as SQL")
	showsPivot(b.await("the statement's pivot", isPivot))

	b.click("[role=tab]", "Data")
	b.clickOn(b.find(shown+"[role=gridcell][aria-colindex='5']", ""), proto.InputMouseButtonRight)
	b.click("[role=menuitem]", "Show this cell's rows")
	s := b.await("the cell's rows", func(s screen) bool { return s.settled() && len(s.Headers) == 3 })
	showsOrders(t, s, keep(all, func(o order) bool { return o.City == "Lima" && fmt.Sprint(o.Units) == want[0][0] }))
}

func TestPivotLosesNoRows(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	b.pick("Group", "city")
	b.answer()
	b.pick("Pivot", "units")
	contains(t, strings.Join(b.answer().Notices, " "), "units has 1,009 values. The 50 with the most rows")

	counts := map[int32]int{}
	for _, o := range all {
		counts[o.Units]++
	}
	kept := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int { return cmp.Or(counts[b]-counts[a], int(a-b)) })[:50]
	rest := keep(all, func(o order) bool { return o.City == "Oslo" && !slices.Contains(kept, o.Units) })
	b.click(shown+"[role=gridcell]", "Oslo")
	b.press(input.End)
	s := b.await("the last column", func(s screen) bool { return s.settled() && s.Headers[len(s.Headers)-1] == "(other) bigint" })
	equal(t, "the key, which stays in sight, and the other values' rows", []string{s.Rows[0][0], s.Active}, []string{"Oslo", strconv.Itoa(len(rest))})

	b.runSQL(`SELECT 1 AS value, n FROM VALUES (NULL), (NULL), ('NULL'), (''), ('count'), ('\\xe9'), (CAST(X'E9' AS string)), (CAST(X'E9' AS string)) AS v(n)`)
	b.answer()
	b.pick("Group", "value")
	b.answer()
	b.pick("Pivot", "n")
	s = b.answer()
	equal(t, "awkward values", names(s), `value count '' 'NULL' \xe9 count_2 \xe9_2 NULL`)
	equal(t, "their rows", s.Rows, [][]string{{"1", "8", "1", "1", "1", "1", "2", "2"}})
}

// awaitTotals waits for the figures of a selection of that size, and returns them without separators.
func (b *tab) awaitTotals(size string) []string {
	b.t.Helper()
	b.find(shown+".range-totals[aria-busy=false]", "^"+size+"Count ")
	return strings.Fields(strings.ReplaceAll(strings.Join(b.texts(".range-totals strong"), " "), ",", ""))
}

func TestSelectionIsCountedAndSummed(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	b.columnMenu("units", "Sort descending")
	b.answer()
	slices.SortStableFunc(all, func(a, b order) int { return int(b.Units - a.Units) })
	b.goToRow(30_001)
	b.answer()
	b.press(input.ShiftLeft, input.ArrowLeft)
	b.press(input.ShiftLeft, input.ControlLeft, input.ArrowDown)
	sum := sumOfUnits(all[30_000:])
	equal(t, "cities and units, mostly out of sight", b.awaitTotals("70,000 rows × 2"), []string{"140000", strconv.Itoa(sum), strings.TrimRight(fmt.Sprintf("%.4f", float64(sum)/70_000), "0")})

	b.runSQL("SELECT 9223372036854775807 - id AS big, if(id % 2 = 0, 0.01, NULL) AS cent FROM range(2000000)")
	b.answer()
	b.click(shown+"[role=gridcell]", "9223372036854775807")
	b.press(input.ControlLeft, input.Space)
	// 2,000,000 × (2^63 - 1), less the sum of 0 to 1,999,999.
	equal(t, "a sum past 64 bits", b.awaitTotals("2,000,000 rows × 1")[:2], []string{"2000000", "18446744073707551615000000"})
	b.click(shown+"[role=gridcell]", "9223372036854775807")
	b.press(input.ShiftLeft, input.Space)
	equal(t, "a row of two types", b.awaitTotals("1 row × 2")[:2], []string{"2", "9223372036854775807.01"})
	b.press(input.Escape)
	b.answer()
	equal(t, "figures after Escape", len(b.texts(".range-totals strong")), 0)
}
