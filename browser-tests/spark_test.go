package browser_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/internal/sparktest"
)

// The tests here use a stand-in for Spark. Those of spark_cluster_test.go need a real one.

func TestSparkRunsOnlyWhatIsAskedFor(t *testing.T) {
	const name = inShop + "ledger"
	table := ledger(t, t.TempDir())
	cluster := sparktest.Start(t, map[string]string{"ledger": table.dir})
	stalled := make(chan struct{}, 1)
	cluster.Before(func(ctx context.Context, statement sparktest.Statement) error {
		if strings.Contains(statement.SQL, "stddev") {
			stalled <- struct{}{}
			<-ctx.Done()
			return ctx.Err()
		}
		if statement.Command {
			table.commit("DELETE", removeAction("c.parquet"))
		}
		return nil
	})
	writesSent := func() int {
		return len(slices.DeleteFunc(cluster.Statements(), func(each sparktest.Statement) bool { return !each.Command }))
	}
	b := servedTab(t, "--spark", cluster.URL, "--spark-allow-writes")
	b.goTo("v=1&table=" + name + "&more&spark&filter=city,eq,Lima&sort=id,asc&end")
	b.find(".link-request", "Nothing has run yet")
	equal(t, "statements for the page and a link", len(cluster.Statements()), 0)
	b.click(".link-request button", "Open on Spark")
	s := b.openOnSpark("spark_catalog", "shop", "ledger")
	showsOrders(t, s, inCity(ledgerAt(3), "Lima"))
	contains(t, s.Status, "on Spark")

	cluster.Statements()
	b.goTo("v=1&table=" + name + "&more&spark&sql=SELECT+stddev(units)+FROM+" + name + "&end")
	b.click(".link-request button", "Open on Spark")
	b.find(shown+".blank", "has not been run")
	equal(t, "statements for a link's query", len(cluster.Statements()), 0)
	b.click("#run-sql", "")
	awaitEqual(b, "statements under way", func() int { return len(stalled) }, 1)
	b.click(shown+".work button", "Cancel")
	awaitEqual(b, "an interrupt", func() bool { return cluster.Interrupts() > 0 }, true)

	b.runSQL("DELETE FROM " + name)
	b.find(".write-dialog", "This changes "+name)
	b.accessible("the confirmation of a write")
	equal(t, "writes before the confirmation", writesSent(), 0)
	b.click(".write-dialog button", "Run DELETE")
	b.awaitView("Changes", "What commit 4 changed")
	equal(t, "inserts, updates and deletes", b.texts(".totals strong"), []string{"0", "0", "100"})
	equal(t, "writes", writesSent(), 1)
}

// openOnSpark goes down the tree to a table, and waits for its rows.
func (b *tab) openOnSpark(path ...string) screen {
	b.t.Helper()
	for _, name := range append([]string{"Spark"}, path...) {
		entry := b.find(".spark-entry", "^"+regexp.QuoteMeta(name)+"$")
		unfolded, err := entry.Attribute("aria-expanded")
		check(b.t, err)
		// The only entry of a level unfolds by itself.
		if unfolded == nil || *unfolded == "false" {
			check(b.t, entry.ScrollIntoView())
			b.clickOn(entry, proto.InputMouseButtonLeft)
		}
	}
	return b.awaitTable("spark." + strings.Join(path, "."))
}

// onShow checks a view that the tour cannot reach for want of a cluster, and takes its pictures if they are wanted.
func (b *tab) onShow(name string) {
	b.t.Helper()
	b.accessible(name)
	if *screenshots == "" {
		return
	}
	for _, size := range [][2]int{{390, 844}, {1440, 900}} {
		check(b.t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: size[0], Height: size[1], DeviceScaleFactor: 1}))
		b.savePictures(size[0], "spark-"+name)
	}
}
