package views

import (
	"fmt"
	"strings"

	"lakeglass/internal/sqltext"
)

// A bound is one end of a range of commits, which includes it.
type bound struct {
	// text is what the form shows, and sql what CHANGES takes.
	text, sql string
	// version is unknown for a time with no commit on its side.
	version int64
}

func versionBound(version int64) bound {
	return bound{digits(version), "VERSION " + digits(version), version}
}

// A span is the commits that the parameters from, to and base ask for.
type span struct{ from, to bound }

// spanOf keeps the texts when it fails, for the form.
func (r *request) spanOf() (s span, err error) {
	s = span{bound{text: r.param("from"), version: unknown}, bound{text: r.param("to"), version: unknown}}
	if s.to.text == "" {
		s.to = versionBound(r.latest.version)
	} else if err = r.resolve(&s.to, "to", "max", "<=", r.latest.version); err != nil {
		return s, err
	}
	switch {
	case r.param("base") != "":
		err = r.compareWithBase(&s)
	case s.from.text == "":
		err = r.lastChange(&s)
	default:
		err = r.resolve(&s.from, "from", "min", ">=", either(s.to.version == unknown, r.latest.version, s.to.version))
	}
	if from, to := r.position(s.from.version), r.position(s.to.version); err == nil && from > to && from <= r.newest && to != unknown {
		err = badRequest("no commit lies between %s and %s; from must not be later than to", s.from.text, s.to.text)
	}
	return s, err
}

// resolve finds the commit that a bound names. CHANGES still gets a time as
// a time, since it is the engine that says which clock it used.
// A time is looked for on the branch of the version near.
func (r *request) resolve(b *bound, name, nearest, side string, near int64) error {
	if version, ok := r.versionOf(b.text); ok {
		*b = versionBound(version)
		return nil
	}
	instant := "try_cast(" + sqltext.QuoteText(b.text) + " AS timestamp)"
	commits := r.history("timestamp "+side+" "+instant, either(r.branches(), r.between(unknown, r.tip(near, r.latest.version)), ""))
	found, err := r.record(fmt.Sprintf("SELECT %s IS NOT NULL AS valid, %s(position) AS position%s", instant, nearest, commits))
	if err != nil {
		return err
	}
	// A cast would read "-0001" as a year.
	if !found.flag("valid") || strings.IndexAny(b.text, "+-") == 0 {
		return badRequest("%s must be a version, such as %d%s, or a time, such as 2026-01-31 09:00:00, not %q", name, r.latest.version, r.orNamed(), b.text)
	}
	b.sql, b.version = "TIMESTAMP "+sqltext.QuoteText(b.text), r.atPosition(found.number("position"))
	return nil
}

// compareWithBase takes two versions in either order, and gives the commits that lead from one to the other.
func (r *request) compareWithBase(s *span) error {
	base, err := r.versionParam("base", 0)
	switch {
	case err != nil:
		return err
	case s.from.text != "":
		return badRequest("give from or base, not both")
	case s.to.version == unknown:
		return badRequest("the table has no version as early as %s", s.to.text)
	case base == s.to.version:
		return badRequest("both sides are version %d; pick two different versions", base)
	}
	first, last := base, s.to.version
	if r.leadsTo(last, first) {
		first, last = last, first
	}
	for _, version := range []int64{first, last} {
		if r.position(version) == unknown {
			return noSuchVersion(version)
		}
	}
	if !r.leadsTo(first, last) {
		return badRequest("neither of the versions %d and %d descends from the other; compare each with one that they both descend from", first, last)
	}
	s.from, s.to = versionBound(r.after(first, last)), versionBound(last)
	return nil
}

// lastChange starts at the last commit that changed rows. Unless an end was asked for, it ends there too.
func (r *request) lastChange(s *span) error {
	found, err := r.record("SELECT max(position) AS position" + r.history("dataChange", r.between(unknown, s.to.version)))
	if err != nil {
		return err
	}
	s.from = s.to
	if version := r.atPosition(found.number("position")); version != unknown {
		s.from = versionBound(version)
	}
	if r.param("to") == "" {
		s.to = s.from
	}
	return nil
}
