package delta

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

const (
	providerClock = "provider"
	// One action in the page makes several statements, which share a check of the version.
	checkLife = time.Second
)

// resolvedTable is a shared table: whoever holds the credentials answers questions about it with Delta actions.
// It asks nothing until it is first used. Package internal/resolver is the other side.
type resolvedTable struct {
	folder source.ResolvedFolder
	budget *memory.Budget

	mutex sync.Mutex
	// head is the latest version, without files.
	head *section
	// newest is the provider's latest version, as of checked.
	newest  int64
	checked time.Time
	kept    []keptSnapshot // least recently built first
	history *source.History
}

type keptSnapshot struct {
	*source.Snapshot
	account *memory.Account
}

var (
	_ source.Versioned = (*resolvedTable)(nil)
	_ source.Outlined  = (*resolvedTable)(nil)
)

func (t *resolvedTable) latest(ctx context.Context) (*section, error) {
	t.mutex.Lock()
	head := t.head
	t.mutex.Unlock()
	if head != nil {
		return head, nil
	}
	head, err := t.askState(ctx, "outline")
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.head == nil {
		t.head, t.newest, t.checked = head, head.version, time.Now()
	}
	return t.head, nil
}

func (t *resolvedTable) Refresh(ctx context.Context) error {
	head, err := t.askState(ctx, "outline")
	if err == nil {
		t.moveTo(head)
	}
	return err
}

// moveTo forgets all that is kept even if the version is the same: a shared view changes without a new one.
func (t *resolvedTable) moveTo(head *section) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, old := range t.kept {
		old.account.Close()
	}
	if t.head, t.kept, t.history = head, nil, nil; head != nil {
		t.newest, t.checked = head.version, time.Now()
	}
}

func (t *resolvedTable) Close() { t.moveTo(nil) }

func (t *resolvedTable) find(version int64) *source.Snapshot {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if at := slices.IndexFunc(t.kept, func(k keptSnapshot) bool { return k.Detail.Version == version }); at >= 0 {
		return t.kept[at].Snapshot
	}
	return nil
}

// keep builds a whole version, and makes room for it by dropping an earlier one.
func (t *resolvedTable) keep(ctx context.Context, s *section) (*source.Snapshot, error) {
	account := t.budget.NewAccount()
	err := account.Reserve(s.memory() + int64(len(s.files))*s.state.metadata.valueBytes())
	var snapshot *source.Snapshot
	if err == nil {
		snapshot, err = t.build(ctx, s)
	}
	if err != nil {
		account.Close()
		return nil, t.named(err)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.kept = append(t.kept, keptSnapshot{snapshot, account}); len(t.kept) > keptSnapshots {
		oldest := 0
		if t.head != nil && t.kept[0].Detail.Version == t.head.version {
			oldest = 1
		}
		t.kept[oldest].account.Close()
		t.kept = slices.Delete(t.kept, oldest, oldest+1)
	}
	return snapshot, nil
}

func (t *resolvedTable) build(ctx context.Context, s *section) (_ *source.Snapshot, err error) {
	m := s.state.metadata
	snapshot := &source.Snapshot{Schema: m.root.typ.Fields, Detail: s.state.detail(s.version)}
	snapshot.Detail.Modified, snapshot.Detail.Clock = s.time(), providerClock
	snapshot.Files, _, err = viewsOf(ctx, t.folder, m, m, s.files, func(*file) bool { return true })
	snapshot.Detail.TracksRows = m.tracksRows() && !slices.ContainsFunc(snapshot.Files, untracked)
	return snapshot, err
}

func (t *resolvedTable) Snapshot(ctx context.Context) (*source.Snapshot, error) {
	head, err := t.latest(ctx)
	if err != nil {
		return nil, err
	}
	if snapshot := t.find(head.version); snapshot != nil {
		return snapshot, nil
	}
	s, err := t.askState(ctx, "latest", head.version)
	if err != nil {
		return nil, err
	}
	if s.version != head.version {
		t.moveTo(&section{actions: &actions{info: s.info}, state: s.state, version: s.version})
	}
	return t.keep(ctx, s)
}

func (t *resolvedTable) Preview() (*source.Snapshot, error) {
	t.mutex.Lock()
	head := t.head
	t.mutex.Unlock()
	if head != nil {
		if snapshot := t.find(head.version); snapshot != nil {
			return snapshot, nil
		}
	}
	return nil, t.named(errors.New("it has not been read yet"))
}

func (t *resolvedTable) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	if snapshot := t.find(point.Version); snapshot != nil && !point.ByTime {
		_, err := t.check(ctx)
		return snapshot, err
	}
	s, err := t.askState(ctx, "at", spellPoint(point))
	if err != nil {
		return nil, err
	}
	snapshot := t.find(s.version)
	if snapshot == nil {
		if snapshot, err = t.keep(ctx, s); err != nil {
			return nil, err
		}
	}
	noted := *snapshot
	noted.Notices = s.notices()
	return &noted, nil
}

func (t *resolvedTable) Readable(context.Context) (string, error) {
	return "the provider may have run VACUUM, which deletes the files that only older versions and their changes need", nil
}
