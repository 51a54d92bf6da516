package delta

import (
	"context"
	"fmt"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// check asks for the provider's version before anything kept is used, which also shows that the table is still shared.
func (t *resolvedTable) check(ctx context.Context) (newest int64, err error) {
	t.mutex.Lock()
	newest, fresh := t.newest, time.Since(t.checked) < checkLife
	t.mutex.Unlock()
	if fresh {
		return newest, nil
	}
	sections, err := t.ask(ctx, "version")
	if err != nil {
		return 0, err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.newest, t.checked = sections[0].version, time.Now()
	return t.newest, nil
}

func (t *resolvedTable) Outline(ctx context.Context) (*source.Snapshot, error) {
	head, err := t.latest(ctx)
	if err != nil {
		return nil, err
	}
	newest, err := t.check(ctx)
	if err != nil {
		return nil, err
	}
	outline, err := t.outline(ctx, head)
	if err != nil || newest == outline.Detail.Version {
		return outline, err
	}
	noted := *outline
	noted.Notices = []string{fmt.Sprintf("This is version %d of %s. Its provider now has version %d; refresh the table to read that.", head.version, t.folder.Name(), newest)}
	return &noted, nil
}

func (t *resolvedTable) outline(ctx context.Context, head *section) (*source.Snapshot, error) {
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
