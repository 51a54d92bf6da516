package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"time"

	"lakeglass/explore/internal/pace"
)

const (
	inCommitClock   = "in-commit timestamp"
	fileClock       = "file time"
	commitInfoClock = "commit info"

	// A commit's file may be this many milliseconds from the time that it states, through retries and skewed clocks.
	plainDisagreement = 10 * 60 * 1000
	// A log whose oldest file is this much newer than its newest commit was written all at once, by copying.
	plainlyAfter = 2000
	// shortLog is the most commits that are all dated just to give one version its time.
	shortLog = overlap
)

// stamp is what is known of when a commit was made, in milliseconds. A time that it does not state is 0.
type stamp struct{ file, stated, inCommit int64 }

func (s stamp) disagrees() bool {
	return s.stated != 0 && max(s.file-s.stated, s.stated-s.file) > plainDisagreement
}

// clock dates the versions of a listing.
type clock struct {
	versions, times []int64
	// The versions from this place on have in-commit timestamps, and those before it the fallback.
	firstInCommit int
	fallback      string
}

// inCommitSince returns the first version that is dated by its in-commit timestamp.
func (t *table) inCommitSince() int64 {
	if !t.present.covers(t.version, t.version) {
		return 0 // with no metadata to ask, any commit that has one
	}
	m := t.present.state(t.version).metadata
	if m == nil || !m.enabled("delta.enableInCommitTimestamps") {
		return math.MaxInt64
	}
	since, _ := strconv.ParseInt(m.properties["delta.inCommitTimestampEnablementVersion"], 10, 64)
	return since
}

// knownInfo finds a commit's information in what has been read already.
func (t *table) knownInfo(version int64) (commitInfo, bool) {
	for _, line := range [...]*timeline{t.present, t.past} {
		if line.covers(version-1, version) {
			return line.step(version).info, true
		}
	}
	if t.survey != nil {
		if at, found := t.survey.find(version); found {
			return t.survey.records[at].info, true
		}
	}
	return commitInfo{}, !t.listing.hasCommit(version)
}

// loadStamps does not fail for a damaged or missing commit, which only states no time.
func (t *table) loadStamps(ctx context.Context, versions []int64) error {
	versions = slices.DeleteFunc(slices.Clone(versions), func(version int64) bool {
		_, known := t.stamps[version]
		return known
	})
	stamps := make([]stamp, len(versions))
	err := pace.Parallel(ctx, len(versions), overlap, func(ctx context.Context, i int) (err error) {
		info, known := t.knownInfo(versions[i])
		if !known {
			if info, err = t.log.readInfo(ctx, versions[i]); isFatal(err) {
				return err
			}
		}
		stamps[i] = stamp{stated: info.timestamp, inCommit: info.inCommitTimestamp}
		if modified, err := t.log.modified(ctx, t.listing.fileOf(versions[i])); err == nil {
			stamps[i].file = modified
		} else if isFatal(err) {
			return err
		}
		return nil
	})
	for i := 0; i < len(versions) && err == nil; i++ {
		t.stamps[versions[i]] = stamps[i]
	}
	return err
}

// readClock sets t.clock.
func (t *table) readClock(ctx context.Context) error {
	if t.clock != nil {
		return nil
	}
	versions := t.listing.versions()
	if err := t.loadStamps(ctx, versions); err != nil {
		return err
	}
	t.clock = newClock(versions, t.stamps, t.inCommitSince())
	return nil
}

func newClock(versions []int64, stamps map[int64]stamp, inCommitSince int64) *clock {
	c := &clock{versions: versions, times: make([]int64, len(versions)), firstInCommit: len(versions), fallback: fileClock}
	if at := slices.IndexFunc(versions, func(v int64) bool { return v >= inCommitSince && stamps[v].inCommit != 0 }); at >= 0 {
		c.firstInCommit = at
	}
	earlier, later := versions[:c.firstInCommit], versions[c.firstInCommit:]
	timeOf := func(v int64) int64 { return stamps[v].file }
	if looksCopied(earlier, stamps) {
		c.fallback, timeOf = commitInfoClock, func(v int64) int64 { return stamps[v].stated }
	}
	fillIncreasing(c.times[:len(earlier)], earlier, timeOf)
	// In-commit timestamps stand as written, even out of order.
	for i, version := range later {
		at := len(earlier) + i
		if c.times[at] = stamps[version].inCommit; c.times[at] == 0 {
			c.times[at] = c.times[at-1] + 1
		}
	}
	return c
}

