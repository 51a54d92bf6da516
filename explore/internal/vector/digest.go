package vector

import "encoding/binary"

// Digest is two hashes with nothing in common, in I128 storage.
type Digest struct{ A, B uint64 }

// With takes in another digest. For a given d, different ones give different results.
func (d Digest) With(next Digest) Digest {
	a, b := d.A^next.A, d.B+next.B
	a, b = (a^a>>30)*0xBF58476D1CE4E5B9, (b^b>>33)*0xFF51AFD7ED558CCD
	a, b = (a^a>>27)*0x94D049BB133111EB, (b^b>>33)*0xC4CEB9FE1A85EC53
	return Digest{a ^ a>>31, b ^ b>>33}
}

// WithWord takes in a number.
func (d Digest) WithWord(word uint64) Digest { return d.With(Digest{word, word}) }

// WithBytes takes in a string.
func (d Digest) WithBytes(data []byte) Digest {
	d = d.WithWord(uint64(len(data)))
	for ; len(data) >= 8; data = data[8:] {
		d = d.WithWord(binary.LittleEndian.Uint64(data))
	}
	var tail uint64
	for _, b := range data {
		tail = tail<<8 | uint64(b)
	}
	return d.WithWord(tail)
}
