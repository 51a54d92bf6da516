package explore

import (
	"context"
	"fmt"
	"path"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// openPinned returns nil and no error unless the listing is one file of a table's log, by which that table can be opened.
func (s *Session) openPinned(ctx context.Context, name string, listing source.Listing) (_ *openTable, err error) {
	if listing.Folder || len(listing.Entries) != 1 {
		return nil, nil
	}
	file := path.Base(listing.Entries[0].Path)
	for _, kind := range s.logged {
		if pinned, ok := kind.(source.PinnedKind); !ok || !pinned.Pins(file) {
			continue
		}
		around := s.around(ctx, listing)
		if len(around) < 2 {
			return nil, fmt.Errorf("%s: describes a table (%s) whose other files are out of reach from it; open the table's whole folder", file, kind.Name())
		}
		folder := source.Pinned{Folder: around[1], Path: around[0].Name() + "/" + file}
		t := &openTable{name: name, kind: kind, listing: source.Listing{Name: folder.Name()}, folder: folder, opener: &scan.Opener{Env: s.env}}
		if t.table, err = kind.OpenFolder(ctx, folder, t.opener); err != nil {
			return nil, err
		}
		return s.register(t)
	}
	return nil, nil
}

// around returns the folders that hold a listing's first file, innermost first, if its store can see them.
func (s *Session) around(ctx context.Context, listing source.Listing) []source.Folder {
	for _, store := range s.env.Stores {
		if nested, ok := store.(source.NestedStore); ok && len(listing.Entries) > 0 && listing.Entries[0].Object.Store == store.Name() {
			return nested.Around(ctx, listing.Entries[0].Object)
		}
	}
	return nil
}
