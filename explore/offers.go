package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/tablename"
)

// OpenCatalog makes every table of a catalog, such as a Delta Sharing profile, known to SQL, and returns their names.
// It lists them and reads none. Each has its name in the catalog, and also that name after the catalog's and a dot;
// if another table has the first, it has only the second. With an empty name, the catalog is named after its source.
func (s *Session) OpenCatalog(ctx context.Context, name, location string) (tables []string, err error) {
	return pace.Guarded(func() ([]string, error) { return s.openCatalog(ctx, name, location) })
}

func (s *Session) openCatalog(ctx context.Context, name, location string) (tables []string, err error) {
	for _, store := range s.env.Stores {
		catalogs, ok := store.(source.CatalogStore)
		if !ok {
			continue
		}
		own, folders, err := catalogs.Catalog(ctx, location)
		if err == nil {
			name, err = s.nameCatalog(name, own)
		}
		for i := 0; i < len(folders) && err == nil; i++ {
			var t *openTable
			if t, err = s.offer(ctx, name, folders[i]); err == nil {
				tables = append(tables, t.name)
			}
		}
		return tables, err
	}
	return nil, fmt.Errorf("%s: no store reads this as a catalog", location)
}

func (s *Session) nameCatalog(wanted, own string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := tablename.Numbered(cmp.Or(wanted, own), s.catalogs, func(taken string) string { return taken })
	if wanted != "" && name != wanted {
		return "", fmt.Errorf("a catalog named %q is already open", wanted)
	}
	s.catalogs = append(s.catalogs, name)
	return name, nil
}

// offer adds a table that reads nothing until it is used. The catalog's name may be empty.
func (s *Session) offer(ctx context.Context, catalog string, folder source.Folder) (*openTable, error) {
	t := &openTable{name: folder.Name(), folder: folder, opener: &scan.Opener{Env: s.env}}
	if catalog != "" {
		t.catalog, t.qualified = catalog, catalog+"."+t.name
	}
	if opened, err := s.openLog(ctx, t); opened != nil || err != nil {
		return opened, err
	}
	return nil, fmt.Errorf("%s: no table connector reads this", t.name)
}

// yieldName leaves a catalog's table its qualified name alone if the short one is taken, and has the other table say so.
func (s *Session) yieldName(t *openTable) {
	at := slices.IndexFunc(s.tables, func(other *openTable) bool { return strings.EqualFold(other.name, t.name) })
	if at < 0 || t.qualified == "" {
		return
	}
	if t.name = t.qualified; s.tables[at].qualified != "" {
		s.tables[at].notice.Store(new(fmt.Sprintf("This is %s. There is also %s.", s.tables[at].qualified, t.qualified)))
	}
}
