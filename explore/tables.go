package explore

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/tablename"
)

// Table describes an open table.
type Table struct {
	Name    string
	Columns []Column
	Files   int
	// Rows is -1 if the table's log does not state it; count(*) then does.
	Rows  int64
	Bytes int64
	// Format is "delta" for a table with versions, and Version is then the latest. It is empty for plain files.
	Format  string
	Version int64
	// Fault says why the latest version cannot be read, in a table that has older ones that can. Only Name is then known.
	Fault error
	// Skipped lists what a folder holds that is no part of the table.
	Skipped []SkippedFile
}

// SkippedFile is a file that was passed over, or a hidden folder with a trailing slash.
type SkippedFile struct {
	Path   string
	Reason string
}

func describe(name string, snapshot *source.Snapshot) Table {
	t := Table{Name: name, Files: len(snapshot.Files), Rows: snapshot.Rows(), Bytes: snapshot.Bytes()}
	if snapshot.Detail != nil {
		t.Format, t.Version = snapshot.Detail.Format, snapshot.Detail.Version
	}
	for _, field := range snapshot.Schema {
		t.Columns = append(t.Columns, newColumn(field.Name, field.Type))
	}
	for _, skipped := range snapshot.Skipped {
		t.Skipped = append(t.Skipped, SkippedFile(skipped))
	}
	return t
}

type openTable struct {
	name    string
	listing source.Listing // has only a name if there is a folder
	folder  source.Folder  // of a logged table
	table   source.Table
	opener  *scan.Opener
	// notice is true of every answer from the table.
	notice string
}

func (s *Session) openLocation(ctx context.Context, name string, store source.Store, location string) (*openTable, error) {
	if folders, ok := store.(source.FolderStore); ok {
		folder, err := folders.Folder(ctx, location)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", location, err)
		}
		if folder != nil {
			if t, err := s.openFolder(ctx, name, folder); t != nil || err != nil {
				return t, err
			}
		}
	}
	listing, err := store.List(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return s.openListing(ctx, name, listing)
}

// openFolder returns nil and no error if the folder has no log that a connector knows.
func (s *Session) openFolder(ctx context.Context, name string, folder source.Folder) (_ *openTable, err error) {
	t := &openTable{name: name, listing: source.Listing{Name: folder.Name()}, folder: folder, opener: &scan.Opener{Env: s.env}}
	for _, kind := range s.logged {
		if t.table, err = kind.OpenFolder(ctx, folder, t.opener); err != nil {
			return nil, err
		}
		if t.table != nil {
			return s.register(t)
		}
	}
	return nil, nil
}

// openListing returns as soon as the table has some rows to show.
func (s *Session) openListing(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	at := slices.IndexFunc(s.kinds, func(kind source.TableKind) bool { return kind.Handles(listing) })
	if at < 0 {
		return nil, fmt.Errorf("%s: no table connector reads this", listing.Name)
	}
	t := &openTable{name: name, listing: listing, opener: &scan.Opener{Env: s.env}, notice: s.enclosure(ctx, listing)}
	var err error
	if t.table, err = s.kinds[at].Open(ctx, listing, t.opener); err != nil {
		return nil, err
	}
	return s.register(t)
}

// enclosure warns of plain files that lie inside a logged table, since only its log knows which of their rows count.
func (s *Session) enclosure(ctx context.Context, listing source.Listing) string {
	for _, store := range s.env.Stores {
		nested, ok := store.(source.NestedStore)
		if !ok || len(listing.Entries) == 0 || listing.Entries[0].Object.Store != store.Name() {
			continue
		}
		for _, folder := range nested.Around(ctx, listing.Entries[0].Object) {
			if at := slices.IndexFunc(s.logged, func(kind source.LoggedKind) bool { return kind.Marks(ctx, folder) }); at >= 0 {
				return fmt.Sprintf("These files lie inside the %s table %s. Read without its log, they include deleted and replaced rows; open the table's folder instead.",
					s.logged[at].Name(), folder.Name())
			}
		}
	}
	return ""
}

// register closes the table if it cannot be added.
func (s *Session) register(t *openTable) (*openTable, error) {
	if err := s.add(t); err != nil {
		t.table.Close()
		return nil, err
	}
	return t, nil
}

func (s *Session) add(t *openTable) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.results == nil {
		return errSessionClosed
	}
	if t.name == "" {
		t.name = tablename.Free(t.listing.Name, s.tables, func(t *openTable) string { return t.name })
	} else if s.find(t.name) != nil {
		return fmt.Errorf("a table named %q is already open", t.name)
	}
	s.tables = append(s.tables, t)
	return nil
}

func (s *Session) find(name string) *openTable {
	for _, t := range s.tables {
		if t.name == name {
			return t
		}
	}
	return nil
}
