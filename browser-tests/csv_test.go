package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

func TestCSVIsReadAsTheUserSays(t *testing.T) {
	// It is long enough for the workers to survey, and its oddities come last.
	const rows = 60_000
	var content strings.Builder
	content.WriteString("id;day;amount\n")
	for id := 1; id <= rows; id++ {
		fmt.Fprintf(&content, "%d;03/04/2026;1\n", id)
	}
	content.WriteString("0;too short\n0;03/04/2026;0,5\n")
	path := writeFile(t, t.TempDir(), "sales.csv", []byte(content.String()))
	const totals = "SELECT count(*), sum(amount), max(day) FROM sales"

	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	b.drop(path)
	b.awaitAlert("line 60002 has 2 fields")
	b.click("#reading", "Read as CSV · 1 malformed row")
	b.find(".reading li code", "^0;too short$")
	b.find(".reading [name=delimiter]", "Detected: semicolon")
	b.click(".reading label", "Leave out malformed rows")
	b.click(".reading button", "Apply")
	s := b.await("the other rows", func(s screen) bool { return s.Total == rows+1 && s.settled() })
	equal(t, "the first row", s.Rows[0], []string{"1", "03/04/2026", "1.0"})
	contains(t, strings.Join(s.Notices, "\n"), "day or the month comes first", "left out, 1 in all")

	b.click("#reading", "")
	check(t, b.find(".reading [name=dates]", "").Select([]string{"day first"}, true, "text"))
	b.click(".reading button", "Apply")
	s = b.await("dates", func(s screen) bool {
		return s.Total == rows+1 && s.settled() && s.Rows[0][1] == "2026-04-03" && strings.Contains(s.Fragment, "read=dates")
	})
	want := [][]string{{"60001", "60000.5", "2026-04-03"}}
	b.killWorker()
	equal(t, "the totals after a restart", b.query(totals).Rows, want)

	linked := openTab(t, serve(t, "--malformed", "skip", path).URL+"#v=1&table=sales", proto.TargetCreateBrowserContext{})
	linked.await("the served table", func(s screen) bool { return s.Total == rows+1 })
	linked.eval(nil, `(fragment) => { location.hash = fragment.replace(/&(file|fingerprint)=[^&]*/g, "") }`, s.Fragment)
	linked.await("the link's dates", func(s screen) bool { return s.Total == rows+1 && s.settled() && s.Rows[0][1] == "2026-04-03" })
}

func TestALongCSVIsReadWhole(t *testing.T) {
	// Each worker reads several stretches, each through a stream of several reads.
	const rows = 600_000
	content := []byte("id,flag,amount,note\n")
	for id := 1; id <= rows; id++ {
		content = fmt.Appendf(content, "%d,%c,%d.25,\"row %d, and some more words\"\n", id, "xy"[id%2], id%100, id)
	}
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	b.drop(writeFile(t, t.TempDir(), "long.csv", content))
	b.await("the first rows", func(s screen) bool { return len(s.Rows) > 0 })
	equal(t, "the totals", b.query("SELECT flag, sum(id), sum(amount) FROM long GROUP BY 1 ORDER BY 1").Rows,
		[][]string{{"x", "90000300000", "14775000.00"}, {"y", "90000000000", "15075000.00"}})
	equal(t, "the notes", b.query("SELECT count_if(note = 'row ' || id || ', and some more words') FROM long").Rows, [][]string{{"600000"}})
}
