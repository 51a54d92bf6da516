package delta

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
)

func filesAt(t *testing.T, table *table, version int64) string {
	t.Helper()
	return spellFiles(must(table.At(t.Context(), source.Point{Version: version}))(t).Files)
}

func TestReconciliation(t *testing.T) {
	table := plain(t, 2).
		commit(add("f0", deleting(2)), remove("f0")).
		commit(remove("f0", deleting(2)), add("f0", deleting(3))).
		commit(remove("f0", deleting(2)), remove("never")).
		commit(remove("f1"), add("a%2540%20b+c%")).
		commit(add("f1"), remove("a%2540 b%2Bc%25")).
		open()
	for version, want := range []string{"f0", "f0 f1", "f1 f0-2", "f1 f0-3", "f1 f0-3", "f0-3 a%40 b+c%", "f0-3 f1"} {
		same(t, filesAt(t, table, int64(version)), want)
	}
	same(t, must(table.Preview())(t).Rows(), 17)
}

func TestOtherFoldersAreNotTaken(t *testing.T) {
	table, err := openIn(t, &testenv.Store{Files: map[string][]byte{"t/a.parquet": nil}}, "t", 1<<20)
	if table != nil || err != nil {
		t.Errorf("got %v, %v", table, err)
	}
}

// inMemory reads a public table, so that a test may damage it.
func inMemory(t *testing.T, name string) *written {
	return &written{t: t, Store: testenv.Store{Files: testenv.InMemory(t, testenv.Shared(t, "corpus", "delta", name)).Files}}
}

func (w *written) named(part string) (paths []string) {
	for path := range w.Files {
		if strings.Contains(path, part) {
			paths = append(paths, path)
		}
	}
	if paths == nil {
		w.t.Fatalf("no file has %q in its name", part)
	}
	return paths
}

func TestDamagedCheckpointsAreGoneRound(t *testing.T) {
	for _, c := range []struct{ table, file, damage string }{
		{"golden-basic-with-inserts-deletes-checkpoint", "10.checkpoint.parquet", "cut"},
		{"golden-basic-with-inserts-deletes-checkpoint", "10.checkpoint.parquet", "lost"},
		{"golden-basic-with-inserts-deletes-checkpoint", "_last_checkpoint", "lost"},
		{"golden-multi-part-checkpoint", "0000000002.0000000002", "lost"},
		{"golden-multi-part-checkpoint", "0000000002.0000000002", "cut"},
		{"golden-v2-checkpoint-json", "2.checkpoint.", "cut"},
		{"golden-v2-checkpoint-parquet", "_sidecars/", "lost"},
		{"kernel-compacted-log-files-table", "15.compacted", "cut"},
	} {
		t.Run(c.table+"/"+c.damage, func(t *testing.T) {
			w := inMemory(t, c.table)
			whole := must(w.latest())(t)
			for _, path := range w.named(c.file) {
				if w.Files[path] = w.Files[path][:len(w.Files[path])/2]; c.damage == "lost" {
					delete(w.Files, path)
				}
			}
			got := must(w.latest())(t)
			same(t, fileSet(got.Files), fileSet(whole.Files))
			same(t, len(got.Notices) > 0, c.damage == "cut" || c.file == "_sidecars/")
		})
	}
}

func TestOnlyTheNeededLogIsRead(t *testing.T) {
	w := plain(t, shortLog+3)
	w.checkpoint(shortLog, needs(), columns("", "id long"), add("all"))
	table := w.open()
	same(t, filesAt(t, table, shortLog+1), fmt.Sprint("all f", shortLog+1))
	same(t, len(w.TakeRead()), 3)
	same(t, filesAt(t, table, 1), "f0 f1")
	same(t, w.TakeRead(), []string{commitPath(0), commitPath(1)})
}

func TestCompactedFilesBridgeLostCommits(t *testing.T) {
	w := plain(t, 6).lose(2, 3)
	w.put(segment{1, 3}.name(), add("f1"), add("f3"), remove("f0"))
	// The longer one leads nowhere.
	w.put(segment{0, 2}.name(), needs(), columns("", "id long"), add("f2"))
	table := w.open()
	same(t, filesAt(t, table, 5), "f1 f3 f4 f5")
	same(t, filesAt(t, table, 2), "f2")
	same(t, filesAt(t, table, 1), "f0 f1")
}

