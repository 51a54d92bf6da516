package iceberg_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/iceberg"
)

// The tables in this folder, and the answers beside them, come from interop/iceberg/tables.py.
const writtenFolder = "testdata/written"

func openWritten(t *testing.T, name string) *tabletest.Twins {
	return open(t, disk.New(), filepath.Join(writtenFolder, name))
}

func TestAnswersEqualTheWriters(t *testing.T) {
	paths, err := filepath.Glob(writtenFolder + "/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no answers are recorded: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			table := openWritten(t, name)
			table.CheckCases(t, path)
			if runtime.GOOS != "js" { // as for the corpus
				table.CheckShortcuts(t, table.Ask(t, "SELECT * FROM t"))
			}
		})
	}
}

// No file of this table has bounds. Each case says how many files Iceberg's own planning reads.
func TestEachTransformSkipsFiles(t *testing.T) {
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), iceberg.New())
	defer session.Close()
	table, err := session.Open(t.Context(), "t", writtenFolder+"/transforms")
	if err != nil {
		t.Fatal(err)
	}
	tried := 0
	for _, c := range testenv.Cases(t, writtenFolder+"/transforms.txt") {
		_, comment, stated := strings.Cut(c.Input, "-- ")
		var most int
		if _, err := fmt.Sscanf(comment, "reads %d", &most); !stated || err != nil {
			continue
		}
		result, err := session.Query(t.Context(), c.Input)
		if err != nil {
			t.Fatal(err)
		}
		for _, err := range result.Batches(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
		}
		if stats := result.Stats(); stats.FilesRead > most || stats.FilesSkipped == 0 {
			t.Errorf("%s: read %d of %d files, and skipped %d", c.Input, stats.FilesRead, table.Files, stats.FilesSkipped)
		}
		result.Close()
		tried++
	}
	if tried < 20 {
		t.Errorf("only %d conditions were tried", tried)
	}
}

func TestACompactionShowsNoChanges(t *testing.T) {
	for _, name := range []string{"orders", "positions", "lineage", "vectors"} {
		t.Run(name, func(t *testing.T) {
			table := openWritten(t, name)
			found := table.Ask(t, "SELECT version FROM (DESCRIBE HISTORY t) WHERE NOT dataChange AND filesAdded > 0 AND filesRemoved > 0").Lines()
			if len(found) != 1 {
				t.Fatalf("the history has these compactions: %v", found)
			}
			for _, mode := range []string{"none", "dropCarryovers", "netChanges"} {
				table.Expect(t, fmt.Sprintf("SELECT * FROM t CHANGES FROM VERSION %s TO VERSION %[1]s WITH (deduplicationMode = '%s')", found[0], mode))
			}
		})
	}
}

// Row 2 is updated, compacted and updated again. Its id is all that pairs the images.
func TestLineageFollowsARowThroughCompaction(t *testing.T) {
	for _, name := range []string{"lineage", "vectors"} {
		t.Run(name, func(t *testing.T) {
			table := openWritten(t, name)
			first := table.Ask(t, "SELECT version FROM (DESCRIBE HISTORY t) WHERE parentVersion IS NULL").Lines()[0]
			id := table.Ask(t, "SELECT _metadata.row_id FROM t WHERE id = 2").Lines()[0]
			changes := "SELECT _metadata.update_order, _change_type, depth FROM t CHANGES FROM VERSION " + first +
				" WITH (computeUpdates = true) WHERE _metadata.row_id = " + id
			table.Expect(t, changes, "0 | insert | NULL",
				"1 | update_postimage | 2.5", "1 | update_preimage | NULL", "5 | update_postimage | 0.5", "5 | update_preimage | 2.5")
		})
	}
}

func TestAnExpiredSnapshotIsNamedAsSuch(t *testing.T) {
	table := openWritten(t, "expired")
	kept := table.Ask(t, "SELECT version FROM (DESCRIBE HISTORY t)").Lines()
	gone := slices.DeleteFunc(table.Ask(t, "SELECT parentVersion FROM (DESCRIBE HISTORY t)").Lines(), func(id string) bool { return slices.Contains(kept, id) })
	if len(gone) != 2 {
		t.Fatalf("the expired parents are %v", gone)
	}
	for _, id := range gone {
		expectError(t, table, "SELECT * FROM t VERSION AS OF "+id, id, "expired")
	}
}
