package explore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
)

// catalog is one statement's view of the session's tables.
type catalog struct {
	tables  []*openTable
	views   *[]plan.View
	preview bool
	// outlines lets a table leave its files unlisted until it is known which are wanted.
	outlines bool

	used []*openTable
}

func (c *catalog) Tables() []string {
	names := make([]string, len(c.tables))
	for i, t := range c.tables {
		names[i] = t.name
	}
	return names
}

func (c *catalog) Qualified() []string {
	names := make([]string, len(c.tables))
	for i, t := range c.tables {
		names[i] = t.qualified
	}
	return names
}

func (c *catalog) Views() []plan.View { return *c.views }

func (c *catalog) use(name string) *openTable {
	t := c.tables[slices.Index(c.Tables(), name)]
	c.used = append(c.used, t)
	return t
}

// charge returns what opening the used tables read that no earlier statement has been charged with.
func (c *catalog) charge() (bytes int64) {
	for _, t := range c.used {
		bytes += t.opener.BytesRead.Swap(0)
	}
	return bytes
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
		if versioned, ok := t.table.(source.Versioned); ok {
			if advice, failure := versioned.Readable(ctx); failure == nil {
				return fmt.Errorf("%w; %s", err, advice)
			}
		}
	}
	return err
}

func (c *catalog) Versioned(name string) source.Versioned {
	versioned, _ := c.use(name).table.(source.Versioned)
	return versioned
}

func (c *catalog) Outline(ctx context.Context, name string) (*source.Snapshot, error) {
	if outlined, ok := c.use(name).table.(source.Outlined); ok && c.outlines {
		return outlined.Outline(ctx)
	}
	return c.Snapshot(ctx, name)
}

func (c *catalog) Snapshot(ctx context.Context, name string) (*source.Snapshot, error) {
	t := c.use(name)
	if c.preview {
		return t.table.Preview()
	}
	return t.table.Snapshot(ctx)
}