func looksCopied(versions []int64, stamps map[int64]stamp) bool {
	var dated, newestStated int64
	oldestFile := int64(math.MaxInt64)
	for _, version := range versions {
		if s := stamps[version]; s.disagrees() {
			return true
		} else if s.stated != 0 {
			dated, newestStated, oldestFile = dated+1, max(newestStated, s.stated), min(oldestFile, s.file)
		}
	}
	return dated > 1 && oldestFile > newestStated+plainlyAfter
}

// fillIncreasing puts a commit that is undated, or no later than the one before it, 1 ms after that.
func fillIncreasing(times, versions []int64, timeOf func(version int64) int64) {
	for i, version := range versions {
		if times[i] = timeOf(version); i > 0 {
			times[i] = max(times[i], times[i-1]+1)
		}
	}
	firstDated := slices.IndexFunc(versions, func(v int64) bool { return timeOf(v) != 0 })
	for i := firstDated - 1; i >= 0; i-- {
		times[i] = times[i+1] - 1
	}
}

func (c *clock) of(version int64) (time.Time, string) {
	at, _ := slices.BinarySearch(c.versions, version)
	at = min(at, len(c.versions)-1)
	name := inCommitClock
	if at < c.firstInCommit {
		name = c.fallback
	}
	return time.UnixMilli(c.times[at]).UTC(), name
}

// countUpTo returns how many versions there are up to the last one made by a time. It cannot
// bisect: file times may be later than the in-commit timestamps that follow them.
func (c *clock) countUpTo(millis int64) int {
	count := len(c.times)
	for count > 0 && c.times[count-1] > millis {
		count--
	}
	return count
}

// timeOf dates one version. In a long log it judges by that commit alone, so that opening stays quick.
func (t *table) timeOf(ctx context.Context, version int64) (_ time.Time, name string, err error) {
	c := t.clock
	if c == nil {
		versions := []int64{version}
		if version < t.inCommitSince() && len(t.listing.commits) <= shortLog {
			versions = t.listing.versions()
		}
		err := t.loadStamps(ctx, versions)
		if errors.Is(err, fs.ErrPermission) {
			// Old commits may have been archived.
			versions = []int64{version}
			err = t.loadStamps(ctx, versions)
		}
		if err != nil {
			return time.Time{}, "", err
		}
		c = newClock(versions, t.stamps, t.inCommitSince())
	}
	when, name := c.of(version)
	return when, name, nil
}

func spellTime(when time.Time) string { return when.UTC().Format("2006-01-02 15:04:05.999 UTC") }

// copiedNotice is for answers that show or use the times of versions from first on.
func (t *table) copiedNotice(first int64) []string {
	if _, name := t.clock.of(first); name != commitInfoClock {
		return nil
	}
	return []string{fmt.Sprintf("The file times in the log of %s disagree with the times that its commits state, as they do in a copied table, so the commit info is used.", t.name)}
}

// versionAt finds the last version made at or before a time.
func (t *table) versionAt(ctx context.Context, when time.Time) (version int64, notices []string, err error) {
	if err := t.readClock(ctx); err != nil {
		return 0, nil, t.named(err)
	}
	c := t.clock
	count := c.countUpTo(when.UnixMilli())
	version = c.versions[max(count-1, 0)]
	made, name := c.of(version)
	commit := fmt.Sprintf("version %d, of %s by its %s", version, spellTime(made), name)
	switch {
	case count == 0:
		return 0, nil, t.refuse(ctx, fmt.Errorf("%s is before the oldest commit in the log: %s", spellTime(when), commit))
	case count < len(c.versions) && c.versions[count] != version+1 && when.UnixMilli() > made.UnixMilli():
		return 0, nil, t.refuse(ctx, fmt.Errorf("the version at %s is not known: %w", spellTime(when), t.listing.gapAt(version+1)))
	case count == len(c.versions) && when.UnixMilli() > made.UnixMilli():
		notices = []string{fmt.Sprintf("%s is after the last commit of %s, so this is the latest: %s.", spellTime(when), t.name, commit)}
	default:
		notices = []string{fmt.Sprintf("At %s, %s was at %s.", spellTime(when), t.name, commit)}
	}
	return version, append(notices, t.copiedNotice(version)...), nil
}

// versionSince finds the first version made at or after a time.
func (t *table) versionSince(ctx context.Context, when time.Time) (int64, error) {
	c := t.clock
	count := c.countUpTo(when.UnixMilli() - 1)
	switch {
	case count == len(c.versions):
		made, name := c.of(t.version)
		return 0, t.refuse(ctx, fmt.Errorf("%s is after the last commit: version %d, of %s by its %s", spellTime(when), t.version, spellTime(made), name))
	case count > 0 && when.UnixMilli() < c.times[count]:
		return c.versions[count-1] + 1, nil // which may be in a gap
	}
	return c.versions[count], nil
}
