package delta

import (
	"fmt"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

func TestChangesListEachCommitsFiles(t *testing.T) {
	const day = `"partitionValues":{"day":"7"}`
	table := write(t, needs(), columns("by=day", "id long", "day integer"), add("a", day), add("b", day)).
		commit(remove("a"), add("a", day, deleting(2)), fileAction("cdc", "_change_data/c", []string{day, moved})).
		commit(remove("a", deleting(2), moved), remove("b", moved), add("ab", day, moved)).
		commit(`{"commitInfo":{"operation":"MERGE","operationMetrics":{"numTargetRowsInserted":"0","numTargetRowsUpdated":"0","numTargetRowsDeleted":"0"}}}`,
			remove("ab"), add("copy", day)).
		open()
	changes := must(table.Changes(t.Context(), source.ChangeRequest{}))(t)
	var got []string
	for _, c := range changes.Commits {
		same(t, c.Time, hour(float64(c.Version)))
		got = append(got, fmt.Sprintf("+%s|-%s|+%s|-%s|%s|%t",
			spellFiles(c.Added), spellFiles(c.Removed), spellFiles(c.Moved.Added), spellFiles(c.Moved.Removed), spellFiles(c.Stated), c.Quiet))
	}
	same(t, got, []string{"+a b|-|+|-||false", "+a-2|-a|+|-|c|false", "+|-|+ab|-a-2 b||false", "+copy|-ab|+|-||true"})
	// The remove action said none of this.
	c := changes.Commits[1]
	same(t, []int64{c.Removed[0].Rows, c.Removed[0].Size, c.Removed[0].Constants[0].Value.Int, c.Stated[0].Constants[0].Value.Int}, []int64{10, 100, 7, 7})
	same(t, c.Removed[0].Object, c.Added[0].Object)
}

func TestChangeRanges(t *testing.T) {
	table := plain(t, 4).open()
	version := func(v int64) *source.Point { return &source.Point{Version: v} }
	time := func(hours float64) *source.Point { return new(at(hour(hours))) }
	open := func(p *source.Point) *source.Point { p.Exclusive = true; return p }
	ids := map[string]string{}
	for _, c := range []struct {
		from, to      *source.Point
		want, refusal string
	}{
		{from: version(1), want: "123"},
		{from: open(version(0)), to: open(version(3)), want: "12"},
		{from: open(version(3))},
		{from: version(0), to: open(version(0))},
		{from: open(version(1)), to: open(version(1))},
		{from: time(0.5), to: time(2.5), want: "12"},
		{from: time(1), to: time(2), want: "12"},
		{from: time(-9), to: time(9), want: "0123"},
		{from: time(1.2), to: time(1.4)},
		{from: time(3.5), refusal: "is after the last commit: version 3"},
		{from: time(2), to: time(1), refusal: "starts at version 2, after its end at version 1"},
		{from: version(4), refusal: "there is no version 4"},
		{from: version(0), to: version(4), refusal: "there is no version 4"},
	} {
		changes, err := table.Changes(t.Context(), source.ChangeRequest{From: *c.from, To: c.to})
		if c.refusal != "" {
			wantError(t, err, c.refusal, "versions 0 to 3 can be read")
			continue
		}
		got := ""
		for _, commit := range must(changes, err)(t).Commits {
			got += fmt.Sprint(commit.Version)
		}
		same(t, got, c.want)
		same(t, len(changes.Notices) > 0, c.from.ByTime)
		if other, seen := ids[changes.ID]; seen {
			same(t, got, other)
		}
		ids[changes.ID] = got
	}
}

func TestChangesFromTheOldestCheckpoint(t *testing.T) {
	w := plain(t, 2).commit(remove("f0"), add("f2")).commit(remove("f1")).lose(0)
	w.checkpoint(2, needs(), columns("", "id long"), add("f1"), add("f2"))
	table := w.open()
	commits := must(table.Changes(t.Context(), source.ChangeRequest{From: source.Point{Version: 2}}))(t).Commits
	same(t, []string{spellFiles(commits[0].Removed), spellFiles(commits[0].Added), spellFiles(commits[1].Removed)}, []string{"f0", "f2", "f1"})
	_, err := table.Changes(t.Context(), only(1))
	wantError(t, err, "no longer has commit 0", "versions 2 to 3 can be read")

	since := must(w.lose(1).open().Changes(t.Context(), source.ChangeRequest{From: at(hour(0))}))(t)
	same(t, since.Notices[1], "The log of t no longer has the commits before version 2, so any of their changes are missing.")
}

func TestChangesInOrderReadEachCommitOnce(t *testing.T) {
	w := plain(t, 9)
	w.checkpoint(7, needs(), columns("", "id long"))
	table := w.open()
	for version := range int64(8) {
		w.TakeRead()
		same(t, spellFiles(must(table.Changes(t.Context(), only(version)))(t).Commits[0].Added), fmt.Sprint("f", version))
		same(t, w.TakeRead(), []string{commitPath(version)})
	}
}

func TestChangesAcrossSchemas(t *testing.T) {
	const mapped = "columnMapping.mode=name"
	a, b := "a integer "+storedAs("c1", 1), "b string "+storedAs("c2", 2)
	for name, c := range map[string]struct {
		fields          []string
		notice, refusal string
	}{
		"added":    {fields: []string{a, b, "c date " + storedAs("c3", 3)}},
		"renamed":  {fields: []string{"z integer " + storedAs("c1", 1), b}},
		"widened":  {fields: []string{"a long " + storedAs("c1", 1), b}},
		"dropped":  {fields: []string{a}, notice: `Column "b" of t was dropped within this range, so its values and changes are not shown.`},
		"retyped":  {fields: []string{"a string " + storedAs("c1", 1), b}, refusal: `commit 0: it has rows of an earlier schema, in which column "a" is int, not string`},
		"replaced": {fields: []string{a, "b string " + storedAs("c3", 3)}, refusal: `"b" is another column of the same name`},
	} {
		t.Run(name, func(t *testing.T) {
			table := write(t, needs(), columns(mapped, a, b), add("old")).commit(columns(mapped, c.fields...)).commit(add("new")).open()
			must(table.Changes(t.Context(), source.ChangeRequest{From: source.Point{Version: 1}}))(t)
			changes, err := table.Changes(t.Context(), source.ChangeRequest{})
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				return
			}
			latest := must(table.Preview())(t)
			same(t, must(changes, err)(t).Schema, latest.Schema)
			same(t, changes.Commits[0].Added[0].Mapping, latest.Files[0].Mapping)
			same(t, append(changes.Notices, "")[0], c.notice)
		})
	}
}

