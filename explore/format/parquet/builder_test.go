package parquet

import (
	"encoding/binary"
	"maps"
	"slices"
)

// The builder writes files that no current writer would: legacy forms, and faults of a chosen kind.

// record is a Thrift struct by the field numbers of parquet.thrift.
type record map[int]any

func (r record) with(more record) record {
	merged := record{}
	maps.Copy(merged, r)
	maps.Copy(merged, more)
	maps.DeleteFunc(merged, func(_ int, value any) bool { return value == nil })
	return merged
}

func appendThrift(out []byte, value any) (_ []byte, kind byte) {
	switch v := value.(type) {
	case bool:
		if v {
			return out, thriftTrue
		}
		return out, thriftFalse
	case int:
		return binary.AppendVarint(out, int64(v)), thriftInt64
	case string:
		return append(binary.AppendUvarint(out, uint64(len(v))), v...), thriftBinary
	case []any:
		header := len(out)
		out, kind = binary.AppendUvarint(append(out, 0), uint64(len(v))), thriftStruct
		for _, item := range v {
			if out, kind = appendThrift(out, item); kind <= thriftFalse {
				out = append(out, kind)
			}
		}
		out[header] = 0xf0 | kind
		return out, thriftList
	}
	r := value.(record)
	for _, id := range slices.Sorted(maps.Keys(r)) {
		header := len(out)
		out, kind = appendThrift(binary.AppendVarint(append(out, 0), int64(id)), r[id])
		out[header] = kind
	}
	return append(out, thriftStop), thriftStruct
}

func encode(r record) string {
	out, _ := appendThrift(nil, r)
	return string(out)
}

func leafOf(name string, repetition int, p physical) record {
	return record{1: int(p), 3: repetition, 4: name}
}

func groupOf(name string, repetition, children int) record {
	return record{3: repetition, 4: name, 5: children}
}

func logicalType(a annotation, parameters record) record {
	return record{10: record{int(a): parameters}}
}

func le32(values ...int32) string {
	out, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(out)
}

// runs spells levels for a version 1 page, each as a run of its own.
func runs(levels ...byte) string {
	out := le32(int32(2 * len(levels)))
	for _, level := range levels {
		out += string([]byte{2, level})
	}
	return out
}

func pageOf(entries int, e encoding, body string, header record) string {
	data := record{1: entries, 2: int(e), 3: int(rle), 4: int(rle)}
	return encode(record{1: dataPage, 2: len(body), 3: len(body), 5: data}.with(header)) + body
}

func dictionaryPageOf(entries int, body string) string {
	return encode(record{1: dictionaryPage, 2: len(body), 3: len(body), 7: record{1: entries, 2: int(plain)}}) + body
}

// sketch is a file of one row group. Its records override what the builder would write.
type sketch struct {
	schema   []record // below the root
	columns  int      // at the top level, if not 1
	rows     int
	entries  int      // in each column, if not rows
	chunks   []string // the pages of each leaf
	trailing string   // after the chunks

	metadata, chunk, footer record
}

func (s sketch) bytes() []byte {
	out := magic
	schema, chunks, orders := []any{record{4: "root", 5: max(s.columns, 1)}}, []any{}, []any{}
	for _, e := range s.schema {
		schema = append(schema, e)
		if e[1] == nil {
			continue
		}
		var pages string
		if len(chunks) < len(s.chunks) {
			pages = s.chunks[len(chunks)]
		}
		metadata := record{1: e[1], 4: 0, 5: max(s.rows, s.entries), 6: len(pages), 7: len(pages), 9: len(out)}
		chunks, orders = append(chunks, record{3: metadata.with(s.metadata)}.with(s.chunk)), append(orders, record{1: record{}})
		out += pages
	}
	footer := encode(record{1: 1, 2: schema, 3: s.rows, 4: []any{record{1: chunks, 3: s.rows}}, 7: orders}.with(s.footer))
	return []byte(out + s.trailing + footer + le32(int32(len(footer))) + magic)
}
