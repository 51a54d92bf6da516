package delta

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/source"
)

func at(when time.Time) source.Point { return source.Point{ByTime: true, Time: when} }

func wantVersionAt(t *testing.T, table *table, when time.Time, version int64, clock string) *source.Snapshot {
	t.Helper()
	snapshot := must(table.At(t.Context(), at(when)))(t)
	same(t, fmt.Sprint(snapshot.Detail.Version, " ", snapshot.Detail.Clock), fmt.Sprint(version, " ", clock))
	if len(snapshot.Notices) == 0 || !strings.Contains(snapshot.Notices[0], "by its "+clock) {
		t.Errorf("the notices do not name the clock: %q", snapshot.Notices)
	}
	return snapshot
}

func TestFileTimes(t *testing.T) {
	w := plain(t, 3)
	w.Times[commitPath(1)] = hour(1).Add(time.Second)
	table := w.open()
	wantVersionAt(t, table, hour(1), 0, fileClock)
	wantVersionAt(t, table, hour(1).Add(time.Second), 1, fileClock)
	same(t, wantVersionAt(t, table, hour(2), 2, fileClock).Notices,
		[]string{"At 2026-01-01 02:00:00 UTC, t was at version 2, of 2026-01-01 02:00:00 UTC by its file time."})
	same(t, wantVersionAt(t, table, hour(5), 2, fileClock).Notices,
		[]string{"2026-01-01 05:00:00 UTC is after the last commit of t, so this is the latest: version 2, of 2026-01-01 02:00:00 UTC by its file time."})
	same(t, must(table.Preview())(t).Notices, nil)
	_, err := table.At(t.Context(), at(hour(0).Add(-time.Millisecond)))
	wantError(t, err, "2025-12-31 23:59:59.999 UTC is before the oldest commit in the log: version 0", "versions 0 to 2 can be read")
}

func TestFileTimesAreMadeIncreasing(t *testing.T) {
	const undated = `{"commitInfo":{}}`
	w := plain(t, 1).commit(undated).commit(undated)
	w.Times[commitPath(1)], w.Times[commitPath(2)] = start, hour(-1)
	table := w.open()
	same(t, must(table.Preview())(t).Detail.Modified, start.Add(2*time.Millisecond))
	for version := range int64(3) {
		wantVersionAt(t, table, start.Add(time.Duration(version)*time.Millisecond), version, fileClock)
	}
}

func TestACopiedTableUsesCommitInfo(t *testing.T) {
	// The long log is read for its times alone, and its commitInfo comes after more than a first read takes in.
	for _, commits := range []int{3, shortLog + 2} {
		w := plain(t, commits)
		w.put(commitName(1), add(strings.Repeat("x", source.SmallFile)), fmt.Sprintf(`{"commitInfo":{"timestamp":%d}}`, hour(1).UnixMilli()))
		w.checkpoint(w.next-1, needs(), columns("", "id long"))
		for version := range w.next {
			w.Times[commitPath(version)] = hour(1000)
		}
		table := w.open()
		same(t, must(table.Preview())(t).Detail.Modified, hour(float64(commits-1)))
		wantVersionAt(t, table, hour(0.5), 0, commitInfoClock)
		notices := wantVersionAt(t, table, hour(1.5), 1, commitInfoClock).Notices
		same(t, strings.Contains(notices[1], "copied table"), true)
		same(t, must(table.History(t.Context()))(t).Notices, notices[1:])
	}
}

func TestATableCopiedAtOnce(t *testing.T) {
	w := plain(t, 1).commit(fmt.Sprintf(`{"commitInfo":{"timestamp":%d}}`, start.UnixMilli()+500))
	w.Times[commitPath(0)], w.Times[commitPath(1)] = start.Add(time.Minute), start.Add(time.Minute)
	wantVersionAt(t, w.open(), start, 0, commitInfoClock)
}

func TestInCommitTimestampsSwitchedOnMidway(t *testing.T) {
	info := func(when time.Time) string {
		return fmt.Sprintf(`{"commitInfo":{"timestamp":1,"inCommitTimestamp":%d}}`, when.UnixMilli())
	}
	w := plain(t, 2).
		commit(info(hour(20)), columns("enableInCommitTimestamps=true inCommitTimestampEnablementVersion=2", "id long")).
		commit(info(hour(30)))
	table := w.open()
	wantVersionAt(t, table, hour(19), 1, fileClock)
	wantVersionAt(t, table, hour(20), 2, inCommitClock)
	wantVersionAt(t, table, hour(30), 3, inCommitClock)

	w.Times[commitPath(0)], w.Times[commitPath(1)] = hour(99), hour(99)
	table = w.open()
	wantVersionAt(t, table, hour(0.5), 0, commitInfoClock)
	same(t, len(wantVersionAt(t, table, hour(25), 2, inCommitClock).Notices), 1)
}

func TestATimeInAGapIsRefused(t *testing.T) {
	w := plain(t, 4).lose(1, 2)
	w.checkpoint(3, needs(), columns("", "id long"))
	_, err := w.open().At(t.Context(), at(hour(1.5)))
	wantError(t, err, "is not known: the log has a gap: commit 1", "versions 0 and 3 can be read")
}
