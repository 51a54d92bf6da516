package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"lakeglass/explore"
	"lakeglass/internal/output"
	"lakeglass/internal/sqltext"
)

// Looking for a commit costs two file times. File system events would miss network drives.
const pollInterval = 200 * time.Millisecond

// A provider is asked half as often each time that nothing is new, down to the pace that the protocol asks of Spark.
const firstSharedInterval, lastSharedInterval = 500 * time.Millisecond, 10 * time.Second

// A follower prints a table's commits one at a time, so that it can stop between any two.
type follower struct {
	*answerer
	call   *changesCall
	table  string
	shared bool
	stream output.Stream
	// started says that the stream has been given its columns.
	started bool
	// next is where the output goes on. While it is a time, its version is the first commit that may be so late.
	next bound
	// latest is the table's version, and id the table's id in that version.
	latest int64
	id     string
}

func follow(ctx context.Context, call *changesCall, a *answerer, table explore.Table, branching, shared bool) error {
	f := &follower{answerer: a, call: call, table: table.Name, shared: shared, stream: call.format.NewStream(a.stdout), next: *call.from}
	run := f.run
	if branching {
		run = f.runAlongBranch
	} else if f.next.exclusive {
		f.next = bound{version: f.next.version + 1}
	}
	if !branching && f.isDone() {
		return fmt.Errorf("the range starts at version %d, after its end at version %d", f.next.version, call.to.version)
	}
	err := withoutPlace(run(ctx, table))
	switch {
	case err == nil:
		return f.stream.Finish()
	case errors.Is(err, context.Canceled):
		defer f.say("stopped; resume with %s", f.resumption())
		return f.stream.Finish()
	case f.started:
		return annotated{err, "stopped; resume with " + f.resumption()}
	}
	return err
}

func (f *follower) isDone() bool { return f.call.to != nil && f.next.version > f.call.to.version }

func (f *follower) resumption() string {
	flag := "--from "
	if f.next.exclusive {
		flag = "--after "
	}
	if text := cmp.Or(f.next.time, f.next.name); text != "" {
		return flag + strconv.Quote(text)
	}
	return fmt.Sprint(flag, f.next.version)
}

func (f *follower) run(ctx context.Context, table explore.Table) error {
	if err := f.note(ctx, table); err != nil {
		return err
	}
	if err := f.catchUp(ctx, f.squashesAtFirst()); err != nil {
		return err
	}
	if !f.started {
		// No commits give the columns, and try the key.
		if err := f.append(ctx, noCommits(f.latest), f.latest); err != nil {
			return err
		}
	}
	if !f.isDone() {
		f.say("%s is at version %d; waiting for %s", f.table, f.latest, f.awaited())
	}
	for !f.isDone() {
		if err := f.awaitCommit(ctx); err != nil {
			return err
		}
		if err := f.catchUp(ctx, false); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) squashesAtFirst() bool {
	if f.call.mode == netChanges {
		f.say("netChanges squashes the commits that exist now; each later one is printed by itself")
	}
	return f.call.mode == netChanges
}

func (f *follower) awaited() string {
	if f.next.time != "" {
		return "a commit at or after " + f.next.time
	}
	return fmt.Sprint("version ", f.next.version)
}

// note takes in the table's latest version. If that is unreadable, the commits before it can still be printed.
func (f *follower) note(ctx context.Context, table explore.Table) (err error) {
	if table.Fault != nil {
		f.latest, err = f.askHistory(ctx, "max(version)")
	} else {
		f.latest, f.id = table.Version, table.ID
		// This shows the version's notices, such as that a newer commit is half written.
		_, err = f.value(ctx, fmt.Sprintf("SELECT count(*) FROM (DESCRIBE %s)", sqltext.QuoteName(f.table)))
	}
	if err == nil && f.next.time != "" {
		// Counting on from the last earlier commit cannot step over a gap in the log.
		f.next.version, err = f.askHistory(ctx, fmt.Sprintf("coalesce(max(CASE WHEN timestamp < %s THEN version + 1 END), min(version))", f.next.sql()))
	}
	return err
}

func (f *follower) askHistory(ctx context.Context, aggregate string) (int64, error) {
	text, err := f.value(ctx, fmt.Sprintf("SELECT %s FROM (DESCRIBE HISTORY %s)", aggregate, sqltext.QuoteName(f.table)))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}

// poll takes in new commits until found says that there is one.
func (f *follower) poll(ctx context.Context, found func(explore.Table) (bool, error)) error {
	for wait := firstSharedInterval; ; wait = min(2*wait, lastSharedInterval) {
		if !f.shared {
			wait = pollInterval
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		table, err := f.Refresh(ctx, f.table)
		if err != nil {
			return err
		}
		if done, err := found(table); done || err != nil {
			return err
		}
	}
}

func (f *follower) awaitCommit(ctx context.Context) error {
	known, id := f.latest, f.id
	err := f.poll(ctx, func(table explore.Table) (_ bool, err error) {
		if table.Version != known {
			err = f.note(ctx, table)
		}
		return f.latest != known, err
	})
	if err != nil {
		return err
	}
	// A commit may give the table a new id, but cannot change the id of an earlier version.
	replaced := f.latest < known
	if !replaced && id != "" && id != f.id {
		idThen, err := f.value(ctx, fmt.Sprintf("SELECT id FROM (DESCRIBE DETAIL %s VERSION AS OF %d)", sqltext.QuoteName(f.table), known))
		if err != nil {
			return err
		}
		replaced = idThen != id
	}
	if replaced {
		return f.replacedAfter(known)
	}
	return nil
}

func (f *follower) replacedAfter(known int64) error {
	f.started = false // There is nothing to resume.
	return fmt.Errorf("%s: the table that was followed up to version %d was replaced by another, which is at version %d", f.table, known, f.latest)
}

// catchUp prints the commits that the table is known to have.
func (f *follower) catchUp(ctx context.Context, together bool) error {
	end := f.latest
	if f.call.to != nil {
		end = min(end, f.call.to.version)
	}
	for f.next.version <= end {
		last := f.next.version
		if together {
			last = end
		}
		if err := f.append(ctx, fmt.Sprintf("%s TO VERSION %d", f.next.sql(), last), f.next.version); err != nil {
			return err
		}
		f.next = bound{version: last + 1}
	}
	return nil
}

func noCommits(at int64) string { return fmt.Sprintf("VERSION %d EXCLUSIVE TO VERSION %[1]d", at) }

// append heeds an interrupt only until it starts to write, so that no commit is cut in two.
func (f *follower) append(ctx context.Context, commits string, first int64) error {
	result, err := f.plan(ctx, f.call.statement(f.table, commits))
	if err != nil {
		return err
	}
	defer result.Close()
	if _, err := result.Count(ctx); err != nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	restarted, err := f.stream.Append(context.WithoutCancel(ctx), result)
	if err != nil {
		return err
	}
	if f.started = true; restarted {
		f.say("the columns of %s differ from version %d on", f.table, first)
	}
	return nil
}
