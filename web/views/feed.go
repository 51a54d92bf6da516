package views

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/internal/sqltext"
)

// The values of deduplicationMode.
const (
	everyCommit = "dropCarryovers"
	netChanges  = "netChanges"
	rawFeed     = "none"
)

// The values of _change_type.
const (
	inserted  = "insert"
	deleted   = "delete"
	preimage  = "update_preimage"
	postimage = "update_postimage"
)

// A feed is a CHANGES query.
type feed struct {
	*request
	// from and to are bounds in SQL, such as "VERSION 3".
	from, to string
	mode     string
	key      []string
	// columns are the table's own, and tracked says that rows have ids. Both are set by open.
	columns []Column
	tracked bool
}

func (f feed) relation() string {
	options := "deduplicationMode = " + sqltext.QuoteText(f.mode)
	if f.mode != rawFeed {
		options += ", computeUpdates = 'true'"
		if len(f.key) > 0 {
			options += ", key = " + sqltext.QuoteText(strings.Join(each(f.key, sqltext.QuoteName), ", "))
		}
	}
	return fmt.Sprintf("%s CHANGES FROM %s TO %s\n  WITH (%s)", sqltext.QuoteName(f.table), f.from, f.to, options)
}

// open checks the range and finds its columns.
func (f *feed) open() error {
	// The key may be set only afterwards, which would make a notice wrong. Those that hold come again with the rows.
	defer func(before []string) { f.notices = before }(f.notices)
	result, err := f.ask("SELECT * EXCEPT (_change_type, _commit_version, _commit_timestamp) FROM " + f.relation() + " LIMIT 0")
	if err != nil {
		return err
	}
	f.columns = result.Columns
	// Tracking may have been switched on or off midway, so the range itself is asked.
	_, err = f.ask("SELECT _metadata.row_id FROM " + f.relation() + " LIMIT 0")
	f.tracked = err == nil
	return nil
}

const readingOrder = "ORDER BY _metadata.update_order, _metadata.update_id, _change_type DESC"

// statement is the feed for a person to read and edit.
func (f feed) statement(filter string) string {
	return "SELECT *\nFROM " + f.relation() + either(filter == "", "", "\nWHERE "+filter) + "\n" + readingOrder
}

// leading picks one row for each change: a pre-image goes with its post-image, if it has one.
func (f feed) leading() string {
	return either(f.mode == rawFeed, "true", "(_change_type <> 'update_preimage' OR _metadata.changed_columns IS NULL)")
}

// A tally counts changes, in one commit or in all.
type tally struct {
	version                            int64
	inserts, updates, deletes, changes int64
}

// tallies has one for each commit with changes, newest first.
func (f feed) tallies(filter string) (commits []tally, total tally, err error) {
	records, err := f.records(fmt.Sprintf("SELECT _metadata.update_version AS version, count_if(_change_type = 'insert') AS inserts, "+
		"count_if(_change_type = 'update_postimage') AS updates, count_if(_change_type = 'delete') AS deletes, count_if(%s) AS changes "+
		"FROM %s%s GROUP BY 1 ORDER BY min(_metadata.update_order) DESC", f.leading(), f.relation(), where(filter)))
	for _, r := range records {
		t := tally{r.number("version"), r.number("inserts"), r.number("updates"), r.number("deletes"), r.number("changes")}
		commits = append(commits, t)
		total = tally{unknown, total.inserts + t.inserts, total.updates + t.updates, total.deletes + t.deletes, total.changes + t.changes}
	}
	return commits, total, err
}

// A columnTally is how many updates changed a column.
type columnTally struct {
	name    string
	updates int64
}

func changedIn(column string) string {
	return "array_contains(_metadata.changed_columns, " + sqltext.QuoteText(column) + ")"
}

// columnTallies has the columns that changed, the most often changed first.
func (f feed) columnTallies() (tallies []columnTally, err error) {
	counts := each(f.columns, func(c Column) string { return "count_if(" + changedIn(c.Name) + ")" })
	result, err := f.ask("SELECT " + strings.Join(counts, ", ") + " FROM " + f.relation() + " WHERE _change_type = 'update_postimage'")
	if err != nil {
		return nil, err
	}
	for i, cell := range result.Rows[0] {
		if n := cell.number(); n > 0 {
			tallies = append(tallies, columnTally{f.columns[i].Name, n})
		}
	}
	slices.SortStableFunc(tallies, func(a, b columnTally) int { return int(b.updates - a.updates) })
	return tallies, nil
}

// A change is what happened to one row.
type change struct {
	kind string
	// version is the commit that did it, and seenIn a version in which the row had these cells.
	version, seenIn int64
	updateID        int64
	rowID           Cell
	cells           []Cell
	// before has the cells of an update's pre-image, and changed the names of those that differ.
	before  []Cell
	changed []string
}

// page reads the changes first and their pre-images after, so that no page ends inside a pair.
func (f feed) page(filter string, p pager) ([]change, error) {
	changes, err := f.read(where(f.leading(), filter) + " " + readingOrder + p.limit())
	if err != nil || f.mode == rawFeed {
		return changes, err
	}
	var updates []int64
	for _, c := range changes {
		if c.kind == postimage {
			updates = append(updates, c.updateID)
		}
	}
	if len(updates) == 0 {
		return changes, nil
	}
	preimages, err := f.read(where("_change_type = 'update_preimage'", "_metadata.update_id IN ("+numberList(updates)+")", filter))
	for _, old := range preimages {
		if at := slices.IndexFunc(changes, func(c change) bool { return c.updateID == old.updateID }); at >= 0 {
			changes[at].before = old.cells
		}
	}
	return changes, err
}

func (f feed) read(clauses string) ([]change, error) {
	result, err := f.ask("SELECT _change_type, _commit_version, _metadata.update_version, _metadata.update_id, _metadata.changed_columns, " +
		rowID(f.tracked) + ", * FROM " + f.relation() + clauses)
	return each(result.Rows, func(row []Cell) change {
		c := change{
			kind: row[0].Text, seenIn: row[1].number(), version: row[2].number(), updateID: row[3].number(),
			changed: listOf(row[4].Text), rowID: row[5], cells: row[6:][:len(f.columns)],
		}
		if c.kind == deleted || c.kind == preimage {
			c.seenIn = f.before(c.seenIn)
		}
		return c
	}), err
}

func (c change) alters(column Column) bool {
	return c.before != nil && slices.Contains(c.changed, column.Name)
}

// look is the change's class in the stylesheet, its sign and its word.
func (c change) look() (class, sign, word string) {
	switch {
	case c.kind == inserted:
		return "inserted", "+", "Inserted"
	case c.kind == deleted:
		return "deleted", "−", "Deleted"
	case c.before != nil:
		return "updated", "Δ", "Updated"
	case c.kind == preimage:
		return "updated", "−", "Before update"
	default:
		return "updated", "+", "After update"
	}
}
