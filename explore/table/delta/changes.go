package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

var errOtherSchema = errors.New("choose a range on one side of that change")

func (t *table) Changes(ctx context.Context, request source.ChangeRequest) (*source.ChangeLog, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	defer t.unlock()
	if err := t.readClock(ctx); err != nil {
		return nil, t.named(err)
	}
	first, last, notices, err := t.resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	changes, err := t.changeLog(ctx, first, last, request.Raw)
	if err != nil {
		err = fmt.Errorf("the changes of versions %d to %d cannot be read: %w", first, last, err)
		if errors.Is(err, errOtherSchema) {
			return nil, t.named(err)
		}
		return nil, t.refuse(ctx, err)
	}
	changes.Notices = slices.Concat(notices, changes.Notices)
	return changes, nil
}

// resolve returns the range's first and last commit. If it has none, last is just before first.
func (t *table) resolve(ctx context.Context, request source.ChangeRequest) (first, last int64, notices []string, err error) {
	from, to := request.From, source.Point{Version: t.version}
	if request.To != nil {
		to = *request.To
	} else {
		notices = slices.Clone(t.notices)
	}
	if first = from.Version; !from.ByTime {
		err = t.checkRange(ctx, first)
	} else if first, err = t.versionSince(ctx, from.Time); err == nil {
		made, name := t.clock.of(first)
		notices = append(notices, fmt.Sprintf("The first commit of %s since %s is version %d, of %s by its %s.", t.name, spellTime(from.Time), first, spellTime(made), name))
		if first > 0 && first == t.clock.versions[0] && from.Time.Before(made) {
			notices = append(notices, fmt.Sprintf("The log of %s no longer has the commits before version %d, so any of their changes are missing.", t.name, first))
		}
	}
	if err != nil {
		return 0, 0, nil, err
	}
	var more []string
	if last = to.Version; to.ByTime {
		last, more, err = t.versionAt(ctx, to.Time)
	} else {
		err = t.checkRange(ctx, last)
	}
	// Two times in order may have no commit between them.
	if between := from.ByTime && to.ByTime && !to.Time.Before(from.Time); err == nil && first > last && !between {
		err = t.refuse(ctx, fmt.Errorf("the range starts at version %d, after its end at version %d", first, last))
	}
	if from.Exclusive {
		first++
	}
	if to.Exclusive {
		last--
	}
	for _, notice := range append(more, t.copiedNotice(first)...) {
		if !slices.Contains(notices, notice) {
			notices = append(notices, notice)
		}
	}
	return min(first, last+1), last, notices, err
}

// steps returns the commits from first to last, and the state after them.
func (t *table) steps(ctx context.Context, first, last int64) (steps []*step, end state, err error) {
	if first > last {
		last = max(last, 0)
		line, err := t.timeline(ctx, last, last)
		if err != nil {
			return nil, end, err
		}
		return nil, line.state(last), nil
	}
	// The oldest version that the log can build still has its commit, but nothing before it.
	start := first - 1
	if !t.present.covers(start, last) && !t.past.covers(start, start) && t.listing.hasCommit(first) {
		if _, err := t.listing.route(start); err != nil && t.listing.startsAt(first) {
			start = first
		}
	}
	line, err := t.timeline(ctx, start, last)
	if err != nil {
		return nil, end, err
	}
	if start == first {
		a, err := t.log.readJSON(ctx, commitName(first))
		if err != nil {
			return nil, end, inCommit(first, err)
		}
		loose := looseStep(first, a, line.state(first))
		if m := loose.after.metadata; m != nil && len(m.partitionNames) > 0 &&
			slices.ContainsFunc(loose.removed, func(f *file) bool { return f.partitions == "" }) {
			return nil, end, fmt.Errorf("commit %d removes files without their partition values, and the log no longer has the version before it", first)
		}
		steps = append(steps, loose)
	}
	return append(steps, line.steps[start-line.first:last-line.first]...), line.state(last), nil
}

func (t *table) changeLog(ctx context.Context, first, last int64, raw bool) (*source.ChangeLog, error) {
	steps, end, err := t.steps(ctx, first, last)
	if err == nil {
		err = end.check()
	}
	if err != nil {
		return nil, err
	}
	// Delta shows its raw feed in the latest schema, unless columns are mapped.
	if raw && !end.metadata.isMapped() && t.present.covers(t.version, t.version) {
		if now := t.present.state(t.version); now.check() == nil && !now.metadata.isMapped() {
			if dropped, err := compatible(end.metadata.root, now.metadata.root, ""); err == nil && dropped == nil {
				end = now
			}
		}
	}
	m := end.metadata
	b := changeBuilder{table: t, target: m, checked: map[*metadata]bool{m: true}, log: &source.ChangeLog{Schema: m.root.typ.Fields, TracksRows: m.tracksRows()}}
	for _, s := range steps {
		if err := b.add(ctx, s); err != nil {
			return nil, err
		}
	}
	made, _ := t.clock.of(last)
	b.log.ID = fmt.Sprintf("%s %d-%d %d %x", t.log.folder.Object(logFolder, m.identity).ID(), first, last, made.UnixMilli(), crc32.ChecksumIEEE([]byte(m.schema)))
	return b.log, nil
}

