package browser_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"lakeglass/browser-tests/internal/harness"
	"lakeglass/internal/sharetest"
)

const sharedLedger, sharedWages = "local.default.ledger", "local.default.wages"

// A provider is another process that shares ledger and wages.
type provider struct {
	*harness.Server
	// profile is the path of acme.share.
	profile               string
	Endpoint, BearerToken string
}

func provide(t *testing.T) provider {
	t.Helper()
	dir := t.TempDir()
	wages := newDeltaTable(t, filepath.Join(dir, "wages"))
	wages.commit("CREATE TABLE", protocolAction(), orderSchema(), wages.add("a.parquet", 7, encode(t, orders(901, 7))))
	p := provider{profile: filepath.Join(dir, "acme.share")}
	p.Server = serve(t, "--provide", "ledger="+ledger(t, dir).dir, "--provide", "wages="+wages.dir, "--write-profile", p.profile)
	text, err := os.ReadFile(p.profile)
	check(t, err)
	check(t, json.Unmarshal(text, &p))
	return p
}

func profileFile(t *testing.T, name, endpoint, token string, more object) string {
	t.Helper()
	profile := object{"shareCredentialsVersion": 1, "endpoint": endpoint, "bearerToken": token}
	maps.Copy(profile, more)
	return writeFile(t, t.TempDir(), name, []byte(asJSON(profile)))
}

// keptSecrets searches the traffic and the texts for the token and for signed URLs. Only the requests in uploads may hold the token.
func (p provider) keptSecrets(t *testing.T, traffic *recording, uploads []string, texts ...string) {
	t.Helper()
	const signed = "signature="
	equal(t, "messages with the token", traffic.holding(p.BearerToken), uploads)
	equal(t, "messages with a signed URL", traffic.holding(signed), []string{})
	for _, text := range texts {
		if text == "" || strings.Contains(text, p.BearerToken) || strings.Contains(text, signed) {
			t.Errorf("%q is empty, or holds a secret", text)
		}
	}

	// The proof holds only if the workers' reads passed here, and if the search finds both secrets where they do travel.
	if len(traffic.where(func(e exchange) bool {
		return strings.Contains(e.response, "PAR1") && !strings.Contains(e.url, "/assets/")
	})) == 0 {
		t.Error("the recording holds none of the table's bytes")
	}
	query := strings.TrimSuffix(p.Endpoint, "/") + "/shares/local/schemas/default/tables/ledger/query"
	traffic.send(http.MethodPost, query, http.Header{"Authorization": {"Bearer " + p.BearerToken}, "Content-Type": {"application/json"}}, []byte("{}"))
	equal(t, "a recipient's own messages with the token", traffic.holding(p.BearerToken), append(uploads, "POST "+query))
	equal(t, "a recipient's own messages with a signed URL", traffic.holding(signed), []string{"the answer to POST " + query})
}

func (b *tab) html() (html string) {
	b.t.Helper()
	b.eval(&html, `() => document.documentElement.outerHTML`)
	return html
}

// refusal is the message with which a query fails.
func (b *tab) refusal(sql string) (message string) {
	b.t.Helper()
	b.eval(&message, `(sql) => lakeglass.query(sql).then(() => "", (error) => error.message)`, sql)
	if message == "" {
		b.t.Errorf("%s was answered", sql)
	}
	return message
}

