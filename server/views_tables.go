package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/explore"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/tablename"
	"lakeglass/web/views"
)

// A viewedTable is a source as the views see it. It is opened when it is first asked for.
type viewedTable struct {
	name, location string
	session        *explore.Session
	// turn is held while the table is opened or refreshed. Unlike a mutex, a request can give up on it.
	turn chan struct{}
	open bool
}

// viewedTables names the sources as the page's engine does, without reading them.
func viewedTables(session *explore.Session, sources []string) (tables []*viewedTable, err error) {
	for _, source := range sources {
		location, err := filepath.Abs(source)
		if err != nil {
			return nil, err
		}
		base := filepath.Base(location)
		if _, err := os.Stat(location); err != nil {
			glob, err := localfiles.List(source)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			}
			base = glob.Name
		}
		name := tablename.Free(base, tables, func(t *viewedTable) string { return t.name })
		tables = append(tables, &viewedTable{name: name, location: location, session: session, turn: make(chan struct{}, 1)})
	}
	return tables, nil
}

func (t *viewedTable) view(ctx context.Context, route string) views.View {
	if _, err := os.Stat(t.location); err != nil && !strings.ContainsAny(t.location, "*?[") {
		return views.Unreadable(t.name, localfiles.Cause(err))
	}
	if !hasLog(t.location) {
		return views.NoHistory(t.name)
	}
	if err := t.refresh(ctx); err != nil {
		return views.Unreadable(t.name, errors.New(t.lessLocation(err.Error())))
	}
	return views.Load(ctx, route, views.OnServer, func(ctx context.Context, statement string) (views.Result, error) {
		result, err := queryAll(ctx, t.session, statement)
		if err != nil {
			return views.Result{}, errors.New(t.lessLocation(err.Error()))
		}
		for i, notice := range result.Notices {
			result.Notices[i] = t.lessLocation(notice)
		}
		return result, nil
	})
}

// refresh opens the table anew if its log no longer continues the one that was read.
func (t *viewedTable) refresh(ctx context.Context) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if t.open {
		if _, err := t.session.Refresh(ctx, t.name); err == nil || ctx.Err() != nil {
			return err
		}
		if err := t.session.CloseTable(t.name); err != nil {
			return err
		}
	}
	_, err := t.session.Open(ctx, t.name, t.location)
	t.open = err == nil
	return err
}

// lessLocation keeps where the table lies on this machine out of a message.
func (t *viewedTable) lessLocation(message string) string {
	folders := []string{t.location}
	if resolved, err := filepath.EvalSymlinks(t.location); err == nil {
		folders = append(folders, resolved)
	}
	// The longer first, since one may contain the other.
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	for _, folder := range folders {
		message = strings.NewReplacer(folder, t.name, filepath.ToSlash(folder), t.name).Replace(message)
	}
	// A log may name a file anywhere. Errors have the form "place: cause".
	parts := strings.Split(message, ": ")
	for i, part := range parts[:len(parts)-1] {
		if filepath.IsAbs(part) || strings.HasPrefix(part, "file:") {
			parts[i] = "…/" + filepath.Base(part)
		}
	}
	return strings.Join(parts, ": ")
}

func queryAll(ctx context.Context, session *explore.Session, statement string) (all views.Result, err error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return all, err
	}
	defer result.Close()
	for _, column := range result.Columns() {
		all.Columns = append(all.Columns, views.Column{Name: column.Name, Type: column.Type})
	}
	var text []byte
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return all, err
		}
		for row := range batch.Len() {
			cells := make([]views.Cell, len(all.Columns))
			for column := range cells {
				if batch.IsNull(row, column) {
					cells[column].Null = true
				} else if text, err = batch.AppendText(text[:0], row, column); err != nil {
					return all, err
				} else {
					cells[column].Text = string(text)
				}
			}
			all.Rows = append(all.Rows, cells)
		}
	}
	all.Notices = result.Notices()
	return all, nil
}
