package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/tablename"
)

// Table describes an open table.
type Table struct {
	Name    string
	Columns []Column
	// A shared table's files are listed only by the queries that need them. Until
	// one has needed all, Files is what its provider says, or 0, and Bytes is 0.
	Files int
	// Rows is -1 if that is so, or if the table's log does not state it; count(*) then does.
	// It is also -1 for a large text file, whose Columns are those of its first rows until a query has read it all.
	Rows  int64
	Bytes int64
	// Format is "delta" or "iceberg" for a table with versions, and Version is then the latest, or -1 before the first. It is empty for plain files.
	Format  string
	Version int64
	// ID tells a table with versions from one made anew in its place.
	ID string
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
	t := Table{Name: name, Files: len(snapshot.Files) + snapshot.Unlisted, Rows: snapshot.Rows(), Bytes: snapshot.Bytes()}
	if snapshot.Detail != nil {
		t.Format, t.Version, t.ID = snapshot.Detail.Format, snapshot.Detail.Version, snapshot.Detail.ID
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
	name string
	// qualified is the second name of a catalog's table. Both are empty for any other.
	catalog, qualified string
	kind               source.Connector
	listing            source.Listing // has only a name if there is a folder
	folder             source.Folder  // of a logged table
	table              source.Table
	opener             *scan.Opener
	// location is what Open was given. The page's tables have none.
	location string
	// others are the further tables of its workbook or zip.
	others []source.Part
	// notice is true of every answer from the table.
	notice atomic.Pointer[string]
	// closed is set by CloseTable. Open results may go on reading its files.
	closed atomic.Bool
}

// outline is as much of the latest version as describing the table takes.
func (t *openTable) outline(ctx context.Context) (*source.Snapshot, error) {
	if outlined, ok := t.table.(source.Outlined); ok {
		return outlined.Outline(ctx)
	} else if textual, ok := t.table.(source.Textual); ok {
		return textual.Head(ctx)
	}
	return t.table.Snapshot(ctx)
}

// OpenWith is Open with options for CSV and JSON files, such as "delimiter". docs/csv.md lists them.
func (s *Session) OpenWith(ctx context.Context, name, location string, options map[string]string) (Table, error) {
	return pace.Guarded(func() (Table, error) { return s.open(ctx, name, location, options) })
}

func (s *Session) open(ctx context.Context, name, location string, options source.Options) (Table, error) {
	at := slices.IndexFunc(s.env.Stores, func(store source.Store) bool { return store.Handles(location) })
	if at < 0 {
		return Table{}, fmt.Errorf("%s: no store reads this kind of location", tablename.Shown(location))
	}
	t, err := s.openLocation(ctx, name, s.env.Stores[at], location, options)
	if err != nil {
		return Table{}, err
	}
	t.location = location
	snapshot, err := t.outline(ctx)
	_, shared := t.table.(source.Outlined)
	if _, versioned := t.table.(source.Versioned); err != nil && versioned && !shared && ctx.Err() == nil {
		return Table{Name: t.name, Rows: source.Unknown, Fault: err}, nil
	} else if err != nil {
		_ = s.CloseTable(t.name)
		return Table{}, err
	}
	return describe(t.name, snapshot), nil
}

func (s *Session) openLocation(ctx context.Context, name string, store source.Store, location string, options source.Options) (*openTable, error) {
	if folders, ok := store.(source.FolderStore); ok {
		folder, err := folders.Folder(ctx, location)
		if _, named := store.(source.CatalogStore); err != nil && named {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", tablename.Shown(location), err)
		}
		if folder != nil {
			if t, err := s.openFolder(ctx, name, folder); t != nil || err != nil {
				return t, err
			}
		}
	}
	listing, err := store.List(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tablename.Shown(location), err)
	}
	listing.Options = options
	return s.openWithOthers(ctx, name, listing)
}

// openFolder returns nil and no error if the folder has no log that a connector knows.
func (s *Session) openFolder(ctx context.Context, name string, folder source.Folder) (*openTable, error) {
	if _, shared := folder.(source.ResolvedFolder); shared && name == "" {
		name = folder.Name() // its last part is no extension
	}
	return s.openLog(ctx, &openTable{name: name, listing: source.Listing{Name: folder.Name()}, folder: folder, opener: &scan.Opener{Env: s.env}})
}

func (s *Session) openLog(ctx context.Context, t *openTable) (_ *openTable, err error) {
	for _, kind := range s.logged {
		if t.table, err = kind.OpenFolder(ctx, t.folder, t.opener); err != nil {
			s.forget(t.listing, t.folder)
			return nil, err
		}
		if t.kind = kind; t.table != nil {
			return s.register(t)
		}
	}
	return nil, nil
}

// openListing returns as soon as the table has some rows to show.
func (s *Session) openListing(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	if t, err := s.openPinned(ctx, name, listing); t != nil || err != nil {
		return t, err
	}
	// Looking for a zip costs a read, which a Parquet file is spared unless it proves to be none.
	columnar := soundsColumnar(listing)
	if !columnar {
		if t, err := s.openPacked(ctx, name, listing); t != nil || err != nil {
			return t, err
		}
	}
	t, err := s.load(ctx, name, listing)
	if _, foreign := errors.AsType[*source.ForeignError](err); foreign && columnar {
		if t, err := s.openPacked(ctx, name, listing); t != nil || err != nil {
			return t, err
		}
	}
	if err != nil {
		s.forget(listing, nil)
		return nil, err
	}
	return s.register(t)
}

func (s *Session) load(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	at := slices.IndexFunc(s.kinds, func(kind source.TableKind) bool { return kind.Handles(listing) })
	if at < 0 {
		return nil, fmt.Errorf("%s: no table connector reads this", listing.Name)
	}
	t := &openTable{name: name, kind: s.kinds[at], listing: listing, opener: &scan.Opener{Env: s.env, Options: listing.Options, Examiners: s.node}}
	if warning := s.enclosure(ctx, listing); warning != "" {
		t.notice.Store(&warning)
	}
	var err error
	t.table, err = s.kinds[at].Open(ctx, listing, t.opener)
	return t, err
}

// enclosure warns of plain files that lie inside a logged table, since only its log knows which of their rows count.
func (s *Session) enclosure(ctx context.Context, listing source.Listing) string {
	for _, folder := range s.around(ctx, listing) {
		if at := slices.IndexFunc(s.logged, func(kind source.LoggedKind) bool { return kind.Marks(ctx, folder) }); at >= 0 {
			return fmt.Sprintf("These files lie inside the %s table %s. Read without its log, they include deleted and replaced rows; open the table's folder instead.",
				s.logged[at].Name(), folder.Name())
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
	if s.yieldName(t); t.name == "" {
		t.name = tablename.Free(t.listing.Name, s.tables, func(t *openTable) string { return t.name })
	} else if s.find(t.name) != nil {
		return fmt.Errorf("a table named %q is already open", t.name)
	}
	s.tables = append(s.tables, t)
	return nil
}

func (s *Session) table(name string) (*openTable, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.find(name); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("no table %q is open", name)
}

func (s *Session) find(name string) *openTable {
	for _, t := range s.tables {
		if t.name == name {
			return t
		}
	}
	return nil
}
