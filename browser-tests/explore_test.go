package browser_test

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func keep(rows []order, wanted func(order) bool) []order {
	return slices.DeleteFunc(slices.Clone(rows), func(o order) bool { return !wanted(o) })
}

func TestDropScrollFilterAndSort(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	s := b.open(ordersFile(t), "orders")
	equal(t, "headers", s.Headers, []string{"id bigint", "city string", "units int"})
	showsOrders(t, s, all)
	contains(t, s.Status, "100,000 rows", "read ")

	b.pointAt(b.find(shown+"[role=grid]", ""))
	check(t, b.page.Mouse.Scroll(0, 30_000, 1))
	showsOrders(t, b.await("row 1,001 at the top", func(s screen) bool { return s.FirstRow == 1001 && s.settled() }), all)

	b.filter("id", "is at least", "70001")
	b.answer()
	b.filter("city", "is one of", "Lima\nQuito")
	s = b.answer()
	want := keep(all, func(o order) bool { return o.ID > 70_000 && (o.City == "Lima" || o.City == "Quito") })
	showsOrders(t, s, want)
	equal(t, "chips", s.Chips, []string{"WHERE `id` >= 70001", "WHERE `city` IN ('Lima', 'Quito')"})
	contains(t, s.Status, "7 row groups skipped")

	b.columnMenu("city", "Sort descending")
	b.answer()
	check(t, b.page.Keyboard.Press(input.ShiftLeft))
	b.sortBy("units")
	check(t, b.page.Keyboard.Release(input.ShiftLeft))
	s = b.answer()
	// Ties keep the order of the file.
	slices.SortStableFunc(want, func(a, b order) int { return cmp.Or(cmp.Compare(b.City, a.City), cmp.Compare(a.Units, b.Units)) })
	showsOrders(t, s, want)
	equal(t, "sort chips", s.Chips[2:], []string{"ORDER BY `city` DESC", "ORDER BY `units`"})

	for _, row := range []int{len(want), len(want) / 2} {
		b.goToRow(row)
		s = b.answer()
		showsOrders(t, s, want)
		equal(t, "the active cell", s.Active, want[row-1].text()[2])
	}

	b.click(shown+".chips button", "Clear")
	showsOrders(t, b.answer(), all)
}

func TestChipsCanBeEditedAndRemoved(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	b.filter("units", "is between", "10", "12")
	showsOrders(t, b.answer(), keep(all, func(o order) bool { return o.Units >= 10 && o.Units <= 12 }))

	b.click(shown+".chip-label", "WHERE")
	check(t, b.find(".filter-editor input", "").SelectAllText())
	b.write("ten")
	b.find(".filter-editor output", "^Enter a number")
	b.find(".filter-editor button:disabled", "Apply")
	check(t, b.find(".filter-editor input", "").SelectAllText())
	b.write("13")
	b.press(input.Enter)
	equal(t, "rows between 13 and 12", b.answer().Total, 0)
	b.find(shown+".blank", "No rows match")

	b.click(shown+".chip [aria-label^=Remove]", "")
	showsOrders(t, b.answer(), all)
}

func TestGroupAndLookInsideAGroup(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	count := func(city string) string {
		return strconv.Itoa(len(keep(all, func(o order) bool { return o.City == city })))
	}
	b.columnMenu("city", "Group by")
	s := b.answer()
	equal(t, "headers", s.Headers, []string{"city string", "count bigint"})
	equal(t, "groups", s.Total, 4)

	b.filter("count", "is more than", "20000")
	equal(t, "the large groups", b.answer().Rows, [][]string{{"Oslo", count("Oslo")}, {"Lima", count("Lima")}})

	b.clickOn(b.find(shown+"[role=gridcell]", "^Lima$"), proto.InputMouseButtonRight)
	b.click("[role=menuitem]", "Show this group's rows")
	s = b.answer()
	equal(t, "chips", s.Chips, []string{"WHERE `city` = 'Lima'"})
	showsOrders(t, s, keep(all, func(o order) bool { return o.City == "Lima" }))

	for _, column := range []string{"city", "units"} {
		b.click(shown+".toolbar button", "Group")
		b.write(column)
		b.press(input.Enter)
		s = b.answer()
	}
	equal(t, "headers", s.Headers, []string{"city string", "units int", "count bigint"})
	equal(t, "groups of two keys", s.Total, 1009)
}

