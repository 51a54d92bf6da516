package browser_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/internal/remotetest"
)

func (b *tab) reload() {
	b.t.Helper()
	b.leaveBy(func() { check(b.t, b.page.Reload()) })
}

// awaitSaved waits until the workspace that the next visit would get holds each of some texts, and returns it.
func (b *tab) awaitSaved(parts ...string) (saved string) {
	b.t.Helper()
	b.eval(&saved, `async (parts) => {
		const result = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
		for (const database = await result(indexedDB.open("lakeglass")); ; await new Promise((resolve) => setTimeout(resolve, 25))) {
			const saved = await result(database.transaction("items").objectStore("items").get("lakeglass.workspace.1"));
			if (parts.every((part) => saved?.includes(part))) return saved;
		}
	}`, parts)
	return saved
}

func (b *tab) awaitChipped(table string, total int) screen {
	b.t.Helper()
	return b.await("the view of "+table, func(s screen) bool {
		return s.Table == table && len(s.Chips) == 1 && s.Total == total && s.settled()
	})
}

// comeBack is the user's return from another window.
func (b *tab) comeBack() {
	b.t.Helper()
	b.eval(nil, `() => ["blur", "focus"].forEach((type) => dispatchEvent(new Event(type)))`)
}

func rewrite(t *testing.T, path string, rows []order) {
	t.Helper()
	check(t, os.WriteFile(path, encode(t, rows), 0o644))
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
}

func TestReloadBringsBackEveryTableAndItsView(t *testing.T) {
	b := newTab(t)
	first, second := smallOrders(t), writeFile(t, t.TempDir(), "orders.parquet", encode(t, orders(201, 50)))
	b.open(first, "orders")
	b.filter("city", "is", "Lima")
	b.answer()
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	b.goToVersion(1)
	b.awaitVersion(1)
	b.open(second, "orders_2")
	b.filter("city", "is", "Oslo")
	oslo, lima := inCity(orders(201, 50), "Oslo"), inCity(orders(1, 100), "Lima")
	b.awaitFragment("Oslo")

	b.reload()
	showsOrders(t, b.awaitChipped("orders_2", len(oslo)), oslo)
	b.awaitListed("orders", "ledger", "orders_2")
	b.click("#tables button", "orders")
	showsOrders(t, b.awaitChipped("orders", len(lima)), lima)
	b.click("#tables button", "ledger")
	showsOrders(t, b.awaitVersion(1), ledgerAt(1))
	equal(t, "messages", b.look().Alerts, []string{})

	// Outside a private window the browser asks first. Its question cannot be answered from here, so this stands in for it.
	_, err := b.page.EvalOnNewDocument(`{
		let state = "prompt";
		FileSystemHandle.prototype.queryPermission = async () => state;
		FileSystemHandle.prototype.requestPermission = async () => state = navigator.userActivation.isActive ? "granted" : state;
	}`)
	check(t, err)
	b.reload()
	b.find("#awaited button", "^orders_2Click to reopen")
	b.pointAt(b.find("#awaited button", "^ordersClick"))
	b.click("[aria-label='Forget orders']", "")
	b.click(".link-request button", "Reopen")
	showsOrders(t, b.awaitVersion(1), ledgerAt(1))
	b.awaitListed("ledger", "orders_2")

	b.reload()
	b.click("[aria-label='Dismiss the link']", "")
	b.click("#awaited button", "orders_2")
	showsOrders(t, b.awaitChipped("orders_2", len(oslo)), oslo)
}

// A reload may come before any delayed save, so the page's slower timers never fire here.
func TestReloadJustAfterADropKeepsTheFile(t *testing.T) {
	b := newTab(t)
	b.eval(nil, `() => {
		const later = setTimeout;
		window.setTimeout = (work, delay) => delay > 200 ? 0 : later(work, delay);
	}`)
	b.open(smallOrders(t), "orders")
	b.awaitSaved("lakeglass.handle.")
	b.reload()
	showsOrders(t, b.awaitTable("orders"), orders(1, 100))
}

// Chromium's handles do not show these names.
func TestFolderIsNotReopenedWithFewerFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sales")
	writeFile(t, dir, "vendor=Plain/a.parquet", encode(t, orders(1, 4)))
	writeFile(t, dir, "vendor=Acme Inc./a.parquet", encode(t, orders(5, 2)))
	d := newDeltaTable(t, filepath.Join(t.TempDir(), "logged"))
	d.commit("CREATE TABLE", protocolAction(), orderSchema(), d.add("at=12:00/a.parquet", 3, encode(t, orders(1, 3))))
	b := newTab(t)
	b.open(dir, "sales")
	b.open(d.dir, "logged")
	b.awaitSaved("lakeglass.handle.", `"shown":"v=1&table=logged`)
	b.reload()
	b.saysOf("a.parquet", "drop its folder again")
	b.find("#awaited button", "^salesChoose the folder sales again")

	// The button must open the dialog that lists every file.
	choose, err := b.page.HandleFileDialog()
	check(t, err)
	b.click("#awaited button", "sales")
	check(t, choose([]string{dir}))
	equal(t, "the rows", b.awaitTable("sales").Total, 6)
}

