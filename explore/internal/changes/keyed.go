package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// step is what one commit did to one row. Either may be nil.
type step struct{ before, after *event }

// resolveRow settles the events of one row id or key, which are in commit order.
func (a *analysis) resolveRow(history []event) {
	if a.unchanged(history) {
		return
	}
	var first, last step
	for events := range runs(history, func(e event) int64 { return a.versionOf(e.position()) }) {
		if a.unchanged(events) && !slices.ContainsFunc(events, isImage) {
			continue
		}
		var next step
		for i, e := range events {
			side := &next.after
			if e.kind().leaves() {
				side = &next.before
			}
			if *side != nil {
				a.noteClash(e)
				return
			}
			*side = &events[i]
		}
		if first == (step{}) {
			first = next
		} else if !a.tracked && !last.leadsTo(next) {
			a.noteClash(events[0])
			return
		}
		last = next
	}
	a.keep(step{first.before, last.after})
}

func isImage(e event) bool { return e.kind().image() }

// leadsTo reports whether a later step starts from the row that this one left. If not, two rows share the key.
func (s step) leadsTo(next step) bool {
	if s.after == nil || next.before == nil {
		return s.after == next.before
	}
	return s.after.content == next.before.content
}

// unchanged reports whether the rows that some events remove are those that they add.
// An update that a writer stated is no carry-over, though it can be no net change.
func (a *analysis) unchanged(events []event) bool {
	var count int
	var sum vector.Digest
	for _, e := range events {
		switch {
		case e.kind().image() && a.Mode != NetChanges:
			return false
		case e.kind().leaves():
			count, sum.A, sum.B = count-1, sum.A-e.content.A, sum.B-e.content.B
		default:
			count, sum.A, sum.B = count+1, sum.A+e.content.A, sum.B+e.content.B
		}
	}
	return count == 0 && sum == vector.Digest{}
}

func (a *analysis) keep(s step) {
	if s.before != nil && s.after != nil && (a.ComputeUpdates || a.Mode != NetChanges && isImage(*s.before) && isImage(*s.after)) {
		a.found.pairs = append(a.found.pairs, pair{s.before.position(), s.after.position()})
		return
	}
	for _, e := range []*event{s.before, s.after} {
		if e != nil {
			a.found.add(e.position(), e.kind().plain())
		}
	}
}

// noteClash remembers the first row that shares its identity with another.
func (a *analysis) noteClash(e event) {
	if a.clash == nil || e.position() < *a.clash {
		a.clash = new(e.position())
	}
}

func (a *analysis) explain(ctx context.Context, at position) error {
	r := a.reading([]*source.DataFile{only(a.noted(at.piece(), deleted), roaring64.BitmapOf(at.row()))})
	identity := a.identity(r, r.all())
	var names, values []string
	err := a.selection.Run(ctx, r.query(nil, identity...), func(batch *vector.Batch) error {
		for i, column := range batch.Columns {
			names, values = append(names, identity[i].Name), append(values, identity[i].Name+" "+spell(column.Get(0)))
		}
		return nil
	})
	what, advice := "the key ("+strings.Join(names, ", ")+") is not unique", "choose a key that identifies one row, or none"
	if a.tracked {
		what, advice = "its row ids are not unique", "name a key to use instead"
	}
	return cmp.Or(err, fmt.Errorf("%s: %s: at version %d, more than one row has %s; %s",
		a.table, what, a.versionOf(at), strings.Join(values, " and "), advice))
}

func spell(value vector.Scalar) string {
	switch {
	case value.Null:
		return "NULL"
	case value.Type.IsNumeric():
		return "= " + text.Scalar(value)
	}
	return fmt.Sprintf("= '%.200s'", text.Scalar(value))
}
