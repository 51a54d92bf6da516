package delta

import (
	"cmp"
	"context"
	"slices"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Why a version cannot be read.
const (
	logCleaned   = "log cleaned up"
	logGap       = "gap in the log"
	logDamaged   = "damaged log"
	unsupported  = "unsupported"
	vacuumed     = "vacuumed"
	filesMissing = "files missing"
)

// survey is what a pass over the whole log learns of each version.
type survey struct {
	records []record // ascending
	needs   []need
	account *memory.Account
	// thorough says that the latest version's files are looked for too.
	thorough bool
	// unseen is why the last search could not look for some file in the table's folder.
	unseen error
}

// record lacks what the clock and the data files would add.
type record struct {
	source.Commit
	info commitInfo
}

// need says that the versions from first to last read a file.
type need struct {
	path        string
	first, last int64
}

func (s *survey) close() {
	if s != nil {
		s.account.Close()
	}
}

func (s *survey) find(version int64) (int, bool) {
	return slices.BinarySearchFunc(s.records, version, func(r record, version int64) int { return cmp.Compare(r.Version, version) })
}

// readSurvey sets t.survey. It reads only the part of the log that the present timeline lacks.
func (t *table) readSurvey(ctx context.Context) error {
	if t.survey != nil {
		return nil
	}
	s := &survey{account: t.log.files.Budget().NewAccount()}
	versions, covered := t.listing.versions(), t.present.covers(t.version, t.version)
	split := len(versions)
	if covered {
		split, _ = slices.BinarySearch(versions, t.present.first+1)
	}
	err := t.surveyEarlier(ctx, s, versions[:split])
	for i := split; i < len(versions) && err == nil; i++ {
		err = cmp.Or(s.add(recordOf(t.present.step(versions[i]))), pace.Check(ctx))
	}
	if covered && err == nil {
		err = s.addNeeds(t.present, t.version)
	}
	if err != nil {
		s.close()
		return err
	}
	t.survey = s
	return nil
}

func (t *table) surveyEarlier(ctx context.Context, s *survey, versions []int64) error {
	var line *timeline
	defer func() { line.close() }()
	segments, broken := make([]segment, len(versions)), logCleaned
	for i, version := range versions {
		segments[i] = segment{version, version}
	}
	finish := func() error {
		if line == nil {
			return nil
		}
		defer func() { line.close(); line = nil }()
		// A file that outlives the timeline is taken up again by the next, if the two meet.
		return s.addNeeds(line, line.last)
	}
	err := t.log.each(ctx, segments, func(at segment, a *actions, damage error) (err error) {
		version := at.last
		if version == 0 && damage == nil {
			line = newTimeline(t.log.files.Budget(), true)
		}
		if line != nil && line.last == version-1 && damage == nil {
			if err := line.commit(a); err != nil {
				return err
			}
			return s.add(recordOf(line.step(version)))
		}
		if damage != nil && t.listing.hasCommit(version) {
			broken = logDamaged
		} else if line != nil {
			broken = logGap
		}
		if err := finish(); err != nil {
			return err
		}
		var after state
		if t.present.covers(version, version) {
			after = t.present.base
		} else if t.listing.startsAt(version) {
			if line, err = t.replay(ctx, version, true); isFatal(err) {
				return err
			} else if err == nil {
				after = line.now
			}
		}
		return s.add(looseRecord(version, a, damage, after, broken))
	})
	return cmp.Or(err, finish())
}

// looseRecord describes a version that does not follow from the one before. After is empty if it cannot be built at all.
func looseRecord(version int64, a *actions, damage error, after state, broken string) record {
	r := record{Commit: source.Commit{Version: version, FilesAdded: unknown, FilesRemoved: unknown, RowsAdded: unknown, RowsRemoved: unknown}}
	if damage == nil {
		r = recordOf(looseStep(version, a, after))
	}
	if r.Rows, r.Unreadable = after.total(), after.unreadable(); after == (state{}) {
		r.Rows, r.Unreadable = unknown, broken
	}
	return r
}

func (s state) total() int64 {
	if s.uncounted > 0 {
		return unknown
	}
	return s.rows
}

func (s state) unreadable() string {
	switch {
	case s.check() == nil:
		return ""
	case s.protocol == nil || s.metadata == nil:
		return logDamaged
	}
	return unsupported
}

func recordOf(s *step) record {
	r := record{info: s.info, Commit: source.Commit{Version: s.version, Rows: s.after.total(), Unreadable: s.after.unreadable()}}
	if before, after := s.before.metadata, s.after.metadata; before != nil && before != after && before.prepare() == nil && after.prepare() == nil {
		r.SchemaChanged = !vector.EqualFields(before.root.typ.Fields, after.root.typ.Fields)
	}
	gone := make(map[string]*file, len(s.removed))
	for _, f := range s.removed {
		gone[f.path], r.DataChange = f, r.DataChange || f.removalChangesData
	}
	for _, f := range s.added {
		r.DataChange = r.DataChange || f.dataChange
		if old := gone[f.path]; old == nil {
			r.FilesAdded, r.RowsAdded = r.FilesAdded+1, sum(r.RowsAdded, f.liveRows())
		} else {
			deleted := f.deletedRows() - old.deletedRows()
			r.RowsAdded, r.RowsRemoved = sum(r.RowsAdded, max(-deleted, 0)), sum(r.RowsRemoved, max(deleted, 0))
			delete(gone, f.path)
		}
	}
	for _, f := range gone {
		r.FilesRemoved, r.RowsRemoved = r.FilesRemoved+1, sum(r.RowsRemoved, f.liveRows())
	}
	return r
}

func sum(a, b int64) int64 {
	if a == unknown || b == unknown {
		return unknown
	}
	return a + b
}

// add reserves for the record's place in a History too.
func (s *survey) add(r record) error {
	s.records = append(s.records, r)
	return s.account.Reserve(int64(600 + 3*len(r.info.text)))
}

func (s *survey) addNeeds(line *timeline, last int64) error {
	size := 0
	for _, f := range line.files {
		n := need{f.path, max(f.born, line.first), min(f.died-1, last)}
		if n.first > n.last {
			continue
		}
		s.needs, size = append(s.needs, n), size+64+len(n.path)
		if f.deletes != nil {
			if n.path, _ = f.deletes.path(); n.path != "" {
				s.needs, size = append(s.needs, n), size+64+len(n.path)
			}
		}
	}
	return s.account.Reserve(int64(size))
}