func TestRefusals(t *testing.T) {
	damage := func(text string) func(*written) { return func(w *written) { w.Files[commitPath(2)] = []byte(text) } }
	append := func(actions ...string) func(*written) { return func(w *written) { w.commit(actions...) } }
	const toOne, toThree = "; versions 0 to 1 can be read", "; versions 0 to 3 can be read"
	for name, c := range map[string]struct {
		change func(*written)
		want   string
	}{
		"gap":             {func(w *written) { w.lose(2) }, "the log has a gap: commit 2 (_delta_log/00000000000000000002.json) is missing" + toOne},
		"no start":        {func(w *written) { w.lose(0) }, "no longer has commit 0 or a usable checkpoint in its place; no version can be read"},
		"torn":            {damage(`{"add":{"path":"f`), "commit 2: " + commitPath(2) + ": damaged: it ends in the middle of a line" + toOne},
		"empty":           {damage(""), "it is empty" + toOne},
		"zeros":           {damage("{}\n\x00\x00"), `line 2: expected an object, found "\x00\x00"` + toOne},
		"wrong type":      {damage(`{"add":{"path":"f","size":"big"}}`), "expected a whole number"},
		"no path":         {damage(`{"add":{"size":1}}`), "a file action has no path"},
		"deep":            {damage(strings.Repeat(`{"a":`, 600)), "nest more than"},
		"UTF-16":          {damage("\xff\xfe{\x00}\x00"), "UTF-16"},
		"feature":         {append(needs("deletionVectors", "warp")), `it needs the reader feature "warp", which Lakeglass does not support` + toThree},
		"type":            {append(columns("", "id interval")), `column "id": the type "interval" is not supported` + toThree},
		"narrowed":        {append(columns("", `id integer {"delta.typeChanges":[{"fromType":"long","toType":"integer"}]}`)), "from long to integer"},
		"twins":           {append(columns("", "id long", "id long")), "appears twice"},
		"mode":            {append(columns("columnMapping.mode=odd", "id long")), `mapping mode "odd"`},
		"no partition":    {append(columns("by=day", "id long")), `partition column "day" is not in its schema`},
		"partition value": {append(columns("by=id", "id long"), add("x", `"partitionValues":{"id":"many"}`)), `x: partition column "id": 'many' is not a valid bigint` + toThree},
		"overdeleted":     {append(add("x", deleting(11))), "x has 10 rows, but its deletion vector deletes 11" + toThree},
		"storage":         {append(add("x", strings.Replace(deleting(1), `"p"`, `"q"`, 1))), `the storage type "q" is unknown` + toThree},
	} {
		t.Run(name, func(t *testing.T) {
			w := plain(t, 4)
			c.change(w)
			_, err := w.latest()
			if wantError(t, err, "t: version ", c.want); name != "no start" {
				same(t, filesAt(t, w.open(), 1), "f0 f1")
			}
		})
	}
}

func TestVersionsOutOfReach(t *testing.T) {
	w := plain(t, 9).lose(0, 1, 5)
	w.checkpoint(3, needs(), columns("", "id long"), add("f3"))
	w.checkpoint(7, needs(), columns("", "id long"), add("f7"))
	table := w.open()
	for version, want := range map[int64]string{
		-1: "there is no version -1", 9: "there is no version 9", 0: "no longer has commit 0", 2: "no longer has commit 1", 6: "a gap: commit 5",
	} {
		_, err := table.At(t.Context(), source.Point{Version: version})
		wantError(t, err, want, "; versions 3 to 4 and 7 to 8 can be read")
	}
	var reasons []string
	for _, commit := range must(table.History(t.Context()))(t).Commits {
		reasons = append(reasons, commit.Unreadable)
	}
	same(t, reasons, []string{logCleaned, "", "", logGap, "", ""})
}

func TestSpellingsOfACommit(t *testing.T) {
	for name, respell := range map[string]func(string) string{
		"CRLF":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":            func(s string) string { return "\ufeff" + s },
		"no last break":  strings.TrimSpace,
		"blank lines":    func(s string) string { return strings.ReplaceAll(s, "\n", "\n \n") },
		"indented":       func(s string) string { return strings.ReplaceAll(s, "}}", "\n\t}\n}") },
		"unknown action": func(s string) string { return s + `{"later":{"a":[1,{"b":null}],"c":-1.5e3},"add":null}` },
		"escaped key":    func(s string) string { return strings.ReplaceAll(s, `"add"`, `"\u0061dd"`) },
	} {
		t.Run(name, func(t *testing.T) {
			w := plain(t, 2)
			w.Files[commitPath(1)] = []byte(respell(string(w.Files[commitPath(1)])))
			same(t, spellFiles(must(w.latest())(t).Files), "f0 f1")
		})
	}
}

