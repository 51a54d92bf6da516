package vortex

import (
	"iter"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"google.golang.org/protobuf/encoding/protowire"
)

// table is a FlatBuffers table, read by slot. The zero table is an absent one.
type table struct{ flatbuffers.Table }

func rootTable(data []byte) table {
	return table{flatbuffers.Table{Bytes: slices.Clip(data), Pos: flatbuffers.GetUOffsetT(data)}}
}

func (t table) present() bool { return t.Bytes != nil }

// field is where a slot lies in the table, or 0.
func (t table) field(slot int) flatbuffers.UOffsetT {
	if !t.present() {
		return 0
	}
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*slot)))
}

// number reads an unsigned field of size bytes.
func (t table) number(slot, size int) uint64 {
	if at := int(t.field(slot)); at != 0 {
		return little(t.Bytes[int(t.Pos)+at:][:size])
	}
	return 0
}

func (t table) flag(slot int) bool { return t.number(slot, 1) != 0 }

func (t table) child(slot int) table {
	if at := t.field(slot); at != 0 {
		return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + at)}}
	}
	return table{}
}

// items returns the bytes of a string, or of a vector whose items have the given size.
func (t table) items(slot, size int) []byte {
	if at := t.field(slot); at != 0 {
		return t.Bytes[t.Vector(at):][:size*t.VectorLen(at)]
	}
	return nil
}

// count is the length of a vector of tables or strings.
func (t table) count(slot int) int { return len(t.items(slot, 4)) / 4 }

func (t table) itemAt(slot, i int) flatbuffers.UOffsetT {
	need(i >= 0 && i < t.count(slot), "a part that it refers to is missing")
	return t.Vector(t.field(slot)) + flatbuffers.UOffsetT(4*i)
}

func (t table) item(slot, i int) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.itemAt(slot, i))}}
}

func (t table) text(slot, i int) []byte { return t.ByteVector(t.itemAt(slot, i)) }

// little reads a little-endian number of up to 8 bytes.
func little(data []byte) (value uint64) {
	for i, b := range data {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// message is a Protocol Buffers message, read by tag.
type message []byte

// protoField has a number or bytes, as its wire type says.
type protoField struct {
	tag    int
	number uint64
	bytes  message
}

func (m message) fields(yield func(protoField) bool) {
	for len(m) > 0 {
		tag, wireType, size := protowire.ConsumeField(m)
		need(size > 0, "the metadata of an encoding is malformed")
		f, value := protoField{tag: int(tag)}, m[protowire.SizeTag(tag):size]
		switch wireType {
		case protowire.VarintType:
			f.number, _ = protowire.ConsumeVarint(value)
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(value)
		default:
			f.number = little(value)
		}
		if m = m[size:]; !yield(f) {
			return
		}
	}
}

func (m message) each(tag int) iter.Seq[protoField] {
	return func(yield func(protoField) bool) {
		for f := range m.fields {
			if f.tag == tag && !yield(f) {
				return
			}
		}
	}
}

// field has the tag 0 if it is absent.
func (m message) field(tag int) (last protoField) {
	for last = range m.each(tag) {
	}
	return last
}

func (m message) has(tag int) bool      { return m.field(tag).tag != 0 }
func (m message) child(tag int) message { return m.field(tag).bytes }
func (m message) count(tag int) int     { return toCount(m.field(tag).number) }
func (m message) ptype(tag int) ptype   { return toPtype(m.field(tag).number) }

// mostRows keeps sums and products of counts from overflowing.
const mostRows = 1 << 40

func toCount(stated uint64) int {
	need(stated < mostRows, "it states an impossible length")
	return int(stated)
}
