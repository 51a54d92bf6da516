package explore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
)

// catalog is one statement's view of the session's tables.
type catalog struct {
	session    *Session
	tables     []*openTable
	views      *[]plan.View
	procedural []source.Procedural
	preview    bool
	// outlines lets a table leave its files unlisted until it is known which are wanted.
	outlines bool
	// heads lets text files stay unsurveyed, and partial says that one has.
	heads, partial bool

	// cluster is nil if the session has none.
	cluster *clusterUse

	used []*openTable
	// latest pins each table's version, so that a refresh or a loading folder cannot give one statement two.
	latest map[*openTable]*source.Snapshot
}

func (c *catalog) names(of func(*openTable) string) []string {
	names := make([]string, len(c.tables))
	for i, t := range c.tables {
		names[i] = of(t)
	}
	return names
}

func (c *catalog) Tables() []string { return c.names(func(t *openTable) string { return t.name }) }
func (c *catalog) Qualified() []string {
	return c.names(func(t *openTable) string { return t.qualified })
}
func (c *catalog) Catalogs() []string { return c.names(func(t *openTable) string { return t.catalog }) }

func (c *catalog) Procedures(name string) (procedures []source.Procedure) {
	for _, kind := range c.procedural {
		if name == "" || kind.Name() == c.use(name).kind.Name() {
			procedures = append(procedures, kind.Procedures()...)
		}
	}
	return procedures
}

func (c *catalog) Files(name string) source.FileOpener { return c.use(name).opener }

func (c *catalog) Views() []plan.View { return *c.views }

func (c *catalog) use(name string) *openTable {
	t := c.tables[slices.Index(c.Tables(), name)]
	if !slices.Contains(c.used, t) {
		c.used = append(c.used, t)
	}
	return t
}

// charge returns what opening the used tables read that no earlier statement has been charged with.
func (c *catalog) charge() (traffic source.Traffic) {
	for _, t := range c.used {
		traffic.Add(source.Traffic{Read: t.opener.BytesRead.Swap(0), Downloaded: t.opener.Downloaded.Swap(0), Saved: t.opener.Saved.Swap(0)})
	}
	return traffic
}

func (c *catalog) notices() (notices []string) {
	for _, t := range c.used {
		if notice := t.notice.Load(); notice != nil && !slices.Contains(notices, *notice) {
			notices = append(notices, *notice)
		}
	}
	return notices
}

// explain adds to the error for a missing file which versions can still be read.
func (c *catalog) explain(ctx context.Context, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, t := range c.used {
		if versioned, ok := t.table.(source.Versioned); ok && (len(c.used) == 1 || t.isNamedIn(err)) {
			if advice, failure := versioned.Readable(ctx); failure == nil {
				return fmt.Errorf("%w; %s", err, advice)
			}
		}
	}
	return err
}

// isNamedIn reports whether an error is about a file in a logged table's folder.
func (t *openTable) isNamedIn(err error) bool {
	return t.folder != nil && strings.Contains(": "+err.Error(), ": "+strings.TrimSuffix(t.folder.Object("x", "").Name, "x"))
}

func (c *catalog) Versioned(name string) source.Versioned {
	versioned, _ := c.use(name).table.(source.Versioned)
	return versioned
}

func (c *catalog) Outline(ctx context.Context, name string) (snapshot *source.Snapshot, err error) {
	t := c.use(name)
	if pinned := c.latest[t]; pinned != nil {
		return pinned, nil
	}
	switch outlined, ok := t.table.(source.Outlined); {
	case ok && c.outlines:
		snapshot, err = outlined.Outline(ctx)
	case c.preview && !ok:
		snapshot, err = t.table.Preview()
	case c.heads && !ok:
		snapshot, err = t.outline(ctx)
		c.partial = c.partial || err == nil && snapshot.Partial
	default:
		snapshot, err = t.table.Snapshot(ctx)
	}
	c.latest[t] = snapshot
	return snapshot, err
}

func (c *catalog) Snapshot(ctx context.Context, name string) (*source.Snapshot, error) {
	snapshot, err := c.Outline(ctx, name)
	if err != nil || snapshot.List == nil {
		return snapshot, err
	}
	listed, err := snapshot.List(ctx, source.Hint{})
	if err != nil {
		return nil, err
	}
	noted := *listed
	noted.Notices = snapshot.Notices
	return &noted, nil
}