func TestRefresh(t *testing.T) {
	w := plain(t, 2)
	table := w.open()
	refreshed := func(want string) *source.Snapshot {
		t.Helper()
		if err := table.Refresh(t.Context()); err != nil {
			t.Fatal(err)
		}
		snapshot := must(table.Preview())(t)
		same(t, spellFiles(snapshot.Files), want)
		return snapshot
	}
	w.TakeRead()
	refreshed("f0 f1")
	same(t, w.TakeRead(), nil)

	w.commit(add("f2", `"tags":{"a":null}`, moved))
	whole := w.Files[commitPath(2)]
	for cut := range len(whole) - 1 {
		// A cut at the end of a line cannot be told from a shorter commit.
		if !strings.HasSuffix(strings.TrimSpace(string(whole[:cut])), "0}}") {
			w.Files[commitPath(2)] = whole[:cut]
			same(t, refreshed("f0 f1").Notices, []string{"Commit 2 of t is incomplete and was left out; it may still be being written or copied."})
		}
	}
	w.Files[commitPath(2)] = whole
	same(t, refreshed("f0 f1 f2").Notices, nil)
	same(t, w.TakeRead(), []string{commitPath(2)})

	w.commit(add("f3")).commit("not JSON")
	wantError(t, table.Refresh(t.Context()), "commit 4", "versions 0 to 3 can be read")
	same(t, len(must(table.History(t.Context()))(t).Commits), 3)
	w.put(commitName(4), remove("f0"))
	refreshed("f1 f2 f3")

	w.commit().commit().lose(0, 1, 2, 3, 4, 5).checkpoint(6, needs(), columns("", "id long"), add("later"))
	refreshed("later")

	anew := write(t, needs(), columns("", "id long"), add("anew"))
	w.Files = anew.Files
	same(t, refreshed("anew").Detail.Version, 0)
}

func TestASmallBudget(t *testing.T) {
	w := plain(t, 1)
	wide := withStats(`{"numRecords":1,"minValues":{"id":1},"maxValues":{"id":2},"more":"` + strings.Repeat("x", 2*largeFile) + `"}`)
	for i := range 40 {
		w.commit(add(fmt.Sprint("wide", i), wide))
	}
	// Statistics give way before files do.
	snapshot := must(must(openIn(t, &w.Store, "t", 20*2*largeFile))(t).Preview())(t)
	same(t, snapshot.Rows(), 50)
	same(t, []bool{snapshot.Files[1].Stats != nil, snapshot.Files[40].Stats != nil}, []bool{true, false})

	_, err := openIn(t, &plain(t, 200).Store, "t", 100<<10)
	if _, exceeded := errors.AsType[*memory.ExceededError](err); !exceeded {
		t.Errorf("got %v", err)
	}
}

func TestCancellingLeavesTheTableUsable(t *testing.T) {
	w := plain(t, 5)
	w.checkpoint(4, needs(), columns("", "id long"))
	table := w.open()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	// The lock may be taken in spite of the cancellation.
	for range 20 {
		_, atErr := table.At(cancelled, source.Point{Version: 2})
		_, historyErr := table.History(cancelled)
		same(t, []error{atErr, historyErr}, []error{context.Canceled, context.Canceled})
	}
	same(t, filesAt(t, table, 2), "f0 f1 f2")
	table.Close()
	_, err := table.History(t.Context())
	wantError(t, err, "t: the table was closed")
}

func TestOutages(t *testing.T) {
	w := plain(t, 1)
	w.commit(remove("f0"), add("f1")).commit(add("f2")).commit(add("f3"))
	w.checkpoint(2, needs(), columns("", "id long"), add("f1"), add("f2"))
	w.lose(0)
	w.checkpoint(0, needs(), columns("", "id long"), add("f0"))
	w.Times["t/_delta_log/"+w.open().listing.fileOf(0)] = start
	tabletest.CheckOutages(t, &w.Store, map[string][]string{
		"SELECT count(*) FROM t":                                       {"30"},
		"SELECT count(*) FROM t VERSION AS OF 0":                       {"10"},
		"SELECT count(*) FROM t TIMESTAMP AS OF '2026-01-01 01:30:00'": {"10"},
		"SELECT version, timestamp, unreadable FROM (DESCRIBE HISTORY t)": {
			"0 | 2026-01-01T00:00:00Z | NULL", "1 | 2026-01-01T01:00:00Z | NULL", "2 | 2026-01-01T02:00:00Z | NULL", "3 | 2026-01-01T03:00:00Z | NULL",
		},
	}, parquet.New(), New())
}
