package vortexwrite

import (
	"encoding/binary"
	"io"
	"slices"

	"lakeglass/explore/internal/vector"
)

const (
	magic   = "VTXF"
	version = 1
	// Segments and buffers start at multiples of 16 bytes, as the widest values need.
	alignmentExponent = 4
)

type layoutKind uint16

const (
	flatLayout layoutKind = iota
	structLayout
	chunkedLayout
	zonedLayout
)

var layoutIDs = []string{flatLayout: "vortex.flat", structLayout: "vortex.struct", chunkedLayout: "vortex.chunked", zonedLayout: "vortex.zoned"}

type layout struct {
	kind     layoutKind
	rows     int
	metadata []byte
	children []layout
	segment  uint32 // of a flat layout
}

// file is the container. It keeps its first error, and writes nothing after that.
type file struct {
	w        io.Writer
	size     int64
	err      error
	arrayIDs []string
	segments []byte // as the footer lists them
	buffer   []byte
}

const segmentSpecSize, bufferSpecSize = 16, 8

var zeros [1 << alignmentExponent]byte

func padding(size int64) []byte { return zeros[:-size&int64(len(zeros)-1)] }

func (f *file) write(data []byte) {
	if f.err == nil && len(data) > 0 {
		_, f.err = f.w.Write(data)
	}
	f.size += int64(len(data))
}

// place writes data at an aligned offset, which it returns.
func (f *file) place(data []byte) uint64 {
	if f.size == 0 {
		f.write([]byte(magic))
	}
	f.write(padding(f.size))
	f.write(data)
	return uint64(f.size) - uint64(len(data))
}

// flat writes an array as a segment: its buffers, then its tree, then the tree's length.
func (f *file) flat(root *array, rows int) layout {
	b, segment := newBuilder(), f.buffer[:0]
	var specs []byte
	var node func(*array) reference
	node = func(a *array) reference {
		if !slices.Contains(f.arrayIDs, a.id) {
			f.arrayIDs = append(f.arrayIDs, a.id)
		}
		var indexes []byte
		for _, buffer := range a.buffers {
			gap := padding(int64(len(segment)))
			segment = append(append(segment, gap...), buffer...)
			indexes = binary.LittleEndian.AppendUint16(indexes, uint16(len(specs)/bufferSpecSize))
			specs = binary.LittleEndian.AppendUint32(append(specs, byte(len(gap)), 0, alignmentExponent, 0), uint32(len(buffer)))
		}
		return b.table(uint16(slices.Index(f.arrayIDs, a.id)), b.items(a.metadata, 1), each(b, a.children, node), b.items(indexes, 2))
	}
	top := node(root)
	if len(specs)/bufferSpecSize > 1<<16 && f.err == nil {
		f.err = errTooManyMembers
	}
	tree := b.finish(b.table(top, b.items(specs, bufferSpecSize)))
	segment = append(append(segment, padding(int64(len(segment)))...), tree...)
	f.buffer = binary.LittleEndian.AppendUint32(segment, uint32(len(tree)))

	index := len(f.segments) / segmentSpecSize
	f.segments = binary.LittleEndian.AppendUint64(f.segments, f.place(f.buffer))
	f.segments = append(binary.LittleEndian.AppendUint32(f.segments, uint32(len(f.buffer))), alignmentExponent, 0, 0, 0)
	return layout{kind: flatLayout, rows: rows, segment: uint32(index)}
}

func (b builder) layout(l layout) reference {
	var segments []byte
	if l.kind == flatLayout {
		segments = binary.LittleEndian.AppendUint32(nil, l.segment)
	}
	return b.table(uint16(l.kind), uint64(l.rows), b.items(l.metadata, 1), each(b, l.children, b.layout), b.items(segments, 4))
}

func (f *file) finish(fields []vector.Field, root layout, totals []summary) error {
	b, post := newBuilder(), newBuilder()
	part := func(top reference) reference {
		data := b.finish(top)
		defer b.Reset()
		return post.table(f.place(data), uint32(len(data)), uint8(alignmentExponent))
	}
	id := func(name string) reference { return b.table(b.text(name)) }
	postscript := post.finish(post.table(
		part(b.dtype(vector.StructOf(fields...), false)),
		part(b.layout(root)),
		part(b.table(each(b, totals, b.statistics))),
		part(b.table(each(b, f.arrayIDs, id), each(b, layoutIDs, id), b.items(f.segments, segmentSpecSize))),
	))
	f.place(postscript)
	f.write(append(binary.LittleEndian.AppendUint16([]byte{version, 0}, uint16(len(postscript))), magic...))
	return f.err
}
