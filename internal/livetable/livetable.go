// Package livetable keeps a table open on a server, and up to date with its folder.
package livetable

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/explore"
	"lakeglass/internal/turn"
)

// Table is opened when it is first refreshed.
type Table struct {
	Name, Location string
	// HasHistory is set where the location may also be plain files. It fails if there is nothing there.
	HasHistory func(context.Context) (bool, error)

	session *explore.Session
	// turn is held while the table is opened or refreshed.
	turn turn.Lock
	open bool
}

// New takes an absolute path or a URL.
func New(session *explore.Session, name, location string) *Table {
	return &Table{Name: name, Location: location, session: session, turn: turn.New()}
}

// Refresh opens the table anew if its log no longer continues the one that was read.
func (t *Table) Refresh(ctx context.Context) error {
	if err := t.turn.Take(ctx); err != nil {
		return err
	}
	defer t.turn.Give()
	if t.open {
		if _, err := t.session.Refresh(ctx, t.Name); err == nil || ctx.Err() != nil {
			return err
		}
		if err := t.session.CloseTable(t.Name); err != nil {
			return err
		}
	}
	_, err := t.session.Open(ctx, t.Name, t.Location)
	if t.open = err == nil; err != nil {
		return errors.New(t.LessLocation(err.Error()))
	}
	return nil
}

// LessLocation keeps where the table lies on this machine out of a message.
func (t *Table) LessLocation(message string) string {
	folders := []string{t.Location}
	if resolved, err := filepath.EvalSymlinks(t.Location); err == nil {
		folders = append(folders, resolved)
	}
	// The longer first, since one may contain the other.
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	for _, folder := range folders {
		message = strings.NewReplacer(folder, t.Name, filepath.ToSlash(folder), t.Name).Replace(message)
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
