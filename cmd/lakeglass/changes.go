package main

import (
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

Prints the rows that a Delta table's commits inserted, updated and deleted.
V is a version, or a time such as '2026-01-31 09:00:00' (UTC unless it has an offset).
Both ends are included, so version 3 is compared with version 7 by --from 4 --to 7.

Flags:
  --from V                the first commit; a time means the first at or after it
  --to V                  the last commit (default the latest); a time means the last at or before it
  --key COLUMN            what identifies a row, to pair its old and new values; may be repeated
  --mode MODE             dropCarryovers (default): what each commit changed
                          netChanges: how the rows differ between the two ends
                          none: Delta's raw feed, with the rows that a rewrite only copied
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

// A bound is one end of a range of commits: a time if it has one, and otherwise a version.
type bound struct {
	version int64
	time    string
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
	if b.time != "" {
		return "TIMESTAMP " + sqltext.QuoteText(b.time)
	}
	return fmt.Sprint("VERSION ", b.version)
}

type changesCall struct {
	answerFlags
	from, to *bound
	key      []string
	mode     string
	follow   bool
}

func defineChanges(flags *flag.FlagSet) action {
	call := &changesCall{mode: dropCarryovers}
	call.define(flags)
	for name, end := range map[string]**bound{"from": &call.from, "to": &call.to} {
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
	if err != nil {
		return err
	}
	if c.follow {
		return follow(ctx, c, a, table, localfiles.IsShared(source))
	}
	commits := c.from.sql()
	if c.to != nil {
		commits += " TO " + c.to.sql()
	}
	return withoutPlace(a.print(ctx, c.statement(table.Name, commits)))
}

func (c *changesCall) check(ctx context.Context, a *answerer) error {
	switch {
	case c.from == nil:
		return wrongCall(`--from is missing; "lakeglass history" lists the versions`)
	case c.follow && (c.output != "" || c.stats):
		return wrongCall("--output and --stats need a whole answer, so they cannot go with --follow")
	case c.follow && !c.format.Streams():
		return wrongCallf("a %s file cannot be read before it ends, so --follow takes table, csv, jsonl or arrow", c.format)
	case c.follow && c.to != nil && c.to.time != "":
		return wrongCall("with --follow, --to takes a version")
	}
	if err := checkTime(ctx, a, "from", c.from); err != nil {
		return err
	}
	return checkTime(ctx, a, "to", c.to)
}

// checkTime asks the engine, so that a time is spelled here as it is in SQL.
func checkTime(ctx context.Context, a *answerer, name string, end *bound) error {
	if end == nil || end.time == "" {
		return nil
	}
	_, err := a.value(ctx, "SELECT "+end.sql())
	if err != nil && ctx.Err() == nil {
		return wrongCallf("--%s %q: %v", name, end.time, errBound)
	}
	return err
}

// statement puts each update's two images side by side. The raw feed comes commit by commit as it is.
func (c *changesCall) statement(table, commits string) string {
	options, order := "deduplicationMode = "+sqltext.QuoteText(c.mode), ""
	if c.mode != rawFeed {
		options += ", computeUpdates = 'true'"
		order = " ORDER BY _metadata.update_version, _metadata.update_id, _change_type DESC"
	}
	if c.key != nil {
		options += ", key = " + sqltext.QuoteText(strings.Join(c.key, ", "))
	}
	return fmt.Sprintf("SELECT * FROM %s CHANGES FROM %s WITH (%s)%s", sqltext.QuoteName(table), commits, options, order)
}
