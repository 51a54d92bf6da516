package browser_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/internal/remotetest"
)

// A columnProfile is one row of the Columns tab.
type columnProfile struct {
	Name     string
	Nulls    int
	Distinct *int
	Range    []string
	// Bars holds each bar's label and count.
	Bars [][2]any
}

// profileScript defines what the scripts below share. A column is profiled once it is in sight.
const profileScript = `
	const until = async (reached) => { while (!reached()) await new Promise((resolve) => setTimeout(resolve, 4)); };
	const number = (text) => Number(text.replace(/\D/g, ""));
	const entry = async (name) => {
		const find = () => [...document.querySelectorAll(".schema tbody")].find((each) => each.querySelector(".naming > *").textContent === name);
		await until(find);
		find().scrollIntoView({ block: "nearest" });
		await until(() => find().ariaBusy === "false");
		return find();
	};
	const barsOf = (row) => [...row.querySelectorAll("[role=option]")].map((bar) => {
		const [, label, count] = /^(.*): ([\d,]+) rows?, \S+$/s.exec(bar.ariaLabel);
		return [label, number(count)];
	});
`

// profilesOf waits for a column's figures. There are two sets while versions are compared.
func (b *tab) profilesOf(name string) (profiles []columnProfile) {
	b.t.Helper()
	b.eval(&profiles, `async (name) => {`+profileScript+`
		return [...(await entry(name)).querySelectorAll("tr:not(.opened)")].map((row) => ({
			name,
			nulls: number(row.querySelector(".nulls small")?.textContent ?? "0"),
			distinct: row.querySelector(".distinct span") && number(row.querySelector(".distinct span").textContent),
			range: [...row.querySelectorAll(".bound")].map((each) => each.title),
			bars: barsOf(row),
		}));
	}`, name)
	return profiles
}

func (b *tab) profileOf(name string) columnProfile {
	b.t.Helper()
	return b.profilesOf(name)[0]
}

// barAt is the middle of a column's bar in the Columns tab.
func (b *tab) barAt(name, label string) proto.Point {
	b.t.Helper()
	b.profileOf(name)
	return b.middleOf(fmt.Sprintf(`[aria-label="Values of %s"] [aria-label^="%s: "]`, name, label))
}

func (b *tab) middleOf(selector string) proto.Point {
	b.t.Helper()
	return middleOf(b.box(b.find(selector, "")))
}

func (b *tab) brush(from, to proto.Point) {
	b.t.Helper()
	check(b.t, b.page.Mouse.MoveTo(from))
	check(b.t, b.page.Mouse.Down(proto.InputMouseButtonLeft, 1))
	check(b.t, b.page.Mouse.MoveLinear(to, 2))
	check(b.t, b.page.Mouse.Up(proto.InputMouseButtonLeft, 1))
}

func cityBars(rows []order) (bars [][2]any) {
	for _, city := range []string{"Oslo", "Lima", "Hanoi", "Quito"} {
		bars = append(bars, [2]any{city, float64(len(inCity(slices.Clone(rows), city)))})
	}
	slices.SortStableFunc(bars, func(a, b [2]any) int { return int(b[1].(float64) - a[1].(float64)) })
	return bars
}

const hardProfiles = "testdata/profiles"

func (b *tab) openHardTable() {
	b.t.Helper()
	path, err := filepath.Abs(filepath.Join(hardProfiles, "hard.parquet"))
	check(b.t, err)
	b.open(path, "hard")
	b.click("[role=tab]", "Columns")
}

// pickBars picks a column's bars by the keyboard, and gives each one's label, its count, and the count of the rows that its chip keeps.
const pickBars = `async (name) => {` + profileScript + `
	const chart = (await entry(name)).querySelector("[role=listbox]");
	const bars = barsOf(chart);
	const picked = [];
	for (const [index, [label, count]] of bars.entries()) {
		const last = bars.length - 1;
		// The bars in the middle are all alike, and the one after the first stands for them.
		if (!chart.children[index].matches(".filters") || (chart.matches(".histogram") && index > 1 && index < last - 3)) continue;
		const moves = index < last - index ? ["Home", ...Array(index).fill("ArrowRight")] : ["End", ...Array(last - index).fill("ArrowLeft")];
		for (const key of [...moves, "Enter"]) chart.dispatchEvent(new KeyboardEvent("keydown", { key }));
		const chip = document.querySelector("#panel-columns .chip");
		picked.push({ label, count, sql: "SELECT count(*) FROM hard WHERE " + chip.title });
		chip.querySelector("button").click();
	}
	const { rows } = await lakeglass.query(picked.map(({ sql }) => sql).join(" UNION ALL "));
	return picked.map((bar, index) => ({ ...bar, kept: Number(rows[index][0]) }));
}`

type pickedBar struct {
	Label       string
	Count, Kept int
}

