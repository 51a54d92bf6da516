package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// mostCommits is how many of a range's commits are listed beside its totals.
const mostCommits = 100

type choice struct{ value, label, hint string }

var modes = []choice{
	{everyCommit, "Every commit", "Each change, commit by commit"},
	{netChanges, "Net", "Only the difference between the two ends"},
	{rawFeed, "Raw", "The change feed as written, with rows that were only copied"},
}

// kindFilters has the conditions for the parameter "change".
var kindFilters = map[string]string{
	"":       "",
	"insert": "_change_type = 'insert'",
	"update": "_change_type IN ('update_preimage', 'update_postimage')",
	"delete": "_change_type = 'delete'",
}

// changesScreen is what a range of commits did.
type changesScreen struct {
	*request
	span
	feed feed
	keys keyPicker
	// kind and column narrow the rows and the commits, and filter is both as SQL.
	kind, column, filter string

	log         extent
	commits     map[int64]commit
	alterations []alteration
	// counted is set once the totals are known.
	counted  bool
	total    tally
	byCommit []tally
	byColumn []columnTally
	changes  []change
	pager    pager
}

func (s *changesScreen) title() string {
	switch {
	case s.from.version == unknown || s.to.version == unknown || !s.leadsTo(s.from.version, s.to.version):
		return "Changes"
	case s.single():
		return fmt.Sprintf("What commit %d changed", s.to.version)
	default:
		return fmt.Sprintf("What commits %d to %d changed", s.from.version, s.to.version)
	}
}

func (s *changesScreen) single() bool { return s.from.version == s.to.version }

func (s *changesScreen) load() error {
	// Each step leaves the form as it was filled in, so all are taken before any fault is reported.
	if err := cmp.Or(s.readMode(), s.readSpan(), s.openFeed()); err != nil {
		return err
	}
	if err := s.readFilter(); err != nil {
		return err
	}
	if err := s.loadSchemas(); err != nil {
		return err
	}
	err := s.loadTotals()
	// A suggestion reads the table, and inserts alone have nothing to be matched with.
	if !s.feed.tracked && (err != nil || s.total.changes > s.total.inserts && len(s.keys.own) == 0) {
		s.suggestKeys(&s.keys, s.to.version)
	}
	if err != nil {
		return err
	}
	return s.loadPage()
}

func (s *changesScreen) readMode() error {
	s.feed = feed{request: s.request, mode: everyCommit}
	asked := cmp.Or(s.param("mode"), everyCommit)
	at := slices.IndexFunc(modes, func(m choice) bool { return strings.EqualFold(m.value, asked) })
	if at < 0 {
		return badRequest("mode must be none, dropCarryovers or netChanges, not %q", asked)
	}
	s.feed.mode = modes[at].value
	return nil
}

func (s *changesScreen) readSpan() (err error) {
	if s.span, err = s.spanOf(); err != nil {
		return err
	}
	s.feed.from, s.feed.to = s.from.sql, s.to.sql
	if s.log, err = s.extent(); err != nil {
		return err
	}
	s.commits, err = s.commitsAt(s.from.version, s.to.version)
	return err
}

// openFeed fills the key picker even without a range, from the latest version's columns.
func (s *changesScreen) openFeed() (err error) {
	if s.feed.from != "" {
		err = s.missingIfAbsent(s.feed.open(), s.from.version, s.to.version)
	}
	s.keys = keyPicker{columns: s.feed.columns, tracked: s.feed.tracked}
	if s.feed.columns == nil {
		latest, _ := s.schemaAt(s.latest.version) // the range's fault is the one to report
		s.keys = keyPicker{columns: latest.columns(), tracked: latest.tracksRows}
	}
	s.keys.own = s.latest.key
	err = cmp.Or(err, s.keys.choose(s.params["key"]))
	s.feed.key = s.keys.chosen
	if s.feed.mode == rawFeed && len(s.feed.key) > 0 && !slices.Equal(s.feed.key, s.keys.own) {
		s.notify("The raw feed pairs no rows, so the key is not used.")
	}
	return err
}

func (s *changesScreen) readFilter() error {
	var known bool
	s.kind, s.column = s.param("change"), s.params.Get("column")
	if s.filter, known = kindFilters[s.kind]; !known {
		return badRequest("change must be insert, update or delete, not %q", s.kind)
	}
	if s.column == "" {
		return nil
	}
	at := findColumn(s.feed.columns, s.column)
	if at < 0 {
		return badRequest("%q is not a column of this table", s.column)
	}
	s.column = s.feed.columns[at].Name
	s.filter += either(s.filter == "", "", " AND ") + changedIn(s.column)
	return nil
}

