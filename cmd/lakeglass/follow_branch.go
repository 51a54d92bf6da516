package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"lakeglass/explore"
	"lakeglass/internal/sqltext"
)

// noVersion is a table's version before its first commit.
const noVersion = -1

// runAlongBranch follows a table whose versions are ids. Only the history tells
// which comes next, and a rollback can take back commits that have been printed.
func (f *follower) runAlongBranch(ctx context.Context, table explore.Table) error {
	if f.call.to != nil {
		// Nobody knows an id before its commit, so there is nothing to wait for.
		return f.append(ctx, f.call.commits(), f.next.version)
	}
	if table.Fault != nil {
		return table.Fault
	}
	f.latest, f.id = table.Version, table.ID
	if err := f.catchUpAlongBranch(ctx, f.squashesAtFirst()); err != nil {
		return err
	}
	switch {
	case f.latest == noVersion:
		f.say("%s has no commits; waiting for the first", f.table)
	case !f.started:
		if err := f.append(ctx, noCommits(f.latest), f.latest); err != nil {
			return err
		}
		fallthrough
	default:
		f.say("%s is at version %d; waiting for the next", f.table, f.latest)
	}
	return f.poll(ctx, func(table explore.Table) (bool, error) {
		known := f.latest
		if f.latest = table.Version; table.ID != f.id {
			return false, f.replacedAfter(known)
		} else if f.latest == known {
			return false, nil
		}
		return false, f.catchUpAlongBranch(ctx, false)
	})
}

func (f *follower) catchUpAlongBranch(ctx context.Context, together bool) error {
	due, err := f.dueVersions(ctx)
	for err == nil && len(due) > 0 {
		count := 1
		if together {
			count = len(due)
		}
		first, last := due[0], due[count-1]
		if err = f.append(ctx, fmt.Sprintf("VERSION %d TO VERSION %d", first, last), first); err == nil {
			f.next, due = bound{version: last, exclusive: true}, due[count:]
		}
	}
	return err
}

// dueVersions lists the latest version's ancestors from the next to be printed on.
func (f *follower) dueVersions(ctx context.Context) ([]int64, error) {
	if f.next.time != "" {
		early, err := f.ancestors(ctx, "timestamp < "+f.next.sql())
		if err != nil {
			return nil, err
		}
		line, err := f.ancestors(ctx, "true")
		// Clocks differ between writers, so an early time may follow a late one.
		start := slices.IndexFunc(line, func(version int64) bool { return !slices.Contains(early, version) })
		if start < 0 {
			return nil, err
		}
		return line[start:], nil
	}
	if f.next.name != "" {
		named, err := f.value(ctx, fmt.Sprintf("SELECT version FROM (DESCRIBE DETAIL %s VERSION AS OF %s)", sqltext.QuoteName(f.table), sqltext.QuoteText(f.next.name)))
		if err != nil {
			return nil, err
		}
		f.next.name = ""
		if f.next.version, err = strconv.ParseInt(named, 10, 64); err != nil {
			return nil, err
		}
	}
	// The engine says why a start is no good: it may have expired, or been rolled back.
	if _, err := f.value(ctx, fmt.Sprintf("SELECT count(*) FROM (DESCRIBE SELECT * FROM %s CHANGES FROM %s)", sqltext.QuoteName(f.table), f.next.sql())); err != nil {
		if f.started && ctx.Err() == nil {
			f.started = false // The same start would fail again.
			err = fmt.Errorf("%s has gone to version %d, which does not follow version %d, the last one printed: %w", f.table, f.latest, f.next.version, withoutPlace(err))
		}
		return nil, err
	}
	line, err := f.ancestors(ctx, "true")
	start := slices.Index(line, f.next.version)
	if f.next.exclusive {
		start++
	}
	return line[max(start, 0):], err
}

// ancestors lists those of the latest version that meet a condition, oldest first.
func (f *follower) ancestors(ctx context.Context, condition string) (versions []int64, err error) {
	list, err := f.value(ctx, fmt.Sprintf("SELECT transform(array_sort(collect_list(struct(position, version))), c -> c.version) "+
		"FROM (DESCRIBE HISTORY %s) WHERE isCurrentAncestor AND %s", sqltext.QuoteName(f.table), condition))
	if err == nil {
		err = json.Unmarshal([]byte(list), &versions)
	}
	return versions, err
}
