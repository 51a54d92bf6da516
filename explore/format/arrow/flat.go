package arrow

import (
	"fmt"
	"iter"
	"runtime"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
)

// table reads a FlatBuffers table by the positions of its fields in Arrow's Schema.fbs, Message.fbs and File.fbs.
// The zero table has only defaults. An offset that leads outside the buffer panics, which parse turns into an error.
type table struct{ flatbuffers.Table }

func damaged(cause string, args ...any) error { return fmt.Errorf("damaged: "+cause, args...) }

func parse(metadata []byte, read func(root table) error) (err error) {
	defer func() {
		cause := recover()
		if fault, ok := cause.(runtime.Error); ok && strings.Contains(fault.Error(), "out of range") {
			err = damaged("its Arrow metadata points outside itself")
		} else if cause != nil {
			panic(cause)
		}
	}()
	metadata = metadata[:len(metadata):len(metadata)]
	return read(table{flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}})
}

// find returns where a field is, or 0.
func (t table) find(field int) flatbuffers.UOffsetT {
	if t.Bytes == nil {
		return 0
	}
	if offset := t.Offset(flatbuffers.VOffsetT(4 + 2*field)); offset != 0 {
		return t.Pos + flatbuffers.UOffsetT(offset)
	}
	return 0
}

// integer reads a signed field of so many bytes.
func (t table) integer(field, width int, otherwise int64) int64 {
	if at := t.find(field); at != 0 {
		return signed(t.Bytes[at:], width)
	}
	return otherwise
}

func signed(data []byte, width int) int64 {
	switch width {
	case 1:
		return int64(int8(data[0]))
	case 2:
		return int64(flatbuffers.GetInt16(data))
	case 4:
		return int64(flatbuffers.GetInt32(data))
	}
	return flatbuffers.GetInt64(data)
}

func (t table) table(field int) table {
	if at := t.find(field); at != 0 {
		return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
	}
	return table{}
}

// array returns where the items of a vector start, and their bytes.
func (t table) array(field, itemSize int) (start int, items []byte) {
	at := t.find(field)
	if at == 0 {
		return 0, nil
	}
	at = t.Indirect(at)
	start = int(at) + flatbuffers.SizeUOffsetT
	return start, t.Bytes[start:][:int(t.GetUint32(at))*itemSize]
}

func (t table) text(field int) []byte {
	_, text := t.array(field, 1)
	return text
}

// integers reads a vector of integers, or of structs that are made of them.
func (t table) integers(field, width, perItem int) []int64 {
	_, data := t.array(field, width*perItem)
	values := make([]int64, len(data)/width)
	for i := range values {
		values[i] = signed(data[i*width:], width)
	}
	return values
}

func (t table) tables(field int) iter.Seq[table] {
	start, offsets := t.array(field, flatbuffers.SizeUOffsetT)
	return func(yield func(table) bool) {
		for at := start; at < start+len(offsets); at += flatbuffers.SizeUOffsetT {
			if !yield(table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(flatbuffers.UOffsetT(at))}}) {
				return
			}
		}
	}
}
