package vortex

import (
	"slices"
	"unsafe"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// spelled is strings as codes for their pieces, with the length of each string and where its codes start.
type spelled struct {
	typ              *vector.Type
	lengths, offsets array
}

const misspelled = "compressed strings are not as long as stated"

// prepare makes dst the rows with room for their bytes, and returns which codes spell them.
// There are so many codes in all, and none stands for more than longest bytes.
func (a spelled) prepare(s *reading, dst *vector.Vector, from, to, codes, longest int) (start, end int) {
	lengths := s.temporary(a.lengths, from, to)
	first, last := s.temporary(a.offsets, from, from+1), s.temporary(a.offsets, to, to+1)
	defer recycle(lengths, first, last)
	dst.Reset(a.typ)
	dst.Len, dst.Offsets = to-from, vector.Resized(dst.Offsets, to-from+1)
	dst.Offsets[0] = 0
	size, ends := 0, dst.Offsets[1:]
	for i, length := range vector.Values[uint32](lengths) {
		size += int(length)
		ends[i] = int32(size)
	}
	start, end = int(vector.Values[int32](first)[0]), int(vector.Values[int32](last)[0])
	need(start >= 0 && start <= end, "offsets are out of order")
	need(end <= codes && size <= longest*(end-start), misspelled)
	s.text(dst, size)
	return start, end
}

// markEqual asks spells only about strings of the right length. Comparing with the text compressed anew would
// be quicker, but right only if that made the writer's own choices.
func (a spelled) markEqual(s *reading, marks vector.Bitmap, from, to int, test *expr.Test, spells func(start, end int, text []byte) bool) bool {
	if test.Texts == nil {
		return false
	}
	lengths, offsets := s.temporary(a.lengths, from, to), s.temporary(a.offsets, from, to+1)
	defer recycle(lengths, offsets)
	clear(marks)
	starts := vector.Values[int32](offsets)
	for _, text := range test.Texts {
		for row, length := range vector.Values[int32](lengths) {
			if int(length) == len(text) && spells(int(starts[row]), int(starts[row+1]), text) {
				marks.Set(row)
			}
		}
	}
	return true
}

// fsst has a byte for each code, and up to 255 symbols.
type fsst struct {
	spelled
	symbols kernel.Symbols
	codes   []byte
}

const longestSymbol = 8

func parseFSST(n node) array {
	words, lengths := n.buffer(0), n.buffer(1)
	n.expect(n.dtype.isBytes() && len(lengths) <= kernel.Escape && len(words) >= 8*len(lengths))
	n.expect(!slices.ContainsFunc(lengths, func(length byte) bool { return length > longestSymbol }))
	a := &fsst{spelled: spelled{typ: n.dtype.typ}}
	n.hold(int64(unsafe.Sizeof(*a)))
	copy(vector.BytesOf(a.symbols.Words[:]), words)
	copy(a.symbols.Lengths[:], lengths)
	if n.bufferCount() > 2 {
		a.codes, a.lengths, a.offsets = n.buffer(2), n.indexes(0, n.metadata.ptype(1), n.rows), n.indexes(1, n.metadata.ptype(2), n.rows+1)
		return n.masking(a, 2)
	}
	// Older releases kept the codes, and the NULLs, in a child.
	codes := n.childNode(0, n.dtype, n.rows)
	n.expect(codes.id == "vortex.varbin")
	a.codes, a.offsets = codes.buffer(0), codes.indexes(0, codes.metadata.ptype(1), n.rows+1)
	a.lengths = n.indexes(1, n.metadata.ptype(1), n.rows)
	return codes.masking(a, 1)
}

func (a *fsst) read(s *reading, dst *vector.Vector, from, to int) {
	start, end := a.prepare(s, dst, from, to, len(a.codes), longestSymbol)
	need(a.symbols.Expand(dst.Data, a.codes[start:end]), misspelled)
}

func (a *fsst) mark(s *reading, marks vector.Bitmap, from, to int, test *expr.Test) bool {
	return a.markEqual(s, marks, from, to, test, func(start, end int, text []byte) bool { return a.symbols.Spells(a.codes[start:end], text) })
}

// onPair has thousands of longer tokens, so its codes are an array.
type onPair struct {
	spelled
	codes, tokenOffsets   array
	codeCount, tokenCount int
	tokenBytes            []byte
	owner                 *scope
	tokens                kernel.Tokens
}

func parseOnPair(n node) array {
	m := n.metadata
	n.expect(n.dtype.isBytes())
	a := &onPair{tokenCount: m.count(3), codeCount: m.count(4), tokenBytes: n.buffer(0), owner: n.owner}
	a.tokenOffsets, a.codes = n.indexes(0, m.ptype(5), a.tokenCount+1), n.indexes(1, m.ptype(6), a.codeCount)
	a.spelled = spelled{typ: n.dtype.typ, offsets: n.indexes(2, m.ptype(7), n.rows+1), lengths: n.indexes(3, m.ptype(1), n.rows)}
	return n.masking(a, 4)
}

func (a *onPair) table(s *reading) kernel.Tokens {
	if a.tokens.Lengths != nil {
		return a.tokens
	}
	stored := s.temporary(a.tokenOffsets, 0, a.tokenCount+1)
	defer recycle(stored)
	room := a.owner.borrow(s, (kernel.LongestToken+1)*a.tokenCount)
	tokens, offsets := kernel.Tokens{Lengths: room[:a.tokenCount], Padded: room[a.tokenCount:]}, vector.Values[int32](stored)
	for i := range tokens.Lengths {
		token := a.tokenBytes[offsets[i]:offsets[i+1]]
		need(len(token) <= kernel.LongestToken, "a token of compressed strings is too long")
		tokens.Lengths[i] = uint8(copy(tokens.Padded[kernel.LongestToken*i:], token))
	}
	a.tokens = tokens
	return tokens
}

func (a *onPair) read(s *reading, dst *vector.Vector, from, to int) {
	start, end := a.prepare(s, dst, from, to, a.codeCount, kernel.LongestToken)
	if start == end {
		return
	}
	codes := s.temporary(a.codes, start, end)
	defer recycle(codes)
	need(a.table(s).Expand(dst.Data, vector.Values[int32](codes)), misspelled)
}
