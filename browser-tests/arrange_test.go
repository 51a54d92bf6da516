package browser_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func names(s screen) string {
	var all []string
	for _, header := range s.Headers {
		all = append(all, strings.Fields(header)[0])
	}
	return strings.Join(all, " ")
}

func (b *tab) awaitNames(start string) screen {
	b.t.Helper()
	return b.await("the columns "+start, func(s screen) bool { return s.settled() && strings.HasPrefix(names(s)+" ", start+" ") })
}

// awaitLink waits for the address to hold text, and returns its fragment.
func (b *tab) awaitLink(text string) string {
	b.t.Helper()
	return b.await("a link with "+text, func(s screen) bool { return strings.Contains(s.Fragment, text) }).Fragment
}

// followAfterClearing shows that a link brings back a view that is gone.
func (b *tab) followAfterClearing(fragment string) {
	b.t.Helper()
	b.click(shown+".chips button", "Clear")
	b.await("the plain view", func(s screen) bool { return s.settled() && len(s.Chips) == 0 && s.Fragment != fragment })
	b.eval(nil, `(fragment) => { location.hash = fragment }`, fragment)
}

func TestColumnsCanBePinnedMovedAndFound(t *testing.T) {
	b := newTab(t)
	b.open(ordersFile(t), "orders")
	items := make([]string, 60)
	for i := range items {
		items[i] = fmt.Sprintf("id * 100 + %d AS c%[1]d", i+1)
	}
	b.query("CREATE TEMPORARY VIEW wide AS SELECT " + strings.Join(items, ", ") + " FROM orders")
	b.click("#tables .name", "wide")
	b.awaitTable("wide")
	showsValues := func(s screen) {
		t.Helper()
		for j, name := range strings.Fields(names(s)) {
			column, err := strconv.Atoi(name[1:])
			check(t, err)
			for i, row := range s.Rows {
				equal(t, "a cell of "+name, row[j], strconv.Itoa((s.FirstRow+i)*100+column))
			}
		}
	}
	b.goToRow(5000)
	top := b.answer().FirstRow

	b.pointAt(b.header("c1"))
	check(t, b.page.Mouse.Down(proto.InputMouseButtonLeft, 1))
	b.pointAt(b.header("c3"))
	check(t, b.page.Mouse.Up(proto.InputMouseButtonLeft, 1))
	equal(t, "chips after a drag, which must not sort", b.awaitNames("c2 c3 c1 c4").Chips, []string{"MOVED `c1`"})
	b.press(input.AltLeft, input.ShiftLeft, input.ArrowRight)
	b.awaitNames("c2 c3 c4 c1 c5")
	b.press(input.ArrowRight)
	b.command("Pin this column")
	s := b.awaitNames("c5 c2 c3 c4 c1 c6")
	showsValues(s)
	equal(t, "the top row", s.FirstRow, top)

	width := b.box(b.header("c5")).Width
	b.press(input.NumpadAdd)
	b.answer()
	pinned := b.box(b.header("c5"))
	equal(t, "the width after +", pinned.Width, width+24)
	check(t, b.page.Mouse.MoveTo(proto.Point{X: pinned.X + pinned.Width - 2, Y: pinned.Y + 20}))
	for clicks := range 2 {
		check(t, b.page.Mouse.Click(proto.InputMouseButtonLeft, clicks+1))
	}
	if s, fitted := b.answer(), b.box(b.header("c5")).Width; fitted > width || len(s.Chips) != 2 {
		t.Errorf("a double click on the edge should fit the column and not sort; got %v pixels and %q", fitted, s.Chips)
	}

	b.goToRow(90_000)
	b.press(input.ControlLeft, input.KeyJ)
	b.write("c48")
	b.press(input.Enter)
	s = b.await("the column found", func(s screen) bool { return s.settled() && s.Active == "9000048" })
	showsValues(s)
	if !strings.HasPrefix(names(s), "c5 c") || strings.Contains(names(s), "c2 ") || math.Abs(b.box(b.header("c5")).X-pinned.X) > 1 {
		t.Errorf("the pinned column should stay where it was while the others slide: %s", names(s))
	}
	// Going left, the active cell must not end up under the pinned column.
	for range 14 {
		b.press(input.ArrowLeft)
	}
	b.await("a cell to the left", func(s screen) bool { return s.settled() && s.Active == "9000034" })

	b.press(input.Home)
	b.press(input.ArrowRight)
	b.followAfterClearing(b.awaitLink("pin=c5&move=c1,4&row=90000"))
	showsValues(b.awaitNames("c5 c2 c3 c4 c1 c6"))
	b.click(shown+"button", "Edit as SQL")
	b.answer()
	equal(t, "the statement", b.statement(), "SELECT `c5`, `c2`, `c3`, `c4`, * EXCEPT (`c5`, `c2`, `c3`, `c4`)\nFROM `wide`")
}

func TestSearchLooksInEveryColumn(t *testing.T) {
	b, all := newTab(t), orders(1, orderCount)
	b.open(ordersFile(t), "orders")
	search := func(text string) screen {
		b.press(input.ControlLeft, input.KeyF)
		b.write(text)
		b.press(input.Enter)
		return b.answer()
	}
	for _, text := range []string{"qUI", "1007"} {
		showsOrders(t, search(text), keep(all, func(o order) bool {
			return strings.Contains(strings.ToLower(strings.Join(o.text(), " ")), strings.ToLower(text))
		}))
	}
	equal(t, "the first mark", b.texts(".grid mark")[0], "1007")
	want := b.look().Total
	b.followAfterClearing(b.awaitLink("search=1007"))
	b.await("the link's rows", func(s screen) bool { return s.settled() && s.Total == want })
	search("%")
	b.find(shown+".blank", "No rows contain “%”")

	b.runSQL(`SELECT * FROM VALUES
		(1, X'CAFE', array('Deep'), DATE '2024-02-29', true, 1e21, 'it''s \\'),
		(2, X'00', array(), DATE '1999-01-01', false, double('NaN'), NULL) AS v(n, bytes, list, day, flag, real, note)`)
	b.answer()
	b.click(shown+"[role=gridcell]", "cafe")
	for text, row := range map[string]string{"afe": "1", `["deep`: "1", "-02-29": "1", "FALS": "2", "e+21": "1", "nan": "2", `'s \`: "1"} {
		if s := search(text); s.Total != 1 || s.Rows[0][0] != row {
			t.Errorf("%q finds %q, want row %s", text, s.Rows, row)
		}
	}
}
