package textwrite

import (
	"strings"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

// markdown lays rows out as a GitHub Flavored Markdown table. NULL is in italics, which no escaped text can be.
func (w *Writer) markdown() {
	w.null, w.rowEnd = "*NULL*", " |\n"
	w.cell = func(dst []byte, v *vector.Vector, row int) (_ []byte, err error) {
		w.text, err = text.AppendText(w.text[:0], v, row)
		return appendMarkdown(dst, w.text), err
	}
	before, rule := "| ", []byte(nil)
	for i, field := range w.fields {
		w.buffer = appendMarkdown(append(w.buffer, before...), spell.String(nil, []byte(field.Name)))
		if rule = append(rule, before+"---"...); field.Type.IsNumeric() {
			rule = append(rule, ':')
		}
		w.before[i], before = before, " | "
	}
	w.buffer = append(w.buffer, w.rowEnd+string(rule)+w.rowEnd...)
}

func appendMarkdown(dst, cell []byte) []byte {
	for i, b := range cell {
		switch {
		case b == '\r' && i+1 < len(cell) && cell[i+1] == '\n':
		case b == '\r' || b == '\n':
			dst = append(dst, "<br>"...)
		case b == '_' && i > 0 && i+1 < len(cell) && isAlphanumeric(cell[i-1]) && isAlphanumeric(cell[i+1]):
			dst = append(dst, b) // Inside a word it means nothing.
		case strings.IndexByte("\\|*_`[]<&~$", b) >= 0:
			dst = append(dst, '\\', b)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

func isAlphanumeric(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' }