func TestSQLBox(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")

	b.runSQL("SELECT count(*) AS n FROM orders")
	s := b.answer()
	equal(t, "the count", s.Rows, [][]string{{"100000"}})
	contains(t, s.Status, "1 row", "from footer")

	b.runSQL("SELECT * FROM orders WHERE id <= 500; -- it's only the first few")
	showsOrders(t, b.answer(), all[:500])
	b.columnMenu("id", "Sort descending")
	want := slices.Clone(all[:500])
	slices.Reverse(want)
	showsOrders(t, b.answer(), want)

	b.runSQL("DESCRIBE orders")
	equal(t, "the first column described", b.answer().Rows[0][:2], []string{"id", "bigint"})

	b.click("[role=tab]", "Data")
	b.filter("city", "starts with", "Ha")
	b.answer()
	b.click(shown+"button", "Edit as SQL")
	showsOrders(t, b.answer(), keep(all, func(o order) bool { return o.City == "Hanoi" }))
	equal(t, "the statement", b.statement(), "SELECT *\nFROM `orders`\nWHERE startswith(`city`, 'Ha')")
}

func TestSQLErrorPointsAtThePlace(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	// The emoji is four bytes, two UTF-16 units and one character, so no way of counting is right by luck.
	b.runSQL("SELECT '🙂é' AS mood,\n  id, ctiy\nFROM orders")
	contains(t, b.awaitAlert("ctiy"), "line 2, column 7")
	marked := []string{b.find("[role=alert] mark", "").MustText(), b.selectedSQL()}
	equal(t, "the marked and the selected text", marked, []string{"ctiy", "ctiy"})

	b.write("city")
	b.press(input.ControlLeft, input.Enter)
	equal(t, "the first row once corrected", b.answer().Rows[0], []string{"🙂é", "1", "Lima"})
}

func TestTabsKeepTheirPlace(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.goToRow(54_321)
	before := b.answer()
	b.click("[role=tab]", "Columns")
	b.find(shown+"tr", `^2citystring(\d|$)`)
	b.click(shown+"td button", "units")
	after := b.answer()
	equal(t, "the top row", after.FirstRow, before.FirstRow)
	equal(t, "the active cell", after.Active, orders(54_321, 1)[0].text()[2])
}

func TestHeadersWorkByKeyboardAndResize(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	b.press(input.ArrowUp)
	for _, want := range [][]string{{"ORDER BY `id`"}, {"ORDER BY `id` DESC"}, {}} {
		b.press(input.Enter)
		equal(t, "chips", b.answer().Chips, want)
	}

	before, mouse := b.box(b.header("city")), b.page.Mouse
	edge := proto.Point{X: before.X + before.Width - 2, Y: before.Y + 20}
	check(t, mouse.MoveTo(edge))
	check(t, mouse.Down(proto.InputMouseButtonLeft, 1))
	check(t, mouse.MoveLinear(edge.Add(proto.Point{X: 100}), 4))
	check(t, mouse.Up(proto.InputMouseButtonLeft, 1))
	equal(t, "chips after resizing", b.answer().Chips, []string{})
	b.sortBy("units")
	b.answer()
	equal(t, "the width, which outlasts a sort", b.box(b.header("city")).Width, before.Width+100)
}

func TestThemeFollowsTheSystemUntilOneIsChosen(t *testing.T) {
	b := newTab(t)
	isDark := func() (dark bool) {
		b.eval(&dark, `() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128`)
		return dark
	}
	for _, system := range []string{"light", "dark"} {
		check(t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: system}}}.Call(b.page))
		equal(t, "dark on a "+system+" system", isDark(), system == "dark")
	}
	b.click("[aria-label='Light theme']", "")
	check(t, b.page.Reload())
	check(t, b.page.WaitLoad())
	equal(t, "dark after choosing light and reloading", isDark(), false)
}

func TestColumnsCanBeHiddenAndShown(t *testing.T) {
	b := newTab(t)
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	b.columnMenu("id", "Sort descending")
	b.answer()
	b.columnMenu("id", "Hide this column")
	s := b.answer()
	equal(t, "chips", s.Chips, []string{"SELECT * EXCEPT (`id`)", "ORDER BY `id` DESC"})
	equal(t, "the first row", s.Rows[0], ledgerAt(3)[99].text()[1:])

	b.click(shown+".toolbar button", "Columns")
	b.click(".column-chooser label", "units")
	b.click(".column-chooser button", "Apply")
	equal(t, "the one column left", b.answer().Chips[0], "SELECT `city`")

	// The city alone would find another row.
	b.goToRow(94)
	b.answer()
	b.click(shown+".toolbar button", "Row history")
	contains(t, b.awaitView("Changes", "Commits that touched it"), "4242")

	b.click("[role=tab]", "Columns")
	b.click(".schema button", "units")
	s = b.await("the hidden column, at the same row", func(s screen) bool { return s.Active == ledgerAt(3)[100-94].text()[2] })
	equal(t, "headers", s.Headers, []string{"city string", "units int"})
}
