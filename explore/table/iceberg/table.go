package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

type table struct {
	home
	cache *cache
	state atomic.Pointer[state]

	// mu is the lock on what follows, and on changing the state.
	mu      sync.Mutex
	account *memory.Account // for the state's metadata
	closed  bool
}

// state is the table as one metadata file describes it. It does not change.
type state struct {
	home
	*metadata
	cache    *cache
	paths    *paths
	unsigned unsignedIDs
	// witness is the metadata files that there were, by which Refresh notices a change.
	witness string

	latest *source.Snapshot
	fault  error
}

var _ source.Branching = (*table)(nil)

func (*table) Branching() {}

func (t *table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed = true; t.account != nil {
		t.account.Close()
	}
	t.cache.close()
}

func (t *table) Snapshot(context.Context) (*source.Snapshot, error) { return t.Preview() }

func (t *table) Preview() (*source.Snapshot, error) {
	st := t.state.Load()
	return st.latest, st.fault
}

// Refresh costs a listing and a file's time when nothing is new. If it fails, the table stays as it is.
func (t *table) Refresh(ctx context.Context) error {
	old := t.state.Load()
	witness, read, err := t.look(ctx)
	if err != nil || old != nil && old.witness == witness && old.fault == nil {
		return err
	}
	m, err := read()
	if err != nil {
		return err
	}
	if old != nil && (old.UUID != m.UUID || old.Location != m.Location) {
		t.cache.forget()
	}
	st := &state{home: t.home, metadata: m, cache: t.cache, paths: newPaths(t.home, m), unsigned: m.unsignedIDs(), witness: witness}
	st.latest, st.fault = st.outline(ctx, m.current, m.schemaOf(nil))
	if isPassing(ctx, st.fault) || st.fault != nil && old != nil && old.fault == nil {
		return errors.Join(st.fault, ctx.Err())
	}
	return t.publish(old, st)
}

// look returns something that changes when the table does, and how to read its metadata.
func (t *table) look(ctx context.Context) (witness string, read func() (*metadata, error), err error) {
	if pinned, ok := t.folder.(source.Pinned); ok {
		return pinned.Path, func() (*metadata, error) { return t.readMetadata(ctx, pinned.Path) }, nil
	}
	names, err := metadataNames(ctx, t.folder)
	if err == nil && len(names) == 0 {
		err = errors.New("it has no metadata file")
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s/%s: %w", t.name, metadataFolder, err)
	}
	newest := leaders(names)
	modified, _ := t.folder.Modified(ctx, metadataFolder+"/"+newest[0]) // without it, the file is read anew
	return fmt.Sprint(len(names), newest, modified.UnixNano()), func() (*metadata, error) { return t.newest(ctx, names, 0) }, nil
}

func (t *table) publish(old, st *state) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || t.state.Load() != old {
		return nil
	}
	if t.account == nil {
		t.account = t.files.Budget().NewAccount()
	}
	if err := t.account.Hold(st.size); err != nil {
		return st.named(err)
	}
	t.state.Store(st)
	return nil
}

// isPassing tells an error of this attempt from one of the table. Nothing may be concluded from it.
func isPassing(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, source.ErrUndelivered)
}

func (st *state) named(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	} else if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; %s", st.home.name, err, whyMissing)
	}
	return fmt.Errorf("%s: %w", st.home.name, err)
}

func (st *state) view(s *schema) (*view, error) {
	return cached(st.cache, s, func() (*view, int64, error) {
		v, err := st.newView(s)
		return v, 16 * int64(len(s.Fields)), err
	})
}

func (t *table) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	st := t.state.Load()
	s, under, err := st.resolve(point)
	if err != nil {
		return nil, st.named(err)
	}
	return st.outline(ctx, s, under)
}

// resolve also returns the schema to read by: as in Spark, the table's for a branch, and otherwise the snapshot's own.
func (st *state) resolve(point source.Point) (s *snapshot, under *schema, err error) {
	id, numbered := idOf(point)
	named, isRef := st.Refs[point.Ref]
	switch {
	case point.ByTime:
		if id, err = st.currentAt(point.Time); err != nil {
			return nil, nil, err
		}
	case numbered && (st.byID[id] != nil || !isRef):
	case !isRef:
		return nil, nil, st.noRef(point.Ref)
	case named.Type == "branch":
		id, under = int64(named.Snapshot), st.schemaOf(nil)
	default:
		id = int64(named.Snapshot)
	}
	if s = st.byID[id]; s == nil {
		return nil, nil, st.noSnapshot(id)
	} else if under == nil {
		under = st.schemaOf(s)
	}
	return s, under, nil
}

// idOf returns the id that a point spells, if it spells one.
func idOf(point source.Point) (id int64, ok bool) {
	if point.Ref == "" {
		return point.Version, !point.ByTime
	}
	id, err := parseID(point.Ref)
	return id, err == nil
}

// currentAt goes by when each snapshot became the current one, so that it follows rollbacks.
func (st *state) currentAt(at time.Time) (int64, error) {
	log := st.SnapshotLog
	if len(log) == 0 {
		for _, s := range st.ancestry(st.current) {
			log = append(log, loggedSnapshot{s.ID, s.Millis})
		}
	}
	for _, logged := range slices.Backward(log) {
		if logged.Millis <= at.UnixMilli() {
			return int64(logged.Snapshot), nil
		}
	}
	if len(log) == 0 {
		return 0, errors.New("it has no snapshot yet")
	}
	return 0, fmt.Errorf("it has no snapshot as old as %s: the table did not exist then, or that snapshot has expired; its history starts at %s",
		spellTime(at), spellTime(time.UnixMilli(log[0].Millis)))
}

func spellTime(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05.999Z") }

func (st *state) noSnapshot(id int64) error {
	if len(st.Snapshots) == 0 {
		return fmt.Errorf("it has no snapshot %d, nor any other", id)
	}
	cause := fmt.Sprintf("it has no snapshot %d: the id is wrong, or the snapshot has expired", id)
	if id != unknown && (slices.ContainsFunc(st.Snapshots, func(s *snapshot) bool { return s.parentID() == id }) ||
		slices.ContainsFunc(st.SnapshotLog, func(logged loggedSnapshot) bool { return int64(logged.Snapshot) == id })) {
		cause = fmt.Sprintf("snapshot %d has expired", id)
	}
	oldest := st.Snapshots[0]
	return fmt.Errorf("%s; the oldest that remains is %d, of %s, and DESCRIBE HISTORY lists them all", cause, oldest.id(), spellTime(oldest.time()))
}

func (st *state) noRef(name string) error {
	var names []string
	for _, named := range st.refs(nil) {
		names = append(names, fmt.Sprintf("%s %q", named.Value, named.Name))
	}
	if len(names) == 0 {
		return fmt.Errorf("it has no branch or tag %q, nor any other", name)
	} else if len(names) > 10 {
		names = append(names[:10], "more, which DESCRIBE HISTORY lists")
	}
	return fmt.Errorf("it has no branch or tag %q; it has %s", name, strings.Join(names, ", "))
}

// refs lists the branches and tags of a snapshot, or all of them for nil.
func (st *state) refs(s *snapshot) []source.Property {
	sorts := texts{}
	for name, named := range st.Refs {
		if s == nil || named.Snapshot == s.ID {
			sorts[name] = named.Type
		}
	}
	return source.Properties(sorts)
}

const whyMissing = "the folder may be an incomplete copy, or the file was deleted when snapshots expired or orphan files were removed"

func (*table) Readable(context.Context) (string, error) { return whyMissing, nil }
