//go:build !lean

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
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/host"
	"lakeglass/internal/sparklink"
	"lakeglass/internal/tablename"
)

// cursor is an exec.Cursor, or its like for a query that a cluster runs.
type cursor interface {
	Stream(ctx context.Context, offset, limit int64, columns []int, emit func(*vector.Batch) error) error
	Count(ctx context.Context) (int64, error)
	Known() (rows int64, all bool)
	Cost() exec.Cost
	Steps() map[exec.Source]exec.Step
	Footprint() *source.Footprint
	Close()
}

func (s *Session) cursorFor(p *plan.Plan) cursor {
	// Under EXPLAIN ANALYZE, a cluster's rows go through a step that measures them.
	if p.Remote == nil || p.Explain {
		return s.node.Open(p.Query)
	}
	return cluster.NewCursor(s.cluster.link, p.Remote, p.Query.Types(), s.env.Budget)
}

func (s *Session) adoptCluster(connector Connector) {
	if link := sparklink.Of(connector); link != nil {
		connector = link
	}
	if link, ok := connector.(source.Cluster); ok {
		s.cluster = &clusterTables{link: link, env: s.env, known: map[string]*clusterTable{}}
	}
}

// adoptServer asks nothing yet. Whether the server has a cluster shows when a statement names it.
func (s *Session) adoptServer(h host.Host) {
	if server, ok := h.(host.Poster); ok {
		s.adoptCluster(cluster.Relay{Server: server})
	}
}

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

// forget reports whether the name is one for the cluster.
func (c *clusterTables) forget(name string) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.known, strings.ToLower(name))
	parts, _ := tablename.OnSpark(name)
	return len(parts) > 0
}

// reach is Session.table, except that it also finds the cluster's.
func (s *Session) reach(ctx context.Context, name string, open bool) (*openTable, error) {
	t, err := s.table(name)
	if err == nil || s.cluster == nil {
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

// useCluster returns nil if the session has none.
func (c *catalog) useCluster(always bool) plan.Cluster {
	if c.session.cluster == nil {
		return nil
	}
	c.cluster = &clusterUse{catalog: c, always: always}
	return c.cluster
}

// traffic is what the scans for a local plan have brought.
func (u *clusterUse) traffic() source.Traffic {
	if u == nil {
		return source.Traffic{}
	}
	received := u.received.Load()
	return source.Traffic{Read: received, Downloaded: received}
}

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
