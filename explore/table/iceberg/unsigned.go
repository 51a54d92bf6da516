package iceberg

import "encoding/binary"

// unsignedIDs is for the tables of writers that let snapshot ids pass 2^63. Avro has no such long, so they spell a
// 65th bit. It has, by those spellings, the negative ids that parseID gives. It is nil if all ids are in range.
type unsignedIDs map[overlong]int64

type overlong = [binary.MaxVarintLen64]byte

func (m *metadata) unsignedIDs() (ids unsignedIDs) {
	for _, s := range m.Snapshots {
		if s.id() >= 0 {
			continue
		} else if ids == nil {
			ids = unsignedIDs{}
		}
		// They also take the 64th bit for a sign, or not.
		for sign := range uint64(2) {
			spelled := overlong(binary.AppendUvarint(nil, uint64(s.ID)<<1|sign|1<<63))
			spelled[len(spelled)-1] = byte(uint64(s.ID) >> 62)
			ids[spelled] = s.id()
		}
	}
	return ids
}

// respell returns the block with Avro's own spelling of each id, which is never longer. It uses the block's memory.
func (ids unsignedIDs) respell(block []byte) []byte {
	const width = len(overlong{})
	if ids == nil {
		return block
	}
	out := block[:0]
	for len(block) > 0 {
		if len(block) >= width && block[width-1]>>1 == 1 {
			if id, found := ids[overlong(block)]; found {
				out, block = binary.AppendVarint(out, id), block[width:]
				continue
			}
		}
		out, block = append(out, block[0]), block[1:]
	}
	return out
}
