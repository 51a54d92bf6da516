package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/turn"
)

// keptSnapshots is how many older versions stay built, since a view asks for the same few again and again.
const keptSnapshots = 4

type table struct {
	name      string
	log       *log
	published atomic.Pointer[latest]
	closed    atomic.Bool

	// turn is the lock on all that follows.
	turn turn.Lock
	view
	// present ends at the latest version, unless that cannot be built. Past is the older range last asked for.
	present, past *timeline
	snapshots     []*source.Snapshot
	stamps        map[int64]stamp
	history       *source.History
}

// view is what the table knows from one listing of its log.
type view struct {
	listing *listing
	version int64 // the latest
	// notices are true of every answer about the latest version.
	notices []string
	// faulty has the versions that failed to build for a reason that a survey does not see.
	faulty []segment
	clock  *clock
	survey *survey
}

// latest is the outcome of loading the latest version.
type latest struct {
	version  int64
	snapshot *source.Snapshot
	err      error
	// The newest file of the log and its time, by which Refresh notices a table made anew.
	witness     string
	witnessTime int64
}

var _ source.Versioned = (*table)(nil)

func (t *table) lock(ctx context.Context) error {
	if err := t.turn.Take(ctx); err != nil {
		return err
	}
	if t.closed.Load() {
		t.unlock()
		return fmt.Errorf("%s: the table was closed", t.name)
	}
	return nil
}

func (t *table) unlock() {
	t.turn.Give()
	if t.closed.Load() {
		t.Close()
	}
}

// Close does not wait: if the table is busy, the work in hand releases the memory when it ends.
func (t *table) Close() {
	t.closed.Store(true)
	select {
	case t.turn <- struct{}{}:
		t.forget()
		t.turn.Give()
	default:
	}
}

func (t *table) forget() {
	t.present.close()
	t.past.close()
	t.survey.close()
	t.present, t.past, t.snapshots, t.history, t.clock, t.survey = nil, nil, nil, nil, nil, nil
	clear(t.stamps)
}

func (t *table) Snapshot(context.Context) (*source.Snapshot, error) { return t.Preview() }

func (t *table) Preview() (*source.Snapshot, error) {
	l := t.published.Load()
	return l.snapshot, l.err
}

func (t *table) load(ctx context.Context, names []string) *latest {
	t.view = view{listing: newListing(names)}
	if err := t.dropUnfinished(ctx); err != nil {
		return &latest{err: err}
	}
	versions := t.listing.versions()
	if len(versions) == 0 {
		return &latest{err: fmt.Errorf("%s: %s holds no complete commit or checkpoint, so no version can be read", t.name, logFolder)}
	}
	t.version = versions[len(versions)-1]
	l := &latest{version: t.version, witness: t.listing.fileOf(t.version)}
	l.witnessTime, _ = t.log.modified(ctx, l.witness) // without it, Refresh reads the log anew
	err := t.catchUp(ctx)
	if err == nil {
		for _, damage := range t.listing.damage() {
			t.notices = append(t.notices, fmt.Sprintf("In %s, %s; the log was read without it.", t.name, damage))
		}
		l.snapshot, err = t.build(ctx, t.present, t.version)
	}
	if err != nil {
		l.err = t.refuseVersion(ctx, t.version, err)
		return l
	}
	l.snapshot.Notices = t.notices
	return l
}

// dropUnfinished leaves out a newest commit that a writer may still be busy with.
func (t *table) dropUnfinished(ctx context.Context) error {
	commits := t.listing.commits
	if len(commits) == 0 {
		return nil
	}
	newest := commits[len(commits)-1]
	unfinished, err := t.log.isUnfinished(ctx, newest)
	if err != nil {
		return t.named(err)
	}
	if unfinished {
		t.listing.commits = commits[:len(commits)-1]
		t.notices = append(t.notices, fmt.Sprintf("Commit %d of %s is incomplete and was left out; it may still be being written or copied.", newest, t.name))
	}
	return nil
}

