package variant

import "bytes"

// dictionary is one row's metadata, with the ids that it gives the shredded fields.
type dictionary struct {
	metadata
	source  []byte // as the file has it
	encoded []byte // exactly the metadata

	slots map[string]int
	ids   []int    // by slot; -1 for a name that the metadata lacks
	added [][]byte // names that follow the metadata's own
}

// slot registers the name of a shredded field.
func (d *dictionary) slot(name string) int {
	slot, known := d.slots[name]
	if !known {
		slot = len(d.ids)
		d.slots[name], d.ids = slot, append(d.ids, -1)
	}
	return slot
}

// load is quick for a row with the same metadata as the last, which is the usual case.
func (d *dictionary) load(source []byte) (err error) {
	if len(d.encoded) > 0 && bytes.Equal(source, d.source) {
		return nil
	}
	d.source, d.added = source, d.added[:0]
	// The examples in VariantShredding.md write an empty dictionary without its one offset.
	if len(source) == 2 && source[1] == 0 {
		source = []byte{source[0], 0, 0}
	}
	if d.metadata, err = readMetadata(source); err != nil {
		return err
	}
	d.encoded = source[:d.size]
	if len(d.ids) == 0 {
		return nil
	}
	for slot := range d.ids {
		d.ids[slot] = -1
	}
	for id := range d.count {
		name, err := d.name(id)
		if err != nil {
			return err
		}
		if slot, shredded := d.slots[string(name)]; shredded {
			d.ids[slot] = id
		}
	}
	return nil
}

// id adds a name that the writer left out of the metadata: the column's name leaves no doubt.
func (d *dictionary) id(field *shreddedField) int {
	if d.ids[field.slot] < 0 {
		d.ids[field.slot] = d.count + len(d.added)
		d.added = append(d.added, field.name)
	}
	return d.ids[field.slot]
}

func (d *dictionary) appendTo(dst []byte) []byte {
	if len(d.added) == 0 {
		return append(dst, d.encoded...)
	}
	const unsortedWithWideOffsets = 3<<6 | 1
	dst = appendUnsigned(append(dst, unsortedWithWideOffsets), d.count+len(d.added), 4)
	for i := range d.count + 1 {
		dst = appendUnsigned(dst, d.offsets.at(i), 4)
	}
	end := len(d.names)
	for _, name := range d.added {
		end += len(name)
		dst = appendUnsigned(dst, end, 4)
	}
	dst = append(dst, d.names...)
	for _, name := range d.added {
		dst = append(dst, name...)
	}
	return dst
}
