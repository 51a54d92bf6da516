package views

import (
	"fmt"
	"math"
	"slices"

	"lakeglass/internal/sqltext"
)

// An ancestry says how a table's versions follow one another. The zero value is for
// versions that count up from 0. Those of a branching table are ids, in no order.
type ancestry struct {
	// commits is nil unless the table branches. It is in order of position, parents before their children.
	commits   []commit
	positions map[int64]int64
}

func (r *request) loadAncestry() error {
	records, err := r.records("SELECT version, parentVersion, isCurrentAncestor, refs FROM (DESCRIBE HISTORY " +
		sqltext.QuoteName(r.table) + ") ORDER BY position")
	r.ancestry = ancestry{each(records, commitOf), map[int64]int64{}}
	for position, c := range r.commits {
		r.positions[c.version] = int64(position)
	}
	return err
}

func (a ancestry) branches() bool { return a.positions != nil }

// position is that of DESCRIBE HISTORY, or unknown.
func (a ancestry) position(version int64) int64 {
	if !a.branches() {
		return version
	}
	if position, listed := a.positions[version]; listed {
		return position
	}
	return unknown
}

// atPosition is the inverse of position.
func (a ancestry) atPosition(position int64) int64 {
	switch {
	case !a.branches():
		return position
	case position < 0 || position >= int64(len(a.commits)):
		return unknown
	}
	return a.commits[position].version
}

// before is the version that a commit started from, which may be gone. It is unknown for the table's first.
func (a ancestry) before(version int64) int64 {
	if !a.branches() {
		return max(version-1, unknown)
	}
	if position, listed := a.positions[version]; listed {
		return a.commits[position].parent
	}
	return unknown
}

// after is the commit that starts from a version. Where several do, it is the one on the way to end, or else the newest.
func (a ancestry) after(version, end int64) int64 {
	if !a.branches() {
		return min(version, math.MaxInt64-1) + 1
	}
	for _, on := range a.line(end) {
		if a.before(on) == version {
			return on
		}
	}
	for _, c := range slices.Backward(a.commits) {
		if c.parent == version {
			return c.version
		}
	}
	return unknown
}

// line lists a version of a branching table and its ancestors, oldest first, as far as the history has them.
func (a ancestry) line(last int64) (versions []int64) {
	for version := last; a.position(version) != unknown && len(versions) < len(a.commits); version = a.before(version) {
		versions = append(versions, version)
	}
	slices.Reverse(versions)
	return versions
}

// lineFrom is all of a line that lacks first.
func (a ancestry) lineFrom(first, last int64) []int64 {
	line := a.line(last)
	return line[max(slices.Index(line, first), 0):]
}

// leadsTo reports whether a version is last, or one of its ancestors.
func (a ancestry) leadsTo(version, last int64) bool {
	if !a.branches() {
		return version <= last
	}
	return slices.Contains(a.line(last), version)
}

// stretch gives the versions from first to last: how many there are, and each by its place among them.
func (a ancestry) stretch(first, last int64) (count int, nth func(int) int64) {
	if !a.branches() {
		return int(last - first + 1), func(i int) int64 { return first + int64(i) }
	}
	line := a.lineFrom(first, last)
	return len(line), func(i int) int64 { return line[i] }
}

// between is the condition for the commits from first, which may be unknown, to last.
func (a ancestry) between(first, last int64) string {
	if !a.branches() {
		return fmt.Sprintf("version BETWEEN %d AND %d", first, last)
	}
	// IN takes no empty list.
	return "version IN (" + numberList(append(a.lineFrom(first, last), unknown)) + ")"
}

// tip is the last commit of a version's branch. That is latest, if the version leads there.
func (a ancestry) tip(version, latest int64) int64 {
	if !a.branches() || a.leadsTo(version, latest) {
		return latest
	}
	for _, c := range a.commits {
		if c.parent == version {
			version = c.version
		}
	}
	return version
}

// versionOf reads a version's number, or the name of a branch or tag.
func (a ancestry) versionOf(text string) (int64, bool) {
	version, isNumber := wholeNumber(text)
	if !isNumber || a.position(version) == unknown {
		for _, c := range a.commits {
			if valueOf(c.refs, text) != "" {
				return c.version, true
			}
		}
	}
	return version, isNumber
}

// orNamed ends a sentence about what a version may be.
func (a ancestry) orNamed() string { return either(a.branches(), ", a branch or a tag", "") }
