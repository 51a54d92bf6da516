package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lakeglass/explore/internal/cluster"
	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/tablename"
)

// onSparkHint, at the very end of a statement, has the cluster read the session's own tables too.
const onSparkHint = "/*+ ON SPARK */"

// Where a result's work is done, as Stats.RanOn has it.
const (
	ranHere    = "local"
	ranOnSpark = "spark"
	ranOnBoth  = "both"
)

// namedFor is how long a table that SQL only named stays as it was found, so that the statements of one view agree.
const namedFor = 10 * time.Second

// clusterTables is the tables of a session's cluster that are known so far, by their names in lower case.
type clusterTables struct {
	link source.Cluster
	env  *scan.Env

	mu    sync.Mutex
	known map[string]*clusterTable
}

type clusterTable struct {
	*openTable
	found time.Time
	// opened is set by Refresh. The table then stays as it is until the next.
	opened bool
}

// table takes a name as Spark has it. To open a table is to look at it afresh.
func (c *clusterTables) table(ctx context.Context, parts []string, open bool) (*openTable, error) {
	name := tablename.SparkName(parts)
	c.mu.Lock()
	known := c.known[strings.ToLower(name)]
	c.mu.Unlock()
	if known != nil && !open && (known.opened || time.Since(known.found) < namedFor) {
		return known.openTable, nil
	}
	table, err := cluster.Open(ctx, c.link, name, parts)
	if err != nil {
		return nil, err
	}
	t := &openTable{name: name, kind: c.link, table: table, opener: &scan.Opener{Env: c.env}}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.known, func(_ string, other *clusterTable) bool { return !other.opened && time.Since(other.found) > namedFor })
	if other := c.known[strings.ToLower(name)]; !open && other != nil {
		return other.openTable, nil
	}
	c.known[strings.ToLower(name)] = &clusterTable{t, time.Now(), open}
	return t, nil
}

func (c *clusterTables) forget(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.known, strings.ToLower(name))
	parts, _ := tablename.OnSpark(name)
	return len(parts) > 0
}

// reach is Session.table, except that it also finds the cluster's.
func (s *Session) reach(ctx context.Context, name string, open bool) (*openTable, error) {
	t, err := s.table(name)
	if !edition.Full && err != nil && strings.HasPrefix(name, tablename.Spark+".") {
		return nil, edition.ErrNeedsFull
	} else if !edition.Full || err == nil || s.cluster == nil {
		return t, err
	}
	if parts, _ := tablename.OnSpark(name); len(parts) >= 3 {
		return s.cluster.table(ctx, parts, open)
	}
	return nil, err
}

// clusterUse is one statement's use of the cluster.
type clusterUse struct {
	catalog  *catalog
	always   bool
	received atomic.Int64
}

var _ plan.Cluster = (*clusterUse)(nil)

func (u *clusterUse) link() source.Cluster { return u.catalog.session.cluster.link }

func (u *clusterUse) Preference() plan.Preference {
	if u.always {
		return plan.Always
	} else if u.link().IsDefault() {
		return plan.WherePossible
	}
	return plan.WhereNamed
}

func (u *clusterUse) Open(ctx context.Context, parts []string) (string, error) {
	c, name := u.catalog, tablename.SparkName(parts)
	if i := slices.IndexFunc(c.tables, func(t *openTable) bool { return t.kind == u.link() && strings.EqualFold(t.name, name) }); i >= 0 {
		return c.tables[i].name, nil
	}
	t, err := c.session.cluster.table(ctx, parts, false)
	if err != nil {
		return "", err
	}
	c.tables = append(c.tables, t)
	return t.name, nil
}

func (u *clusterUse) List(ctx context.Context, what string, in []string) ([]string, error) {
	return cluster.List(ctx, u.link(), what, in)
}

func (u *clusterUse) Opened() (names []string) {
	c := u.catalog.session.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.known {
		if t.opened {
			names = append(names, t.name)
		}
	}
	return names
}

func (u *clusterUse) Fetch(ctx context.Context, query string, types []*vector.Type, emit func(*vector.Batch) error) error {
	return cluster.Fetch(ctx, u.link(), query, types, func(bytes int64) { u.received.Add(bytes) }, emit)
}

// locator is a cluster that knows where the session's tables lie, as a path or an s3 URL. A page knows only their names.
type locator interface {
	Locate(ctx context.Context, name, location string) (string, error)
}

func (u *clusterUse) Twin(ctx context.Context, name string, snapshot *source.Snapshot) (*source.Distant, error) {
	location, err := "", errors.ErrUnsupported
	if l, ok := u.link().(locator); ok {
		location, err = l.Locate(ctx, name, u.catalog.use(name).location)
	}
	var twin *source.Distant
	if err == nil {
		twin, err = cluster.Twin(ctx, u.link(), location, snapshot)
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster cannot read %s: %w", name, err)
	}
	return twin, nil
}
