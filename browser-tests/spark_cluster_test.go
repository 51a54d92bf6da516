package browser_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/explore/export"
)

// interop/connect starts the cluster, seeds its tables and sets these.
var (
	sparkURL       = flag.String("spark", "", "a Spark Connect server with the tables of interop/connect/cluster.py")
	sparkJobs      = flag.String("spark-jobs", "", "where its monitoring API lists jobs")
	sparkWarehouse = flag.String("spark-warehouse", "", "the folder of its tables")
)

const (
	inShop      = "spark.spark_catalog.shop."
	inLab       = "spark.spark_catalog.lab."
	sparkOrders = inShop + "orders"
)

func needCluster(t *testing.T) {
	t.Helper()
	if *sparkURL == "" {
		t.Skip("the interop:spark task runs this")
	}
}

func clusterTab(t *testing.T, arguments ...string) *tab {
	t.Helper()
	needCluster(t)
	return servedTab(t, append([]string{"--spark", *sparkURL}, arguments...)...)
}

type sparkJob struct {
	JobID          int
	Status         string
	NumActiveTasks int
}

// jobsAfter asks Spark itself for the jobs that are newer than one, newest first.
func jobsAfter(t *testing.T, id int) (jobs []sparkJob) {
	t.Helper()
	response, err := http.Get(*sparkJobs)
	check(t, err)
	defer response.Body.Close()
	check(t, json.NewDecoder(response.Body).Decode(&jobs))
	return slices.DeleteFunc(jobs, func(job sparkJob) bool { return job.JobID <= id })
}

// lastJob waits until Spark's list has stood still for a while, since jobs reach it late.
func lastJob(t *testing.T) int {
	t.Helper()
	for last := -1; ; time.Sleep(1500 * time.Millisecond) {
		newer := jobsAfter(t, last)
		if len(newer) == 0 {
			return last
		}
		last = newer[0].JobID
	}
}

func startsNoJob(t *testing.T, what string, act func()) {
	t.Helper()
	before := lastJob(t)
	act()
	equal(t, "jobs started by "+what, lastJob(t)-before, 0)
}

// cancelJobAfter is for a job over lab.slow, which left alone would go on for an hour.
func (b *tab) cancelJobAfter(id int, button string) {
	b.t.Helper()
	working := func() bool {
		return slices.ContainsFunc(jobsAfter(b.t, id), func(job sparkJob) bool { return job.NumActiveTasks > 0 })
	}
	awaitEqual(b, "a task is running", working, true)
	slow := lastJob(b.t)
	b.click(button, "Cancel")
	awaitEqual(b, "a task is running", working, false)
	awaitEqual(b, "the job has failed", func() bool { return slices.Contains(jobsAfter(b.t, id), sparkJob{slow, "FAILED", 0}) }, true)
}

// seededOrders is shop.orders at a version, as the grid spells it.
func seededOrders(version int) (rows [][]string) {
	for id := range 20_000 {
		placed := time.Unix(1767225600+int64(id)*600, 0).UTC().Format(time.RFC3339)
		row := []string{fmt.Sprint(id), fmt.Sprint(id % 50), []string{"new", "paid", "sent"}[id%3], fmt.Sprintf("%.2f", float64(id*37%1000)/4), placed, fmt.Sprint("note ", id%11)}
		switch {
		case id >= 19_900 && version < 1, id >= 10 && id <= 12 && version >= 3:
			continue
		case id >= 19_900:
			row = []string{row[0], "50", "new", "999.99", "2026-06-01T12:00:00Z", `it's "late"`}
		case id%7 == 0:
			row[5] = "NULL"
		}
		if id < 5 && version >= 2 {
			row[2] = "refunded"
		}
		rows = append(rows, row)
	}
	return rows
}

func rowsWhere(rows [][]string, column int, value string) [][]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row[column] != value })
}

func showsRows(t *testing.T, s screen, want [][]string) {
	t.Helper()
	if len(s.Rows) == 0 || s.lastRow() > len(want) {
		t.Fatalf("the page shows rows %d to %d of %d", s.FirstRow, s.lastRow(), len(want))
	}
	equal(t, "the rows in sight", s.Rows, want[s.FirstRow-1:s.lastRow()])
}

