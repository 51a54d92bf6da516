package views

import (
	"cmp"
	"fmt"
	"strings"

	"lakeglass/internal/sqltext"
)

// A commit is a row of DESCRIBE HISTORY.
type commit struct {
	version, parent                  int64
	time, clock                      string
	operation, user, engine, remark  string
	parameters, metrics              []property
	filesAdded, filesRemoved         int64
	rowsAdded, rowsRemoved, rowsLeft int64
	dataChange, schemaChanged        bool
	unreadable                       string
	// aside says that the latest version does not descend from this one. refs has its branches and tags.
	aside bool
	refs  []property
}

func commitOf(r record) commit {
	return commit{
		version: r.number("version"), time: r.text("timestamp"), clock: r.text("clock"),
		operation: r.text("operation"), user: r.text("userName"), engine: r.text("engineInfo"), remark: r.text("userMetadata"),
		parameters: r.properties("operationParameters"), metrics: r.properties("operationMetrics"),
		filesAdded: r.number("filesAdded"), filesRemoved: r.number("filesRemoved"),
		rowsAdded: r.number("rowsAdded"), rowsRemoved: r.number("rowsRemoved"), rowsLeft: r.number("numRows"),
		dataChange: r.flag("dataChange"), schemaChanged: r.flag("schemaChanged"), unreadable: r.text("unreadable"),
		parent: r.number("parentVersion"), aside: !r.flag("isCurrentAncestor"), refs: r.properties("refs"),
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
	pinned := fmt.Sprintf("position <= %d", r.newest)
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
	oldest, commits int64
	// The rest are among the latest version's ancestors. From firstReadable on, every one can be read.
	first, firstReadable, lastSchemaChange int64
}

func (r *request) extent() (extent, error) {
	found, err := r.record(fmt.Sprintf("SELECT min(position) AS oldest, count(*) AS commits, min(position) FILTER (WHERE %[1]s) AS first, "+
		"max(position) FILTER (WHERE unreadable IS NOT NULL AND %[1]s AND version <> %[2]d) AS unreadable, "+
		"max(position) FILTER (WHERE schemaChanged AND %[1]s) AS reshaped%[3]s", r.between(unknown, r.latest.version), r.latest.version, r.history()))
	version := func(name string) int64 { return r.atPosition(found.number(name)) }
	e := extent{version("oldest"), found.number("commits"), version("first"), max(version("first"), 0), version("reshaped")}
	if last := version("unreadable"); last != unknown {
		e.firstReadable = r.after(last, r.latest.version)
	}
	return e, err
}

// lists reports whether the log has a version's commit.
func (r *request) lists(log extent, version int64) bool {
	position := r.position(version)
	return position >= max(r.position(log.oldest), 0) && position <= r.newest
}

func noSuchVersion(version int64) error {
	return statusError{statusNotFound, fmt.Errorf("there is no version %d", version)}
}

// commitAfter is the first commit that needs no version before base. A table's first version has none before it.
func (r *request) commitAfter(base int64) int64 {
	if r.before(base) == unknown {
		return base
	}
	return r.after(base, r.latest.version)
}
