package browser_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	tightMiB  = 64
	wideBytes = 256
	// budgetRows of wide take as much as the tight budget.
	budgetRows = tightMiB << 20 / wideBytes
	// stride is prime to the numbers of rows, so that id * stride visits every number below them once.
	stride = 7919
	// fewRows are too many for the tight budget, though not by much.
	fewRows = budgetRows * 5 / 8
)

// The worker has half of the budget, so even the default is four times what it can hold. The bench task asks for 10.
var budgets = flag.Int("budgets", 2, "how many times the memory budget TestRowsBeyondTheBudgetSpill sorts, groups and joins")

var tight = fmt.Sprintf("?memory=%d", tightMiB)

// wide is a query of so many rows. Each has its number, another of them in a scattered order, and a long text that spells the latter.
func wide(rows int) string {
	return fmt.Sprintf(`(SELECT id, mixed, repeat(lpad(CAST(mixed AS string), 8, '0'), %d) AS text
		FROM (SELECT id, id * %d %% %d AS mixed FROM range(%[3]d)))`, wideBytes/8, stride, rows)
}

func wideText(mixed int) string { return strings.Repeat(fmt.Sprintf("%08d", mixed), wideBytes/8) }

var overflowing = "SELECT text, min(id) AS id FROM " + wide(fewRows) + " GROUP BY text"

// diskTab is in the browser's own profile. The others are private ones, which keep their files in memory.
func diskTab(t *testing.T, address string) *tab {
	t.Helper()
	b := tabIn(t, "")
	t.Cleanup(func() { check(t, b.page.Close()) })
	b.load(address)
	return b
}

// privateFiles lists the site's origin-private file system.
func (b *tab) privateFiles() (names []string) {
	b.t.Helper()
	b.eval(&names, `async () => (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).sort()`)
	return names
}

func (b *tab) awaitPrivateFiles(want ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !slices.Equal(b.privateFiles(), want); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("the private files are %q, want %q", b.privateFiles(), want)
		}
	}
}

func TestRowsBeyondTheBudgetSpill(t *testing.T) {
	wideRows := *budgets * budgetRows
	b := diskTab(t, server.URL+tight)
	spills := func(what, sql string, want ...[]string) {
		t.Helper()
		var result struct {
			Rows  [][]string
			Stats struct{ BytesSpilled, ElapsedMs float64 }
		}
		b.eval(&result, `sql => lakeglass.query(sql)`, sql)
		t.Logf("%s spilled %.0f MiB in %.1f s", what, result.Stats.BytesSpilled/(1<<20), result.Stats.ElapsedMs/1000)
		equal(t, what, result.Rows, want)
		if result.Stats.BytesSpilled < 0.9*float64(wideRows*wideBytes) {
			t.Errorf("%s spilled only %.0f bytes", what, result.Stats.BytesSpilled)
		}
		b.awaitPrivateFiles()
	}
	n := strconv.Itoa

	var sample [][]string
	for mixed := range wideRows - 1 {
		if mixed%10_000 < 3 {
			sample = append(sample, []string{n(mixed), wideText(mixed)})
		}
	}
	// The limit keeps the filter from going below the sort.
	spills("the sort", fmt.Sprintf("SELECT * FROM (SELECT mixed, text FROM %s ORDER BY mixed LIMIT %d) WHERE mixed %% 10000 < 3", wide(wideRows), wideRows-1), sample...)

	const spelled = "sum(CAST(right(text, 8) AS bigint))"
	everyNumber := n(wideRows * (wideRows - 1) / 2)
	spills("the grouping", fmt.Sprintf("SELECT count(*), max(n), %s FROM (SELECT count(*) AS n, min(text) AS text FROM %s GROUP BY mixed)", spelled, wide(wideRows)),
		[]string{n(wideRows), "1", everyNumber})

	// The even rows all have the key 0, and the odd ones their own number.
	spills("the join", fmt.Sprintf("SELECT count(*), sum(r.id), %s FROM %s l JOIN range(%d) r ON l.id %% 2 * l.id = r.id", spelled, wide(wideRows), wideRows),
		[]string{n(wideRows), n(wideRows / 2 * wideRows / 2), everyNumber})

	var usage struct{ Restarts, MemoryBytes int }
	b.eval(&usage, `() => lakeglass.diagnostics()`)
	t.Logf("WebAssembly memory is %d MiB", usage.MemoryBytes>>20)
	equal(t, "restarts", usage.Restarts, 0)
}

func TestTemporaryFilesGoWithTheirOwner(t *testing.T) {
	// A result on show keeps its files.
	spill := func(b *tab) []string {
		t.Helper()
		check(t, proto.PageBringToFront{}.Call(b.page))
		b.open(smallOrders(t), "orders")
		b.runSQL(overflowing)
		equal(t, "groups", b.answer().Total, fewRows)
		return b.privateFiles()
	}
	live := openTab(t, server.URL+tight, proto.TargetCreateBrowserContext{})
	live.eval(nil, `async () => { await (await navigator.storage.getDirectory()).getFileHandle("another-app", {create: true}); }`)
	own := spill(live)
	doomed := live.sibling(server.URL + tight)
	if both := spill(doomed); len(own) < 2 || len(both) <= len(own) {
		t.Fatalf("the files of one tab are %q, and of two %q", own, both)
	}
	check(t, doomed.page.Close())
	later := live.sibling(server.URL)
	later.awaitPrivateFiles(own...)
	check(t, later.page.Close())

	live.goToRow(fewRows)
	s := live.await("the last group", func(s screen) bool { return s.settled() && s.lastRow() == fewRows })
	last := s.Rows[len(s.Rows)-1]
	id, err := strconv.Atoi(last[1])
	check(t, err)
	contains(t, last[0], wideText(id * stride % fewRows)[:16])

	live.killWorker()
	live.awaitPrivateFiles("another-app")
}

func TestQueryThatCannotSpillFailsAndTheTabLives(t *testing.T) {
	fails := func(b *tab, cause string) {
		t.Helper()
		contains(t, b.refusal(overflowing), cause, "?memory=")
		equal(t, "a later answer", b.query("SELECT sum(id) FROM range(1000)").Rows, [][]string{{"499500"}})
		equal(t, "restarts", b.diagnostics().Restarts, 0)
	}
	b := staticSiteTab(t)
	b.load("http://lakeglass.test/" + tight)
	fails(b, "plain http")

	b = openTab(t, server.URL+tight, proto.TargetCreateBrowserContext{})
	b.limitStorage(new(4e6))
	fails(b, "storage for this site is full")
	b.awaitPrivateFiles()
}