func (b *tab) openOrders() screen {
	b.t.Helper()
	return b.openOnSpark("spark_catalog", "shop", "orders")
}

func TestClusterIsBrowsedFilteredAndSorted(t *testing.T) {
	b, latest := clusterTab(t), seededOrders(3)
	s := b.openOrders()
	equal(t, "rows", s.Total, len(latest))
	equal(t, "columns", s.Headers, []string{"id bigint", "customer_id int", "status string", "amount decimal(10,2)", "placed timestamp", "note string"})
	contains(t, s.Status, "on Spark")
	b.onShow("table")
	startsNoJob(t, "an idle page, its Columns and Layout tabs and a selection", func() {
		b.click("[role=tab]", "Columns")
		b.find(".profile-remarks", "on Spark")
		b.click("[role=tab]", "Layout")
		b.find(shown+".blank", "Spark reads its files")
		b.click("[role=tab]", "Data")
		b.click(shown+"[role=gridcell]", "")
		b.press(input.ShiftLeft, input.ArrowDown)
		b.find(shown+".range-totals button", "Count and sum")
	})

	b.sortBy("id")
	showsRows(t, b.answer(), latest)
	b.goToRow(15_000)
	showsRows(t, b.await("a far row", func(s screen) bool { return s.lastRow() >= 15_000 && s.settled() }), latest)
	if received := b.query("SELECT * FROM " + sparkOrders + " ORDER BY id LIMIT 128").Stats.BytesDownloaded; received == 0 || received > 30_000 {
		t.Errorf("128 rows of about 60 bytes took %d bytes", received)
	}

	b.filter("status", "is", "paid")
	paid := rowsWhere(latest, 2, "paid")
	s = b.answer()
	showsRows(t, s, paid)
	contains(t, s.Status, "At least 128 rows")
	b.onShow("uncounted")
	b.eval(nil, `(shown) => document.querySelector(shown + "[role=grid]").scrollBy(0, 1e6)`, shown)
	showsRows(t, b.await("the next rows", func(s screen) bool { return strings.Contains(s.Status, "At least 256 rows") && s.settled() }), paid)
	b.click(shown+".status > button", "Count")
	b.await("the count", func(s screen) bool { return s.Total == len(paid) })

	b.sortBy("id")
	slices.Reverse(paid)
	showsRows(t, b.answer(), paid)
	b.goToRow(5000)
	showsRows(t, b.await("a far row of an uncounted view", func(s screen) bool { return s.lastRow() >= 5000 && s.settled() }), paid)

	exported := strings.Split(strings.TrimSpace(fileText(t, b.download(export.CSV))), "\n")
	equal(t, "exported rows", len(exported)-1, len(paid))
	equal(t, "the first exported row", strings.TrimSpace(exported[1]), strings.Join(paid[0], ","))

	b.filter("note", "is", `it's "late"`)
	b.await("no rows", func(s screen) bool { return s.Total == 0 && s.settled() })
	b.clickOn(b.find(shown+".chip [aria-label*=paid]", ""), proto.InputMouseButtonLeft)
	b.await("the rows with quotes in them", func(s screen) bool { return s.Total == 100 && s.settled() })
}

func TestClusterPagesThroughTiesWithoutRepeats(t *testing.T) {
	b, seen := clusterTab(t), map[string]bool{}
	for offset := 0; offset < 400; offset += 100 {
		var page struct{ Rows [][]string }
		b.eval(&page, `(sql, offset) => lakeglass.query(sql, {offset, limit: 100})`, "SELECT id, status FROM "+sparkOrders+" WHERE customer_id = 7 ORDER BY status", offset)
		for _, row := range page.Rows {
			seen[row[0]] = true
		}
	}
	equal(t, "different rows", len(seen), len(rowsWhere(seededOrders(3), 1, "7")))
}

