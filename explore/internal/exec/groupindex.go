package exec

import (
	"bytes"

	"lakeglass/explore/internal/vector"
)

// groupIndex numbers distinct keys in the order in which it first sees them.
type groupIndex struct {
	keys *vector.Batch
	// A slot has the low half of a hash above a group's number plus one. Keeping
	// the hash lets the table grow, and probes miss, without a look at the keys.
	slots   []uint64
	keyRoom int
}

// groupScratch is the working memory of lookups, shared by all of a task's indexes.
type groupScratch struct {
	hasher
	ids, fresh, doubtful []int32
	flat                 []*vector.Vector
	flattened            []vector.Vector
}

func (s *groupScratch) flatten(keys []*vector.Vector) []*vector.Vector {
	s.flat, s.flattened = vector.Resized(s.flat, len(keys)), vector.Resized(s.flattened, len(keys))
	for i, key := range keys {
		s.flat[i] = key.Flatten(&s.flattened[i])
	}
	return s.flat
}

func (g *groupIndex) memory() int64 { return g.keys.Memory() + 8*int64(len(g.slots)) }

func (g *groupIndex) makeRoom(groups int) {
	size := max(len(g.slots), 16)
	for groups > size/4*3 {
		size *= 2
	}
	if size == len(g.slots) {
		return
	}
	slots, mask := make([]uint64, size), uint64(size-1)
	for _, slot := range g.slots {
		if slot != 0 {
			at := slot >> 32 & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = slot
		}
	}
	g.slots = slots
}

// slotFor returns the first slot on a hash's way that is free or has its low half. It is small enough to be inlined.
func slotFor(slots []uint64, hash uint64) (at, slot uint64) {
	mask, tag := uint64(len(slots)-1), hash<<32
	at = hash & mask
	for slot = slots[at]; slot != 0 && (slot^tag)>>32 != 0; slot = slots[at] {
		at = (at + 1) & mask
	}
	return at, slot
}

// find returns the group of each of n rows, adding new ones. It first goes by
// hash alone, then checks the keys a column at a time, and goes back over the
// rare rows that differ.
func (g *groupIndex) find(s *groupScratch, keys []*vector.Vector, n int) []int32 {
	keys = s.flatten(keys)
	hashes := s.rows(keys, n)
	g.makeRoom(g.keys.Len + n)
	s.ids, s.fresh = vector.Resized(s.ids, n), vector.Resized(s.fresh, n)
	ids, fresh, slots := s.ids, s.fresh[:0], g.slots
	next := uint64(g.keys.Len)
	for row, hash := range hashes {
		at, slot := slotFor(slots, hash)
		if slot == 0 {
			next++
			slot = hash<<32 | next
			slots[at] = slot
			fresh = append(fresh, int32(row))
		}
		ids[row] = int32(slot) - 1
	}
	g.appendKeys(keys, fresh)
	if len(fresh) == n {
		return ids
	}
	s.doubtful = s.doubtful[:0]
	for i, key := range keys {
		s.doubtful = appendDiffering(s.doubtful, key, g.keys.Columns[i], ids)
	}
	for _, row := range s.doubtful {
		ids[row] = g.findExactly(keys, row, hashes[row])
	}
	return ids
}

// makeKeyRoom doubles the columns that are too short for more keys. Append's own steps would copy them five times over.
func (g *groupIndex) makeKeyRoom(more int) {
	if needed := g.keys.Len + more; needed > g.keyRoom && g.keys.Len > 0 {
		g.keyRoom = max(needed, 2*g.keys.Len)
		for _, column := range g.keys.Columns {
			column.Grow(g.keyRoom)
		}
	}
}

func (g *groupIndex) appendKeys(keys []*vector.Vector, rows []int32) {
	first := g.keys.Len
	g.makeKeyRoom(len(rows))
	g.keys.AppendRows(&vector.Batch{Columns: keys}, rows)
	for _, column := range g.keys.Columns {
		normalize(column, first)
	}
}

func (g *groupIndex) findExactly(keys []*vector.Vector, row int32, hash uint64) int32 {
	id, at := g.search(keys, row, hash)
	if id != noMatch {
		return id
	}
	g.appendKeys(keys, []int32{row})
	g.slots[at] = hash<<32 | uint64(g.keys.Len)
	return int32(g.keys.Len - 1)
}

// search returns a row's group, or noMatch and the free slot where it belongs.
func (g *groupIndex) search(keys []*vector.Vector, row int32, hash uint64) (id int32, at uint64) {
	mask := uint64(len(g.slots) - 1)
probing:
	for at = hash & mask; g.slots[at] != 0; at = (at + 1) & mask {
		if g.slots[at]>>32 != hash&(1<<32-1) {
			continue
		}
		id := int32(g.slots[at]) - 1
		for i, key := range keys {
			if vector.CompareRows(key, int(row), g.keys.Columns[i], int(id)) != 0 {
				continue probing
			}
		}
		return id, at
	}
	return noMatch, at
}

// appendDiffering appends the rows whose key is not that of their group, if they have one.
func appendDiffering(rows []int32, key, stored *vector.Vector, ids []int32) []int32 {
	storage := key.Type.Storage()
	switch plain := !key.MayHaveNulls() && !stored.MayHaveNulls(); {
	case plain && storage == vector.I32:
		return appendUnequal(rows, vector.Values[int32](key), vector.Values[int32](stored), ids)
	case plain && (storage == vector.I64 || storage == vector.U64):
		return appendUnequal(rows, vector.Values[int64](key), vector.Values[int64](stored), ids)
	case plain && storage == vector.Bytes:
		for row, id := range ids {
			if id != noMatch && !bytes.Equal(key.Bytes(row), stored.Bytes(int(id))) {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	for row, id := range ids {
		if id != noMatch && vector.CompareRows(key, row, stored, int(id)) != 0 {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func appendUnequal[T int32 | int64](rows []int32, values, stored []T, ids []int32) []int32 {
	for row, id := range ids {
		if id != noMatch && values[row] != stored[id] {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
