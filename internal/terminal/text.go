// Package terminal shows text from files, and progress, to a person at a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out, as in a Go string, whatever could move the cursor, restyle or reorder
// the screen: control characters, direction marks and bytes that are not UTF-8.
func Escape(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if needsEscape(r) {
			quoted := strconv.Quote(character)
			character = quoted[1 : len(quoted)-1]
		}
		escaped.WriteString(character)
		text = text[size:]
	}
	return escaped.String()
}

// EscapeLines is Escape for a message that may have several lines.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

func needsEscape(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
