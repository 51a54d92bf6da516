package browser_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	tightMiB = 64
	// The rows of wide are ten times the tight budget.
	wideBytes = 1024
	wideRows  = 10 * tightMiB << 20 / wideBytes
	// stride is prime to wideRows, so that id * stride visits every number below it once.
	stride = 7919
)

var tight = fmt.Sprintf("?memory=%d", tightMiB)

// wide is a query of so many rows. Each has its number, another of them in a scattered order, and a long text that spells the latter.
func wide(rows int) string {
	return fmt.Sprintf(`(SELECT id, mixed, repeat(lpad(CAST(mixed AS string), 8, '0'), %d) AS text
		FROM (SELECT id, id * %d %% %d AS mixed FROM range(%[3]d)))`, wideBytes/8, stride, rows)
}

func wideText(mixed int) string { return strings.Repeat(fmt.Sprintf("%08d", mixed), wideBytes/8) }

// overflowing is a grouping that is too large for the tight budget, though not by much.
var overflowing = "SELECT text, min(id) AS id FROM " + wide(wideRows/10) + " GROUP BY text"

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

func TestTemporaryFilesGoWithTheirOwner(t *testing.T) {
	// A result on show keeps its files.
	spill := func(b *tab) []string {
		t.Helper()
		check(t, proto.PageBringToFront{}.Call(b.page))
		b.open(smallOrders(t), "orders")
		b.runSQL(overflowing)
		equal(t, "groups", b.answer().Total, wideRows/10)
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

	live.goToRow(wideRows / 10)
	s := live.await("the last group", func(s screen) bool { return s.settled() && s.lastRow() == wideRows/10 })
	last := s.Rows[len(s.Rows)-1]
	id, err := strconv.Atoi(last[1])
	check(t, err)
	contains(t, last[0], wideText(id * stride % (wideRows / 10))[:16])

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
	quota := float64(4 << 20)
	check(t, proto.StorageOverrideQuotaForOrigin{Origin: strings.TrimSuffix(server.URL, "/"), QuotaSize: &quota}.Call(b.page))
	fails(b, "storage for this site is full")
	b.awaitPrivateFiles()
}
