package delta

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"lakeglass/explore/internal/source"
)

var (
	errTorn           = errors.New("it ends in the middle of a line")
	errTooDeep        = fmt.Errorf("values nest more than %d levels deep, which is Lakeglass's limit", maxDepth)
	errLargeAction    = source.TooLarge("an action", largestAction)
	errTooManyEntries = source.TooMany("entries in a list or map", mostEntries)
)

// scanner reads JSON forwards, building nothing that is not asked for. It takes
// null for an empty value of any type. After an error it returns only empty values.
type scanner struct {
	text    string
	at      int
	depth   int
	err     error
	scratch []byte
}

func newScanner(text string) *scanner { return &scanner{text: text} }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %w", 1+strings.Count(s.text[:s.at], "\n"), err)
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	switch {
	case s.err != nil:
	case s.at == len(s.text):
		s.err = errTorn
	default:
		s.fail(fmt.Errorf("expected %s, found %q", what, s.text[s.at:min(s.at+16, len(s.text))]))
	}
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *scanner) ended() bool { return s.peek() == 0 && s.at == len(s.text) }

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) null() bool {
	if s.peek() != 'n' {
		return false
	}
	if start := s.at; s.word("a value") != "null" {
		s.refuseWord(start, "a value")
	}
	return true
}

// refuseWord blames the end of the text if that may have cut the word short.
func (s *scanner) refuseWord(start int, wanted string) {
	if s.at < len(s.text) {
		s.at = start
	}
	s.expected(wanted)
}

// enter reports whether a container that is not empty starts here.
func (s *scanner) enter(opening, closing byte, what string) bool {
	switch {
	case s.null():
	case !s.take(opening):
		s.expected(what)
	case s.take(closing):
	case s.depth == maxDepth:
		s.fail(errTooDeep)
	default:
		s.depth++
		return true
	}
	return false
}

// advance leaves the value that began at start, skipping it if it was not read, and reports whether another follows.
func (s *scanner) advance(start int, closing byte) bool {
	if s.at == start {
		s.skip()
	}
	if s.take(',') {
		return true
	}
	if s.depth--; !s.take(closing) {
		s.expected("a comma or " + string(closing))
	}
	return false
}

// members yields an object's keys, which may point into the text. The loop may read each value or leave it.
func (s *scanner) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := s.enter('{', '}', "an object"); more; {
			key := s.key()
			start := s.at
			more = s.err == nil && yield(key) && s.advance(start, '}')
		}
	}
}

func (s *scanner) key() string {
	key, escaped := s.quoted()
	if escaped {
		key = s.unescape(key)
	}
	if !s.take(':') {
		s.expected("a colon")
	}
	s.peek()
	return key
}

// items stops at each element of an array. The loop may read it or leave it.
func (s *scanner) items() func(func() bool) {
	return func(yield func() bool) {
		for more := s.enter('[', ']', "an array"); more; {
			s.peek()
			start := s.at
			more = yield() && s.advance(start, ']')
		}
	}
}

// find moves to the value at a path of keys, and reports whether there is one that is not null.
func (s *scanner) find(path ...string) bool {
	for _, wanted := range path {
		found := false
		if s.peek() == '{' {
			for key := range s.members() {
				if found = key == wanted; found {
					break
				}
			}
		}
		if !found {
			return false
		}
	}
	return !s.null()
}

func (s *scanner) skip() {
	switch s.peek() {
	case '{':
		for range s.members() {
		}
	case '[':
		for range s.items() {
		}
	case '"':
		s.quoted()
	default:
		s.word("a value")
	}
}

// raw returns a value as it is spelled. It points into the text.
func (s *scanner) raw() string {
	s.peek()
	start := s.at
	s.skip()
	return s.text[start:s.at]
}

// word reads a number or a bare name, such as true or the NaN that some writers emit.
func (s *scanner) word(wanted string) string {
	s.peek()
	start := s.at
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c-'0' > 9 && c|0x20-'a' > 25 && c != '-' && c != '+' && c != '.' {
			break
		}
	}
	if s.at == start {
		s.expected(wanted)
	}
	return s.text[start:s.at]
}

// quoted returns what lies between a string's quotes.
func (s *scanner) quoted() (inner string, escaped bool) {
	if !s.take('"') {
		s.expected("a string")
		return "", false
	}
	text, start := s.text, s.at
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c > '\\':
		case c == '"':
			s.at = i + 1
			return text[start:i], escaped
		case c == '\\':
			escaped = true
			i++
		case c < ' ' && c != '\t':
			s.at = i
			s.expected("the end of a string")
			return "", false
		}
	}
	s.at = len(text)
	s.expected("the end of a string")
	return "", false
}

func (s *scanner) unescape(inner string) string {
	out := s.scratch[:0]
	for i := 0; i < len(inner); i++ {
		c := inner[i]
		if c != '\\' {
			out = append(out, c)
			continue
		}
		i++
		if c = inner[i]; c == '"' {
			out = append(out, c)
		} else if at := strings.IndexByte(`\/bfnrt`, c); at >= 0 {
			out = append(out, "\\/\b\f\n\r\t"[at])
		} else if r := codeUnit(inner[i-1:]); r < 0 {
			s.fail(fmt.Errorf("a string has the bad escape %q", inner[i-1:min(i+5, len(inner))]))
			return ""
		} else if pair := utf16.DecodeRune(r, codeUnit(inner[i+5:])); pair != utf8.RuneError {
			out, i = utf8.AppendRune(out, pair), i+10
		} else {
			out, i = utf8.AppendRune(out, r), i+4
		}
	}
	s.scratch = out
	return string(out)
}

// codeUnit reads a leading \uXXXX, or returns -1.
func codeUnit(text string) rune {
	if len(text) >= 6 && strings.HasPrefix(text, `\u`) {
		if unit, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}

// string returns a copy, so that keeping it does not keep the text.
func (s *scanner) string() string {
	if s.null() {
		return ""
	}
	inner, escaped := s.quoted()
	if len(inner) > largestAction {
		s.fail(errLargeAction)
		return ""
	} else if escaped {
		return s.unescape(inner)
	}
	return strings.Clone(inner)
}

// loose returns a copy of a string's content, or of any other value's spelling.
func (s *scanner) loose() string {
	if c := s.peek(); c == '"' || c == 'n' {
		return s.string()
	}
	return strings.Clone(s.raw())
}

func (s *scanner) strings() (list []string) {
	for range s.items() {
		if list = append(list, s.string()); len(list) > mostEntries {
			s.fail(errTooManyEntries)
		}
	}
	return list
}

// stringMap leaves out the members that are null. Given keys, it leaves out all others too.
func (s *scanner) stringMap(only ...string) map[string]string {
	values := map[string]string{}
	for key := range s.members() {
		if (only == nil || slices.Contains(only, key)) && !s.null() {
			if values[strings.Clone(key)] = s.loose(); len(values) > mostEntries {
				s.fail(errTooManyEntries)
			}
		}
	}
	return values
}

func (s *scanner) integer(ifNull int64) int64 {
	if s.null() {
		return ifNull
	}
	start := s.at
	n, err := strconv.ParseInt(s.word("a whole number"), 10, 64)
	if err != nil {
		s.refuseWord(start, "a whole number")
		return ifNull
	}
	return n
}

func (s *scanner) boolean(ifNull bool) bool {
	if s.null() {
		return ifNull
	}
	start := s.at
	word := s.word("true or false")
	if word != "true" && word != "false" {
		s.refuseWord(start, "true or false")
	}
	return word == "true"
}
