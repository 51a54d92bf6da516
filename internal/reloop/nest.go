package reloop

import (
	"cmp"
	"slices"
)

// A unit is one segment, or a loop of units. The whole function is a loop that is never repeated.
type unit struct {
	parent *unit
	// segments has all that it holds, in their first order, and head is the one that it starts with.
	segments []*segment
	head     *segment
	// body is nil unless it is a loop. Every jump within it goes forward, or to its head.
	body []*unit
	// place is its index in the parent's body.
	place int

	// targeted says that a branch leads to it, so a block must end before it. dispatches says that a loop has entries besides its head.
	targeted, dispatches bool
	// blockLevel and loopLevel count what is open around those two labels.
	blockLevel, loopLevel int
}

// nest finds the loops within one, which are the cycles that do not pass its head.
func nest(loop *unit) {
	for _, s := range loop.segments {
		s.unit = loop
	}
	onward := func(s *segment) (next []*segment) {
		for target := range s.successors {
			if target != loop.head && (target.unit == loop || target.unit.parent == loop) {
				next = append(next, target)
			}
		}
		return next
	}
	var units []*unit
	for _, cycle := range components(loop.segments, onward) {
		slices.SortFunc(cycle, func(a, b *segment) int { return cmp.Compare(a.index, b.index) })
		units = append(units, &unit{parent: loop, segments: cycle})
		for _, s := range cycle {
			s.unit = units[len(units)-1]
		}
	}
	loop.body = inOrder(units, onward)
	var inner []*unit
	for place, u := range loop.body {
		if u.place = place; len(u.segments) > 1 || slices.Contains(onward(u.head), u.head) {
			inner = append(inner, u)
		}
	}
	for _, u := range inner {
		nest(u)
	}
}

// components is Tarjan's search for the strongly connected ones.
func components(segments []*segment, onward func(*segment) []*segment) (found [][]*segment) {
	const finished = 1 << 30
	var stack []*segment
	// lowest is the lowest height of the stack that a segment is known to reach, from 1.
	lowest := make(map[*segment]int, len(segments))
	var visit func(s *segment) int
	visit = func(s *segment) int {
		if lowest[s] > 0 {
			return lowest[s]
		}
		stack = append(stack, s)
		height := len(stack)
		lowest[s] = height
		for _, next := range onward(s) {
			lowest[s] = min(visit(next), lowest[s])
		}
		if lowest[s] == height {
			found, stack = append(found, slices.Clone(stack[height-1:])), stack[:height-1]
			for _, member := range found[len(found)-1] {
				lowest[member] = finished
			}
		}
		return lowest[s]
	}
	for _, s := range segments {
		visit(s)
	}
	return found
}

// inOrder puts each unit after all that jump to it, and otherwise keeps the compiler's order. A unit's head is where the first such jump leads.
func inOrder(units []*unit, onward func(*segment) []*segment) (ordered []*unit) {
	eachJumpOut := func(u *unit, visit func(target *segment)) {
		for _, s := range u.segments {
			for _, target := range onward(s) {
				if target.unit != u {
					visit(target)
				}
			}
		}
	}
	awaited := make(map[*unit]int, len(units))
	for _, u := range units {
		eachJumpOut(u, func(target *segment) { awaited[target.unit]++ })
	}
	lastFirst := func(a, b *unit) int { return cmp.Compare(b.segments[0].index, a.segments[0].index) }
	ready := slices.DeleteFunc(units, func(u *unit) bool { return awaited[u] > 0 })
	slices.SortFunc(ready, lastFirst)
	for len(ready) > 0 {
		u := ready[len(ready)-1]
		ready, ordered, u.head = ready[:len(ready)-1], append(ordered, u), cmp.Or(u.head, u.segments[0])
		eachJumpOut(u, func(target *segment) {
			next := target.unit
			next.head = cmp.Or(next.head, target)
			if awaited[next]--; awaited[next] == 0 {
				at, _ := slices.BinarySearchFunc(ready, next, lastFirst)
				ready = slices.Insert(ready, at, next)
			}
		})
	}
	return ordered
}

// within returns the unit of a loop's body that holds a segment, or nil.
func (s *segment) within(loop *unit) *unit {
	u := s.unit
	for u != nil && u.parent != loop {
		u = u.parent
	}
	return u
}

// route returns the unit that a jump has to branch to, and whether that repeats a loop.
func route(from, to *segment) (_ *unit, repeats bool) {
	for loop := from.unit.parent; ; loop = loop.parent {
		if loop.head == to {
			return loop, true
		} else if u := to.within(loop); u != nil {
			return u, false
		}
	}
}