type changeBuilder struct {
	table   *table
	target  *metadata
	checked map[*metadata]bool
	log     *source.ChangeLog
}

func (b *changeBuilder) add(ctx context.Context, s *step) error {
	if err := s.after.check(); err != nil {
		return fmt.Errorf("version %d: %w", s.version, err)
	}
	before := s.before
	if before.metadata == nil {
		before = s.after
	} else if err := before.check(); err != nil && len(s.removed) > 0 {
		return fmt.Errorf("version %d: %w", s.version-1, err)
	}
	commit := source.FileChanges{Version: s.version, Quiet: len(s.changeData) == 0 && s.info.reportsNoChange()}
	commit.Time, _ = b.table.clock.of(s.version)
	var errs [3]error
	commit.Removed, commit.Moved.Removed, errs[0] = b.views(ctx, s.removed, before.metadata, func(f *file) bool { return f.removalChangesData })
	commit.Added, commit.Moved.Added, errs[1] = b.views(ctx, s.added, s.after.metadata, func(f *file) bool { return f.dataChange })
	commit.Stated, _, errs[2] = b.views(ctx, s.changeData, s.after.metadata, func(*file) bool { return true })
	if err := cmp.Or(errs[:]...); err != nil {
		return inCommit(s.version, err)
	}
	untracked := func(f *source.DataFile) bool { return f.Lineage == nil }
	if !s.after.metadata.tracksRows() || slices.ContainsFunc(commit.Added, untracked) || slices.ContainsFunc(commit.Removed, untracked) {
		b.log.TracksRows = false
	}
	b.log.Commits = append(b.log.Commits, commit)
	return nil
}

// views maps files to the range's schema, and parts those that change rows from those that only move them.
func (b *changeBuilder) views(ctx context.Context, files []*file, writer *metadata, changesRows func(*file) bool) (changed, moved []*source.DataFile, err error) {
	if slices.ContainsFunc(files, changesRows) {
		if err := b.admit(writer); err != nil {
			return nil, nil, err
		}
	}
	for i, f := range files {
		view, err := b.target.dataFile(f, writer, b.table.log.folder)
		if err == nil && i%1024 == 0 {
			err = pace.Check(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		if changesRows(f) {
			changed = append(changed, view)
		} else {
			moved = append(moved, view)
		}
	}
	return changed, moved, nil
}

// admit fails unless the range's schema can read the files of another.
func (b *changeBuilder) admit(writer *metadata) error {
	if b.checked[writer] {
		return nil
	}
	b.checked[writer] = true
	dropped, err := compatible(writer.root, b.target.root, "")
	if err != nil {
		return fmt.Errorf("it has rows of an earlier schema, in which %w; %w", err, errOtherSchema)
	}
	for _, name := range dropped {
		notice := fmt.Sprintf("Column %q of %s was dropped within this range, so its values and changes are not shown.", name, b.table.name)
		if !slices.Contains(b.log.Notices, notice) {
			b.log.Notices = append(b.log.Notices, notice)
		}
	}
	return nil
}

// compatible checks that what was written as old reads as now, and names the members that now lacks.
func compatible(old, now *column, name string) (dropped []string, err error) {
	if old.typ.Kind != now.typ.Kind || len(old.members) == 0 {
		if !widens(old.typ, now.typ) {
			return nil, fmt.Errorf("column %q is %s, not %s", name, old.typ, now.typ)
		}
		return nil, nil
	}
	for _, member := range old.members {
		path := member.name
		if name != "" {
			path = name + "." + path
		}
		heir := now.storedMember(member.stored)
		if heir == nil && now.member(member.name) != nil {
			return nil, fmt.Errorf("%q is another column of the same name", path)
		} else if heir == nil {
			dropped = append(dropped, path)
			continue
		}
		below, err := compatible(member, heir, path)
		if err != nil {
			return nil, err
		}
		dropped = append(dropped, below...)
	}
	return dropped, nil
}

// reportsNoChange recognises a MERGE that rewrote files but changed no row, which Spark leaves out of its feed.
func (c commitInfo) reportsNoChange() bool {
	return c.get("operation") == "MERGE" && !slices.ContainsFunc([]string{"Inserted", "Updated", "Deleted"}, func(what string) bool {
		return c.get("operationMetrics", "numTargetRows"+what) != "0"
	})
}
