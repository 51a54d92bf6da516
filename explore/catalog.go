package explore

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// Table describes an open table.
type Table struct {
	Name    string
	Columns []Column
	Files   int
	Rows    int64
	Bytes   int64
	// Skipped lists what a folder holds that is no part of the table.
	Skipped []SkippedFile
}

// SkippedFile is a file that was passed over, or a hidden folder with a trailing slash.
type SkippedFile struct {
	Path   string
	Reason string
}

func describe(name string, snapshot *source.Snapshot) Table {
	t := Table{Name: name, Files: len(snapshot.Files)}
	for _, field := range snapshot.Schema {
		t.Columns = append(t.Columns, newColumn(field.Name, field.Type))
	}
	for _, file := range snapshot.Files {
		t.Rows, t.Bytes = t.Rows+file.Rows(), t.Bytes+file.Size
	}
	for _, skipped := range snapshot.Skipped {
		t.Skipped = append(t.Skipped, SkippedFile(skipped))
	}
	return t
}

type openTable struct {
	name    string
	listing source.Listing
	table   source.Table
	opener  *scan.Opener
}

// openListing returns as soon as the table has some rows to show.
func (s *Session) openListing(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	at := slices.IndexFunc(s.kinds, func(kind source.TableKind) bool { return kind.Handles(listing) })
	if at < 0 {
		return nil, fmt.Errorf("%s: no table connector reads this", listing.Name)
	}
	t := &openTable{name: name, listing: listing, opener: &scan.Opener{Env: s.env}}
	var err error
	if t.table, err = s.kinds[at].Open(ctx, listing, t.opener); err != nil {
		return nil, err
	}
	if err := s.register(t); err != nil {
		t.table.Close()
		return nil, err
	}
	return t, nil
}

func (s *Session) register(t *openTable) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.results == nil {
		return errSessionClosed
	}
	if t.name == "" {
		t.name = s.freeName(lessExtension(t.listing.Name))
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

func (s *Session) freeName(base string) string {
	name := base
	for n := 2; slices.ContainsFunc(s.tables, func(t *openTable) bool { return strings.EqualFold(t.name, name) }); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// lessExtension leaves "v1.2" whole: an extension starts with a letter.
func lessExtension(name string) string {
	extension := path.Ext(name)
	if len(extension) > 1 && len(extension) < len(name) && unicode.IsLetter(rune(extension[1])) {
		return strings.TrimSuffix(name, extension)
	}
	if name == "" {
		return "table"
	}
	return name
}

// catalog is one statement's view of the session's tables.
type catalog struct {
	tables  []*openTable
	preview bool
	// footerBytes is what opening the tables read that no earlier statement has been charged with.
	footerBytes int64
}

func (c *catalog) Tables() []string {
	names := make([]string, len(c.tables))
	for i, t := range c.tables {
		names[i] = t.name
	}
	return names
}

func (c *catalog) Snapshot(ctx context.Context, name string) (*source.Snapshot, error) {
	t := c.tables[slices.Index(c.Tables(), name)]
	defer func() { c.footerBytes += t.opener.BytesRead.Swap(0) }()
	if c.preview {
		return t.table.Preview()
	}
	return t.table.Snapshot(ctx)
}
