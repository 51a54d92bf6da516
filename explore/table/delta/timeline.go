package delta

import (
	"cmp"
	"errors"
	"math"

	"lakeglass/explore/internal/memory"
)

const stillLive = math.MaxInt64

// state is what a version says about the table as a whole.
type state struct {
	metadata   *metadata
	protocol   *protocol
	clustering string
	// rows sums the files that state theirs, and uncounted counts the rest.
	rows, uncounted int64
}

func (s *state) take(a *actions) {
	if a.metadata != nil {
		s.metadata = a.metadata
	}
	if a.protocol != nil {
		s.protocol = a.protocol
	}
	if a.clustering != nil {
		s.clustering = *a.clustering
	}
}

func (s *state) count(f *file, sign int64) {
	if f.rows == unknown {
		s.uncounted += sign
	} else {
		s.rows += sign * f.liveRows()
	}
}

// check says why the version cannot be read. Without an error, the metadata is prepared.
func (s state) check() error {
	if s.protocol == nil {
		return errors.New("the log has no protocol action for it")
	}
	if err := s.protocol.check(); err != nil {
		return err
	}
	if s.metadata == nil {
		return errors.New("the log has no metaData action for it")
	}
	return s.metadata.prepare()
}

// step is what a commit did. Removed has the files as they were added, since a remove action may say little.
type step struct {
	version                    int64
	before, after              state
	added, removed, changeData []*file
	info                       commitInfo
}

// looseStep stands for a commit whose earlier state is gone, and so takes its remove actions at their word.
func looseStep(version int64, a *actions, after state) *step {
	s := &step{version: version, after: after, changeData: a.changeData, info: a.info}
	if a.metadata == nil {
		s.before = after
	}
	for _, f := range a.files {
		if f.removalChangesData = f.dataChange; f.isRemove {
			s.removed = append(s.removed, f)
		} else {
			s.added = append(s.added, f)
		}
	}
	return s
}

// timeline holds every version from first to last at once: each file knows
// when it came and went, so a version is a filter and a commit is a lookup.
type timeline struct {
	first, last int64
	base, now   state
	steps       []*step // of the versions after first
	files       []*file
	live        map[string]*file // by path
	// statsRoom is how many more bytes of statistics are kept. Files beyond that are judged by their footers.
	statsRoom int64
	// valueRoom is what is reserved for partition values beyond those that a file's own memory covers.
	valueRoom int64
	account   *memory.Account
}

// newTimeline keeps no column statistics if it is lean.
func newTimeline(budget *memory.Budget, lean bool) *timeline {
	t := &timeline{first: beforeFirst, last: beforeFirst, live: map[string]*file{}, account: budget.NewAccount()}
	if !lean {
		t.statsRoom = (budget.Limit() - budget.Reserved()) / 3
	}
	return t
}

// close, like covers, may be called on nil.
func (t *timeline) close() {
	if t != nil {
		t.account.Close()
	}
}

func (t *timeline) covers(first, last int64) bool {
	return t != nil && t.first <= first && last <= t.last
}

func (t *timeline) step(version int64) *step { return t.steps[version-t.first-1] }

func (t *timeline) state(version int64) state {
	if version == t.first {
		return t.base
	}
	return t.step(version).after
}

// commit adds the next version. After an error the timeline is as it was.
func (t *timeline) commit(a *actions) error {
	s, err := t.reconcile(t.last+1, a)
	if err == nil {
		t.steps = append(t.steps, s)
	}
	return err
}

// leap takes in part of a checkpoint, or a compacted file. No earlier version is known after it.
func (t *timeline) leap(version int64, a *actions) error {
	_, err := t.reconcile(version, a)
	if err == nil {
		t.first, t.base, t.steps = version, t.now, nil
	}
	return err
}

func (t *timeline) reconcile(version int64, a *actions) (*step, error) {
	for _, f := range a.files {
		if f.isRemove || int64(len(f.stats)) > t.statsRoom {
			f.stats = ""
		}
		t.statsRoom -= int64(len(f.stats))
	}
	valueRoom := t.valueRoom
	if m := cmp.Or(a.metadata, t.now.metadata); m != nil {
		valueRoom = max(valueRoom, int64(len(t.files)+len(a.files))*m.valueBytes())
	}
	if err := t.account.Reserve(a.memory() + valueRoom - t.valueRoom); err != nil {
		return nil, err
	}
	t.valueRoom = valueRoom
	if cap(t.files) == 0 && len(a.files) > 0 {
		room := min(max(a.expected, len(a.files)), int(t.account.Budget().Limit()/1024))
		t.files, t.live = make([]*file, 0, room), make(map[string]*file, room)
	}
	s := &step{version: version, before: t.now, added: make([]*file, 0, len(a.files)), changeData: a.changeData, info: a.info}
	t.now.take(a)
	for _, f := range a.files {
		// An add replaces whatever has its path; a remove must name the deletion vector too.
		if old := t.live[f.path]; old != nil && (!f.isRemove || old.deletes.id() == f.deletes.id()) {
			old.died, old.removalChangesData = version, f.dataChange
			s.removed = append(s.removed, old)
			t.now.count(old, -1)
			delete(t.live, f.path)
		}
		if f.isRemove {
			t.account.Release(f.memory())
			continue
		}
		f.born, f.died = version, stillLive
		t.files, t.live[f.path], s.added = append(t.files, f), f, append(s.added, f)
		t.now.count(f, 1)
	}
	t.last, s.after = version, t.now
	return s, nil
}

// isMostlyDead reports whether starting again from a checkpoint could free much memory.
func (t *timeline) isMostlyDead() bool { return len(t.files) > 2*len(t.live)+50_000 }
