package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

const accessKey = "correct-horse-battery-staple"

func (b *tab) signIn(address string) {
	b.t.Helper()
	check(b.t, b.page.Navigate(address))
	check(b.t, b.page.WaitLoad())
	b.click("input[name=key]", "")
	b.write(accessKey)
	b.leaveBy(func() { b.press(input.Enter) })
}

func (b *tab) openGuestDialog() {
	b.t.Helper()
	b.copyLink()
	b.click(".link-dialog button", "Guest link")
}

// guestLink makes a link to the view on show, and closes the dialog.
func (b *tab) guestLink(oneVersion bool) string {
	b.t.Helper()
	b.openGuestDialog()
	b.find(".guest-dialog .exposure", "files whole, including filtered-out rows, deleted rows and dropped columns")
	if oneVersion {
		b.clickOn(b.find(".guest-dialog label", "^This version only.*no history or changes"), proto.InputMouseButtonLeft)
	}
	b.click(".guest-dialog button", "Create link")
	link := b.linkIn("Guest link")
	b.press(input.Escape)
	return link
}

func (b *tab) statusOf(address string) (status int) {
	b.t.Helper()
	b.eval(&status, `async (address) => (await fetch(address)).status`, address)
	return status
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound || status == http.StatusGone
}

// dataRequests are those that got anything but the page and its own files.
func (r *recording) dataRequests() []exchange {
	return r.where(func(e exchange) bool {
		return e.status/100 == 2 && strings.Contains(e.url, "/_app/") && !strings.Contains(e.url, "/assets/")
	})
}

func TestGuestReadsOneTableUntilItsLinkIsRevoked(t *testing.T) {
	p := provide(t)
	own := serve(t, "--access-key", accessKey, "--profile", p.profile)
	ownerTraffic, guestTraffic := record(t, own.URL, p.URL), record(t, own.URL, p.URL)
	owner, guest := ownerTraffic.tab(), guestTraffic.tab()
	owner.expectsRefusals.Store(true)
	owner.signIn(own.URL + "#v=1&table=local.default.ledger&more&profile=acme&version=1&filter=city,eq,Lima&sort=id,asc&end")
	lima := inCity(ledgerAt(1), "Lima")
	showsOrders(t, owner.awaitVersion(1), lima)
	everyVersion, oneVersion := owner.guestLink(false), owner.guestLink(true)
	before := len(ownerTraffic.dataRequests())
	owner.query("SELECT sum(units) FROM " + sharedWages)
	readsOfWages := ownerTraffic.dataRequests()[before:]

	guest.load(everyVersion)
	showsOrders(t, guest.awaitVersion(1), lima)
	guest.find("#guest-terms", `^Guest view. You can read local.default.ledger until \d{4}-`)
	guest.click("#versions button", "What changed")
	guest.awaitView("Changes", "inserted")
	equal(t, "totals", guest.texts(".totals strong"), []string{"50", "0", "0"})
	contains(t, guest.awaitFragment("view=changes"), "#guest=")
	guest.travel(-1)
	showsOrders(t, guest.awaitVersion(1), lima)

	guest.expectsRefusals.Store(true)
	guest.refusal("SELECT * FROM " + sharedWages)
	for _, path := range []string{"", "_app/shares", "_app/guest-links", "tables/" + sharedWages + "/history"} {
		if status := guest.statusOf(own.URL + path); !isRefusal(status) {
			t.Errorf("a guest's request for /%s got status %d", path, status)
		}
	}
	guestReads := guestTraffic.dataRequests()
	if len(readsOfWages) < 2 || len(guestReads) < 3 {
		t.Fatalf("recorded only %d of the owner's reads and %d of the guest's", len(readsOfWages), len(guestReads))
	}
	for _, read := range readsOfWages {
		read.header["Cookie"] = guestReads[len(guestReads)-1].header["Cookie"]
		if status := guestTraffic.send(read.method, read.url, read.header, read.body); !isRefusal(status) {
			t.Errorf("the owner's %s %s got status %d for a guest", read.method, read.url, status)
		}
	}

	// The refusals below mean something only if these same requests are answered until then.
	for _, read := range guestReads {
		equal(t, "the status of "+read.url+" asked again", guestTraffic.send(read.method, read.url, read.header, read.body), read.status)
	}
	owner.openGuestDialog()
	owner.click(".guest-links [aria-label*='Every version']", "Revoke")
	owner.find(".guest-links ul", "^local.default.ledgerVersion 1 only[^R]*Revoke$")
	for _, read := range guestReads {
		if status := guestTraffic.send(read.method, read.url, read.header, read.body); !isRefusal(status) {
			t.Errorf("%s %s got status %d after revocation", read.method, read.url, status)
		}
	}
	contains(t, guest.refusal("SELECT sum(units) FROM "+sharedLedger+" VERSION AS OF 2"), "revoked")
	guest.load(everyVersion)
	guest.find("#guest-door [role=alert]", "revoked")
	equal(t, "the table", guest.look().Table, "")

	guest.load(oneVersion)
	s := guest.awaitTable(sharedLedger)
	showsOrders(t, s, lima)
	equal(t, "the version's field", s.Version, "")
	contains(t, s.Versions, "Version 1", "no history or changes")
	for _, sql := range []string{"SELECT * FROM %s VERSION AS OF 0", "SELECT * FROM %s VERSION AS OF 2", "SELECT * FROM %s CHANGES FROM VERSION 1 TO VERSION 1", "DESCRIBE HISTORY %s"} {
		guest.refusal(fmt.Sprintf(sql, sharedLedger))
	}
	guest.click("[role=tab]", "History")
	guest.find(shown+".blank", "^This guest link has no history or changes")

	pages := owner.html() + guest.html()
	own.Stop()
	for _, traffic := range []*recording{ownerTraffic, guestTraffic} {
		p.keptSecrets(t, traffic, []string{}, everyVersion, oneVersion, pages, own.Log())
	}
}