// The figures are DuckDB's: see generate.py beside them.
func TestProfilesOfHardValuesAreExact(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(hardProfiles, "figures.json"))
	check(t, err)
	var figures []columnProfile
	check(t, json.Unmarshal(text, &figures))

	b := newTab(t)
	b.openHardTable()
	equal(t, "columns", len(b.texts(".schema tbody")), len(figures))
	for _, want := range figures {
		equal(t, want.Name, b.profileOf(want.Name), want)
		var picked []pickedBar
		b.eval(&picked, pickBars, want.Name)
		if len(picked) == 0 {
			t.Errorf("no bar of %s filters", want.Name)
		}
		for _, bar := range picked {
			equal(t, fmt.Sprintf("the rows of %s kept by %q", want.Name, bar.Label), bar.Kept, bar.Count)
		}
	}
	equal(t, "the build", b.build(), "lean")
}

func TestProfilesFilterAndFollowTheFilter(t *testing.T) {
	rows := orders(1, 20_000)
	b := newTab(t)
	b.open(writeFile(t, t.TempDir(), "orders.parquet", encode(t, rows)), "orders")
	status := b.answer().Status

	// In the header: Lima is the second most frequent city.
	lima := b.middleOf("[role=columnheader] .strip > :nth-child(2)")
	b.find("[role=columnheader] [data-left='0'][data-right='1008']", "")
	equal(t, "the status line after the charts", b.answer().Status, status)
	b.brush(lima, lima)
	showsOrders(t, b.answer(), inCity(slices.Clone(rows), "Lima"))
	b.find("[role=columnheader] [data-left='1 distinct']", "")
	b.click(shown+".chips button", "Clear")

	b.click("[role=tab]", "Columns")
	equal(t, "cities", b.profileOf("city").Bars, cityBars(rows))
	b.brush(b.barAt("units", "300 to under 350"), b.barAt("units", "100 to under 150"))
	brushed := keep(rows, func(o order) bool { return o.Units >= 100 && o.Units < 350 })
	equal(t, "the range under the filter", b.profileOf("units").Range, []string{"100", "349"})
	equal(t, "cities under the filter", b.profileOf("city").Bars, cityBars(brushed))

	b.click("[aria-label$='Details of units']", "")
	sum := 0
	for _, o := range brushed {
		sum += int(o.Units)
	}
	b.find(".profile-details dl", "Mean"+regexp.QuoteMeta(strconv.FormatFloat(float64(sum)/float64(len(brushed)), 'f', -1, 64))+"$")
	b.accessible("the Columns tab")

	// By the keyboard, from the opener past the name to the chart. The narrower range takes the place of the wider.
	b.press(input.Tab)
	b.press(input.Tab)
	b.press(input.ArrowRight)
	b.press(input.ShiftLeft, input.ArrowRight)
	b.find(".profile-tip", "^120 to under 160")
	b.press(input.Enter)
	b.click("[role=tab]", "Data")
	s := b.answer()
	equal(t, "chips", s.Chips, []string{"WHERE `units` >= 120 AND `units` < 160"})
	showsOrders(t, s, keep(rows, func(o order) bool { return o.Units >= 120 && o.Units < 160 }))

	b.filter("id", "is", "0")
	b.find("[role=columnheader] [data-left='no rows']", "")
	b.click(".chart-switch[aria-pressed=true]", "")
	b.load(server.URL)
	b.open(writeFile(t, t.TempDir(), "empty.parquet", encode(t, []order{})), "empty")
	b.find(".chart-switch[aria-pressed=false]", "")
	equal(t, "charts after a reload", b.texts(".header-profile"), []string{})
	b.click("[role=tab]", "Columns")
	equal(t, "an empty table", b.profileOf("id"), columnProfile{Name: "id", Distinct: new(0), Range: []string{}, Bars: [][2]any{}})
}

func TestProfilesCompareTwoVersions(t *testing.T) {
	d := ledger(t, t.TempDir())
	d.commit("ADD COLUMNS", orderSchema(field("note", "string", object{})))
	b := newTab(t)
	b.open(d.dir, "ledger")
	b.click("[role=tab]", "Columns")
	b.click(".comparison button", "Compare versions")
	equal(t, "the version suggested", b.find("[aria-label='Other version']", "").MustText(), "3")
	b.write("1")
	b.press(input.Enter)
	b.find(".profiled-rows", "^100 rows, against 150$")
	b.find(".schema tr", "note.*only in version 4")

	for side, profile := range b.profilesOf("units") {
		rows := ledgerAt([]int{4, 1}[side])
		// Only version 4 has the 4242, but both get its bars.
		equal(t, "bars", len(profile.Bars), 22)
		for i, bar := range profile.Bars {
			equal(t, fmt.Sprint(bar[0]), bar[1], any(float64(len(keep(rows, func(o order) bool { return int(o.Units)/200 == i })))))
		}
	}
	b.accessible("a comparison")

	oslo := b.middleOf(`[aria-label="Values of city in version 1"] [aria-label^="Oslo: "]`)
	b.brush(oslo, oslo)
	b.find(".profiled-rows", fmt.Sprintf("^%d matching rows, against %d$", len(inCity(ledgerAt(4), "Oslo")), len(inCity(ledgerAt(1), "Oslo"))))
	b.click("[aria-label='Stop comparing']", "")
	equal(t, "sets of figures", len(b.profilesOf("units")), 1)
}

