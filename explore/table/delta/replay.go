package delta

import (
	"context"
	"errors"
	"fmt"
)

// skippable is damage to a file that only saves work, so that another route may do.
type skippable struct {
	name string
	error
}

// replay builds a timeline that ends at a version, going round damaged checkpoints and compacted files.
func (t *table) replay(ctx context.Context, version int64, lean bool) (*timeline, error) {
	for {
		r, err := t.listing.route(version)
		if err != nil {
			for _, damage := range t.listing.damage() {
				err = fmt.Errorf("%w, and %s", err, damage)
			}
			return nil, err
		}
		line := newTimeline(t.log.files.Budget(), lean)
		if err = t.follow(ctx, line, r); err == nil {
			return line, nil
		}
		line.close()
		damage, canSkip := errors.AsType[skippable](err)
		if !canSkip {
			return nil, err
		}
		t.listing.skipped[damage.name] = damage.error
	}
}

func (t *table) follow(ctx context.Context, line *timeline, r route) error {
	if c := r.checkpoint; c.names != nil {
		err := t.log.readCheckpoint(ctx, c, func(a *actions) error { return line.leap(c.version, a) })
		if err == nil {
			err = line.leap(c.version, &actions{}) // in case it had no rows
		}
		if isFatal(err) {
			return err
		} else if err != nil {
			return skippable{c.names[0], err}
		}
	}
	return t.log.each(ctx, r.segments, func(s segment, a *actions, damage error) error {
		switch isCommit := s.first == s.last; {
		case damage != nil && isCommit:
			return inCommit(s.last, damage)
		case damage != nil:
			return skippable{s.name(), damage}
		case isCommit:
			return line.commit(a)
		}
		return line.leap(s.last, a)
	})
}

func inCommit(version int64, cause error) error {
	return fmt.Errorf("commit %d: %w", version, cause)
}

// extend takes in each commit up to a version.
func (t *table) extend(ctx context.Context, line *timeline, version int64) error {
	for next := line.last + 1; next <= version; next++ {
		if !t.listing.hasCommit(next) {
			return t.listing.gapAt(next)
		}
	}
	return t.follow(ctx, line, route{segments: commitsFrom(line.last+1, version)})
}

// timeline returns one that has every version from first to last. It is good while the table's lock is held.
func (t *table) timeline(ctx context.Context, first, last int64) (*timeline, error) {
	if t.present.covers(first, last) {
		return t.present, nil
	}
	if !t.past.covers(first, first) && !t.isNextInLine(first) {
		t.past.close()
		t.past, t.snapshots = nil, nil
		line, err := t.replay(ctx, first, false)
		if err != nil {
			return nil, err
		}
		t.past = line
	}
	return t.past, t.extend(ctx, t.past, last)
}

// isNextInLine reports whether going on from the past timeline is no more work than a fresh replay.
func (t *table) isNextInLine(version int64) bool {
	if t.past == nil || version < t.past.first {
		return false
	}
	for next := t.past.last + 1; next <= version; next++ {
		if !t.listing.hasCommit(next) || t.listing.startsAt(next) {
			return false
		}
	}
	return true
}
