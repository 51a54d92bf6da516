package server

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/internal/icebergtest"
)

func TestViewsFollowSnapshotsBranchesAndTags(t *testing.T) {
	o := icebergtest.ReadOrders(t)
	handler := handlerFor(t, testPage, o.Folder)
	history := read(t, handler, "/tables/orders/history").says(ok, "7 commits",
		o.Refunded+" overwrite branch main", o.Held+" append branch audit Not in the latest", o.Paid+" overwrite tag settled")
	_, timeline, _ := strings.Cut(history.text, "Rows after")
	for _, id := range []string{o.Refunded, o.Compacted, o.Held, o.RolledBack, o.Inserted, o.Paid, o.Loaded} {
		var found bool
		if _, timeline, found = strings.Cut(timeline, id); !found {
			t.Fatalf("%s is out of order in: %s", id, history.text)
		}
	}

	// Stepping passes over the commits that the latest does not descend from, and the table's key pairs the images.
	refund := read(t, handler, "/tables/orders/changes").says(ok, "What commit "+o.Refunded+" changed", "was paid → now refunded")
	refund.click("Older commit").says(ok, "only rearranged").click("Older commit").says(ok, "What commit "+o.Inserted+" changed").
		click("Newer commit").says(ok, "What commit "+o.Compacted+" changed")
	refund.click("All commits").says(ok, "from an empty table to version "+o.Refunded, "3 + inserted 2 Δ updated 0 − deleted")
	row := refund.click("History of row 1").says(ok, "Followed by id")
	if _, later, _ := strings.Cut(row.text, "Commit "+o.Loaded); !strings.Contains(later, "Commit "+o.Paid) || !strings.Contains(later[strings.Index(later, o.Paid):], "Commit "+o.Refunded) {
		t.Errorf("the row's commits are out of order in: %s", row.text)
	}

	read(t, handler, "/tables/orders/changes?base=main&to=settled&mode=netChanges").says(ok, "from version "+o.Paid+" to version "+o.Refunded, "1 + inserted 1 Δ updated")
	read(t, handler, "/tables/orders/changes?base=audit").says(http.StatusBadRequest, "neither of the versions")
	read(t, handler, "/tables/orders/changes?from=audit").says(http.StatusUnprocessableEntity, "another branch")
	read(t, handler, "/tables/orders/versions/9223372036854775807").says(http.StatusNotFound)
	read(t, handler, "/tables/orders/history?at=settled").says(ok, `class="marked"`)
	audit := read(t, handler, "/tables/orders/versions/audit").says(ok, "X held", "Key id")
	audit.click("Older").says(ok, "Version "+o.Inserted)
	read(t, handler, "/tables/orders/rows?version=audit&is.id=X").says(ok, "Commit "+o.Held, "followed up to version "+o.Held)
}

func TestViewsOfLineageAndExpiredSnapshots(t *testing.T) {
	written := filepath.Dir(icebergtest.ReadOrders(t).Folder)
	handler := handlerFor(t, testPage, written+"/vectors", written+"/upgraded", written+"/expired", written+"/evolved")
	read(t, handler, "/tables/vectors/rows?is.id=2").says(ok, "Followed by its row id", "was NULL → now 2.5", "was 2.5 → now 0.5")
	read(t, handler, "/tables/upgraded/rows?is.id=3").says(ok, "was 3 → now 3.5", "rows had no ids before")
	read(t, handler, "/tables/expired/history").says(ok, "3 commits", "The log no longer has those before", "tag kept")
	read(t, handler, "/tables/expired/rows?is.id=5").says(ok, "Inserted", "Only the commits after version")
	read(t, handler, "/tables/evolved/changes").says(ok, "Column added marks").click("All commits").says(ok, "4 + inserted")
}