func TestGuestLinksToTheServersSources(t *testing.T) {
	own := serve(t, "--access-key", accessKey, writeFile(t, t.TempDir(), "plain.parquet", encode(t, orders(1, 9))), ledger(t, t.TempDir()).dir)
	owner, guest := blankTab(t, proto.TargetCreateBrowserContext{}), blankTab(t, proto.TargetCreateBrowserContext{})
	owner.expectsRefusals.Store(true)
	owner.signIn(own.URL)
	owner.awaitTable("plain")
	guest.load(owner.guestLink(false))
	showsOrders(t, guest.awaitTable("plain"), orders(1, 9))
	guest.refusal("SELECT * FROM ledger")

	// A second link, pasted into the same tab.
	owner.goTo("table=ledger&version=2&sort=id,asc")
	owner.awaitVersion(2)
	second := owner.guestLink(true)
	guest.leaveBy(func() { check(t, guest.page.Navigate(second)) })
	guest.find("#guest-terms", "version 2 of ledger")
	showsOrders(t, guest.awaitTable("ledger"), ledgerAt(2))
	guest.expectsRefusals.Store(true)
	guest.refusal("SELECT * FROM ledger VERSION AS OF 3")

	owner.open(writeFile(t, t.TempDir(), "mine.parquet", encode(t, orders(1, 2))), "mine")
	owner.openGuestDialog()
	owner.find(".guest-dialog .advice", "this tab only.*--access-key KEY SOURCE")
}

// Over plain HTTP to another host, a browser sends no Sec-Fetch-Site and withholds much of its API.
func TestGuestOfAPlainFileBehindAnUnencryptedProxy(t *testing.T) {
	const public = "http://lake.example/"
	own := serve(t, "--access-key", accessKey, "--public-url", public, writeFile(t, t.TempDir(), "few.parquet", encode(t, orders(1, 20))))
	target, err := url.Parse(own.URL)
	check(t, err)
	// As the browser's proxy, it gets the requests for that name without any lookup.
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	owner, guest := blankTab(t, proto.TargetCreateBrowserContext{ProxyServer: proxy.URL}), blankTab(t, proto.TargetCreateBrowserContext{ProxyServer: proxy.URL})
	owner.expectsRefusals.Store(true)
	owner.signIn(public + "#v=1&table=few&filter=city,eq,Lima")
	showsOrders(t, owner.awaitTable("few"), inCity(orders(1, 20), "Lima"))
	link := owner.guestLink(false)
	contains(t, link, public+"guest#guest=")
	guest.load(link)
	showsOrders(t, guest.awaitTable("few"), inCity(orders(1, 20), "Lima"))
}
