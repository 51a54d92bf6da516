// Package terminal shows text from files, and progress, to a person at a terminal.
package terminal

import (
	"fmt"
	"io"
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

// EscapeLines is Escape for a message that may have several lines. It indents all but the first,
// so that a line break in a name cannot start what looks like another message.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n  ")
}

// Escaping returns a writer for CSV or JSON that spells out what Escape does, but for line breaks and tabs.
// It writes \u001b, so JSON keeps its meaning. Each write must be whole characters.
func Escaping(w io.Writer) io.Writer { return escapingWriter{w} }

type escapingWriter struct{ w io.Writer }

func (e escapingWriter) Write(data []byte) (int, error) {
	escaped := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if needsEscape(r) && r != '\n' && r != '\t' && r != utf8.RuneError {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	if _, err := e.w.Write(escaped); err != nil {
		return 0, err
	}
	return len(data), nil
}

func needsEscape(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
