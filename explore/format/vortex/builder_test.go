package vortex

import (
	"cmp"
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"google.golang.org/protobuf/encoding/protowire"
)

// The builder writes files that no writer would.

// slots is a FlatBuffers table. One that is used twice, by its address, is written once.
type slots []any

// packed is a vector of numbers or structs of some size.
type packed struct {
	size int
	data []byte
}

type flatBuilder struct {
	*flatbuffers.Builder
	written map[any]flatbuffers.UOffsetT
}

func flatten(root *slots) []byte {
	b := flatBuilder{flatbuffers.NewBuilder(0), map[any]flatbuffers.UOffsetT{}}
	b.Finish(b.add(root))
	return b.FinishedBytes()
}

func (b flatBuilder) add(value any) flatbuffers.UOffsetT {
	switch v := value.(type) {
	case string:
		return b.CreateSharedString(v)
	case packed:
		b.StartVector(v.size, len(v.data)/v.size, v.size)
		for _, octet := range slices.Backward(v.data) {
			b.PlaceByte(octet)
		}
		return b.EndVector(len(v.data) / v.size)
	case []any:
		items := make([]flatbuffers.UOffsetT, len(v))
		for i, item := range v {
			items[i] = b.add(item)
		}
		return b.CreateVectorOfTables(items)
	}
	if b.written[value] == 0 {
		b.written[value] = b.table(*value.(*slots))
	}
	return b.written[value]
}

// table writes each number in 64 bits, of which a narrower field is the start.
func (b flatBuilder) table(values slots) flatbuffers.UOffsetT {
	offsets := make([]flatbuffers.UOffsetT, len(values))
	for slot, value := range values {
		if _, isNumber := value.(int); !isNumber && value != nil {
			offsets[slot] = b.add(value)
		}
	}
	b.StartObject(len(values))
	for slot, value := range values {
		if number, isNumber := value.(int); isNumber {
			b.PrependInt64Slot(slot, int64(number), 0)
		} else {
			b.PrependUOffsetTSlot(slot, offsets[slot], 0)
		}
	}
	return b.EndObject()
}

// proto is a message of numbers and messages, whose tags count from 1.
func proto(values ...any) (m string) {
	for i, value := range values {
		switch tag := protowire.Number(i + 1); v := value.(type) {
		case int:
			m += string(protowire.AppendVarint(protowire.AppendTag(nil, tag, protowire.VarintType), uint64(v)))
		case string:
			m += string(protowire.AppendString(protowire.AppendTag(nil, tag, protowire.BytesType), v))
		}
	}
	return m
}

func typeOf(k kind, properties ...any) *slots { return &slots{int(k), (*slots)(&properties)} }

func times(count int, value any) []any { return slices.Repeat([]any{value}, count) }

var (
	builtArrays  = []string{"vortex.constant", "vortex.dict", "vortex.fsst", "vortex.pco", "vortex.zstd", "vortex.chunked", "vortex.sequence"}
	builtLayouts = []string{"vortex.flat", "vortex.chunked", "vortex.stats"}
)

// arrayOf takes the places of its buffers among those of the segment.
func arrayOf(id, metadata string, children []any, buffers ...uint16) *slots {
	places, _ := binary.Append(nil, binary.LittleEndian, buffers)
	return &slots{slices.Index(builtArrays, id), metadata, children, packed{2, places}}
}

// sketch is a file of one segment. Without a layout of its own, that holds all the rows.
type sketch struct {
	dtype, layout, array *slots
	rows                 int
	buffers              []string
	// hole lies before the segment's bytes and counts as a part of it. The file then starts with that many zeros.
	hole int
}

func (s sketch) bytes() []byte {
	var out, sizes []byte
	for _, buffer := range s.buffers {
		out, sizes = append(out, buffer...), binary.LittleEndian.AppendUint64(sizes, uint64(len(buffer))<<32)
	}
	tree := flatten(&slots{cmp.Or(s.array, &slots{}), packed{8, sizes}})
	out = binary.LittleEndian.AppendUint32(append(out, tree...), uint32(len(tree)))
	segments := binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(s.hole+len(out)))
	part := func(root *slots) *slots {
		data := flatten(root)
		out = append(out, data...)
		return &slots{s.hole + len(out) - len(data), len(data)}
	}
	ids := func(names []string) (tables []any) {
		for _, name := range names {
			tables = append(tables, &slots{name})
		}
		return tables
	}
	trailer := trailerOf(&slots{
		part(s.dtype), part(cmp.Or(s.layout, flatOf(s.rows))), nil, part(&slots{ids(builtArrays), ids(builtLayouts), packed{segmentEntry, segments}}),
	})
	return append(out, trailer...)
}

func flatOf(rows int) *slots { return &slots{0, rows, nil, nil, packed{4, make([]byte, 4)}} }

func trailerOf(postscript *slots) []byte {
	data := flatten(postscript)
	return append(binary.LittleEndian.AppendUint16(append(data, stableVersion, 0), uint16(len(data))), magic...)
}