func TestTheRawFeedHasTheLatestSchema(t *testing.T) {
	table := plain(t, 1).commit(columns("", "id long", "more string")).open()
	request := only(0)
	own := must(table.Changes(t.Context(), request))(t)
	request.Raw = true
	raw := must(table.Changes(t.Context(), request))(t)
	same(t, []int{len(own.Schema), len(raw.Schema)}, []int{1, 2})
	same(t, own.ID == raw.ID, false)
}

func TestChangesKeepEachFilesPartitioning(t *testing.T) {
	table := write(t, needs(), columns("by=a", "a integer", "b integer"), add("old", `"partitionValues":{"a":"1"}`)).
		commit(columns("by=b", "a long", "b integer"), remove("old"), add("new", `"partitionValues":{"b":"2"}`)).open()
	c := must(table.Changes(t.Context(), only(1)))(t).Commits[0]
	same(t, c.Removed[0].Constants, []source.Constant{{Column: "a", Value: vector.Int64Of(1)}})
	same(t, c.Added[0].Constants[0].Column, "b")
}

func TestRowTracking(t *testing.T) {
	const settings = "enableRowTracking=true rowTracking.materializedRowIdColumnName=_id rowTracking.materializedRowCommitVersionColumnName=_version"
	table := plain(t, 1).
		commit(add("f0", moved, `"baseRowId":0,"defaultRowCommitVersion":1`)).
		commit(columns(settings, "id long")).
		commit(remove("f0"), add("f3", `"baseRowId":10,"defaultRowCommitVersion":3`)).open()
	latest := must(table.Preview())(t)
	same(t, []bool{must(table.At(t.Context(), source.Point{Version: 1}))(t).Detail.TracksRows, latest.Detail.TracksRows}, []bool{false, true})
	same(t, *latest.Files[0].Lineage, source.Lineage{FirstRowID: 10, Version: 3})
	same(t, *latest.Files[0].Mapping, source.Mapping{RowID: "_id", RowVersion: "_version"})
	changes := must(table.Changes(t.Context(), only(3)))(t)
	same(t, *changes.Commits[0].Removed[0].Lineage, source.Lineage{Version: 1})
	same(t, []bool{changes.TracksRows, must(table.Changes(t.Context(), source.ChangeRequest{}))(t).TracksRows}, []bool{true, false})
}
