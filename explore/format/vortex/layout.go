package vortex

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"lakeglass/explore/internal/source"
)

type layoutKind uint8

const (
	flatLayout layoutKind = iota
	chunkedLayout
	structLayout
	dictionaryLayout
	zonedLayout
)

// layout says which segments hold one column. It never changes.
type layout struct {
	kind  layoutKind
	dtype *dtype
	rows  int
	// children has the chunks; the members that are read; values and codes; or the zoned data.
	children []*layout
	validity *layout
	// starts has the first row of each chunk, and the end of the last.
	starts  []int
	segment segment
	// inline is a flat layout's array tree, if the footer has it.
	inline []byte
	zones  *zoneMap
	// memory is about what a whole path's tree takes. Only its root has it.
	memory int64
}

// layouts remembers the layout of each path, and what those take.
type layouts struct {
	sync.Map
	memory atomic.Int64
}

func (f *file) layoutOf(path source.Path) *layout {
	key := strings.Join(path, "\x00")
	if known, found := f.columns.Load(key); found {
		return known.(*layout)
	}
	a := allowanceFor(f.layout.Bytes)
	room := a.room
	l := f.parseLayout(a, f.layout, f.dtypeOf(path))
	l.memory = int64(room-a.room) / partCost * int64(unsafe.Sizeof(*l))
	// Paths that share layouts each parse them, and so can come to much more than the footer.
	const shared = 32 << 20
	if f.columns.memory.Add(l.memory) <= f.memory+shared {
		f.columns.Store(key, l)
	}
	return l
}

func (f *file) parseLayout(a *allowance, t table, d *dtype) *layout {
	a.enter(0)
	defer a.leave()
	if d.unknown != "" {
		refuse("type", d.unknown)
	}
	l := &layout{dtype: d, rows: toCount(t.number(1, 8))}
	metadata, children := message(t.items(2, 1)), t.count(3)
	child := func(i int, d *dtype) *layout { return f.parseLayout(a, t.item(3, i), d) }
	alongside := func(i int, d *dtype) *layout {
		c := child(i, d)
		need(c.rows == l.rows, "the parts of a column differ in length")
		return c
	}
	switch id := f.layoutIDs[t.number(0, 2)]; id {
	case "vortex.flat":
		l.segment, l.inline = f.segmentAt(little(t.items(4, 4)[:4])), metadata.child(1)
	case "vortex.chunked":
		l.kind, l.starts = chunkedLayout, []int{0}
		for i := range children {
			l.children = append(l.children, child(i, d))
			l.starts = append(l.starts, toCount(uint64(l.starts[i]+l.children[i].rows)))
		}
		need(l.starts[children] == l.rows, "the chunks of a column do not add up to its length")
	case "vortex.struct":
		first := children - len(d.fields)
		need(d.kind == structKind && (first == 0 || first == 1 && d.nullable), "a struct's layout does not fit its type")
		if l.kind = structLayout; first == 1 {
			l.validity = alongside(0, boolType)
		}
		for i, member := range d.members {
			l.children = append(l.children, alongside(first+i, member))
		}
	case "vortex.dict":
		l.kind, l.children = dictionaryLayout, []*layout{child(0, d), alongside(1, indexType(metadata.ptype(1)))}
	case "vortex.zoned", "vortex.stats":
		a.spend(len(metadata))
		l.kind, l.children = zonedLayout, []*layout{alongside(0, d)}
		optional(func() { l.zones = parseZoneMap(id, metadata, d, func(d *dtype) *layout { return child(1, d) }) })
	default:
		refuse("layout", id)
	}
	return l
}

// members yields those of a struct that are read.
func (d *dtype) members(yield func(int, *dtype) bool) {
	if d.projected {
		yield(d.member, d.chosen)
		return
	}
	slices.All(d.fields)(yield)
}

// chunkAt finds the chunk that has a row, passing over empty ones.
func chunkAt(starts []int, row int) int { return sort.SearchInts(starts, row+1) - 1 }

// eachSegment visits the segments that the rows from up to to need. Skip, if set, spares a dictionary.
func (l *layout) eachSegment(from, to int, skip func(values *layout) bool, visit func(segment)) {
	if l == nil || from >= to {
		return
	}
	l.validity.eachSegment(from, to, skip, visit)
	switch l.kind {
	case flatLayout:
		visit(l.segment)
	case chunkedLayout:
		for i := chunkAt(l.starts, from); i < len(l.children) && l.starts[i] < to; i++ {
			l.children[i].eachSegment(max(from-l.starts[i], 0), min(to, l.starts[i+1])-l.starts[i], skip, visit)
		}
	case dictionaryLayout:
		if values := l.children[0]; skip == nil || !skip(values) {
			values.eachSegment(0, values.rows, skip, visit)
		}
		l.children[1].eachSegment(from, to, skip, visit)
	default:
		for _, child := range l.children {
			child.eachSegment(from, to, skip, visit)
		}
	}
}

// bytes is the size of all the segments of the data.
func (l *layout) bytes() int64 {
	size := int64(l.segment.length)
	for _, child := range l.children {
		size += child.bytes()
	}
	return size
}

// unplaced stands for the first row of a layout whose rows are not the file's.
const unplaced = -1

// open returns the layout as an array, whose first row is at a place in the file. It reads nothing yet.
func (l *layout) open(s *reading, owner *scope, place int) array {
	switch l.kind {
	case flatLayout:
		return owner.chunked(l.dtype.typ, []int{0, l.rows}, func(s *reading, _ int, inner *scope) array {
			return s.openSegment(l, inner, place)
		})
	case chunkedLayout:
		entered := 0
		return owner.chunked(l.dtype.typ, l.starts, func(s *reading, i int, inner *scope) array {
			if place == unplaced {
				return l.children[i].open(s, inner, unplaced)
			}
			// One chunk may be all that a filter leaves. A second suggests a scan.
			if entered++; entered > 1 {
				s.readAhead(l, place, i)
			}
			return l.children[i].open(s, inner, place+l.starts[i])
		})
	case zonedLayout:
		return l.children[0].open(s, owner, place)
	case dictionaryLayout:
		return &dictionary{
			codes:  asIndexes(l.children[1].open(s, owner, place), l.children[1].dtype),
			decode: func(s *reading) *entries { return s.entriesOf(l.children[0], owner) },
		}
	}
	var members []array
	for _, child := range l.children {
		members = append(members, child.open(s, owner, place))
	}
	opened := structsOf(l.dtype, members)
	if l.validity != nil {
		return masked{l.dtype.typ, opened, l.validity.open(s, owner, place)}
	}
	return opened
}

// unwrapped passes the layouts that only lead to one other, and reports whether one of them can add NULLs.
func (l *layout) unwrapped() (_ *layout, addsNulls bool) {
	for l.kind == zonedLayout || l.kind == structLayout && l.dtype.projected || l.kind == chunkedLayout && len(l.children) == 1 {
		l, addsNulls = l.children[0], addsNulls || l.validity != nil
	}
	return l, addsNulls
}
