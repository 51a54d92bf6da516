package browser_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
	"lakeglass/internal/site"
)

// offlineTab is one whose page may keep a copy of itself.
func offlineTab(t *testing.T, address string) *tab {
	t.Helper()
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	check(t, b.allowOfflineCopy())
	// Waits of ten seconds or more end only when the test says so.
	_, err := b.page.EvalOnNewDocument(`{
		const [later, held] = [setTimeout, []];
		window.setTimeout = (work, ms) => ms >= 10000 ? -held.push(work) : later(work, ms);
		window.letTimePass = () => held.splice(0).forEach((work) => work());
	}`)
	check(t, err)
	b.load(address)
	return b
}

// copies lists the addresses in each of the site's caches.
func (b *tab) copies() (copies [][]string) {
	b.t.Helper()
	b.eval(&copies, `async () => Promise.all((await caches.keys()).map(async (name) => (await (await caches.open(name)).keys()).map(({url}) => url).sort()))`)
	return copies
}

func (b *tab) reloadOffline() {
	b.t.Helper()
	check(b.t, proto.NetworkClearBrowserCache{}.Call(b.page))
	b.reload()
}

func TestStaticSiteInAFolderWorksOfflineAndTakesANewBuild(t *testing.T) {
	root, err := harness.Root()
	check(t, err)
	build, err := site.Load(os.DirFS(filepath.Join(root, "assets")))
	check(t, err)
	for i := range build {
		build[i].Brotli = nil // This host has no use for compressed twins.
	}
	dir := t.TempDir()
	folder := filepath.Join(dir, "tools", "lakeglass")
	check(t, build.WriteStatic(folder))
	host := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(host.Close)
	home := host.URL + "/tools/lakeglass/"

	b := offlineTab(t, home)
	manifest, err := proto.PageGetAppManifest{}.Call(b.page)
	check(t, err)
	equal(t, "faults of the manifest", len(manifest.Errors), 0)
	equal(t, "its scope", manifest.Parsed.Scope, home)
	b.open(smallOrders(t), "orders")
	equal(t, "copies after a short visit", len(b.copies()), 0)
	b.eval(nil, `() => letTimePass()`)
	b.find("#offline-ready", "Works offline")

	// The next build has another stylesheet, and the host keeps nothing of the old one.
	styles := slices.IndexFunc(build, func(file site.File) bool { return file.Name == site.Styles })
	old := build[styles]
	build[styles].Hash = "next"
	check(t, os.Remove(filepath.Join(folder, old.Path())))
	check(t, build.WriteStatic(folder))
	b.eval(nil, `async () => {
		const { installing } = await (await navigator.serviceWorker.ready).update();
		while (installing?.state === "installing") await new Promise((resolve) => installing.onstatechange = resolve);
	}`)
	var status int
	b.eval(&status, `async (path) => (await fetch(path)).status`, old.Path())
	equal(t, "an old file, for the tab that still runs the old build", status, http.StatusOK)

	host.Close()
	b.expectsBlocks.Store(true)
	b.reloadOffline()
	var sheet string
	b.eval(&sheet, `() => document.styleSheets[0].href`)
	equal(t, "the stylesheet offline", sheet, home+build[styles].Path())

	// None of these was used online: the palette, the sample, the History module, the full engine.
	b.command("open the sample")
	b.awaitTable("lake_readings")
	b.click("[role=tab]", "History")
	b.awaitView("History", "commits")
	b.open(writeFile(t, t.TempDir(), "cities.csv", []byte("city,people\nOslo,7\nLima,9\n")), "cities")
	equal(t, "an answer offline", b.query("SELECT sum(people) FROM cities").Rows, [][]string{{"16"}})
}

func TestOfflineCopyHoldsOnlyTheBuild(t *testing.T) {
	own := serve(t, smallOrders(t))
	b := offlineTab(t, own.URL)
	b.awaitTable("orders")
	b.command("offline")
	b.find("#offline-ready", "Works offline")

	// While the server answers, the page and its tables come from there.
	b.reload()
	showsOrders(t, b.awaitTable("orders"), orders(1, 100))
	wanted := []string{own.URL}
	for _, file := range builtFiles(t) {
		wanted = append(wanted, own.URL+strings.TrimPrefix(file, server.URL))
	}
	slices.Sort(wanted)
	equal(t, "what is kept", b.copies(), [][]string{wanted})
	var guestPage string
	b.eval(&guestPage, `async () => (await fetch("/guest")).text()`)
	if strings.Contains(guestPage, "service-worker") || strings.Contains(guestPage, "manifest") {
		t.Error("a guest's page can be installed")
	}

	own.Stop()
	b.expectsBlocks.Store(true)
	b.reloadOffline()
	b.find(".notice", "offline copy")
	b.find("#awaited button", "^ordersNeeds the server")
	showsOrders(t, b.open(writeFile(t, t.TempDir(), "local.parquet", encode(t, orders(5, 3))), "local"), orders(5, 3))
}
