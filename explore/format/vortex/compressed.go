package vortex

import (
	general "github.com/klauspost/compress/zstd"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/pco"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/zstd"
)

// Zstandard and Pco store the values that are not NULL in pages, which are decompressed one at a time.

// costly marks an array's results as worth caching.
type costly struct{ array }

func (a costly) read(s *reading, dst *vector.Vector, from, to int) {
	s.costly = true
	a.array.read(s, dst, from, to)
}

func (n node) pages(starts []int, open func(s *reading, page int, owner *scope) array) array {
	return costly{n.spreading(n.owner.chunked(n.dtype.typ, starts, open), starts[len(starts)-1])}
}

func parseZstd(n node) array {
	n.expect(n.dtype.kind == primitiveKind || n.dtype.isBytes())
	var dictionary []byte
	first := min(n.metadata.count(1), 1)
	if first == 1 {
		dictionary = n.buffer(0)
	}
	var sizes []int
	starts := []int{0}
	for frame := range n.metadata.each(2) {
		size, count := frame.bytes.count(1), frame.bytes.count(2)
		// Older releases did not count the values, and wrote strings in one frame.
		if count == 0 && n.dtype.kind == primitiveKind {
			count = size / n.dtype.ptype.size()
		} else if count == 0 && size > 0 {
			n.expect(n.bufferCount() == first+1)
			count = n.rows
		}
		sizes, starts = append(sizes, size), append(starts, starts[len(sizes)]+count)
	}
	return n.pages(starts, func(s *reading, frame int, owner *scope) array {
		packed := n.buffer(first + frame)
		must(filelimit.CheckSize("a Zstandard frame", int64(sizes[frame]), filelimit.Page))
		need(zstd.MayHold(packed, sizes[frame]), "a Zstandard frame is shorter than stated")
		data := owner.borrow(s, sizes[frame])
		need(decompress(data, packed, dictionary), "a Zstandard frame cannot be decompressed")
		if n.dtype.kind == primitiveKind {
			return primitive{n.dtype, data[:len(data):len(data)]}
		}
		return splitPrefixed(s, owner, n.dtype.typ, data)
	})
}

// decompress leaves dictionaries, which only older releases wrote, to a general decoder.
func decompress(dst, frame, dictionary []byte) bool {
	if dictionary == nil {
		return zstd.Decode(dst, frame)
	}
	decoder, err := general.NewReader(nil, general.WithDecoderDicts(dictionary), general.WithDecoderConcurrency(1), general.WithDecodeAllCapLimit(true))
	if err != nil {
		return false
	}
	defer decoder.Close()
	out, err := decoder.DecodeAll(frame, dst[:0])
	return err == nil && len(out) == len(dst) && copy(dst, out) == len(dst)
}

// decoded is a flat vector in memory.
type decoded struct{ *vector.Vector }

func (a decoded) read(s *reading, dst *vector.Vector, from, to int) {
	s.afford(filelimit.FlatSize(a.Vector, from, to))
	dst.Reset(a.Type).AppendRange(a.Vector, from, to)
}

// splitPrefixed takes apart strings that each follow their 32-bit length.
func splitPrefixed(s *reading, owner *scope, t *vector.Type, data []byte) array {
	offsets := vector.View[int32](owner.borrow(s, len(data)+4))
	offsets[0] = 0
	text, count, size := kernel.AppendPrefixed(owner.borrow(s, len(data))[:0], offsets[1:], data)
	need(size == len(data), "a Zstandard frame ends inside a string")
	return decoded{&vector.Vector{Type: t, Len: count, Data: text, Offsets: offsets[: count+1 : count+1]}}
}

func parsePco(n node) array {
	n.expect(n.dtype.kind == primitiveKind)
	p, kind := n.dtype.ptype, pco.Unsigned
	if p.signed() {
		kind = pco.Signed
	} else if !p.integer() {
		kind = pco.Float
	}
	var chunkOf []int
	starts, chunks := []int{0}, 0
	for chunk := range n.metadata.each(2) {
		for page := range chunk.bytes.each(1) {
			chunkOf, starts = append(chunkOf, chunks), append(starts, starts[len(chunkOf)]+page.bytes.count(1))
		}
		chunks++
	}
	// Only one chunk is kept, since a few bytes can describe tables of half a megabyte.
	var chunk *pco.Chunk
	var current int
	return n.pages(starts, func(s *reading, page int, owner *scope) array {
		if chunk == nil || current != chunkOf[page] {
			var err error
			current = chunkOf[page]
			chunk, err = pco.NewChunk(n.metadata.child(1), n.buffer(current), p.size(), kind)
			sound(err)
		}
		count := starts[page+1] - starts[page]
		must(filelimit.CheckCount("a Pco page", int64(count), "numbers", pco.MostNumbers))
		must(s.reader.Memory.Reserve(chunk.Scratch(count)))
		defer s.reader.Memory.Release(chunk.Scratch(count))
		data := owner.borrow(s, count*p.size())
		sound(chunk.Page(data, n.buffer(chunks+page)))
		return primitive{n.dtype, data}
	})
}
