package delta

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"lakeglass/explore/internal/source"
)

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
	if raw && t.present.covers(t.version, t.version) {
		end = rawFeedState(end, t.present.state(t.version))
	}
	m := end.metadata
	b := newChangeBuilder(t.log.folder, m)
	for _, s := range steps {
		made, _ := t.clock.of(s.version)
		if err := b.add(ctx, s, made, s.isQuiet()); err != nil {
			return nil, err
		}
	}
	made, _ := t.clock.of(last)
	b.log.ID = fmt.Sprintf("%s %d-%d %d %x", t.log.folder.Object(logFolder, m.identity).ID(), first, last, made.UnixMilli(), crc32.ChecksumIEEE([]byte(m.schema)))
	return b.log, nil
}
