package parquet

import (
	"context"
	"errors"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// decoder reads the leaves under one node and assembles its values from their levels.
type decoder struct {
	path    source.Path
	group   int
	columns []*column
	root    *assembler
	buffers buffers
}

// assembler builds the vector of one node.
type assembler struct {
	node     *node
	children []*assembler
	// column is the node's own, or else the one below it whose levels give its shape.
	column *column
	out    vector.Vector
	defs   []byte
	// made counts the bytes of out where they come from no buffer of a column.
	made memory.Tally
}

var errMismatch = damaged("its nested columns disagree on the number of values")

func (f *file) Decoder(ctx context.Context, r *source.Reader, group int, path source.Path, rows []source.RowRange) (source.Decoder, error) {
	d := &decoder{path: path, group: group, buffers: buffers{account: r.Memory, pooled: true}}
	d.root = d.newAssembler(f, f.root.find(path))
	for i, c := range d.columns {
		if err := c.open(ctx, r, rows); err != nil {
			d.columns = d.columns[:i+1]
			d.Close()
			return nil, c.explain(err)
		}
	}
	return d, nil
}

func (d *decoder) newAssembler(f *file, n *node) *assembler {
	a := &assembler{node: n, made: memory.Tally{Account: d.buffers.account}}
	if n.leaf != nil {
		a.column = new(column)
		a.column.chunk = f.chunk(d.group, n.leaf)
		d.columns = append(d.columns, a.column)
	}
	for _, member := range n.children {
		child := d.newAssembler(f, member)
		a.children = append(a.children, child)
		if child.column != nil && (a.column == nil || child.column.leaf.maxRep < a.column.leaf.maxRep) {
			a.column = child.column
		}
	}
	return a
}

func (d *decoder) Read(ctx context.Context, rows source.RowRange, pick []int32) (*vector.Vector, error) {
	for _, c := range d.columns {
		if err := c.read(ctx, rows, pick); err != nil {
			return nil, c.explain(err)
		}
	}
	slots := int(rows.End - rows.Start)
	if pick != nil {
		slots = len(pick)
	}
	out, err := d.root.build(&d.buffers, slots, true)
	if err != nil {
		return nil, columnError(d.path, d.group, err)
	}
	return out, nil
}

func (d *decoder) Close() {
	for _, c := range d.columns {
		c.close()
	}
	d.columns = nil
	d.buffers.release()
	d.root.release()
}

func (a *assembler) release() {
	a.made.Release()
	for _, child := range a.children {
		child.release()
	}
}

// build returns the node's vector, which must have that many slots.
func (a *assembler) build(b *buffers, slots int, mayBeCoded bool) (*vector.Vector, error) {
	n := a.node
	switch {
	case n.leaf != nil:
		out, err := a.column.vector(mayBeCoded)
		if err == nil && out.Len != slots {
			return nil, errMismatch
		}
		return out, err
	case !n.stored():
		a.made.Reuse()
		if err := a.made.Spend(slots); err != nil {
			return nil, err
		}
		a.out.Reset(n.typ).AppendNulls(slots)
		return &a.out, nil
	case n.typ.Kind == vector.Variant:
		return a.buildVariant(b, slots)
	}
	out := &a.out
	out.Type, out.Len, out.Valid, out.Children = n.typ, slots, out.Valid[:0], out.Children[:0]
	defs, childSlots, err := a.shape(b, slots)
	if err != nil {
		return nil, err
	}
	if n.def > n.slot && kernel.CountLevels(defs, n.def) < len(defs) {
		out.Valid = markDefined(out.Valid, defs, n.def)
	}
	for _, child := range a.children {
		built, err := child.build(b, childSlots, false)
		if err != nil {
			return nil, err
		}
		out.Children = append(out.Children, built)
	}
	return out, nil
}

// shape returns the definition level of each slot, or none if all have
// values, and the number of slots in the children. It sets a list's offsets.
func (a *assembler) shape(b *buffers, slots int) (defs []byte, childSlots int, err error) {
	c, at := a.column, a.node.levels
	isList := a.node.typ.Kind != vector.Struct
	if !isList && at.def == at.slot {
		return nil, slots, nil
	}
	if c.leaf.maxRep == 0 {
		return c.entryDefs, slots, nil
	}
	if defs, err = b.resize(&a.defs, slots); err != nil {
		return nil, 0, err
	}
	offsets, err := b.resizeInts(&a.out.Offsets, slots+1)
	if err != nil {
		return nil, 0, err
	}
	item, slot, items := at.inList(), 0, int32(0)
	for i, def := range c.entryDefs {
		rep := c.entryReps[i]
		if rep <= at.rep && def >= at.slot {
			if slot == slots {
				return nil, 0, errMismatch
			}
			defs[slot], offsets[slot] = def, items
			slot++
		}
		if rep <= item.rep && def >= item.slot {
			items++
		}
	}
	if slot < slots {
		return nil, 0, errMismatch
	}
	if !isList {
		a.out.Offsets = offsets[:0]
		return defs, slots, nil
	}
	offsets[slots] = items
	return defs, int(items), nil
}

func (a *assembler) buildVariant(b *buffers, slots int) (*vector.Vector, error) {
	if a.children[0].hasFixedBinary() {
		return nil, errors.New("invalid variant: a value cannot be shredded as fixed-length bytes")
	}
	stored, err := a.children[0].build(b, slots, false)
	if err != nil {
		return nil, err
	}
	a.made.Reuse()
	return &a.out, variant.UnshredWithin(a.out.Reset(a.node.typ), stored, a.made.Spend)
}

// hasFixedBinary finds a stored type that vectors do not tell from plain binary.
func (a *assembler) hasFixedBinary() bool {
	l := a.node.leaf
	return l != nil && l.physical == fixedByteArray && l.typ.Kind == vector.Binary || slices.ContainsFunc(a.children, (*assembler).hasFixedBinary)
}