func TestDroppedProfileIsBrowsedAndItsTokenStaysOnTheServer(t *testing.T) {
	p, own := provide(t), serve(t)
	traffic := record(t, own.URL, p.URL)
	b := traffic.tab()
	b.load(own.URL)
	b.drop(p.profile)
	s := b.awaitTable(sharedLedger)
	showsOrders(t, s, ledgerAt(3))
	contains(t, s.Status, "kB downloaded", "saved by the cache")
	equal(t, "a table that is only listed", b.query("SELECT sum(id) FROM "+sharedWages).Rows, [][]string{{"6328"}})

	b.sortBy("id")
	b.answer()
	b.filter("city", "is", "Lima")
	showsOrders(t, b.answer(), inCity(ledgerAt(3), "Lima"))
	b.goToVersion(2)
	showsOrders(t, b.awaitVersion(2), inCity(ledgerAt(2), "Lima"))
	link := b.copyLink()
	equal(t, "the link", link, own.URL+"#v=1&table=local.default.ledger&more&profile=acme&version=2&filter=city,eq,Lima&sort=id,asc&end")
	b.click(".link-dialog button", "Guest link")
	b.find(".guest-dialog .advice", "dropped here.*--access-key KEY --profile FILE")
	b.press(input.Escape)
	b.click("#versions button", "What changed")
	b.follow("a", "Match rows by id")
	b.awaitView("Changes", "Columns that changed")
	equal(t, "the old and the new value", b.texts(".changes :is(del, ins)"), []string{orders(7, 1)[0].text()[2], "4242"})
	b.click("[role=tab]", "History")
	b.awaitView("History", "4 commits")
	page := b.html()

	// The server still has the profile, and the bytes.
	b.load(link)
	s = b.awaitVersion(2)
	showsOrders(t, s, inCity(ledgerAt(2), "Lima"))
	contains(t, s.Status, "| 0 B downloaded", "kB saved by the cache")

	b.click(".shared-entry", "wages")
	showsOrders(t, b.awaitTable(sharedWages), orders(901, 7))
	b.click("[aria-label='Close "+sharedWages+"']", "")
	b.awaitTable(sharedLedger)
	equal(t, "a closed table", b.query("SELECT count(*) FROM "+sharedWages).Rows, [][]string{{"7"}})
	b.click("[aria-label='Forget the profile acme']", "")
	b.await("no table", func(s screen) bool { return len(s.Tables) == 0 && s.Fragment == "" })
	b.refusal("SELECT * FROM " + sharedWages)

	// A colleague's copy of the profile may have another name.
	b.load(link)
	b.find(".link-request", "^This link needs the profile acme")
	b.choose("input#open-files", profileFile(t, "config.json", p.Endpoint, p.BearerToken, nil))
	showsOrders(t, b.awaitVersion(2), inCity(ledgerAt(2), "Lima"))

	own.Stop()
	upload := "POST " + own.URL + "_app/shares?name="
	p.keptSecrets(t, traffic, []string{upload + "acme.share", upload + "config.json"}, link, page, own.Log())
}

func TestProfileDroppedAgainOrRenewedKeepsItsNames(t *testing.T) {
	p, b := provide(t), servedTab(t)
	for _, path := range []string{p.profile, p.profile, profileFile(t, "acme.share", p.Endpoint, p.BearerToken, object{"expirationTime": "2999-01-01T00:00:00Z"})} {
		text, err := os.ReadFile(path)
		check(t, err)
		var names []string
		b.eval(&names, `(text) => lakeglass.open([new File([text], "acme.share")])`, string(text))
		equal(t, "the names", names, []string{sharedLedger, sharedWages})
		showsOrders(t, b.awaitTable(sharedLedger), ledgerAt(3))
	}
	equal(t, "a table of the renewed profile", b.query("SELECT sum(id) FROM acme."+sharedWages).Rows, [][]string{{"6328"}})
}

func TestShareWithoutHistorySaysSo(t *testing.T) {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	table.Append(2, 4, 5)
	p := sharetest.Provide(t, table.Dir)
	p.Misbehave(sharetest.WithoutHistory)
	b := servedTab(t, "--profile", p.Profile)
	b.expectsRefusals.Store(true)
	equal(t, "rows", b.awaitVersion(1).Total, 5)
	b.click("[aria-label='Previous version']", "")
	b.find(".notice.failure", "its history is not shared")
	for _, view := range []string{"History", "Changes"} {
		b.click("[role=tab]", view)
		b.find(shown+".history-content", "its history is not shared, only its latest version, 1")
	}
}

func TestProvidedTableShowsAtOnce(t *testing.T) {
	d := ledger(t, t.TempDir())
	b := servedTab(t, "--provide", "ledger="+d.dir, "--public-url", "http://localhost:8123")
	equal(t, "the open tables once the page is ready", b.look().Tables, []string{sharedLedger})
	showsOrders(t, b.awaitTable(sharedLedger), ledgerAt(3))
	d.commit("WRITE", d.add("d.parquet", 10, encode(t, orders(101, 10))))
	b.click("#versions button", "Refresh")
	equal(t, "rows", b.awaitVersion(4).Total, 110)

	equal(t, "the link", b.copyLink(), "http://localhost:8123/#v=1&table=local.default.ledger&more&profile=local&end")
	b.click(".link-dialog button", "Guest link")
	b.find(".guest-dialog .advice", "--access-key")
}

