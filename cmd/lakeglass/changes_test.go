package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"lakeglass/internal/sample"
)

func TestChangesOfTheModelCase(t *testing.T) {
	enterModelCase(t)
	for _, test := range []struct{ args, want string }{
		{"--from 1 --key id", paid + inserted + refunded},
		{"--from 2 --to 2", inserted},
		{"--from 2026-01-02T00:00:01 --key ID", inserted + refunded},
		{"--from 1 --to 2026-01-03T12:00:00 --key id", paid + inserted},
		{"--from 2026-01-03T01:00:00+01:00 --to 2026-01-03 --key id", inserted},
		{"--from 2026-01-02T01:00:00 --to 2026-01-02T02:00:00", ""},
		{"--from 1 --key id --mode netChanges", inserted + changeRows("A pending update_preimage 1", "A refunded update_postimage 3")},
		{"--from 3", changeRows("A paid delete 3", "A refunded insert 3")},
		{"--from 3 --key id --key status", changeRows("A paid delete 3", "A refunded insert 3")},
		{"--from 1 --to 1 --mode NONE", changeRows("A pending delete 1", "B paid delete 1", "A paid insert 1", "B paid insert 1")},
	} {
		got := lakeglass(t.Context(), strings.Fields("changes orders --format csv "+test.args)...)
		if got.status != exitDone || got.stdout != changesHeader+test.want {
			t.Errorf("%s: got %+v, want\n%s", test.args, got, test.want)
		}
	}
}

func TestChangesPairsTrackedRowsWithoutAKey(t *testing.T) {
	files, err := sample.Files()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	const awkwardName = "lake's `readings`"
	if err := os.CopyFS(awkwardName, files); err != nil {
		t.Fatal(err)
	}
	got := lakeglass(t.Context(), "changes", awkwardName, "--from", "4", "--to", "4", "--format", "jsonl")
	type change struct {
		ID   int64  `json:"reading_id"`
		Type string `json:"_change_type"`
	}
	var rows []change
	for line := range strings.Lines(got.stdout) {
		rows = append(rows, change{})
		if err := json.Unmarshal([]byte(line), &rows[len(rows)-1]); err != nil {
			t.Fatal(err)
		}
	}
	// One buoy's readings over 14 days, 8 a day, were corrected.
	if len(rows) != 2*14*8 || got.stderr != "" {
		t.Fatalf("got %d rows and %q", len(rows), got.stderr)
	}
	for pair := range slices.Chunk(rows, 2) {
		if pair[0].Type != "update_preimage" || pair[1] != (change{pair[0].ID, "update_postimage"}) {
			t.Fatalf("got %v side by side", pair)
		}
	}
}

func TestKeyMayHaveAnyName(t *testing.T) {
	o := enterOrders(t)
	const name = "a, `b` 'c' \\"
	o.commit("ADD COLUMNS", metadata("first", "id", "status", name))
	o.pay()
	got := lakeglass(t.Context(), "changes", "orders", "--from", "2", "--key", "id", "--key", name, "--format", "csv")
	if want := changeRows("A pending  update_preimage 2", "A paid  update_postimage 2"); !strings.HasSuffix(got.stdout, want) {
		t.Errorf("got %+v", got)
	}
}

func TestHistory(t *testing.T) {
	o := enterModelCase(t)
	o.check(os.Remove("orders/part-0.parquet"))
	for _, format := range []string{"csv", "jsonl", "arrow"} {
		got := lakeglass(t.Context(), "history", "orders", "--format", format)
		if want := lakeglass(t.Context(), "query", "--table", "orders", "--format", format, "DESCRIBE HISTORY orders"); got != want || got.status != exitDone {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	got := strings.Join(strings.Fields(lakeglass(t.Context(), "history", "orders").stdout), " ")
	for _, want := range []string{
		"─ 3 │ 2026-01-04T00:00:00Z │ UPDATE │ NULL │ 3 │ 3 │ 3 │ NULL 2 │",
		" 0 │ 2026-01-01T00:00:00Z │ CREATE TABLE │ NULL │ 2 │ 0 │ 2 │ vacuumed (4 rows)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func TestNoticesComeBeforeTheStats(t *testing.T) {
	enterModelCase(t)
	for want, args := range map[string][]string{
		"is after the last commit of orders":  {"query", "--table", "orders", "SELECT * FROM orders TIMESTAMP AS OF '2030-01-01'"},
		"as they do in a copied table":        {"history", "orders"},
		"without a key an update shows as a ": {"changes", "orders", "--from", "1"},
	} {
		got := lakeglass(t.Context(), append(args, "--stats")...)
		notices, stats, _ := strings.Cut(got.stderr, "\n{")
		if got.status != exitDone || !strings.Contains(notices, want) || !json.Valid([]byte("{"+stats)) || strings.Contains(got.stdout, want) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}

func TestHistoryAndChangesNameTheCauseOfAFailure(t *testing.T) {
	o := enterModelCase(t)
	o.check(os.Remove("orders/part-0.parquet"))
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"history", exitWrongCall, "the SOURCE is missing"},
		{"changes orders --from 2026-01-02 09:00", exitWrongCall, "in quotes"},
		{"changes orders", exitWrongCall, "--from is missing"},
		{"changes orders --from -1", exitWrongCall, "expected a version, or a time"},
		{"changes orders --from=", exitWrongCall, "expected a version, or a time"},
		{"changes orders --from 99999999999999999999", exitWrongCall, "expected a version, or a time"},
		{"changes absent --from 1 --to 2026-02-30", exitWrongCall, `--to "2026-02-30": expected a version, or a time`},
		{"changes orders --from 1 --mode net", exitWrongCall, "expected none, dropCarryovers or netChanges"},
		{"changes orders --from 1 --key=", exitWrongCall, "expected a column's name"},
		{"changes orders --from 1 --follow --output out", exitWrongCall, "cannot go with --follow"},
		{"changes orders --from 1 --follow --to 2026-01-03", exitWrongCall, "--to takes a version"},
		{"history absent", exitFailed, "absent: no such file"},
		{"history orders/part-1.parquet", exitFailed, "plain files have no versions"},
		{"changes orders --from 4", exitFailed, "no version 4; versions 1 to 3 can be read"},
		{"changes orders --from 3 --to 2", exitFailed, "after its end"},
		{"changes orders --from 3 --to 2 --follow", exitFailed, "after its end"},
		{"changes orders --from 1", exitFailed, "part-0.parquet"},
		{"changes orders --from 2 --key di", exitFailed, `lakeglass: no column "di" in orders`},
		{"changes orders --from 9 --key di --follow", exitFailed, `lakeglass: no column "di" in orders`},
		{"changes orders --from 2 --key status", exitFailed, "more than one row has status = 'paid'"},
	} {
		got := lakeglass(t.Context(), strings.Fields(test.args)...)
		if got.status != test.status || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s: got %+v, want status %d and %q", test.args, got, test.status, test.want)
		}
	}
}
