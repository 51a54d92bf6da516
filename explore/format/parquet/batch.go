package parquet

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// batch is what a column has read for one call: levels, and the values that are not NULL.
type batch struct {
	entries int
	// entryDefs stays empty for as long as every entry is a value and the column is not repeated.
	entryReps, entryDefs []byte

	// The values are those in flat followed by the codes in coded, or else inPage alone.
	flat, coded vector.Vector
	inPage      []byte

	view     vector.Vector
	valid    vector.Bitmap
	slotDefs []byte
}

func (b *batch) reset(l *leaf) {
	b.entries, b.entryReps, b.entryDefs, b.inPage = 0, b.entryReps[:0], b.entryDefs[:0], nil
	b.flat.Reset(l.typ)
	b.coded.Codes = b.coded.Codes[:0]
}

// addDefs adds n entries. Without defs they are all values.
func (b *batch) addDefs(buffers *buffers, defs []byte, n int, maxDef uint8) error {
	b.entries += n
	if defs == nil && len(b.entryDefs) == 0 {
		return nil
	}
	added, err := buffers.extend(&b.entryDefs, b.entries-len(b.entryDefs))
	if err != nil {
		return err
	}
	implied := len(added) - len(defs)
	kernel.FillLevels(added[:implied], maxDef)
	copy(added[implied:], defs)
	return nil
}

func (b *batch) addLevels(buffers *buffers, reps, defs []byte) error {
	if err := buffers.grow(&b.entryReps, len(reps)); err != nil {
		return err
	}
	if err := buffers.grow(&b.entryDefs, len(defs)); err != nil {
		return err
	}
	b.entries, b.entryReps, b.entryDefs = b.entries+len(defs), append(b.entryReps, reps...), append(b.entryDefs, defs...)
	return nil
}

// decodeCodes moves the coded values to the flat ones.
func (b *batch) decodeCodes(buffers *buffers, d *dictionary) error {
	codes := b.coded.Codes
	if len(codes) == 0 {
		return nil
	}
	size := len(codes) * b.flat.Type.Storage().Width()
	if size == 0 {
		offsets := d.entries.Offsets
		for _, code := range codes {
			size += int(offsets[code+1] - offsets[code])
		}
		if err := buffers.growInts(&b.flat.Offsets, len(codes)); err != nil {
			return err
		}
	}
	if err := buffers.grow(&b.flat.Data, size); err != nil {
		return err
	}
	b.flat.AppendRows(d.entries, codes)
	b.coded.Codes = codes[:0]
	return nil
}

// vector gives the batch a slot for each NULL. The result stays dictionary-coded if it can and may.
func (c *column) vector(mayBeCoded bool) (*vector.Vector, error) {
	l := c.leaf
	slots, valid, err := c.slots()
	switch {
	case err != nil:
		return nil, err
	case l.typ.Kind == vector.Null:
		c.view.Reset(l.typ).AppendNulls(slots)
		return &c.view, nil
	case c.inPage != nil:
		c.view = vector.Vector{Type: l.typ, Len: slots, Data: c.inPage}
		return &c.view, nil
	case mayBeCoded && c.flat.Len == 0 && c.dictionary != nil:
		return c.codedVector(slots, valid)
	}
	if err := c.decodeCodes(&c.buffers, c.dictionary); err != nil {
		return nil, err
	}
	out, present := &c.flat, c.flat.Len
	if present == slots {
		return out, nil
	}
	if width := l.typ.Storage().Width(); width > 0 {
		if _, err := c.buffers.extend(&out.Data, (slots-present)*width); err != nil {
			return nil, err
		}
		kernel.SpreadFixed(out.Data, valid, present, width)
	} else {
		if _, err := c.buffers.extendInts(&out.Offsets, slots-present); err != nil {
			return nil, err
		}
		kernel.SpreadOffsets(out.Offsets, valid, present)
	}
	out.Len, out.Valid = slots, append(out.Valid, valid...)
	return out, nil
}

func (c *column) codedVector(slots int, valid vector.Bitmap) (*vector.Vector, error) {
	out, present := &c.coded, len(c.coded.Codes)
	if present < slots {
		if _, err := c.buffers.extendInts(&out.Codes, slots-present); err != nil {
			return nil, err
		}
		kernel.SpreadCodes(out.Codes, valid, present, int32(c.dictionary.entries.Len))
	}
	out.Type, out.Len, out.Form, out.Dict, out.NoNulls = c.leaf.typ, slots, vector.Dictionary, c.dictionary.withNull, present == slots
	return out, nil
}

// slots counts the entries that are values or NULLs, rather than empty or NULL lists, and marks the values.
func (c *column) slots() (int, vector.Bitmap, error) {
	defs := c.entryDefs
	if len(defs) == 0 {
		return c.entries, nil, nil
	}
	if slotDef := c.leaf.slotDef; slotDef > 0 && kernel.CountLevels(defs, slotDef) < len(defs) {
		kept, err := c.buffers.resize(&c.slotDefs, len(defs))
		if err != nil {
			return 0, nil, err
		}
		kept = kept[:0]
		for _, def := range defs {
			if def >= slotDef {
				kept = append(kept, def)
			}
		}
		defs = kept
	}
	c.valid = markDefined(c.valid, defs, c.leaf.maxDef)
	return len(defs), c.valid, nil
}

func markDefined(valid vector.Bitmap, defs []byte, def uint8) vector.Bitmap {
	valid = vector.Resized(valid, (len(defs)+63)/64)
	kernel.MarkLevels(valid, defs, def)
	return valid
}
