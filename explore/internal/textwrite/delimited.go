package textwrite

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

// delimit does without encoding/csv, which cannot write NULL apart from the empty string.
func (w *Writer) delimit(separator byte) {
	w.cell = func(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
		w.text, err = text.AppendText(w.text[:0], v, row)
		return w.appendField(dst, separator, isNumber(v.Type, w.text)), err
	}
	for i := 1; i < len(w.before); i++ {
		w.before[i] = string(rune(separator))
	}
	if w.options.NoHeader {
		return
	}
	for i, field := range w.fields {
		w.text = spell.String(w.text[:0], []byte(field.Name))
		w.buffer = w.appendField(append(w.buffer, w.before[i]...), separator, false)
	}
	w.buffer = append(w.buffer, '\n')
}

// isNumber leaves out -Infinity, which a spreadsheet takes for a formula.
func isNumber(t *vector.Type, spelled []byte) bool {
	return t.IsNumeric() && !bytes.HasSuffix(spelled, []byte("y"))
}

// appendField appends w.text. In CSV the empty string is "", which a spreadsheet might show as it is if it were pasted.
func (w *Writer) appendField(dst []byte, separator byte, number bool) []byte {
	if number {
		return append(dst, w.text...)
	}
	if w.options.Guard && IsFormula(w.text) {
		w.text = slices.Insert(w.text, 0, '\'')
		w.Guarded++
	}
	quoted := len(w.text) == 0 && separator == ','
	for _, b := range w.text {
		quoted = quoted || b == separator || b == '"' || b == '\n' || b == '\r'
	}
	if !quoted {
		return append(dst, w.text...)
	}
	dst = append(dst, '"')
	for _, b := range w.text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// appendValue leaves a lone cell as it is, unless pasting it could put a formula in any of the cells that it spreads over.
func (w *Writer) appendValue(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
	w.text, err = text.AppendText(w.text[:0], v, row)
	if w.options.Guard && !isNumber(v.Type, w.text) {
		for part := range bytes.FieldsFuncSeq(w.text, func(r rune) bool { return r == '\t' || r == '\n' || r == '\r' }) {
			if IsFormula(bytes.TrimPrefix(part, []byte(`"`))) {
				guarded := w.Guarded + 1
				dst = w.appendField(dst, '\t', false)
				w.Guarded = guarded
				return dst, err
			}
		}
	}
	return append(dst, w.text...), err
}

// IsFormula reports whether a spreadsheet could run text that is typed into a cell. Some take the full-width signs too.
func IsFormula(cell []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimSpace(cell))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
