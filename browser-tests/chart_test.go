package browser_test

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// charted waits for a chart's caption, and returns the values that a screen reader is given: series, X and Y.
func (b *tab) charted(caption string) (values []string) {
	b.t.Helper()
	b.find(".chart-caption", caption)
	b.eval(&values, `() => [...document.querySelectorAll(".chart canvas tbody tr")].map((row) => [...row.cells].map((cell) => cell.textContent).join(" "))`)
	return values
}

func (b *tab) setChart(control, option string) {
	b.t.Helper()
	check(b.t, b.find(".chart-controls [name="+control+"]", "").Select([]string{"^" + option + "$"}, true, rod.SelectorTypeRegex))
}

// downloadBy returns the path of the file that an action downloads, under the name that the page gave it.
func (b *tab) downloadBy(action func()) string {
	b.t.Helper()
	dir := b.t.TempDir()
	check(b.t, proto.BrowserSetDownloadBehavior{
		Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: b.profile, DownloadPath: dir, EventsEnabled: true,
	}.Call(browser))
	var began proto.BrowserDownloadWillBegin
	wait := browser.Context(b.page.GetContext()).EachEvent(func(e *proto.BrowserDownloadWillBegin) {
		if e.FrameID == b.page.FrameID {
			began = *e
		}
	}, func(e *proto.BrowserDownloadProgress) bool {
		return e.GUID == began.GUID && e.State != proto.BrowserDownloadProgressStateInProgress
	})
	action()
	wait()
	path := filepath.Join(dir, began.SuggestedFilename)
	check(b.t, os.Rename(filepath.Join(dir, began.GUID), path))
	return path
}

func TestChartsAndPlans(t *testing.T) {
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	b.open(ordersFile(t), "orders")
	// They share a tab, since it takes a while to load the full engine.
	walkBars(t, b)
	walkThinnedPoints(t, b)
	walkPlan(t, b)
}

func walkBars(t *testing.T, b *tab) {
	b.runSQL("SELECT * FROM VALUES ('b', 9007199254740993), (NULL, 1), ('a', NULL), ('b', -2) AS t(name, name)")
	b.answer()
	b.click(".sql-foot button", "Chart")
	equal(t, "each row, exact and in order", b.charted("^Shows the whole result: 4 rows. Left out for a NULL.*: 1 bar"), []string{"name b 9007199254740993", "name NULL 1", "name b -2"})

	sums := map[string]int{}
	for _, order := range orders(1, orderCount) {
		sums[order.City] += int(order.Units)
	}
	var want []string
	for _, city := range []string{"Oslo", "Lima", "Quito", "Hanoi"} {
		want = append(want, fmt.Sprint("sum(units) ", city, " ", sums[city]))
	}
	if sums["Hanoi"] > sums["Quito"] {
		slices.Reverse(want[2:])
	}
	b.runSQL("SELECT city, units FROM orders WHERE id > :least")
	b.awaitAlert(":least")
	b.write("0")
	b.press(input.Enter)
	b.await("the rows", func(s screen) bool { return s.Total == orderCount && s.settled() })
	b.filter("city", "is not", "Lima")
	b.command("query's chart")
	equal(t, "sums under the grid's filter", b.charted("^Covers the whole result, in 3 groups"), slices.Delete(slices.Clone(want), 1, 2))
	b.runSQL("SELECT city, units FROM orders")
	equal(t, "sums of the whole result", b.charted("^Covers the whole result, in 4 groups"), want)

	path := b.downloadBy(func() { b.click(".chart button", "Save image") })
	equal(t, "the image's name", filepath.Base(path), "sum-units-by-city.png")
	picture, err := png.Decode(strings.NewReader(fileText(t, path)))
	check(t, err)
	colours := map[[3]uint32]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			r, g, b, _ := picture.At(x, y).RGBA()
			colours[[3]uint32{r >> 8, g >> 8, b >> 8}]++
		}
	}
	if bars := colours[[3]uint32{0x0b, 0x72, 0x85}]; bars < 50_000 {
		t.Errorf("the image has only %d pixels in the bars' colour", bars)
	}

	b.setChart("summary", "Each row")
	b.charted("^Shows only the first 200 of 100,000 rows; it leaves out 99,800")
	b.setChart("split", "units")
	b.awaitAlert("units has more than 10 values")
}

func walkThinnedPoints(t *testing.T, b *tab) {
	// One row in 100,000 stands out, and a sample would miss it.
	b.runSQL("SELECT timestamp_seconds(id) AS at, CASE id WHEN 77 THEN 1e6 WHEN 78 THEN double('NaN') ELSE units END AS level FROM orders")
	for _, kind := range []string{"Line", "Scatter"} {
		b.find(".chart-controls:not([hidden]) [name=x]", "^at")
		b.click(".chart-controls button", kind)
		values := b.charted(map[string]string{"Line": "in 100,000 groups, thinned.*lowest", "Scatter": "all 100,000 rows, thinned.*cell"}[kind] + ".*: 1 point")
		contains(t, strings.Join(values, "\n")+"\n", " 1970-01-01T00:01:17Z 1000000\n")
	}
}

func walkPlan(t *testing.T, b *tab) {
	// Ids rise through ten row groups, so this range lies in two.
	b.writeSQL("SELECT city, sum(units) FROM orders JOIN (VALUES ('Oslo')) AS t(city) USING (city) WHERE id BETWEEN 15001 AND 25000 GROUP BY city")
	b.click(".sql-foot button", "Plan")
	b.find(".plan-step", "^Scan")
	equal(t, "figures before measuring", strings.Join(b.texts(".plan-step .figures"), ""), "")
	b.click(".pane button", "Measure")
	contains(t, b.find(".plan-step:has(dl)", "^Scan").MustText(), "1 read, 0 skipped", "2 read, 8 skipped", "id >= 15001")
	var inputs int
	b.eval(&inputs, `() => document.querySelector("[aria-label='Inputs of Join']").children.length`)
	equal(t, "the join's inputs", inputs, 2)
	joined := strings.ReplaceAll(b.find(".plan-step", "^Join").MustText(), ",", "")
	contains(t, joined, fmt.Sprint(len(keep(orders(15001, 10000), func(o order) bool { return o.City == "Oslo" })), " rows"))

	b.writeSQL("SELECT nothing FROM orders")
	b.press(input.ControlLeft, input.Enter)
	b.find(".outcome [role=alert]", `no column "nothing"`)
}