func (s *changesScreen) loadSchemas() error {
	// A commit that alters only constraints or clustering is not flagged, but it changes no rows.
	found, err := s.record("SELECT count(*) AS n" + s.history("(schemaChanged OR NOT dataChange)", s.between(s.from.version, s.to.version)))
	if err != nil || found.number("n") == 0 {
		return err
	}
	after, err := s.schemaAt(s.to.version)
	var before schema
	if base := s.before(s.from.version); err == nil && base != unknown {
		before, err = s.schemaAt(base)
	}
	if err != nil {
		// The rows may still be readable.
		s.notify("The schemas cannot be compared: " + err.Error())
		return nil
	}
	s.alterations = alterations(before, after)
	return nil
}

func (s *changesScreen) loadTotals() (err error) {
	if s.byCommit, s.total, err = s.feed.tallies(""); err != nil {
		return err
	}
	if s.total.updates > 0 && s.feed.mode != rawFeed {
		if s.byColumn, err = s.feed.columnTallies(); err != nil {
			return err
		}
	}
	listed := s.total
	if s.filter != "" {
		if s.byCommit, listed, err = s.feed.tallies(s.filter); err != nil {
			return err
		}
	}
	s.pager, err = s.pagerOf(s.filtered(s.kind, s.column), listed.changes, len(s.feed.columns))
	s.counted = err == nil
	return err
}

func (s *changesScreen) loadPage() (err error) {
	if s.pager.total > 0 {
		s.changes, err = s.feed.page(s.filter, s.pager)
	}
	versions := slices.Concat([]int64{s.from.version, s.to.version},
		each(s.listedCommits(), func(t tally) int64 { return t.version }),
		each(s.changes, func(c change) int64 { return c.version }))
	commits, commitsErr := s.commitsAt(versions...)
	s.commits = commits
	return cmp.Or(err, commitsErr)
}

func (s *changesScreen) listedCommits() []tally {
	return s.byCommit[:min(len(s.byCommit), mostCommits)]
}

// over is the view of other commits, in the same mode and with the same key.
func (s *changesScreen) over(from, to int64) route {
	return changesRoute.with("from", digits(from)).with("to", digits(to)).
		with("mode", either(s.feed.mode == everyCommit, "", s.feed.mode)).with("key", s.keys.chosen...)
}

func (s *changesScreen) filtered(kind, column string) route {
	return s.over(s.from.version, s.to.version).with("change", kind).with("column", column)
}

// leavesOut says that there are several commits whose changes can be read, and the view does not have them all.
func (s *changesScreen) leavesOut(first int64) bool {
	several := first != s.latest.version && s.leadsTo(first, s.latest.version)
	return several && (!s.leadsTo(s.from.version, first) || !s.leadsTo(s.latest.version, s.to.version))
}

// wantsKey says that some of the changes could be updates, if rows were matched.
func (s *changesScreen) wantsKey() bool {
	unpaired := s.total.changes > s.total.inserts+s.total.updates+s.total.deletes
	return s.feed.mode != rawFeed && !s.feed.tracked && len(s.keys.chosen) == 0 && (unpaired || s.total.inserts > 0 && s.total.deletes > 0)
}

// columnOrder brings what changed into sight: the key or else the first column, then those changed on this page, then the rest.
func (s *changesScreen) columnOrder() []int {
	rank := func(i int) int {
		switch name := s.feed.columns[i].Name; {
		case slices.Contains(s.keys.chosen, name) || i == 0 && len(s.keys.chosen) == 0:
			return 0
		case slices.ContainsFunc(s.changes, func(c change) bool { return c.alters(s.feed.columns[i]) }):
			return 1
		default:
			return 2
		}
	}
	order := make([]int, len(s.feed.columns))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	return order
}

func (s *changesScreen) historyOf(c change) route {
	return rowHistory(c.seenIn, c.rowID, s.keys.chosen, s.feed.columns, c.cells)
}

func (s *changesScreen) rowsTitle() string {
	if s.column != "" {
		return "Rows where " + s.column + " changed"
	}
	return map[string]string{"": "Changed", "insert": "Inserted", "update": "Updated", "delete": "Deleted"}[s.kind] + " rows"
}

func (s *changesScreen) summary() string {
	if !s.counted {
		return ""
	}
	base := s.before(s.from.version)
	start := either(base == unknown, "an empty table", "version "+digits(base))
	how := map[string]string{everyCommit: "Every change", netChanges: "The net difference", rawFeed: "The raw feed, copied rows included,"}
	return fmt.Sprintf("%s from %s to version %d.", how[s.feed.mode], start, s.to.version)
}

func (s *changesScreen) whyNothing() string {
	switch c := s.commits[s.to.version]; {
	case s.single() && !c.dataChange && c.filesAdded > 0:
		return "No rows changed. This commit only rearranged them into other files."
	case !s.single() && s.feed.mode == netChanges:
		return "No rows differ between the two ends. “Every commit” also shows changes that were undone."
	default:
		return "No rows changed."
	}
}
