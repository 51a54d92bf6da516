package delta_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/testenv"
)

// asWritten holds a table of interop/spark_tables.py with the file times that Spark saw, which Git does not keep.
func asWritten(t *testing.T, name string) *testenv.Store {
	t.Helper()
	folder := filepath.Join("testdata", "spark", name)
	store := testenv.InMemory(t, folder)
	store.Times = map[string]time.Time{}
	for version, text := range strings.Fields(string(testenv.ReadFile(t, folder+".times"))) {
		millis, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		store.Times[commitPath(version)] = time.UnixMilli(millis)
	}
	return store
}

func commitPath(version int) string { return fmt.Sprintf("t/_delta_log/%020d.json", version) }

func TestAnswersEqualSparks(t *testing.T) {
	paths, err := filepath.Glob("testdata/spark/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no answers are recorded: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			table := openTwins(t, asWritten(t, name), "t")
			table.CheckCases(t, path)
			table.CheckShortcuts(t, table.Ask(t, "SELECT * FROM t"))
		})
	}
}

// Orders A and B are loaded. Then A is paid, C is inserted, and A is refunded.
func TestModelCase(t *testing.T) {
	for name, key := range map[string]string{"model_tracked": "", "model_feed": "", "model_keyed": ", key = 'id'"} {
		t.Run(name, func(t *testing.T) {
			table := openTwins(t, asWritten(t, name), "t")
			changes := "SELECT id, _commit_version, _change_type, status, _metadata.changed_columns FROM t CHANGES FROM VERSION 1 EXCLUSIVE " +
				"WITH (computeUpdates = 'true'" + key
			table.Expect(t, changes+")",
				`A | 2 | update_postimage | paid | ["status"]`,
				`A | 2 | update_preimage | pending | ["status"]`,
				`A | 4 | update_postimage | refunded | ["status"]`,
				`A | 4 | update_preimage | paid | ["status"]`,
				`C | 3 | insert | pending | NULL`)
			table.Expect(t, changes+", deduplicationMode = 'netChanges')",
				`A | 2 | update_preimage | pending | ["status"]`,
				`A | 4 | update_postimage | refunded | ["status"]`,
				`C | 3 | insert | pending | NULL`)
		})
	}
}

func TestCopyingResetsOnlyTheClockOfEarlierCommits(t *testing.T) {
	const history, switched = "SELECT version, clock FROM (DESCRIBE HISTORY t) WHERE version BETWEEN 2 AND 3", "3 | in-commit timestamp"
	const laterTimes = "SELECT version, timestamp FROM (DESCRIBE HISTORY t) WHERE version >= 3"
	written := openTwins(t, asWritten(t, "clock_switch"), "t")
	written.Expect(t, history, "2 | file time", switched)

	store := asWritten(t, "clock_switch")
	copiedAt := store.Times[commitPath(0)].AddDate(1, 0, 0)
	for path := range store.Times {
		store.Times[path] = copiedAt
	}
	copied := openTwins(t, store, "t")
	copied.Expect(t, history, "2 | commit info", switched)
	copied.Expect(t, laterTimes, written.Ask(t, laterTimes).Lines()...)

	_, rest, _ := strings.Cut(string(store.Files[commitPath(2)]), `{"commitInfo":{"timestamp":`)
	millis, err := strconv.ParseInt(rest[:strings.IndexByte(rest, ',')], 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	asOf := func(millis int64) string {
		return "SELECT id FROM t TIMESTAMP AS OF '" + time.UnixMilli(millis).UTC().Format(time.RFC3339Nano) + "'"
	}
	copied.Expect(t, asOf(millis-1), "1")
	copied.Expect(t, asOf(millis), "1", "2")
}
