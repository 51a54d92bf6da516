package csv

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const (
	// A coded field and its length fit in one word.
	longestCoded = 7
	mostCodes    = 64
)

// readCoded makes a dictionary of a few short values, such as flags and countries, so that filters
// and groups work on each once. It returns false for any other column.
func (r *records) readCoded(into *vector.Vector, cells []infer.Cell) bool {
	if len(cells) < 2*mostCodes {
		return false
	}
	var slots [256]struct {
		key  uint64
		code int32
	}
	var entries []infer.Cell
	text, codes := r.text, vector.Resized(into.Codes, len(cells))
	into.Codes = codes[:0]
	for row, cell := range cells {
		length := uint64(cell.End - cell.Start)
		if length > longestCoded {
			return false
		}
		key := kernel.Word(text, cell.Start)&(1<<(8*length&63)-1) | (length+1)<<56
		at := uint8(key * 0x9E3779B97F4A7C15 >> 56)
		for slots[at].key != key {
			if slots[at].key != 0 {
				at++
				continue
			}
			if len(entries) == mostCodes {
				return false
			}
			slots[at].key, slots[at].code = key, int32(len(entries))
			entries = append(entries, cell)
		}
		codes[row] = slots[at].code
	}
	dict := vector.New(into.Type)
	r.readStrings(dict, entries)
	into.Len, into.Form, into.Dict, into.Codes, into.NoNulls = len(cells), vector.Dictionary, dict, codes, !dict.MayHaveNulls()
	return true
}

func (r *records) readStrings(into *vector.Vector, cells []infer.Cell) {
	const short = 16
	d, text, size := r.dialect, r.text, short
	for _, cell := range cells {
		size += int(cell.End - cell.Start)
	}
	plain := !d.trim && len(d.nulls) == 0 && !d.transcodes()
	into.Len, into.Offsets = len(cells), vector.Resized(into.Offsets, len(cells)+1)
	data, offsets := slices.Grow(into.Data, size), into.Offsets
	offsets[0] = 0
	for row, cell := range cells {
		length := int(cell.End - cell.Start)
		switch first := text[cell.Start]; {
		case !plain || first <= ' ' || first == r.quote || length == 0:
			var null bool
			if data, null = d.appendString(data, text, cell); null {
				into.SetNull(row)
			}
		case length <= short:
			*(*[short]byte)(data[len(data):][:short]) = [short]byte(text[cell.Start : cell.Start+short])
			data = data[:len(data)+length]
		default:
			data = append(data, text[cell.Start:cell.End]...)
		}
		offsets[row+1] = int32(len(data))
	}
	into.Data = data
}

// appendString tells NULL, an empty field, from the empty string, which is in quotes.
func (d *dialect) appendString(dst, text []byte, field infer.Cell) (_ []byte, null bool) {
	start, end, quoted := d.unquote(text, field.Start, field.End)
	cell := infer.Cell{Start: start, End: end}
	if d.trim && !quoted {
		cell = trimmed(text, cell)
	}
	value, at := text[cell.Start:cell.End], len(dst)
	switch {
	case (!quoted || d.quotesAll) && (len(value) == 0 || d.isNull(value)):
		return dst, true
	case quoted:
		dst = d.appendUnescaped(dst, value)
	default:
		dst = append(dst, value...)
	}
	if d.transcodes() && (d.encoding == windows1252 || !utf8.Valid(dst[at:])) {
		dst = append(dst[:at], d.transcode(dst[at:])...)
	}
	return dst, false
}

func (d *dialect) transcodes() bool { return d.notUTF8 || d.encoding == windows1252 }

func (d *dialect) transcode(value []byte) []byte {
	if d.encoding == utf8Name {
		return bytes.ToValidUTF8(value, []byte("\ufffd"))
	}
	decoded := make([]byte, 0, 2*len(value))
	for _, c := range value {
		decoded = utf8.AppendRune(decoded, charmap.Windows1252.DecodeByte(c))
	}
	return decoded
}
