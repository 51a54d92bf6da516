// Package explore queries tables with Lakeglass's engine.
//
// A Session reads with the connectors that it is given: a store such as
// store/disk, a format such as format/parquet, and a table kind such as
// table/folder. Package records turns a Result into Arrow record batches.
package explore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/scratch"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/deltalog"
)

const (
	defaultMemory = 2 << 30
	mostWorkers   = 64
)

// Connector is a store, a file format or a kind of table. The packages under
// store, format and table make them; programs cannot define their own.
type Connector = source.Connector

// Options are a session's settings. The zero value is a good default.
type Options struct {
	// Workers is how many tasks run at once. The default is one for each processor.
	Workers int
	// Memory is the budget in bytes for all queries, results and caches together.
	// Sorts, joins and aggregations that need more spill to TempDir; other work fails. The default is 2 GiB.
	Memory int64
	// TempDir is the folder for spilled rows, of which nothing is left afterwards. The default is the system's.
	TempDir string
	// ReadOnly refuses CREATE VIEW and DROP VIEW, for a session that several people's statements share.
	ReadOnly bool
	// NoPushdown turns off every shortcut: pruning, answers from metadata, and caches.
	NoPushdown bool
	// ShortLived is for a session that answers a statement or two. A column is then cached only once it has been decoded twice.
	ShortLived bool
}

// Session is a set of open tables and views. It is safe for concurrent use.
type Session struct {
	env    *scan.Env
	kinds  []source.TableKind
	logged []source.LoggedKind
	node   *exec.Node
	// procedural has the kinds of both sorts that offer procedures.
	procedural []source.Procedural
	readOnly   bool
	// cluster is nil unless a connector is one.
	cluster *clusterTables

	mu       sync.Mutex
	tables   []*openTable
	catalogs []string
	defined  *[]plan.View         // replaced whole, never changed
	results  map[*Result]struct{} // nil once the session is closed
}

func init() {
	deltalog.Of = func(session any, name string) deltalog.Log {
		if t, err := session.(*Session).table(name); err == nil {
			if logged, ok := t.table.(interface{ Log() deltalog.Log }); ok {
				return logged.Log()
			}
		}
		return nil
	}
}

var errSessionClosed = errors.New("the session is closed")

// NewSession returns a session without tables. Connectors of one sort are tried in the order given.
func NewSession(options Options, connectors ...Connector) *Session {
	return newLocalSession(options, exec.DefaultSizes(), false, connectors)
}

func newLocalSession(options Options, sizes exec.Sizes, encoded bool, connectors []Connector) *Session {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.Memory <= 0 {
		options.Memory = defaultMemory
	}
	s := newSession(memory.NewBudget(options.Memory, options.Memory/4), !options.NoPushdown, connectors)
	s.env.Scratch, s.env.ShortLived, s.readOnly = scratch.Folder(options.TempDir), options.ShortLived, options.ReadOnly
	s.node = exec.NewCluster(s.env, sizes, min(options.Workers, mostWorkers), encoded)
	return s
}

// newSession leaves the node for the caller to set.
func newSession(budget *memory.Budget, shortcuts bool, connectors []Connector) *Session {
	s := &Session{env: &scan.Env{Budget: budget, Shortcuts: shortcuts}, defined: new([]plan.View), results: map[*Result]struct{}{}}
	for _, connector := range connectors {
		if c, ok := connector.(source.Procedural); ok {
			s.procedural = append(s.procedural, c)
		}
		s.adoptCluster(connector)
		switch c := connector.(type) {
		case source.CatalogStore:
			// The disk would take any location for a path.
			s.env.Stores = slices.Insert(s.env.Stores, 0, source.Store(c))
		case source.Store:
			s.env.Stores = append(s.env.Stores, c)
		case source.Layer:
			s.env.Stores = append(s.env.Stores, c.Over(s.env))
		case source.Format:
			s.env.Formats = append(s.env.Formats, c)
		case source.TableKind:
			s.kinds = append(s.kinds, c)
		case source.LoggedKind:
			s.logged = append(s.logged, c)
		}
	}
	return s
}

// Open makes a table of a file, a folder, a glob, a URL or PROFILE#share.schema.table, and waits for all its footers.
// With an empty name, the table is named after the source, less the extension, or share.schema.table.
func (s *Session) Open(ctx context.Context, name, location string) (Table, error) {
	return s.OpenWith(ctx, name, location, nil)
}

// Refresh makes a table with versions see the commits made since it was opened.
// Open results keep the version that they started with. Other tables stay as they are.
// It also opens a table on Spark, by a name such as spark.catalog.schema.table.
func (s *Session) Refresh(ctx context.Context, name string) (Table, error) {
	return pace.Guarded(func() (Table, error) { return s.refresh(ctx, name) })
}

func (s *Session) refresh(ctx context.Context, name string) (Table, error) {
	t, err := s.reach(ctx, name, true)
	if err != nil {
		return Table{}, err
	}
	if versioned, ok := t.table.(source.Versioned); ok {
		if err := versioned.Refresh(ctx); err != nil {
			return Table{}, err
		}
	}
	snapshot, err := t.outline(ctx)
	if err != nil {
		return Table{}, err
	}
	return describe(t.name, snapshot), nil
}

// CloseTable removes a table, by its exact name, and drops what is cached of it.
func (s *Session) CloseTable(name string) error {
	s.mu.Lock()
	t := s.find(name)
	s.tables = slices.DeleteFunc(s.tables, func(other *openTable) bool { return other == t })
	s.mu.Unlock()
	if t == nil && s.cluster.forget(name) {
		return nil
	} else if t == nil {
		return fmt.Errorf("no table %q is open", name)
	}
	t.table.Close()
	t.closed.Store(true)
	s.forget(t.listing, t.folder)
	return nil
}

// forget drops what is cached of some listed files, and of all in a folder, which may be nil.
func (s *Session) forget(listing source.Listing, folder source.Folder) {
	ids := make([]string, len(listing.Entries))
	for i, entry := range listing.Entries {
		ids[i] = entry.Object.ID()
	}
	if folder != nil {
		ids = append(ids, folder.Object("", "").Prefix())
	}
	s.node.Forget(ids)
}

// Close closes every result and table.
func (s *Session) Close() {
	s.mu.Lock()
	results, tables := s.results, s.tables
	s.results, s.tables = nil, nil
	s.mu.Unlock()
	for result := range results {
		result.Close()
	}
	for _, t := range tables {
		t.table.Close()
	}
	s.env.Budget.Forget(func(string) bool { return true })
}