func TestClusterTravelsInTimeAndShowsChanges(t *testing.T) {
	b := clusterTab(t)
	b.openOrders()
	b.sortBy("id")
	b.answer()
	for _, version := range []int{0, 2} {
		b.goToVersion(version)
		s := b.await(fmt.Sprint("version ", version), func(s screen) bool { return s.Total == len(seededOrders(version)) && s.settled() })
		showsRows(t, s, seededOrders(version))
	}
	b.goToTime(b.query("SELECT timestamp FROM (DESCRIBE HISTORY " + sparkOrders + ") WHERE version = 1").Rows[0][0])
	showsRows(t, b.awaitVersion(1), seededOrders(1))

	b.click("[role=tab]", "History")
	b.awaitView("History", "CREATE TABLE")
	equal(t, "operations", b.texts(".timeline .what strong"), []string{"DELETE", "UPDATE", "WRITE", "CREATE TABLE AS SELECT"})
	b.onShow("history")
	b.follow("[aria-label='Changes of commit 2']", "")
	b.awaitView("Changes", "UPDATE")
	equal(t, "inserts, updates and deletes", b.texts(".totals strong"), []string{"0", "5", "0"})
	equal(t, "new values", b.texts(".changes ins"), slices.Repeat([]string{"refunded"}, 5))
}

func TestClusterIsProfiledChartedAndCompleted(t *testing.T) {
	b := clusterTab(t)
	b.openOnSpark("spark_catalog", "shop", "customers")
	b.click("[role=tab]", "Columns")
	b.click(".profile-remarks button", "Read and profile")
	equal(t, "regions", asJSON(b.profileOf("region").Bars), `[["north",26],["south",25]]`)
	equal(t, "the range of ids", b.profileOf("id").Range, []string{"0", "50"})
	b.click(".profile-remarks button", "Stop reading")

	b.click("[role=tab]", "SQL")
	b.writeSQL("SELECT count(*) FROM spark")
	b.completes(".s", "spark_catalog")
	b.completes(".sho", "shop")
	b.completes(".ord", "orders")
	b.completes(" o WHERE o.cust", "customer_id")
	b.write(" = 50")
	b.press(input.ControlLeft, input.Enter)
	equal(t, "the completed statement's rows", b.answer().Rows, [][]string{{"100"}})

	b.runSQL("SELECT status, 1 AS n FROM " + sparkOrders)
	b.await("statuses", func(s screen) bool { return len(s.Headers) == 2 && s.settled() })
	b.click(".sql-foot button", "Chart")
	var bars []string
	for _, status := range []string{"new", "paid", "sent", "refunded"} {
		bars = append(bars, fmt.Sprint("sum(n) ", status, " ", len(rowsWhere(seededOrders(3), 2, status))))
	}
	equal(t, "bars", slices.Sorted(slices.Values(b.charted("in 4 groups"))), slices.Sorted(slices.Values(bars)))
}

func TestClusterServesTheGridsOtherTools(t *testing.T) {
	b := clusterTab(t)
	b.openOrders()
	b.press(input.ControlLeft, input.KeyF)
	b.write("REFUND")
	b.press(input.Enter)
	b.await("the search's rows", func(s screen) bool { return s.Total == 5 && s.settled() })
	b.sortBy("id")
	showsRows(t, b.answer(), seededOrders(3))
	b.click(shown+"[aria-label='Row panel']", "")
	b.find(shown+".viewer", "refunded")
	b.click(shown+"[aria-label='Row panel']", "")
	b.showRowHistory("0.00")
	b.awaitView("Changes", "Commits that touched it")
	contains(t, asJSON(b.texts(".events")), "UPDATE", "refunded")

	b.click("[role=tab]", "History")
	b.follow(".timeline a", "Details")
	b.awaitView("History", "19,997")

	b.openOnSpark("spark_catalog", "shop", "customers")
	b.pick("Group", "id")
	b.answer()
	b.pick("Pivot", "region")
	b.await("the pivot", func(s screen) bool { return len(s.Headers) == 4 && s.settled() })
	b.sortBy("id")
	equal(t, "the pivot's first rows", b.answer().Rows[:2], [][]string{{"0", "1", "1", "0"}, {"1", "1", "0", "1"}})

	equal(t, "a table without a log", b.openOnSpark("spark_catalog", "lab", "plain").Total, 100)
	equal(t, "a table of every type", b.openOnSpark("spark_catalog", "lab", "kinds").Total, 3)
}