// These texts were saved by the first release that saved any. Every later release must read them.
func TestSavedWorkspaceKeepsItsFormat(t *testing.T) {
	const (
		saved = `{"format":1,"tables":[` +
			`{"name":"lake_readings","link":"v=1&table=lake_readings&more&sample&version=2&filter=reading_id,eq,3&end","source":"lake_readings","alone":true,"handle":null},` +
			`{"name":7},` +
			`{"name":"orders","link":"v=1&table=orders&more&file=orders.parquet&filter=id,gt,95&end","source":"orders.parquet","alone":true,"handle":null}` +
			`],"shown":""}`
		newer = `{"format":2}`
	)
	b := newTab(t)
	_, err := b.page.EvalOnNewDocument(`sessionStorage.setItem("lakeglass.workspace.1", ` + asJSON(saved) + `); sessionStorage.setItem("lakeglass.workspace.2", ` + asJSON(newer) + `)`)
	check(t, err)
	b.reload()
	equal(t, "the version", b.awaitChipped("lake_readings", 1).Version, "2")
	b.find("#awaited button", "^ordersChoose orders.parquet again")
	b.choose("input#open-files", smallOrders(t))
	showsOrders(t, b.awaitChipped("orders", 5), orders(96, 5))
	b.awaitSaved("filter=id,gt,95")
	var kept string
	b.eval(&kept, `() => sessionStorage.getItem("lakeglass.workspace.2")`)
	equal(t, "a newer release's workspace", kept, newer)

	// A link wins over what was saved of its table.
	b.goTo("v=1&table=lake_readings&more&sample&filter=reading_id,lt,3&end")
	b.awaitChipped("lake_readings", 2)
	b.reload()
	equal(t, "the link's filter", b.awaitChipped("lake_readings", 2).Chips, []string{"WHERE `reading_id` < 3"})
}

func TestPickedFileIsAskedForAndASignatureIsNeverSaved(t *testing.T) {
	web := remotetest.NewWeb(t, encode(t, orders(1, 30)))
	web.Misbehave(allowing("Content-Range, ETag"))
	b := newTab(t)
	b.pasteURL(web.Signed)
	b.awaitTable("orders")
	b.sortBy("id")
	b.answer()
	picked := writeFile(t, t.TempDir(), "picked.parquet", encode(t, orders(1, 100)))
	b.choose("input#open-files", picked)
	b.awaitTable("picked")
	b.filter("id", "is", "7")
	saved := b.awaitSaved("filter=id,eq,7", "query-withheld")
	var session string
	b.eval(&session, `() => JSON.stringify([sessionStorage, localStorage])`)
	if strings.Contains(saved+session, "s3cr3t") {
		t.Errorf("the signature is in %s or %s", saved, session)
	}

	// Another tab is offered the tables, and asks for what the page could not keep.
	asked := len(web.Seen())
	next := b.sibling(server.URL)
	next.find(".resume", "orders, picked")
	next.click(".resume button", "Reopen")
	next.find(".link-request", "^Open the file picked.parquet again")
	next.find("#awaited button", "^ordersEnter its whole URL again")
	equal(t, "requests for the signed file", len(web.Seen()), asked)
	next.choose("input#open-files", picked)
	showsOrders(t, next.awaitChipped("picked", 1), orders(7, 1))
	next.pasteURL(web.Signed)
	equal(t, "the order", next.awaitChipped("orders", 30).Chips, []string{"ORDER BY `id`"})

	web.Replace(encode(t, orders(1, 40)), time.Second)
	next.comeBack()
	next.click("#refresh-offer button", "Changed")
	showsOrders(t, next.awaitChipped("orders", 40), orders(1, 40))

	// The page cannot read a picked file again, so it takes the file in the old one's place.
	next.click("#tables button", "picked")
	next.awaitChipped("picked", 1)
	rewrite(t, picked, slices.Concat(orders(7, 1), orders(7, 1)))
	next.comeBack()
	next.find("#refresh-offer button", "^Changed")
	next.choose("input#open-files", picked)
	equal(t, "the tables", next.awaitChipped("picked", 2).Tables, []string{"picked", "orders"})
}

