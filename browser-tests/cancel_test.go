package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

type diagnostics struct{ Workers, Restarts int }

func (b *tab) diagnostics() (d diagnostics) {
	b.t.Helper()
	b.eval(&d, `() => lakeglass.diagnostics()`)
	return d
}

// workers lists the tab's workers as the browser knows them. A restarted one would have a new id.
func (b *tab) workers() (ids []proto.TargetTargetID) {
	b.t.Helper()
	targets, err := proto.TargetGetTargets{}.Call(browser)
	check(b.t, err)
	for _, target := range targets.TargetInfos {
		if target.Type == "worker" && target.BrowserContextID == b.profile {
			ids = append(ids, target.TargetID)
		}
	}
	slices.Sort(ids)
	return ids
}

// cancelMidway waits until the work reports progress, and then cancels it.
func (b *tab) cancelMidway() screen {
	b.t.Helper()
	b.find(shown+".work progress[value]", "")
	b.click(shown+".work button", "Cancel")
	return b.await("the cancel", func(s screen) bool { return s.settled() && strings.Contains(s.Status, "Cancelled") })
}

func TestCancellingRestartsNoWorker(t *testing.T) {
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	b.open(billionFile(t), "billion")
	b.open(ordersFile(t), "orders")
	const sum = "SELECT sum(id) FROM orders"
	b.query(sum)
	equal(t, "diagnostics", b.diagnostics(), diagnostics{Workers: 2})
	workers := b.workers()
	equal(t, "workers, with the coordinator", len(workers), 3)
	isIntact := func(after string) {
		t.Helper()
		equal(t, "the sum after "+after, b.query(sum).Rows, [][]string{{"5000050000"}})
		equal(t, "diagnostics after "+after, b.diagnostics(), diagnostics{Workers: 2})
		equal(t, "workers after "+after, b.workers(), workers)
	}

	// No statistics can answer for a remainder, so these read all billion rows.
	b.runSQL("SELECT sum(n % 7) FROM billion")
	equal(t, "rows of a cancelled scan", len(b.cancelMidway().Rows), 0)
	isIntact("a scan")

	b.runSQL("SELECT n * 7919 % 1000003 AS mixed FROM billion")
	b.answer()
	b.sortBy("mixed")
	equal(t, "rows of a cancelled sort", len(b.cancelMidway().Rows), 0)
	isIntact("a sort")

	b.click(shown+".blank button", "Run again")
	b.cancelMidway()
	b.click(shown+".chips button", "Clear")
	equal(t, "the first row with the sort taken off", b.answer().Rows[0], []string{"55433"}) // 7 * 7919

	var failure string
	b.eval(&failure, `() => {
		const controller = new AbortController();
		setTimeout(() => controller.abort(), 200);
		return lakeglass.query("SELECT sum(n % 11) FROM billion", {signal: controller.signal}).then(() => "no error", (error) => error.name);
	}`)
	equal(t, "an aborted call", failure, "AbortError")
	isIntact("an aborted call")
}

func TestTotalGrowsWhileRowsAreCounted(t *testing.T) {
	b := newTab(t)
	b.open(billionFile(t), "billion")
	// Row r holds 3r + 4, so this keeps rows 2, 12, 22 and so on.
	b.runSQL("SELECT n FROM billion WHERE n % 10 = 0")
	s := b.await("rows before their total", func(s screen) bool { return s.Loaded && len(s.Rows) > 0 })
	equal(t, "the total", s.Total, -1)
	contains(t, s.Status, "At least")

	b.click(shown+"[role=gridcell]", "10")
	b.press(input.ControlLeft, input.End)
	b.await("the end to move away", func(s screen) bool { return s.FirstRow > 100_000 })
	b.press(input.Escape)
	b.await("the cancel", func(s screen) bool { return strings.Contains(s.Status, "Cancelled") })

	b.goToRow(50_000)
	s = b.answer()
	equal(t, "a row found before the cancel", s.Active, billionValue(499_992))
	contains(t, s.Status, "At least", "Cancelled")

	b.click(shown+".status button", "Resume")
	b.await("the count to go on", func(s screen) bool { return s.Working && !strings.Contains(s.Status, "Cancelled") })
}
