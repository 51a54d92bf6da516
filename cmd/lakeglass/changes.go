package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/sqltext"
)

const changesUsage = `Usage: lakeglass changes SOURCE --from V [flags]

Prints the rows that a Delta or Iceberg table's commits inserted, updated and deleted.
V is a version, or a time such as '2026-01-31 09:00:00' (UTC unless it has an offset).
An Iceberg table's versions are its snapshot ids, branches and tags.
Both ends are included, so version 3 is compared with version 7 by --from 4 --to 7.

Flags:
  --from V                the first commit; a time means the first at or after it
  --after V               instead of --from: start with the commit that follows version V
  --to V                  the last commit (default the latest); a time means the last at or before it
  --key COLUMN            what identifies a row, to pair its old and new values; may be repeated
  --mode MODE             dropCarryovers (default): what each commit changed
                          netChanges: how the rows differ between the two ends
                          none: the raw feed, with the rows that a rewrite only copied
  --follow                print each new commit as it comes, until Ctrl+C or the version --to
` + answerFlagsUsage + `
Examples:
  lakeglass changes orders/ --from 7 --to 7
  lakeglass changes orders/ --from 2026-01-31 --key id --mode netChanges
  lakeglass changes orders/ --from 8 --follow --format jsonl
`

const (
	rawFeed        = "none"
	dropCarryovers = "dropCarryovers"
	netChanges     = "netChanges"
)

// A bound is one end of a range of commits: a time or a name if it has one, and otherwise a version.
type bound struct {
	version    int64
	time, name string
	exclusive  bool
}

func parseBound(text string) (*bound, error) {
	if strings.Trim(strings.TrimLeft(strings.TrimSpace(text), "+-"), "0123456789") != "" {
		return &bound{time: text}, nil
	}
	version, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || version < 0 {
		return nil, errBound
	}
	return &bound{version: version}, nil
}

var errBound = errors.New("expected a version, or a time such as '2026-01-31 09:00:00'")

func (b bound) sql() string {
	text := fmt.Sprint("VERSION ", b.version)
	if b.time != "" {
		text = "TIMESTAMP " + sqltext.QuoteText(b.time)
	} else if b.name != "" {
		text = "VERSION " + sqltext.QuoteText(b.name)
	}
	if b.exclusive {
		text += " EXCLUSIVE"
	}
	return text
}

type changesCall struct {
	answerFlags
	from, after, to *bound
	key             []string
	mode            string
	follow          bool
}

func defineChanges(flags *flag.FlagSet) action {
	call := &changesCall{mode: dropCarryovers}
	call.define(flags)
	for name, end := range map[string]**bound{"from": &call.from, "after": &call.after, "to": &call.to} {
		flags.Func(name, "", func(text string) (err error) {
			*end, err = parseBound(text)
			return err
		})
	}
	flags.Func("key", "", func(column string) error {
		if call.key = append(call.key, sqltext.QuoteName(column)); column == "" {
			return errors.New("expected a column's name")
		}
		return nil
	})
	flags.Func("mode", "", func(name string) error {
		for _, mode := range []string{rawFeed, dropCarryovers, netChanges} {
			if call.mode = mode; strings.EqualFold(mode, name) {
				return nil
			}
		}
		return errors.New("expected none, dropCarryovers or netChanges")
	})
	flags.BoolVar(&call.follow, "follow", false, "")
	return call.run
}

func (c *changesCall) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	source, err := oneSource(arguments)
	if err != nil {
		return err
	}
	a, err := c.start(stdout, stderr)
	if err != nil {
		return err
	}
	defer a.Close()
	if err := c.check(ctx, a); err != nil {
		return err
	}
	table, err := a.openVersioned(ctx, source)
	branching := err == nil && a.branches(ctx, table)
	if err := cmp.Or(c.checkNames(branching), err); err != nil {
		return err
	}
	if c.after != nil {
		c.from, c.after.exclusive = c.after, true
	}
	if c.follow {
		return follow(ctx, c, a, table, branching, localfiles.IsShared(source) || localfiles.IsURL(source))
	}
	return withoutPlace(a.print(ctx, c.statement(table.Name, c.commits())))
}

func (c *changesCall) commits() string {
	if c.to == nil {
		return c.from.sql()
	}
	return c.from.sql() + " TO " + c.to.sql()
}

func (c *changesCall) check(ctx context.Context, a *answerer) error {
	for _, end := range []*bound{c.from, c.after, c.to} {
		if err := end.settle(ctx, a); err != nil {
			return err
		}
	}
	switch {
	case c.after != nil && (c.from != nil || c.after.time != ""):
		return wrongCall("--after takes a version, and takes the place of --from")
	case c.from == nil && c.after == nil:
		return wrongCall(`--from is missing; "lakeglass history" lists the versions`)
	case c.follow && (c.output != "" || c.stats):
		return wrongCall("--output and --stats need a whole answer, so they cannot go with --follow")
	case c.follow && !c.format.Streams():
		return wrongCallf("a %s file cannot be read before it ends, so --follow takes table, csv, jsonl or arrow", c.format)
	case c.follow && c.to != nil && c.to.time != "":
		return wrongCall("with --follow, --to takes a version")
	}
	return nil
}

// settle takes what is no time for a name. It asks the engine, so that a time is spelled here as it is in SQL.
func (b *bound) settle(ctx context.Context, a *answerer) error {
	if b != nil && b.time != "" {
		if _, err := a.value(ctx, "SELECT "+b.sql()); err != nil {
			b.time, b.name = "", b.time
		}
	}
	return ctx.Err()
}

func (c *changesCall) checkNames(allowed bool) error {
	for i, end := range []*bound{c.from, c.after, c.to} {
		if end != nil && end.name != "" && !allowed {
			return wrongCallf("--%s %q: %v", []string{"from", "after", "to"}[i], end.name, errBound)
		}
	}
	return nil
}

// statement puts each update's two images side by side. The raw feed comes commit by commit as it is.
func (c *changesCall) statement(table, commits string) string {
	options, order := "deduplicationMode = "+sqltext.QuoteText(c.mode), ""
	if c.mode != rawFeed {
		options += ", computeUpdates = 'true'"
		order = " ORDER BY _metadata.update_order, _metadata.update_id, _change_type DESC"
	}
	if c.key != nil {
		options += ", key = " + sqltext.QuoteText(strings.Join(c.key, ", "))
	}
	return fmt.Sprintf("SELECT * FROM %s CHANGES FROM %s WITH (%s)%s", sqltext.QuoteName(table), commits, options, order)
}
