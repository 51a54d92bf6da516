package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const providerClock = "provider"

// resolvedTable is a shared table: whoever holds the credentials answers questions about it with Delta actions.
// It asks nothing until it is first used. Package internal/resolver is the other side.
type resolvedTable struct {
	folder source.ResolvedFolder
	budget *memory.Budget

	mutex sync.Mutex
	// head is the latest version, without files.
	head    *section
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

// A section is one commit of an answer. Its commitInfo has what the actions do not say.
type section struct {
	*actions
	// state is that after this section and all before it.
	state   state
	version int64
}

func (s *section) number(key string) int64 {
	if n, err := strconv.ParseInt(s.info.get(key), 10, 64); err == nil {
		return n
	}
	return unknown
}

func (s *section) time() time.Time {
	if s.info.timestamp == 0 {
		return time.Time{}
	}
	return time.UnixMilli(s.info.timestamp).UTC()
}

func (s *section) notices() []string { return newScanner(s.info.get("notices")).strings() }

func (t *resolvedTable) named(err error) error { return named(t.folder.Name(), err) }

// ask returns at least one section.
func (t *resolvedTable) ask(ctx context.Context, question ...any) (sections []*section, err error) {
	answer, err := t.folder.Ask(ctx, strings.TrimSpace(fmt.Sprintln(question...)))
	if err != nil {
		return nil, t.named(err)
	}
	var now state
	for text := range strings.SplitSeq(answer, "\x1e") {
		a, err := parseActions(ctx, text, false)
		if err != nil {
			return nil, t.named(fmt.Errorf("the provider's answer is damaged: %w", err))
		}
		now.take(a)
		s := &section{actions: a, state: now}
		s.version, sections = s.number("version"), append(sections, s)
	}
	return sections, nil
}

// askState is for the questions that one version answers.
func (t *resolvedTable) askState(ctx context.Context, question ...any) (*section, error) {
	sections, err := t.ask(ctx, question...)
	if err != nil {
		return nil, err
	}
	s := sections[0]
	if err := s.state.check(); err != nil {
		return nil, t.named(fmt.Errorf("version %d cannot be read: %w", s.version, err))
	}
	return s, nil
}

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
		t.head = head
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
	t.head, t.kept, t.history = head, nil, nil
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
	err := account.Reserve(s.memory())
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

func (t *resolvedTable) Outline(ctx context.Context) (*source.Snapshot, error) {
	head, err := t.latest(ctx)
	if err != nil {
		return nil, err
	}
	m := head.state.metadata
	if t.find(head.version) != nil {
		return t.Snapshot(ctx)
	}
	outline := &source.Snapshot{Schema: m.root.typ.Fields, Detail: head.state.detail(head.version), Unlisted: int(max(head.number("files"), 0))}
	outline.Detail.TracksRows = m.tracksRows()
	outline.List = func(ctx context.Context, hint source.Hint) (*source.Snapshot, error) {
		snapshot, err := t.list(ctx, head, hint)
		if err == nil && (snapshot.Detail.Version != head.version || !vector.EqualFields(snapshot.Schema, outline.Schema) || snapshot.Detail.TracksRows != outline.Detail.TracksRows) {
			if _, err = t.Snapshot(ctx); err == nil {
				err = &source.MovedError{Table: t.folder.Name()}
			}
		}
		return snapshot, err
	}
	return outline, nil
}

// list returns the whole table if the hint is of no use to a provider.
func (t *resolvedTable) list(ctx context.Context, head *section, hint source.Hint) (*source.Snapshot, error) {
	predicate := head.state.metadata.predicateOf(hint)
	if predicate == "" && hint.Limit == 0 {
		return t.Snapshot(ctx)
	}
	s, err := t.askState(ctx, "hinted", head.version, hint.Limit, predicate)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.build(ctx, s)
	if err != nil {
		return nil, t.named(err)
	}
	// A provider that counts deleted rows stops too soon.
	if rows := snapshot.Rows(); rows != unknown && rows < hint.Limit && s.number("files") != int64(len(s.files)) {
		return t.Snapshot(ctx)
	}
	snapshot.Unlisted = max(int(s.number("files"))-len(s.files), 0)
	return snapshot, nil
}

func spellPoint(point source.Point) string {
	text := "v" + strconv.FormatInt(point.Version, 10)
	if point.ByTime {
		text = "t" + strconv.FormatInt(point.Time.UnixMicro(), 10)
	}
	if point.Exclusive {
		return text + "x"
	}
	return text
}

func (t *resolvedTable) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	if snapshot := t.find(point.Version); snapshot != nil && !point.ByTime {
		return snapshot, nil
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
