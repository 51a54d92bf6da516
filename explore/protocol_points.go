package explore

import (
	"context"
	"fmt"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// How the page names a point in a history. What follows is a version, milliseconds since 1970, or an id or name.
const (
	pointByNumber = iota
	pointByTime
	pointByText
)

func readPoint(r *wire.Reader) source.Point {
	switch r.Int() {
	case pointByTime:
		return source.Point{ByTime: true, Time: time.UnixMilli(r.Int64()).UTC()}
	case pointByText:
		return source.Point{Ref: r.Text()}
	}
	return source.Point{Version: r.Int64()}
}

func (p *pageServer) tableAt(ctx context.Context, name string, point source.Point, reply *jsonWriter) error {
	t, err := p.session.reach(ctx, name, false)
	if err != nil {
		return err
	}
	versioned, ok := t.table.(source.Versioned)
	_, branching := t.table.(source.Branching)
	switch {
	case !ok:
		return fmt.Errorf("%s is made of plain files, and has no versions", name)
	case point.Ref != "" && !branching:
		return fmt.Errorf("%s has no version %s", name, point.Ref)
	}
	snapshot, err := versioned.At(ctx, point)
	if err == nil && branching {
		snapshot, err = asThePageReads(ctx, versioned, snapshot.Detail.Version)
	}
	if err == nil {
		reply.begin().boolean("versioned", true).boolean("branching", branching).snapshot(name, snapshot).end()
	}
	return err
}

// asThePageReads is for tables whose columns can change without a commit. The page
// reads the latest version by the table's name alone, and any other by its id.
func asThePageReads(ctx context.Context, table source.Versioned, version int64) (*source.Snapshot, error) {
	if latest, err := table.Snapshot(ctx); err == nil && latest.Detail.Version == version {
		return latest, nil
	}
	snapshot, err := table.At(ctx, source.Point{Version: version})
	if err != nil || snapshot.List == nil {
		return snapshot, err
	}
	return snapshot.List(ctx, source.Hint{})
}