// catchUp brings the present timeline to the latest version.
func (t *table) catchUp(ctx context.Context) error {
	if t.present.covers(t.version, t.version) {
		return nil
	}
	if t.present != nil && t.present.last < t.version && !t.present.isMostlyDead() {
		if err := t.extend(ctx, t.present, t.version); err == nil || isFatal(err) {
			return err
		}
	}
	line, err := t.replay(ctx, t.version, false)
	if err == nil {
		t.present.close()
		t.present = line
	}
	return err
}

// Refresh costs two file times when nothing is new. If it fails, the table stays at its version.
func (t *table) Refresh(ctx context.Context) error {
	if err := t.lock(ctx); err != nil {
		return err
	}
	defer t.unlock()
	t.history = nil // files may have been vacuumed without a commit
	old := t.published.Load()
	witnessTime, err := t.log.modified(ctx, old.witness)
	if isFatal(err) {
		return t.named(err)
	}
	same := err == nil && witnessTime == old.witnessTime
	if _, err := t.log.modified(ctx, commitName(t.version+1)); same && old.err == nil && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	names, err := t.log.folder.List(ctx, logFolder)
	if err != nil {
		return fmt.Errorf("%s/%s: %w", t.name, logFolder, err)
	}
	if !same {
		t.forget()
	}
	t.survey.close()
	t.survey = nil
	before := t.view
	loaded := t.load(ctx, names)
	if _, refused := errors.AsType[*refusal](loaded.err); loaded.err == nil || refused && old.err != nil {
		t.published.Store(loaded)
		return nil
	}
	t.survey.close()
	t.view = before
	return loaded.err
}

func (t *table) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	defer t.unlock()
	if !point.ByTime {
		return t.snapshot(ctx, point.Version)
	}
	version, notices, err := t.versionAt(ctx, point.Time)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.snapshot(ctx, version)
	if err != nil {
		return nil, err
	}
	noted, detail := *snapshot, *snapshot.Detail
	detail.Modified, detail.Clock = t.clock.of(version)
	noted.Detail, noted.Notices = &detail, slices.Concat(snapshot.Notices, notices)
	return &noted, nil
}

func (t *table) snapshot(ctx context.Context, version int64) (*source.Snapshot, error) {
	if err := t.checkRange(ctx, version); err != nil {
		return nil, err
	}
	if version == t.version {
		return t.Preview()
	}
	if at := slices.IndexFunc(t.snapshots, func(s *source.Snapshot) bool { return s.Detail.Version == version }); at >= 0 {
		return t.snapshots[at], nil
	}
	line, err := t.timeline(ctx, version, version)
	var snapshot *source.Snapshot
	if err == nil {
		snapshot, err = t.build(ctx, line, version)
	}
	if err != nil {
		return nil, t.refuseVersion(ctx, version, err)
	}
	t.snapshots = append(t.snapshots[max(len(t.snapshots)+1-keptSnapshots, 0):], snapshot)
	return snapshot, nil
}

func (t *table) build(ctx context.Context, line *timeline, version int64) (_ *source.Snapshot, err error) {
	state := line.state(version)
	if err := state.check(); err != nil {
		t.faulty = append(t.faulty, segment{version, version})
		return nil, err
	}
	m := state.metadata
	snapshot := &source.Snapshot{Schema: m.root.typ.Fields, Detail: state.detail(version)}
	snapshot.Files = make([]*source.DataFile, 0, len(line.live))
	snapshot.Detail.TracksRows = m.tracksRows()
	for i, f := range line.files {
		if i%1024 == 0 {
			if err := pace.Check(ctx); err != nil {
				return nil, err
			}
		}
		if f.born > version {
			break
		} else if f.died <= version {
			continue
		}
		view, err := m.dataFile(f, m, t.log.folder)
		if err != nil {
			t.faulty = append(t.faulty, segment{f.born, f.died - 1})
			return nil, err
		}
		snapshot.Files = append(snapshot.Files, view)
		snapshot.Detail.TracksRows = snapshot.Detail.TracksRows && view.Lineage != nil
	}
	snapshot.Detail.Modified, snapshot.Detail.Clock, err = t.timeOf(ctx, version)
	return snapshot, err
}
