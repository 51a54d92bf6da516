package parquet

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// The kernels for levels need them below 128.
const _ int8 = source.MaxNesting

// node is a value in the schema, with the levels that locate it in the columns below it.
type node struct {
	typ *vector.Type
	levels
	// children are a struct's members, a list's element or a variant's stored struct.
	children []*node
	byName   map[string]int // the members of a wide struct
	// leaf is nil for a value with children, and for one that no column stores, which is always NULL.
	leaf *leaf
}

// levels says how to read a pair of repetition and definition levels. The pair
// starts a slot of the node if it repeats at rep or less and is defined to
// slot or more. The slot holds a value if it is defined to def or more.
type levels struct{ rep, slot, def uint8 }

// inList gives the levels of the elements of a list.
func (l levels) inList() levels { return levels{rep: l.rep + 1, slot: l.def + 1, def: l.def + 1} }

func (n *node) find(path source.Path) *node {
	for _, name := range path {
		i, indexed := n.byName[name]
		if !indexed {
			i = vector.FieldIndex(n.typ.Fields, name)
		}
		n = n.children[i]
	}
	return n
}

func (n *node) eachLeaf(visit func(*leaf)) {
	if n.leaf != nil {
		visit(n.leaf)
	}
	for _, child := range n.children {
		child.eachLeaf(visit)
	}
}

func (n *node) stored() bool { return n.leaf != nil || len(n.children) > 0 }

func unstored() *node { return &node{typ: vector.Of(vector.Null)} }

func columnError(path []string, group int, err error) error {
	return fmt.Errorf("column %q, row group %d: %w", strings.Join(path, "."), group, err)
}

// schemaBuilder consumes elements depth first.
type schemaBuilder struct {
	elements   []element
	geometries map[string]bool
	// paths is charged for the path of each leaf, in which it repeats the names of the groups above it.
	paths  *memory.Tally
	path   []string
	leaves []*leaf
	err    error
}

func buildSchema(elements []element, geometries map[string]bool, paths *memory.Tally) (*node, []*leaf, error) {
	b := schemaBuilder{elements: elements[1:], geometries: geometries, paths: paths}
	root := b.members(&elements[0], levels{})
	if len(b.elements) > 0 {
		b.fail(damaged("its schema has more entries than its groups have members"))
	}
	return root, b.leaves, b.err
}

func (b *schemaBuilder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
	b.elements = nil
}

// enter takes the next element. The caller must leave it again.
func (b *schemaBuilder) enter() *element {
	if len(b.path) == source.MaxNesting {
		b.fail(fmt.Errorf("column %q: %w", b.path[0], source.ErrNestedTooDeep))
	}
	if len(b.elements) == 0 {
		b.fail(damaged("its schema ends in the middle of a group"))
		b.path = append(b.path, "")
		return &element{physical: group}
	}
	e := &b.elements[0]
	b.elements, b.path = b.elements[1:], append(b.path, e.name)
	if e.repetition < required || e.repetition > repeated {
		b.fail(damaged("column %q is neither required, optional nor repeated", e.name))
	}
	return e
}

func (b *schemaBuilder) leave() { b.path = b.path[:len(b.path)-1] }

func (b *schemaBuilder) nextIsRepeated() bool {
	return len(b.elements) > 0 && b.elements[0].repetition == repeated
}

// field builds the next element with its repetition.
func (b *schemaBuilder) field(at levels) (string, *node) {
	e := b.enter()
	defer b.leave()
	switch e.repetition {
	case repeated:
		return e.name, listOf(b.value(e, at.inList()), at)
	case optional:
		at.def++
	}
	return e.name, b.value(e, at)
}

// value builds an element whose repetition is already counted in the levels.
func (b *schemaBuilder) value(e *element, at levels) *node {
	if e.physical != group {
		return b.column(e, at)
	}
	if e.children == 1 && b.nextIsRepeated() {
		if e.annotation == asList {
			return b.list(e, at)
		}
		if entries := b.elements[0].children; e.annotation == asMap && (entries == 1 || entries == 2) {
			return b.mapOf(at)
		}
	}
	members := b.members(e, at)
	if !slices.ContainsFunc(members.children, (*node).stored) {
		return unstored()
	}
	if e.annotation == asVariant {
		return &node{typ: vector.Of(vector.Variant), levels: at, children: []*node{members}}
	}
	return members
}

func (b *schemaBuilder) column(e *element, at levels) *node {
	if len(b.path) == 1 && e.annotation == 0 && b.geometries[e.name] {
		e.annotation = asGeometry
	}
	size := 0
	for _, name := range b.path {
		size += int(unsafe.Sizeof(name)) + len(name)
	}
	if err := b.paths.Spend(size); err != nil {
		b.fail(err)
		return unstored()
	}
	l := &leaf{index: len(b.leaves), path: slices.Clone(b.path), maxRep: at.rep, maxDef: at.def, slotDef: at.slot}
	l.inOptionalGroup = at.def > 1 || at.def == 1 && e.repetition == required
	if err := l.resolve(e); err != nil {
		b.fail(fmt.Errorf("column %q: %w", strings.Join(b.path, "."), err))
		return unstored()
	}
	b.leaves = append(b.leaves, l)
	return &node{typ: l.typ, levels: at, leaf: l}
}

// list follows the backward-compatibility rules of LogicalTypes.md.
func (b *schemaBuilder) list(outer *element, at levels) *node {
	middle := b.enter()
	defer b.leave()
	if middle.children != 1 || b.nextIsRepeated() || middle.name == "array" || middle.name == outer.name+"_tuple" {
		return listOf(b.value(middle, at.inList()), at)
	}
	_, item := b.field(at.inList())
	return listOf(item, at)
}

func listOf(item *node, at levels) *node {
	if !item.stored() {
		return item
	}
	return &node{typ: vector.ListOf(item.typ), levels: at, children: []*node{item}}
}

// mapOf reads a map that has no values as a list of its keys.
func (b *schemaBuilder) mapOf(at levels) *node {
	entry := b.enter()
	defer b.leave()
	_, key := b.field(at.inList())
	if entry.children == 1 {
		return listOf(key, at)
	}
	_, value := b.field(at.inList())
	if !key.stored() && !value.stored() {
		return key
	}
	t := vector.MapOf(key.typ, value.typ)
	return &node{typ: t, levels: at, children: []*node{{typ: t.Element(), levels: at.inList(), children: []*node{key, value}}}}
}

func (b *schemaBuilder) members(e *element, at levels) *node {
	count := max(0, min(e.children, len(b.elements)))
	if count != e.children {
		b.fail(damaged("its schema ends in the middle of a group"))
	}
	n := &node{levels: at}
	var members []vector.Field
	for ; count > 0 && b.err == nil; count-- {
		var id int32
		if len(b.elements) > 0 {
			id = b.elements[0].fieldID
		}
		name, child := b.field(at)
		members, n.children = append(members, vector.Field{Name: name, Type: child.typ, ID: id}), append(n.children, child)
	}
	if byName := vector.RenameDuplicates(members); len(members) > 32 {
		n.byName = byName
	}
	n.typ = vector.StructOf(members...)
	return n
}