func TestClusterJobIsCancelled(t *testing.T) {
	b := clusterTab(t)
	b.openOnSpark("spark_catalog", "shop", "customers")
	before := lastJob(t)
	b.runSQL("SELECT max(slept) FROM " + inLab + "slow")
	b.cancelJobAfter(before, shown+".work button")
	b.await("Cancelled", func(s screen) bool { return strings.Contains(s.Status, "Cancelled") })
	equal(t, "the next answer", b.query("SELECT count(*) FROM "+inShop+"customers").Rows, [][]string{{"51"}})
}

func TestClusterErrorsAreShort(t *testing.T) {
	b := clusterTab(t)
	b.expectsRefusals.Store(true)
	b.openOnSpark("spark_catalog", "shop", "customers")
	for statement, cause := range map[string]string{
		"SELECT 1 / (id - id) FROM " + inShop + "customers": "by zero",
		"SELECT emial FROM " + inShop + "customers":         "emial",
		"SELECT * FROM " + inShop + "absent":                "absent",
		"SELECT * FROM " + sparkOrders + " VERSION AS OF 9": "version 9",
	} {
		b.runSQL(statement)
		if message := b.warned(cause); len(message) > 500 || regexp.MustCompile(`org\.apache|\.scala|\.java`).MatchString(message) {
			t.Errorf("%s fails with %q", statement, message)
		}
	}
}

func TestClusterRefusesAWrite(t *testing.T) {
	b := clusterTab(t)
	b.expectsRefusals.Store(true)
	b.openOnSpark("spark_catalog", "shop", "stock")
	startsNoJob(t, "refused writes", func() {
		b.runSQL("DELETE FROM " + inShop + "stock")
		b.awaitAlert("--spark-allow-writes")
		b.onShow("refusal")
		b.refusal("/* SELECT */ WITH none AS (SELECT 4, 'davit', 1) INSERT INTO " + inShop + "stock SELECT * FROM none")
	})
	b.click("#versions button", "Refresh")
	b.find(".notice", "No new commits")
}

func TestClusterMergeIsConfirmedAndShowsItsDiff(t *testing.T) {
	for _, feed := range []bool{true, false} {
		t.Run(fmt.Sprint("feed=", feed), func(t *testing.T) {
			b := clusterTab(t, "--spark-allow-writes")
			b.openOnSpark("spark_catalog", "shop", "stock")
			table := fmt.Sprint(inLab, "stock_", rand.Uint32())
			b.runSQL(fmt.Sprintf("CREATE TABLE %s USING delta TBLPROPERTIES (delta.enableChangeDataFeed = %t) AS SELECT * FROM %sstock", table, feed, inShop))
			b.click(".write-dialog button", "Run CREATE")
			b.awaitView("Changes", "What commit 0 changed")
			equal(t, "inserts, updates and deletes", b.texts(".totals strong"), []string{"3", "0", "0"})

			merge := "MERGE INTO " + table + ` AS t
USING (SELECT * FROM VALUES (1, 'anchor', 0), (2, 'buoy', 25), (4, 'davit', 5) AS v(id, item, quantity)) AS s ON t.id = s.id
WHEN MATCHED AND s.quantity = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`
			startsNoJob(t, "a write that was not confirmed", func() {
				b.runSQL(merge)
				b.find(".write-dialog", regexp.QuoteMeta(table))
				b.onShow("confirmation")
				b.press(input.Enter)
				b.find(shown+".blank", "has not been run")
			})
			b.runSQL(merge)
			b.click(".write-dialog button", "Run MERGE")
			b.awaitView("Changes", "What commit 1 changed")
			equal(t, "the table on show", b.look().Table, table)
			if !feed {
				b.follow("a", "Match rows by id")
				b.awaitView("Changes", "Columns that changed")
			}
			equal(t, "inserts, updates and deletes", b.texts(".totals strong"), []string{"1", "1", "1"})
			equal(t, "the old and the new value", b.texts(".changes :is(del, ins)"), []string{"20", "25"})
			b.onShow("diff")
			b.click("[role=tab]", "SQL")
			b.find(shown+".write-outcome", "gained version 1")
			b.onShow("written")

			b.reload()
			b.click(".link-request button", "Open on Spark")
			b.awaitTableName(table)
			equal(t, "commits after a reload", b.query("SELECT count(*) FROM (DESCRIBE HISTORY "+table+")").Rows, [][]string{{"2"}})
			equal(t, "rows", b.query("SELECT * FROM "+table+" ORDER BY id").Rows, [][]string{{"2", "buoy", "25"}, {"3", "cleat", "30"}, {"4", "davit", "5"}})
		})
	}
}

