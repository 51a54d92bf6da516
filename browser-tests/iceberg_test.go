package browser_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"lakeglass/internal/icebergtest"
)

// awaitSnapshot waits for a snapshot, and requires these rows in any order.
func (b *tab) awaitSnapshot(id string, want ...string) screen {
	b.t.Helper()
	s := b.await("snapshot "+id, func(s screen) bool { return s.Version == id && s.settled() })
	var rows []string
	for _, row := range s.Rows {
		rows = append(rows, strings.Join(row, " "))
	}
	slices.Sort(rows)
	equal(b.t, "the rows of "+id, rows, want)
	return s
}

func TestIcebergFolderHasSnapshotsBranchesAndLinks(t *testing.T) {
	o := icebergtest.ReadOrders(t)
	b := newTab(t)
	b.open(o.Folder, "orders")
	b.awaitSnapshot(o.Refunded, "A refunded", "B paid", "C pending")

	// Two steps back pass over a rolled-back commit and another branch's.
	b.click("[aria-label='Previous version']", "")
	b.click("[aria-label='Previous version']", "")
	b.awaitSnapshot(o.Inserted, "A paid", "B paid", "C pending")
	b.click("#versions button", "Branches and tags")
	b.click("[role=menuitem]", "audit")
	b.awaitSnapshot(o.Held, "A paid", "B paid", "C pending", "X held")
	b.click("#version", "")
	b.write("settled")
	b.press(input.Enter)
	b.awaitSnapshot(o.Paid, "A paid", "B paid")
	link := b.copyLink()
	contains(t, link, "version="+o.Paid, "fingerprint=v"+o.Paid+"-")
	b.press(input.Escape)

	b.showRowHistory("A")
	contains(t, b.awaitView("Changes", "Followed by id"), "Commit "+o.Loaded, "Commit "+o.Paid, "Commit "+o.Refunded)
	b.follow("a", "Table history")
	b.awaitView("History", "7 commits")
	b.follow("[aria-label='Changes of commit "+o.Refunded+"']", "")
	b.awaitView("Changes", "Columns that changed")
	equal(t, "the old and the new value", b.texts(".changes :is(del, ins)"), []string{"paid", "refunded"})
	b.follow("a", "All commits")
	b.awaitView("Changes", "Commits that did it")
	b.click("[role=tab]", "History")
	b.follow(".timeline a[data-version]", o.RolledBack)
	b.awaitSnapshot(o.RolledBack, "A paid")

	b.load(link)
	b.find(".link-request", "^This link needs the folder orders")
	b.drop(o.Folder)
	equal(t, "warnings", b.awaitSnapshot(o.Paid, "A paid", "B paid").Alerts, []string{})
}

// The tables' metadata names a bucket, so the relay finds their files only by re-rooted paths.
func TestServedIcebergTablesAreRead(t *testing.T) {
	written := filepath.Dir(icebergtest.ReadOrders(t).Folder)
	b := servedTab(t, filepath.Join(written, "evolved"), filepath.Join(written, "vectors"))
	// This column was renamed after the last snapshot, so it has the old name in every version but the latest.
	renamed := func(name string) func(screen) bool {
		return func(s screen) bool { return s.settled() && strings.Contains(strings.Join(s.Headers, " "), name) }
	}
	latest := b.await("the new name", renamed("cost")).Version
	b.click("[aria-label='Previous version']", "")
	equal(t, "rows", b.await("the old name", renamed("price")).Total, 3)
	b.click("[aria-label='Next version']", "")
	equal(t, "the version", b.await("the new name", renamed("cost")).Version, latest)
	equal(t, "the rows left", b.query("SELECT id FROM vectors ORDER BY id").Rows, [][]string{{"2"}, {"3"}, {"5"}, {"6"}})
}
