package delta

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
)

func TestHistoryCounts(t *testing.T) {
	w := plain(t, 2).
		commit(remove("f0"), add("f0", deleting(3))).
		commit(remove("f0", deleting(3)), add("f0", deleting(1))).
		commit(remove("f0", deleting(1), moved), remove("f1", moved), add("both", moved, withStats(`{"numRecords":19}`))).
		commit(columns("appendOnly=true", "id long")).
		commit(columns("", "id long", "more string")).
		commit(add("uncounted", `"stats":null`)).
		commit(remove("uncounted"))
	want := []string{
		"+1 -0 files, +10 -0 = 10 rows, true false",
		"+1 -0 files, +10 -0 = 20 rows, true false",
		"+0 -0 files, +0 -3 = 17 rows, true false",
		"+0 -0 files, +2 -0 = 19 rows, true false",
		"+1 -2 files, +19 -19 = 19 rows, false false",
		"+0 -0 files, +0 -0 = 19 rows, false false",
		"+0 -0 files, +0 -0 = 19 rows, false true",
		"+1 -0 files, +-1 -0 = -1 rows, true false",
		"+0 -1 files, +0 --1 = 19 rows, true false",
	}
	for range 2 {
		var got []string
		for _, c := range must(w.open().History(t.Context()))(t).Commits {
			got = append(got, fmt.Sprintf("+%d -%d files, +%d -%d = %d rows, %t %t", c.FilesAdded, c.FilesRemoved, c.RowsAdded, c.RowsRemoved, c.Rows, c.DataChange, c.SchemaChanged))
		}
		same(t, got, want)
		w.checkpoint(6, needs(), columns("", "id long", "more string"), add("both", withStats(`{"numRecords":19}`)))
	}
}

func TestHistoryTellsWhatTheWriterSaid(t *testing.T) {
	w := plain(t, 1).commit(`{"commitInfo":{"operation":"DELETE","userName":"loader","userMetadata":"tidy \"up\"","clientVersion":"delta-rs.0.17",
		"operationParameters":{"predicate":"[\"id < 3\"]","auto":false,"by":["a"]},"operationMetrics":{"numDeletedRows":3}}}`)
	same(t, must(w.open().History(t.Context()))(t).Commits[1], source.Commit{
		Version: 1, Time: hour(1), Clock: fileClock, Operation: "DELETE", User: "loader", Engine: "delta-rs.0.17", Remark: `tidy "up"`, Rows: 10,
		Parameters: []source.Property{{Name: "auto", Value: "false"}, {Name: "by", Value: `["a"]`}, {Name: "predicate", Value: `["id < 3"]`}},
		Metrics:    []source.Property{{Name: "numDeletedRows", Value: "3"}},
	})
}

func TestVacuumedVersions(t *testing.T) {
	// With many files, their folder is listed.
	for _, files := range []int{1, 2 * fewFiles} {
		var adds, removes []string
		for i := range files {
			adds, removes = append(adds, add(fmt.Sprint("day=1/", i))), append(removes, remove(fmt.Sprint("day=1/", i)))
		}
		w := plain(t, 1).commit(adds...).commit().commit(removes...).commit(add("last"))
		w.checkpoint(2, append(adds, needs(), columns("", "id long"), add("f0"))...)
		table := w.open()
		reasons := func() (reasons []string) {
			for _, commit := range must(table.History(t.Context()))(t).Commits {
				reasons = append(reasons, commit.Unreadable)
			}
			return reasons
		}
		same(t, reasons(), make([]string, 5))

		delete(w.Files, "t/day=1/0")
		same(t, must(table.Readable(t.Context()))(t), "VACUUM deletes the files that only older versions and their changes need; versions 0 and 3 to 4 can be read")
		same(t, reasons(), []string{"", vacuumed, vacuumed, "", ""})

		delete(w.Files, "t/last")
		same(t, must(table.Readable(t.Context()))(t),
			"the latest version needs a missing file, so the table may have been copied in part, or changed since it was opened; versions 0 and 3 can be read")
		same(t, reasons(), []string{"", vacuumed, vacuumed, "", filesMissing})
	}
}

func TestAMissingDeletionVectorIsMarked(t *testing.T) {
	w := plain(t, 1).commit(add("f0", strings.Replace(deleting(1), "s3://b/dv", "/gone", 1)))
	commits := must(w.open().History(t.Context()))(t).Commits
	same(t, []string{commits[0].Unreadable, commits[1].Unreadable}, []string{"", filesMissing})
}
