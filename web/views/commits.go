package views

import (
	"cmp"
	"fmt"
	"strings"

	"lakeglass/internal/sqltext"
)

// A commit is a row of DESCRIBE HISTORY.
type commit struct {
	version                          int64
	time, clock                      string
	operation, user, engine, remark  string
	parameters, metrics              []property
	filesAdded, filesRemoved         int64
	rowsAdded, rowsRemoved, rowsLeft int64
	dataChange, schemaChanged        bool
	unreadable                       string
}

func commitOf(r record) commit {
	return commit{
		version: r.number("version"), time: r.text("timestamp"), clock: r.text("clock"),
		operation: r.text("operation"), user: r.text("userName"), engine: r.text("engineInfo"), remark: r.text("userMetadata"),
		parameters: r.properties("operationParameters"), metrics: r.properties("operationMetrics"),
		filesAdded: r.number("filesAdded"), filesRemoved: r.number("filesRemoved"),
		rowsAdded: r.number("rowsAdded"), rowsRemoved: r.number("rowsRemoved"), rowsLeft: r.number("numRows"),
		dataChange: r.flag("dataChange"), schemaChanged: r.flag("schemaChanged"), unreadable: r.text("unreadable"),
	}
}

func (c commit) name() string   { return cmp.Or(c.operation, "Commit") }
func (c commit) writer() string { return cmp.Or(c.user, c.engine) }

// manner is how a write treated the rows already there: "Append" or "Overwrite".
func (c commit) manner() string { return abridged(valueOf(c.parameters, "mode"), 30) }

// gist is the parameter that says most about what the commit did, if it has one.
func (c commit) gist() string {
	for _, name := range []string{"predicate", "version", "expr"} {
		value := valueOf(c.parameters, name)
		// Spark writes predicates as a JSON array.
		if parts := listOf(value); parts != nil {
			value = strings.Join(parts, " AND ")
		}
		if value != "" {
			return either(name == "version", "version ", "") + abridged(value, 160)
		}
	}
	return ""
}

// history is the rest of a statement over the commits that meet the conditions.
func (r *request) history(conditions ...string) string {
	pinned := fmt.Sprintf("version <= %d", r.newest)
	return " FROM (DESCRIBE HISTORY " + sqltext.QuoteName(r.table) + ")" + where(append(conditions, pinned)...)
}

// commitsAt has an entry for each version, which is bare where the log no longer has the commit.
func (r *request) commitsAt(versions ...int64) (map[int64]commit, error) {
	commits := map[int64]commit{}
	if len(versions) == 0 {
		return commits, nil
	}
	for _, version := range versions {
		commits[version] = commit{version: version}
	}
	records, err := r.records("SELECT *" + r.history("version IN ("+numberList(versions)+")"))
	for _, c := range each(records, commitOf) {
		commits[c.version] = c
	}
	return commits, err
}

// An extent is how far back the log goes. Versions that do not exist are unknown.
type extent struct {
	first, commits                   int64
	lastUnreadable, lastSchemaChange int64
}

func (r *request) extent() (extent, error) {
	found, err := r.record(fmt.Sprintf("SELECT min(version) AS first, count(*) AS commits, "+
		"max(version) FILTER (WHERE unreadable IS NOT NULL AND version < %[1]d) AS unreadable, "+
		"max(version) FILTER (WHERE schemaChanged AND version <= %[1]d) AS reshaped%s", r.latest.version, r.history()))
	return extent{found.number("first"), found.number("commits"), found.number("unreadable"), found.number("reshaped")}, err
}

// firstReadable is the version from which on every one can be read, up to the latest.
func (e extent) firstReadable() int64 { return max(e.first, e.lastUnreadable+1) }

// firstCommit is the first whose changes can be read.
func (e extent) firstCommit() int64 { return commitAfter(e.firstReadable()) }

// commitAfter is the first commit that needs no version before base. Version 0 has none before it.
func commitAfter(base int64) int64 {
	if base == 0 {
		return 0
	}
	return base + 1
}
