package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/changes"
	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

var changeOptions = []string{"deduplicationMode", "computeUpdates", "key"}

func (p *planner) changes(name string, c *sql.Changes) *relation {
	table, options := p.versioned(c, name), changes.Options{Mode: changes.DropCarryovers}
	given := make([]sql.Expr, len(changeOptions))
	for _, option := range c.Options {
		i := indexFold(changeOptions, option.Name.Text)
		switch {
		case i < 0:
			p.fail(option.Name, "no option %q; the options are %s", option.Name.Text, strings.Join(changeOptions, ", "))
		case given[i] != nil:
			p.fail(option.Name, "%s is given twice", changeOptions[i])
		}
		given[i] = option.Value
	}
	mode, updates, key := given[0], given[1], given[2]
	if mode != nil {
		options.Mode = changes.Mode(p.choice(mode, changes.ModeNames...))
	}
	if options.ComputeUpdates = updates != nil && p.choice(updates, "true", "false") == 0; options.ComputeUpdates && options.Mode == changes.None {
		p.fail(updates, "computeUpdates needs carried-over rows dropped: use the mode dropCarryovers or netChanges")
	}
	request := source.ChangeRequest{From: p.point(table, c.From), Raw: options.Mode == changes.None}
	if c.To != nil {
		request.To = new(p.point(table, c.To))
	}
	if distant, ok := table.(source.DistantChanges); edition.Full && ok {
		return p.distantChanges(name, distant, request, options, key)
	}
	log := must(table.Changes(p.ctx, request))
	p.notice(log.Notices...)
	if key != nil {
		options.Key = p.key(key, name, log.Schema)
	} else if options.ComputeUpdates && !log.TracksRows {
		options.Key = log.Key
	}
	if options.ComputeUpdates && options.Key == nil && !log.TracksRows && slices.ContainsFunc(log.Commits, rewritesUnstated) {
		p.notice(name + " has no row ids, so without a key an update shows as a delete and an insert.")
	}
	return p.scanOf(changes.Scan(name, log, options), changes.Columns, append(rowMetadata(log.TracksRows), changes.Metadata...))
}

func (p *planner) distantChanges(name string, table source.DistantChanges, request source.ChangeRequest, options changes.Options, key sql.Expr) *relation {
	var findKey func([]vector.Field) []int
	if key != nil {
		findKey = func(schema []vector.Field) []int { return p.key(key, name, schema) }
	}
	snapshot := must(table.ChangedRows(p.ctx, request, options.Mode == changes.NetChanges, options.ComputeUpdates, findKey))
	p.notice(snapshot.Notices...)
	return p.scanOf(&exec.TableScan{Name: name, Snapshot: snapshot}, changes.Columns, changes.Metadata)
}

func rewritesUnstated(commit source.FileChanges) bool {
	return len(commit.Stated) == 0 && len(commit.Removed) > 0 && len(commit.Added) > 0
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (p *planner) optionText(value sql.Expr) string {
	return string(p.evaluate(value, p.cast(value, p.constantClause("an option").bind(value), varchar)).Bytes)
}

func (p *planner) choice(value sql.Expr, choices ...string) int {
	i := indexFold(choices, p.optionText(value))
	if i < 0 {
		p.fail(value, "expected one of '%s'", strings.Join(choices, "', '"))
	}
	return i
}

// key reads a list of columns. An empty one is no key.
func (p *planner) key(value sql.Expr, table string, schema []vector.Field) (key []int) {
	list, columns := p.optionText(value), indexNames(namesOf(schema))
	names := []string{list}
	if columns.alike(list) == nil {
		names = sqltext.SplitNames(list)
	}
	for _, name := range names {
		i := p.resolve(columns, sql.Identifier{Span: value.Place(), Text: name})
		if i < 0 {
			p.fail(value, "no column %q in %s%s", name, table, sql.DidYouMean(name, columns.names))
		}
		key = append(key, i)
	}
	return key
}
