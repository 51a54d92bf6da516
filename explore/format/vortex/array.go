package vortex

import (
	"slices"

	"lakeglass/explore/internal/vector"
)

// encodings has the array encodings of every stable edition. It is filled in init, since its parsers refer to it.
var encodings map[string]func(node) array

func init() {
	encodings = map[string]func(node) array{
		"vortex.null":               parseNull,
		"vortex.bool":               parseBits,
		"vortex.bytebool":           parseByteBools,
		"vortex.primitive":          parsePrimitive,
		"vortex.decimal":            parseDecimal,
		"vortex.decimal_byte_parts": parseDecimalParts,
		"vortex.ext":                parseExtension,
		"vortex.datetimeparts":      parseDateTimeParts,
		"vortex.varbin":             parseVarBin,
		"vortex.varbinview":         parseViews,
		"vortex.fsst":               parseFSST,
		"vortex.onpair":             parseOnPair,
		"vortex.struct":             parseStruct,
		"vortex.list":               parseList,
		"vortex.listview":           parseListView,
		"vortex.fixed_size_list":    parseFixedSizeList,
		"vortex.map":                parseMap,
		"vortex.variant":            parseVariant,
		"vortex.parquet.variant":    parseParquetVariant,
		"vortex.chunked":            parseChunked,
		"vortex.constant":           parseConstant,
		"vortex.masked":             parseMasked,
		"vortex.dict":               parseDictionary,
		"vortex.runend":             parseRunEnd,
		"vortex.sparse":             parseSparse,
		"fastlanes.rle":             parseRLE,
		"fastlanes.bitpacked":       parseBitPacked,
		"fastlanes.for":             parseFrameOfReference,
		"vortex.zigzag":             parseZigZag,
		"vortex.sequence":           parseSequence,
		"vortex.alp":                parseALP,
		"vortex.alprd":              parseALPRD,
		"vortex.zstd":               parseZstd,
		"vortex.pco":                parsePco,
	}
}

// serialized is a segment: buffers, then a tree of nodes that refer to them, then the tree's length.
type serialized struct {
	*allowance
	reading *reading
	buffers [][]byte
}

// node is one encoding in that tree. It stores neither its type nor its length; its parent knows them.
type node struct {
	*serialized
	owner    *scope
	table    table
	id       string
	metadata message
	dtype    *dtype
	rows     int
}

// treeSpan says how many bytes at the end of a segment of some length the tree takes, with its own length. The tail has the last few.
func treeSpan(tail []byte, length int) int {
	const short = "a segment is shorter than its own description"
	need(len(tail) >= 4, short)
	span := int(little(tail[len(tail)-4:])) + 4
	need(span <= length, short)
	return span
}

// treeOf takes a segment, or as much of its end as treeSpan says.
func treeOf(tail []byte) []byte { return tail[len(tail)-treeSpan(tail, len(tail)) : len(tail)-4] }

// segmentRoot takes a segment less some bytes at its start, which its first buffer then lacks.
func segmentRoot(s *reading, owner *scope, data []byte, l *layout, skipped int) node {
	tree := l.inline
	if data = slices.Clip(data); tree == nil {
		tree = treeOf(data)
	}
	root, whole := rootTable(tree), &serialized{allowance: allowanceFor(tree), reading: s}
	for entry := range slices.Chunk(root.items(1, 8), 8) {
		if entry[3] != 0 {
			must(contentError("compressed Vortex buffers are not supported"))
		}
		padding, length := int(little(entry[:2])), int(little(entry[4:]))-skipped
		skipped = 0
		need(length >= 0 && padding+length <= len(data), "a buffer runs past the end of its segment")
		whole.buffers, data = append(whole.buffers, slices.Clip(data[padding:padding+length])), data[padding+length:]
	}
	return node{serialized: whole, owner: owner}.at(root.child(0), l.dtype, l.rows)
}

func (n node) at(t table, d *dtype, rows int) node {
	n.table, n.id, n.metadata, n.dtype, n.rows = t, n.reading.ids[t.number(0, 2)], t.items(1, 1), d, toCount(uint64(rows))
	return n
}

func (n node) parse() array {
	n.enter(len(n.metadata) + 2*n.bufferCount())
	defer n.leave()
	if n.dtype.unknown != "" {
		refuse("type", n.dtype.unknown)
	}
	parse := encodings[n.id]
	if parse == nil {
		refuse("encoding", n.id)
	}
	return parse(n)
}

// hold reserves for an array that takes much more memory than the bytes that describe it.
func (n node) hold(bytes int64) { n.owner.reserve(n.reading, bytes) }

// expect fails if a node is not one that its encoding allows.
func (n node) expect(holds bool) {
	if !holds {
		need(false, "an array in the encoding "+n.id+" does not fit its type or length")
	}
}

func (n node) children() int { return n.table.count(2) }

func (n node) childNode(i int, d *dtype, rows int) node { return n.at(n.table.item(2, i), d, rows) }
func (n node) child(i int, d *dtype, rows int) array    { return n.childNode(i, d, rows).parse() }

func (n node) integers(i int, p ptype, as *vector.Type, rows int) array {
	n.expect(p.integer() && p.size() <= as.Storage().Width())
	return n.child(i, numbers(p, as), rows)
}

func (n node) bufferCount() int { return len(n.table.items(3, 2)) / 2 }

func (n node) buffer(i int) []byte {
	n.expect(i >= 0 && i < n.bufferCount())
	return n.buffers[little(n.table.items(3, 2)[2*i:][:2])]
}

// values returns a buffer that has width bytes for each row.
func (n node) values(i, width int) []byte {
	data := n.buffer(i)
	n.expect(len(data) >= n.rows*width)
	return data
}

// validity returns the last child, if it is at the given place, and otherwise nil.
func (n node) validity(at int) array {
	if n.expect(n.children() == at || n.children() == at+1); n.children() == at {
		return nil
	}
	return n.child(at, boolType, n.rows)
}

// masking adds the NULLs of a validity child.
func (n node) masking(values array, at int) array {
	if validity := n.validity(at); validity != nil {
		return masked{n.dtype.typ, values, validity}
	}
	return values
}