func TestClusterWriteIsCancelledAndATableWithoutALogIsReadAgain(t *testing.T) {
	b := clusterTab(t, "--spark-allow-writes")
	b.openOnSpark("spark_catalog", "shop", "stock")
	name := fmt.Sprint("plain_", rand.Uint32())
	b.runSQL("CREATE TABLE " + inLab + name + " USING parquet AS SELECT 1L AS id")
	b.click(".write-dialog button", "Run CREATE")
	b.find(shown+".write-outcome", "no commit to show")
	equal(t, "rows", b.openOnSpark("spark_catalog", "lab", name).Total, 1)
	b.runSQL("INSERT INTO " + inLab + name + " VALUES (2)")
	b.click(".write-dialog button", "Run INSERT")
	b.find(shown+".write-outcome", "INSERT ran on Spark")
	b.click("[role=tab]", "Data")
	b.await("the new row", func(s screen) bool { return s.Total == 2 })

	before := lastJob(t)
	b.runSQL("INSERT INTO " + inLab + name + " SELECT id FROM " + inLab + "slow WHERE slept = 'null'")
	b.click(".write-dialog button", "Run INSERT")
	b.cancelJobAfter(before, ".notice button")
	b.find(shown+".write-outcome", "was interrupted")
	equal(t, "rows", b.query("SELECT count(*) FROM "+inLab+name).Rows, [][]string{{"2"}})
}

func TestClusterIsNotForGuests(t *testing.T) {
	needCluster(t)
	own := serve(t, "--spark", *sparkURL, "--access-key", accessKey, ordersFile(t))
	owner := blankTab(t, proto.TargetCreateBrowserContext{})
	owner.expectsRefusals.Store(true)
	owner.signIn(own.URL)
	owner.awaitTable("orders")
	owner.find(".profile.spark", "Read-only")
	startsNoJob(t, "a guest", func() {
		guest := openTab(t, owner.guestLink(false), proto.TargetCreateBrowserContext{})
		guest.expectsRefusals.Store(true)
		guest.awaitTable("orders")
		const loadedSpark = `() => performance.getEntriesByType("resource").some(({name}) => /\/spark[^/]*$/.test(name))`
		var byOwner, byGuest bool
		owner.eval(&byOwner, loadedSpark)
		guest.eval(&byGuest, loadedSpark)
		equal(t, "Spark's code was loaded by the owner, and by the guest", []bool{byOwner, byGuest}, []bool{true, false})
		guest.refusal("SELECT count(*) FROM " + sparkOrders)
	})
}

func TestClusterOutOfReachIsSaidInTheTree(t *testing.T) {
	needCluster(t)
	gone := httptest.NewServer(nil)
	gone.Close()
	b := servedTab(t, "--spark", "sc://"+gone.Listener.Addr().String())
	b.onShow("landing")
	b.click(".spark-entry", "Spark")
	b.find(".spark .profile-failure", "reach.*Try again")
	b.onShow("unreachable")
	showsOrders(t, b.open(ordersFile(t), "orders"), orders(1, orderCount))
}

func TestClusterJoinsADroppedFileAndKeepsItsToken(t *testing.T) {
	needCluster(t)
	own := serve(t, "--spark", *sparkURL)
	traffic := record(t, own.URL)
	b := traffic.tab()
	b.load(own.URL)
	b.open(writeFile(t, t.TempDir(), "notes.csv", []byte("customer,remark\n7,kept-on-this-device\n50,also-private\n")), "notes")
	b.runSQL("SELECT remark, count(*) AS n FROM notes JOIN " + sparkOrders + " o ON o.customer_id = notes.customer WHERE o.status = 'new' GROUP BY 1 ORDER BY 1")
	s := b.answer()
	fresh := rowsWhere(seededOrders(3), 2, "new")
	equal(t, "rows", s.Rows, [][]string{{"also-private", "100"}, {"kept-on-this-device", fmt.Sprint(len(rowsWhere(fresh, 1, "7")))}})
	contains(t, s.Status, "on Spark and this device")
	// One or two narrow columns of a third of the rows. The whole table is over a megabyte.
	if received := b.query(b.statement()).Stats.BytesDownloaded; received == 0 || received > int64(20*len(fresh)) {
		t.Errorf("the join took %d bytes from Spark", received)
	}
	_, token, _ := strings.Cut(*sparkURL, "token=")
	equal(t, "messages with the token", traffic.holding(token), []string{})
	equal(t, "messages with the file's values", traffic.holding("kept-on-this-device"), []string{})
	if len(traffic.holding("customer_id")) == 0 {
		t.Error("the recording holds nothing of the statement")
	}
}