// crowdedProvider lists 1,000 tables, and refuses every token until accepts is set. It answers nothing until awake is closed.
func crowdedProvider(t *testing.T, awake <-chan struct{}, accepts *atomic.Bool) string {
	t.Helper()
	tables := make([]object, 1000)
	for i := range tables {
		tables[i] = object{"share": "big", "schema": "main", "name": fmt.Sprintf("t%04d", i)}
	}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-awake:
		case <-r.Context().Done():
		}
		w.Header().Set("Content-Type", "application/json")
		status, answer := http.StatusNotFound, object{"errorCode": "RESOURCE_DOES_NOT_EXIST", "message": "the table was withdrawn"}
		switch {
		case !accepts.Load():
			status, answer = http.StatusUnauthorized, object{"errorCode": "UNAUTHENTICATED", "message": "not yet"}
		case r.URL.Path == "/shares":
			status, answer = http.StatusOK, object{"items": []object{{"name": "big"}}}
		case r.URL.Path == "/shares/big/all-tables":
			status, answer = http.StatusOK, object{"items": tables}
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(mock.Close)
	return mock.URL
}

func TestBadProfilesSayWhyAndHoldUpNothing(t *testing.T) {
	var accepts atomic.Bool
	awake := make(chan struct{})
	crowded := crowdedProvider(t, awake, &accepts)
	own := serve(t, "--profile", profileFile(t, "big.share", crowded, "token", nil), "--provide", "ledger="+ledger(t, t.TempDir()).dir)
	// It takes each connection and hangs up.
	deaf := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(deaf.Close)
	traffic := record(t, own.URL)
	b := traffic.tab()
	b.expectsRefusals.Store(true)
	check(t, b.page.Navigate(own.URL))
	b.find("[aria-label='Profile big']", "Listing its tables")
	showsOrders(t, b.awaitTable(sharedLedger), ledgerAt(3))
	close(awake)
	b.find("[aria-label='Profile big'] [role=alert]", "refused")

	b.drop(profileFile(t, "deaf.share", deaf.URL, "token", nil))
	b.drop(writeFile(t, t.TempDir(), "cut.share", []byte(`{"shareCredentialsVersion": 1, "bearerToken": "tange`)))
	contains(t, b.find(".notice.failure", "cut").MustText(), "JSON")
	b.drop(profileFile(t, "old.share", crowded, "token", object{"expirationTime": "2020-01-01T00:00:00Z"}))
	b.find(".notice.failure", "^old.share.*expired.*2020-01-01")
	b.drop(profileFile(t, "wrong.share", crowded, "token", nil))
	b.find(".notice.failure", "^wrong.share.*refused")
	b.find(".notice.failure", "^deaf.share: cannot reach")

	// Other text files are no profiles, and stay on this device.
	b.drop(writeFile(t, t.TempDir(), "notes.json", []byte(`{"fruit": "quince"}`)), writeFile(t, t.TempDir(), "huge.share", bytes.Repeat([]byte("quince"), 20_000)))
	equal(t, "the JSON file's rows", b.awaitTable("notes").Rows, [][]string{{"quince"}})
	b.find(".notice.failure", "^huge.share: too large")
	equal(t, "requests with their content", traffic.holding("quince"), []string{})
	b.dismissAlerts()

	accepts.Store(true)
	b.click("[aria-label='Profile big'] button", "Try again")
	b.find(".profile li", "^900 more")
	b.click("[aria-label='Find a table of big']", "")
	b.write("T0999")
	b.press(input.Enter)
	b.find(".notice.failure", "t0999.*withdrawn")

	var names []string
	b.eval(&names, `(text) => lakeglass.open([new File([text], "again.txt")])`, asJSON(object{"shareCredentialsVersion": 1, "endpoint": crowded, "bearerToken": "another"}))
	equal(t, "the number of names", len(names), 1000)
	equal(t, "the name of a namesake", names[0], "again.big.main.t0000")
}