func TestRemoteTableIsProfiledOnlyOnRequest(t *testing.T) {
	rows := orders(1, 30_000)
	web := remotetest.NewWeb(t, encode(t, rows))
	web.Misbehave(allowing("Content-Range, ETag"))
	b := newTab(t)
	b.pasteURL(web.Signed)
	b.awaitTable("orders")
	b.find(".chart-switch[aria-pressed=false]", "")
	requests := len(web.Seen())

	b.click("[role=tab]", "Columns")
	equal(t, "what the footer states", b.profileOf("id"), columnProfile{Name: "id", Range: []string{"1", "30000"}, Bars: [][2]any{}})
	b.profileOf("city")
	// Each statement asks for one byte, to learn whether the file has changed.
	for _, request := range web.Seen()[requests:] {
		equal(t, "the range read for footer facts", request.Header.Get("Range"), "bytes=0-0")
	}

	b.click(".profile-remarks button", "Read and profile")
	equal(t, "cities", b.profileOf("city").Bars, cityBars(rows))
	b.click("[role=tab]", "Data")
	b.find("[role=columnheader] [data-left='4 distinct']", "")
}

func TestViewIsProfiledOnRequest(t *testing.T) {
	b := newTab(t)
	// The first value's text is the second value, so a filter on that text would keep the wrong rows.
	b.query(`CREATE TEMPORARY VIEW odd AS SELECT if(id < 2, CAST(X'e9' AS string), r'\xe9') AS text, NULL AS nothing, INTERVAL 1 DAY AS span FROM range(3)`)
	b.click("#tables .name", "odd")
	b.awaitTable("odd")
	b.click("[role=tab]", "Columns")
	b.find(".schema dl", "FROM range")
	// The tab needs no other call to start the engine again.
	b.killWorker()
	b.click(".profile-remarks button", "Read and profile")
	equal(t, "strings", b.profileOf("text").Bars, [][2]any{{`\xe9`, 2.0}, {`\xe9`, 1.0}})
	b.find(".schema .strip > :first-child:not(.filters) + .filters", "")
	equal(t, "NULLs of no type", b.profileOf("nothing").Bars, [][2]any{{"NULL", 3.0}})
	equal(t, "intervals", b.profileOf("span"), columnProfile{Name: "span", Range: []string{}, Bars: [][2]any{{"not NULL", 3.0}}})
	equal(t, "failures", b.texts(".profile-failure"), []string{})
}

func TestProfileInTheHeaderGivesALowerBoundOfManyValues(t *testing.T) {
	b := newTab(t)
	b.query("CREATE TEMPORARY VIEW many AS SELECT CAST(id % 150000 AS string) AS code FROM range(1000001)")
	b.click("#tables .name", "many")
	b.awaitTable("many")
	b.click(".chart-switch", "")
	b.click(".profile-question button", "Read and chart")
	b.find("[role=columnheader] [data-left='≥ 100,000 distinct']", "")
	b.click("[role=tab]", "Columns")
	equal(t, "the exact count", b.profileOf("code").Distinct, new(150_000))
}

// overhear notes each statement and each cancel that the page sends to the engine. A message starts with two zigzag varints: the call and the operation.
const overhear = `() => {
	window.overheard = [];
	const { postMessage } = Worker.prototype;
	Worker.prototype.postMessage = function (message, transfer) {
		const operation = message.bytes?.[message.bytes.findIndex((byte) => byte < 128) + 1] / 2;
		if (operation === 0) overheard.push("cancel");
		if (operation === 4) overheard.push(/SELECT \w+/.exec(new TextDecoder().decode(message.bytes))[0]);
		postMessage.call(this, message, transfer);
	};
}`

func TestProfilesGiveWayToQueries(t *testing.T) {
	b := newTab(t)
	b.open(billionFile(t), "billion")
	b.find(".chart-switch[aria-pressed=false]", "")
	b.eval(nil, overhear)
	b.click("[role=tab]", "Columns")
	b.find(".schema .range", "^"+billionValue(1)+billionValue(billion)+"$")

	var overheard []string
	b.eval(&overheard, `async () => {`+profileScript+`
		await until(() => overheard.at(-1) === "SELECT count_if");
		overheard.length = 0;
		await lakeglass.query("SELECT n FROM billion LIMIT 1");
		await until(() => overheard.at(-1) === "SELECT count_if");
		document.getElementById("tab-data").click();
		return overheard;
	}`)
	equal(t, "the calls", strings.Join(overheard, "; "), "cancel; SELECT n; SELECT count_if; cancel")
}