func TestClusterIsOfferedBeforeALargeScan(t *testing.T) {
	needCluster(t)
	folder := filepath.Join(*sparkWarehouse, "shop.db", "orders")
	b := openTab(t, serve(t, "--spark", *sparkURL, folder).URL+"?large-scan=10000", proto.TargetCreateBrowserContext{})
	contains(t, b.awaitTable("orders").Status, "on this device")
	const totals = "SELECT status, count(*), sum(amount), max(placed), count(DISTINCT note), sum(id) FROM orders GROUP BY 1 ORDER BY 1"
	var here screen
	b.runSQL(totals)
	b.find(".scan-question", `will read about [\d.]+ kB`)
	b.onShow("large-scan")
	startsNoJob(t, "a scan on this device", func() {
		b.click(".scan-question button", "Run here")
		here = b.answer()
	})
	contains(t, here.Status, "on this device")
	equal(t, "groups", here.Total, 4)

	b.runSQL(totals)
	b.click(".scan-question button", "Run on Spark")
	there := b.answer()
	contains(t, there.Status, "on Spark")
	equal(t, "Spark's rows", there.Rows, here.Rows)

	b.click(".sql-foot button", "Chart")
	b.runSQL("SELECT status, customer_id, note, placed FROM orders WHERE placed > '2026-01-02'")
	b.click(".scan-question button", "Run on Spark")
	b.find(".chart-caption", "whole result")

	b.click("[role=tab]", "Data")
	b.sortBy("id")
	b.click(".scan-question button", "Run on Spark")
	s := b.answer()
	contains(t, s.Status, "on Spark")
	showsRows(t, s, seededOrders(3))

	b.drop(folder)
	b.awaitTable("orders_2")
	b.sortBy("id")
	b.find(".scan-question", "Spark cannot run it")
	equal(t, "choices for a dropped table", b.texts(".scan-question button"), []string{"Run here"})
}

func TestClusterRunsNothingForALinkUnasked(t *testing.T) {
	b := clusterTab(t)
	b.openOrders()
	b.filter("customer_id", "is", "50")
	b.answer()
	b.awaitFragment("filter=")
	filtered := b.copyLink()
	b.press(input.Escape)
	b.runSQL("SELECT count(*) FROM " + sparkOrders)
	b.answer()
	b.awaitFragment("sql=")

	var other *tab
	startsNoJob(t, "a link and a reload", func() {
		other = openTab(t, filtered, proto.TargetCreateBrowserContext{})
		other.find(".link-request", "Nothing has run yet")
		other.onShow("link")
		b.reload()
		b.find("#awaited", "Click to open on Spark")
	})
	other.click(".link-request button", "Open on Spark")
	equal(t, "the link's rows", other.awaitChipped(sparkOrders, 100).Rows[0][1], "50")

	b.click(".link-request button", "Open on Spark")
	b.find(shown+".blank", "has not been run")
	startsNoJob(t, "a link's statement", func() { b.find(shown+".blank", "has not been run") })
	b.click("#run-sql", "")
	equal(t, "the statement's rows", b.answer().Rows, [][]string{{"19997"}})

	b.runSQL("CREATE VIEW late AS SELECT * FROM " + sparkOrders + " WHERE customer_id = 50")
	b.click("#tables .name", "late")
	b.click("[role=tab]", "Data")
	b.awaitTable("late")
	b.awaitFragment("table=late&more&sql-view&end")
	startsNoJob(t, "a reload on a saved view", func() {
		b.reload()
		b.find(".link-request", "may start jobs on Spark")
	})
	b.click(".link-request button", "Follow the link")
	equal(t, "the view's rows", b.awaitTable("late").Total, 100)
}
