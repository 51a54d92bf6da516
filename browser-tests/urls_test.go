package browser_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
	"lakeglass/internal/remotetest"
)

// allowing adds a CORS rule, which shows the page some headers.
func allowing(exposed string, then ...remotetest.Fault) remotetest.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", exposed)
		if len(then) == 0 {
			next.ServeHTTP(w, r)
		} else {
			then[0](w, r, next)
		}
	}
}

func (b *tab) pasteURL(address string) {
	b.t.Helper()
	b.eval(nil, `(text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
	}`, address)
}

func (b *tab) hidesSignature() {
	b.t.Helper()
	var all string
	b.eval(&all, `() => location.href + document.documentElement.outerHTML`)
	if strings.Contains(all, "s3cr3t") {
		b.t.Error("the page or its address holds the signature")
	}
}

func hostOf(web *remotetest.Web) string { return strings.TrimPrefix(web.URL, "http://") }

func TestSignedURLFromTheFieldToALinkAndBack(t *testing.T) {
	rows := orders(1, 30_000)
	web := remotetest.NewWeb(t, encode(t, rows))
	web.Misbehave(allowing("Content-Range, ETag"))
	b := newTab(t)
	b.click("#landing button", "Open a URL")
	b.write(web.Signed)
	b.press(input.Enter)
	showsOrders(t, b.awaitTable("orders"), rows)
	sum := b.query("SELECT sum(id), min(_metadata.file_path) FROM orders")
	equal(t, "the answer", sum.Rows, [][]string{{"450015000", "orders.parquet"}})
	if sum.Stats.BytesDownloaded == 0 {
		t.Errorf("the query cost %+v", sum.Stats)
	}
	b.sortBy("id")
	b.sortBy("id")
	b.awaitFragment("sort=id,desc")
	b.hidesSignature()
	withheld := b.copyLink()
	b.click(".link-dialog label", "Include the URL's query")
	whole := b.linkIn("Link")
	if strings.Contains(withheld, "s3cr3t") || !strings.Contains(whole, "s3cr3t") {
		t.Fatalf("the links are %s and %s", withheld, whole)
	}

	asked := len(web.Seen())
	b.load(whole)
	b.find(".link-request", "reads a file from "+hostOf(web))
	equal(t, "requests before the click", len(web.Seen()), asked)
	b.click(".link-request button", "Load from "+hostOf(web))
	restored := func(s screen) bool { return s.settled() && len(s.Rows) > 0 && s.Rows[0][0] == "30000" }
	b.await("the link's view", restored)

	b.load(withheld)
	b.find(".link-request", "needs the whole URL")
	b.pasteURL(web.Signed)
	b.await("the link's view", restored)

	// The size and the time stay the same.
	rows[0].ID++
	web.Replace(encode(t, rows), 0)
	contains(t, b.refusal("SELECT sum(id % 7) FROM orders"), "orders.parquet: the file changed on its server")
	b.hidesSignature()
}

func TestServersThatMakeAURLHardToRead(t *testing.T) {
	rows := orders(1, 10_000)
	web := remotetest.NewWeb(t, encode(t, rows))
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	b.expectsRefusals.Store(true)
	b.expectsBlocks.Store(true)
	named := func(name string) string { return web.URL + "/" + name + ".parquet" + remotetest.Query }

	// The link is written by hand, and the server has no rule.
	b.load(server.URL + "#url=" + web.Signed)
	b.click(".link-request button", "Load from "+hostOf(web))
	contains(t, b.warned("CORS"), hostOf(web), "Access-Control-Allow-Origin: "+strings.TrimSuffix(server.URL, "/"))

	// The rule hides the size and the ETag.
	web.Misbehave(allowing(""))
	b.click(".link-request button", "Load from")
	showsOrders(t, b.awaitTable("orders"), rows)
	web.Replace(encode(t, rows), time.Second)
	contains(t, b.refusal("SELECT sum(id % 7) FROM orders"), "changed on its server")

	b.pasteURL(web.Signed + "0")
	b.warned("orders.parquet: " + hostOf(web) + " refused access (HTTP 403)")

	front := remotetest.NewWeb(t, nil)
	front.Misbehave(allowing("", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, web.Signed, http.StatusFound)
	}))
	web.Misbehave(allowing("Content-Range", remotetest.CapRanges(20_000)))
	b.pasteURL(front.URL + "/" + url.PathEscape("moved here.parquet"))
	showsOrders(t, b.awaitTable("moved here"), rows)

	encoded := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Range") != "" {
			w.Header().Set("Content-Encoding", "gzip")
		}
		next.ServeHTTP(w, r)
	}
	for _, test := range []struct {
		name, reason string
		fault        remotetest.Fault
	}{
		{"whole", "ignores Range requests", remotetest.IgnoreRange},
		{"capped", "see the file's size", remotetest.CapRanges(20_000)},
		{"encoded", "compressed", encoded},
	} {
		web.Misbehave(allowing("", test.fault))
		b.pasteURL(named(test.name))
		b.awaitAlert(test.reason)
		b.click("[role=alert] button", "Download")
		showsOrders(t, b.awaitTable(test.name), rows)
	}

	front.Close()
	b.pasteURL(front.Signed)
	b.warned("cannot reach " + hostOf(front))
}

func TestWorkbookAndZipByURL(t *testing.T) {
	b := newTab(t)
	for name, content := range map[string][]byte{"report.xlsx": []byte(fileText(t, formatFixture(t, "xlsx", "report.xlsx"))), "packed.zip": zipOf(t, ledger(t, t.TempDir()).dir)} {
		web := remotetest.NewWeb(t, content)
		web.Misbehave(allowing("Content-Range, ETag"))
		b.pasteURL(web.URL + "/" + name + remotetest.Query)
		table, _, _ := strings.Cut(name, ".")
		b.awaitTable(table)
	}
	equal(t, "a later sheet", b.query("SELECT sum(column2) FROM report_Lookup").Rows, [][]string{{"3"}})
	equal(t, "the zipped table's first version", b.query("SELECT count(DISTINCT id) FROM packed VERSION AS OF 0").Rows, [][]string{{asJSON(len(ledgerAt(0)))}})
	b.hidesSignature()
}

func TestServedBucketAndURLComeThroughTheRelay(t *testing.T) {
	folder := t.TempDir()
	ledger(t, folder)
	bucket, web := remotetest.NewBucket(t, folder), remotetest.NewWeb(t, encode(t, orders(1, 10_000)))
	own, err := harness.Serve(t.Context(), "s3://lake/ledger", web.Signed)
	check(t, err)
	defer own.Stop()
	b := openTab(t, own.URL, proto.TargetCreateBrowserContext{})
	b.awaitTable("ledger")
	for version := range 2 {
		count := b.query("SELECT count(DISTINCT id) FROM ledger VERSION AS OF " + asJSON(version))
		equal(t, "rows", count.Rows, [][]string{{asJSON(len(ledgerAt(version)))}})
	}
	sum := b.query("SELECT sum(id) FROM orders")
	equal(t, "the sum", sum.Rows, [][]string{{"50005000"}})
	if sum.Stats.BytesDownloaded == 0 {
		t.Errorf("the query cost %+v", sum.Stats)
	}
	b.hidesSignature()
	for _, request := range append(bucket.Seen(), web.Seen()...) {
		if request.Header.Get("Sec-Fetch-Mode") != "" {
			t.Errorf("the browser itself asked for %s", request.URL)
		}
	}
}