func TestRewrittenFileAndNewCommitOfferARefresh(t *testing.T) {
	b, path := newTab(t), smallOrders(t)
	b.open(path, "orders")
	b.columnMenu("id", "Sort descending")
	b.answer()
	b.goToRow(60)
	b.await("row 60", func(s screen) bool { return s.Active == "41" && s.settled() })
	rewrite(t, path, orders(1, 120))
	b.click("#refresh-offer button", "Changed")
	s := b.await("row 60 of the new file", func(s screen) bool { return s.Total == 120 && s.Active == "61" && s.settled() })
	showsOrders(t, s, byIDDescending(orders(1, 120)))
	b.killWorker()
	equal(t, "the rows after a restart", b.query("SELECT count(*) FROM orders").Rows, [][]string{{"120"}})

	// A file that is caught half written can be read once it is whole.
	check(t, os.WriteFile(path, []byte("PAR1, and no more so far"), 0o644))
	b.comeBack()
	b.click("#refresh-offer button", "Changed")
	b.warned("not a complete Parquet file")
	rewrite(t, path, orders(1, 10))
	b.comeBack()
	b.click("#refresh-offer button", "Changed")
	showsOrders(t, b.awaitChipped("orders", 10), byIDDescending(orders(1, 10)))

	d := ledger(t, t.TempDir())
	b.open(d.dir, "ledger")
	b.filter("id", "is", "5000")
	b.answer()
	d.commit("WRITE", d.add("new.parquet", 1, encode(t, orders(5000, 1))))
	b.comeBack()
	b.click("#refresh-offer button", "New commit")
	showsOrders(t, b.awaitChipped("ledger", 1), orders(5000, 1))
}

func TestFoldersArchivesAndCombinedFilesComeBackAndRefresh(t *testing.T) {
	dir := t.TempDir()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	lake := t.TempDir()
	ledger(t, lake)
	wages := newDeltaTable(t, filepath.Join(lake, "wages"))
	wages.commit("CREATE TABLE", protocolAction(), orderSchema(), wages.add("a.parquet", 3, encode(t, orders(1, 3))))
	check(t, writer.AddFS(os.DirFS(lake)))
	check(t, writer.Close())
	writeFile(t, filepath.Join(dir, "days"), "1.parquet", encode(t, orders(1, 4)))
	feb := writeFile(t, dir, "feb.parquet", encode(t, orders(11, 5)))
	b := newTab(t)
	b.drop(writeFile(t, dir, "jan.parquet", encode(t, orders(1, 10))), feb)
	b.click("#combine-offer button", "Combine")
	b.awaitTable("combined")
	b.drop(writeFile(t, dir, "both.zip", archive.Bytes()))
	b.await("the zip's tables", func(s screen) bool { return len(s.Tables) == 5 })
	b.open(filepath.Join(dir, "days"), "days")
	names := b.look().Tables
	b.click("#tables button", names[3])
	b.command("close " + names[3])
	b.click("#tables button", "days")
	b.awaitSaved(`"shown":"v=1&table=days`)

	b.reload()
	b.awaitListed("jan", "feb", names[4], "days", "combined")
	equal(t, "the zip's table that was left open", b.query("SELECT count(*) FROM "+names[4]).Rows, [][]string{{"3"}})
	showsOrders(t, b.awaitTable("days"), orders(1, 4))
	writeFile(t, filepath.Join(dir, "days"), "2.parquet", encode(t, orders(5, 2)))
	b.comeBack()
	b.click("#refresh-offer button", "Changed")
	showsOrders(t, b.await("the new file's rows", func(s screen) bool { return s.Total == 6 && s.settled() }), orders(1, 6))

	b.click("#tables button", "combined")
	showsOrders(t, b.awaitTable("combined"), orders(1, 15))
	rewrite(t, feb, orders(11, 7))
	b.comeBack()
	b.click("#refresh-offer button", "Changed")
	showsOrders(t, b.await("the longer file's rows", func(s screen) bool { return s.Total == 17 && s.settled() }), orders(1, 17))
}

func TestServedAndSharedTablesComeBackAndRefresh(t *testing.T) {
	p, path := provide(t), smallOrders(t)
	b := openTab(t, serve(t, path).URL, proto.TargetCreateBrowserContext{})
	b.awaitTable("orders")
	b.filter("id", "is", "150")
	b.answer()
	b.drop(p.profile)
	b.awaitTable(sharedLedger)
	b.filter("id", "is", "20")
	b.answer()
	b.click(".shared-entry", "wages")
	b.awaitTable(sharedWages)
	b.awaitFragment("wages")

	b.reload()
	b.awaitTable(sharedWages)
	var session string
	b.eval(&session, `() => JSON.stringify(sessionStorage)`)
	if !strings.Contains(session, sharedLedger) || strings.Contains(session, p.BearerToken) || strings.Contains(session, "granted") {
		t.Errorf("the tab keeps %s", session)
	}
	b.click("#tables button", sharedLedger)
	showsOrders(t, b.awaitChipped(sharedLedger, 1), orders(20, 1))
	d := &deltaTable{t: t, dir: filepath.Join(filepath.Dir(p.profile), "ledger"), versions: 4}
	d.commit("WRITE", d.add("new.parquet", 1, encode(t, orders(20, 1))))
	b.comeBack()
	b.click("#refresh-offer button", "New commit")
	b.awaitChipped(sharedLedger, 2)

	b.click("#tables button", "orders")
	b.awaitChipped("orders", 0)
	rewrite(t, path, orders(101, 100))
	b.comeBack()
	b.click("#refresh-offer button", "Changed")
	showsOrders(t, b.awaitChipped("orders", 1), orders(150, 1))
}
