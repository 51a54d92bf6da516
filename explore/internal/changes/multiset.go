package changes

import (
	"cmp"
	"context"
	"slices"
)

// resolveValue settles the events of rows that are equal in every column, and have nothing else to tell them apart.
func (a *analysis) resolveValue(history []event) {
	var left, entered []event
	for events := range runs(history, func(e event) int64 { return a.versionOf(e.position()) }) {
		events = withoutCarryovers(events)
		if a.Mode != NetChanges {
			left = events
			break
		}
		for _, e := range events {
			if e.kind().leaves() {
				left, entered = a.oppose(e, left, entered)
			}
		}
		for _, e := range events {
			if !e.kind().leaves() {
				entered, left = a.oppose(e, entered, left)
			}
		}
	}
	for _, events := range [][]event{left, entered} {
		for _, e := range events {
			if isImage(e) && (a.ComputeUpdates || a.Mode != NetChanges) {
				a.images.remaining = append(a.images.remaining, image{e.place, a.images.group(a.feed, e)})
			} else {
				a.found.add(e.position(), e.kind().plain())
			}
		}
	}
}

// withoutCarryovers drops as many deletes as inserts from one commit's events, earliest first.
func withoutCarryovers(events []event) []event {
	var counts [asStated]int
	for _, e := range events {
		counts[e.kind()]++
	}
	carried := min(counts[deleted], counts[inserted])
	counts = [asStated]int{deleted: carried, inserted: carried}
	return slices.DeleteFunc(events, func(e event) bool {
		counts[e.kind()]--
		return counts[e.kind()] >= 0
	})
}

// oppose cancels an event against the latest of the other side, or else adds it to its own.
func (a *analysis) oppose(e event, own, other []event) (_, _ []event) {
	last := len(other) - 1
	if last < 0 {
		return append(own, e), other
	}
	if a.ComputeUpdates {
		a.images.cancel(a.feed, other[last], e)
	}
	return own, other[:last]
}

// images follows the updates that change data files state, where no key says
// which pre-image became which post-image. A group is images that are known to
// belong together: an adjacent two if all of the commit's alternate so, and otherwise all of the commit's.
type images struct {
	// jumbled holds the versions whose images do not alternate.
	jumbled map[int64]bool
	awaited *event // a pre-image whose post-image is due
	// A group whose post-image a later group took as its pre-image is joined to that one.
	joined map[int64]int64
	// A group is broken once one of its images is cancelled in any other way.
	broken    []int64
	remaining []image
}

type image struct{ place, group int64 }

func (m *images) size() int64 {
	return int64(48*len(m.joined) + 56*cap(m.broken) + 16*cap(m.remaining))
}

// observe must see every event, in order.
func (m *images) observe(f *feed, events []event) {
	for _, e := range events {
		awaited := m.awaited
		if m.awaited = nil; e.kind() == preimage {
			m.awaited = &e
		}
		switch adjacent := awaited != nil && e.kind() == postimage && e.position() == awaited.position()+1; {
		case adjacent:
			continue
		case e.kind() == postimage:
			m.jumble(f, e)
		}
		if awaited != nil {
			m.jumble(f, *awaited)
		}
	}
}

func (m *images) jumble(f *feed, e event) {
	if m.jumbled == nil {
		m.jumbled = map[int64]bool{}
	}
	m.jumbled[f.versionOf(e.position())] = true
}

func (m *images) group(f *feed, e event) int64 {
	switch version := f.versionOf(e.position()); {
	case m.jumbled[version]:
		return -1 - f.order[version]
	case e.kind() == postimage:
		return int64(e.position()) - 1
	}
	return int64(e.position())
}

func (m *images) cancel(f *feed, earlier, later event) {
	if isImage(earlier) && isImage(later) {
		a, b := m.group(f, earlier), m.group(f, later)
		if a == b {
			return
		}
		if earlier.kind() == postimage {
			m.join(m.root(a), m.root(b))
			return
		}
	}
	for _, e := range []event{earlier, later} {
		if isImage(e) {
			m.broken = append(m.broken, m.group(f, e))
		}
	}
}

func (m *images) join(a, b int64) {
	if m.joined == nil {
		m.joined = map[int64]int64{}
	}
	if a != b {
		m.joined[a] = b
	}
}

func (m *images) root(group int64) int64 {
	for {
		parent, ok := m.joined[group]
		if !ok {
			return group
		}
		if above, ok := m.joined[parent]; ok {
			m.joined[group], parent = above, above
		}
		group = parent
	}
}

// settle pairs the images that remain, where it is certain how. Those of a broken group become deletes and inserts.
func (m *images) settle(ctx context.Context, found *outcome) error {
	broken := map[int64]bool{}
	for _, group := range m.broken {
		broken[m.root(group)] = true
	}
	for i := range m.remaining {
		m.remaining[i].group = m.root(m.remaining[i].group)
	}
	err := sortPaced(ctx, m.remaining, func(a, b image) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.place&3, b.place&3)) })
	if err != nil {
		return err
	}
	for group := range runs(m.remaining, func(i image) int64 { return i.group }) {
		first, last, whole := event{place: group[0].place}, event{place: group[len(group)-1].place}, !broken[group[0].group]
		if whole && len(group) == 2 && first.kind() != last.kind() {
			found.pairs = append(found.pairs, pair{first.position(), last.position()})
			continue
		}
		for _, i := range group {
			e := event{place: i.place}
			if whole {
				found.add(e.position(), e.kind())
			} else {
				found.add(e.position(), e.kind().plain())
			}
		}
	}
	return nil
}
