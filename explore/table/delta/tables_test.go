package delta

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
)

func openOnDisk(t testing.TB, path string) (*table, error) {
	t.Helper()
	return openIn(t, disk.New().(source.FolderStore), path, 1<<30)
}

// The refusals are those that the corpus states, and a table that only its catalog can read.
var refusedTables = map[string]string{
	"golden-deltalog-invalid-protocol-version":                              "reader version 99",
	"golden-deltalog-state-reconstruction-from-checkpoint-missing-metadata": "version 10 cannot be read: the log has no metaData action",
	"golden-deltalog-state-reconstruction-from-checkpoint-missing-protocol": "version 10 cannot be read: the log has no protocol action",
	"golden-deltalog-state-reconstruction-without-metadata":                 "no metaData action",
	"golden-deltalog-state-reconstruction-without-protocol":                 "no protocol action",
	"golden-versions-not-contiguous":                                        "the log has a gap: commit 1",
	"rs-simple_table_features":                                              `the reader feature "blahabl"`,
	"spark-catalog-owned-preview":                                           "only its catalog knows",
}

func eachPublicTable(t *testing.T, check func(t *testing.T, table *table, latest *source.Snapshot)) {
	root := testenv.Shared(t, "corpus", "delta")
	entries, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			var latest *source.Snapshot
			table, err := openOnDisk(t, filepath.Join(root, entry.Name()))
			if err == nil {
				latest, err = table.Snapshot(t.Context())
			}
			if want, refused := refusedTables[entry.Name()]; refused {
				wantError(t, err, want)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			check(t, table, latest)
		})
	}
}

// A version comes from a checkpoint, and its changes from commits, so each checks the other.
func TestVersionsHistoryAndChangesAgree(t *testing.T) {
	eachPublicTable(t, func(t *testing.T, table *table, latest *source.Snapshot) {
		if len(latest.Notices) > 0 {
			t.Errorf("notices: %q", latest.Notices)
		}
		var previous map[string]bool
		for _, commit := range must(table.History(t.Context()))(t).Commits {
			snapshot := must(table.At(t.Context(), source.Point{Version: commit.Version}))(t)
			// This checkpoint leaves out the statistics that its commit has.
			if snapshot.Rows() != commit.Rows && table.name != "kernel-parquet_row_group_skipping" {
				t.Errorf("version %d has %d rows, but the history says %d", commit.Version, snapshot.Rows(), commit.Rows)
			}
			if commit.Unreadable == "" {
				want := commit.Version
				if table.name == "rs-cdc_ict_table" && want == 0 {
					want = 1 // whose in-commit timestamp is three years earlier
				}
				if byTime := must(table.At(t.Context(), source.Point{ByTime: true, Time: commit.Time}))(t); byTime.Detail.Version != want {
					t.Errorf("the time of version %d gives version %d", commit.Version, byTime.Detail.Version)
				}
			}
			changes, err := table.Changes(t.Context(), only(commit.Version))
			if previous != nil && (err == nil || !strings.Contains(err.Error(), "earlier schema")) {
				step := must(changes, err)(t).Commits[0]
				for _, f := range append(step.Removed, step.Moved.Removed...) {
					delete(previous, spellFile(f))
				}
				for _, f := range append(step.Added, step.Moved.Added...) {
					previous[spellFile(f)] = true
				}
				same(t, previous, fileSet(snapshot.Files))
			}
			previous = fileSet(snapshot.Files)
		}
	})
}

func fileSet(files []*source.DataFile) map[string]bool {
	set := map[string]bool{}
	for _, f := range files {
		set[spellFile(f)] = true
	}
	return set
}

func TestTablesWithoutData(t *testing.T) {
	for name, want := range map[string]string{
		"golden-canonicalized-paths-normal-a":                   "",
		"golden-canonicalized-paths-normal-b":                   "",
		"golden-canonicalized-paths-special-a":                  "",
		"golden-canonicalized-paths-special-b":                  "",
		"golden-checkpoint":                                     "15",
		"golden-delete-re-add-same-file-different-transactions": "foo bar",
		"golden-log-replay-special-characters-b":                "special p@#h",
	} {
		table := must(openOnDisk(t, testenv.Shared(t, "corpus", "delta", name)))(t)
		same(t, spellFiles(must(table.Snapshot(t.Context()))(t).Files), want)
	}
}
