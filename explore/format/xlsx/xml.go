package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"lakeglass/explore/internal/memory"
)

// largestToken is far more than a cell's 32,767 characters take, however they are escaped.
const largestToken = 1 << 20

var errLongToken = fmt.Errorf("it has a cell or a tag that is over the limit of %s", memory.Size(largestToken))

// scanner goes from tag to tag of a part. It knows the little of XML that workbooks use, and allocates nothing on the way.
type scanner struct {
	in io.Reader
	// rest is what has been read into the buffer and not yet scanned.
	buffer, rest []byte
	depth        int
	err          error

	// name is the tag's, less any prefix. The tag of an empty element both opens and closes.
	name, attributes []byte
	opens, closes    bool
	// before is the text since the last tag, with its entities unresolved.
	before []byte
	// literal gathers text that a comment or a CDATA section has interrupted.
	literal []byte
}

func damaged(cause string, args ...any) error { return fmt.Errorf("damaged: "+cause, args...) }

// fill reports whether it could read more.
func (s *scanner) fill() bool {
	if len(s.rest) == len(s.buffer) {
		if len(s.buffer) >= largestToken {
			s.err = errLongToken
			return false
		}
		s.buffer = make([]byte, max(4*len(s.buffer), 16<<10))
	}
	held := copy(s.buffer, s.rest)
	n, err := io.ReadAtLeast(s.in, s.buffer[held:], 1)
	if s.rest = s.buffer[:held+n]; errors.Is(err, io.EOF) && s.depth != 0 {
		s.err = damaged("its XML is cut short")
	} else if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n > 0
}

// tagEnd returns the length of the tag, comment or CDATA section that some text starts with, or 0 if it is not all there.
func tagEnd(text []byte) int {
	if len(text) > 1 && text[1] == '!' {
		for _, marks := range [...][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}} {
			if bytes.HasPrefix(text, []byte(marks[0])) {
				if at := bytes.Index(text, []byte(marks[1])); at >= 0 {
					return at + len(marks[1])
				}
				return 0
			}
		}
	}
	var quote byte
	for at, c := range text {
		switch {
		case c > '\'' && c != '>':
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '>':
			return at + 1
		case c == '"' || c == '\'':
			quote = c
		}
	}
	return 0
}

// next is false at the end of the part, and after an error.
func (s *scanner) next() bool {
	for s.literal = s.literal[:0]; s.err == nil; {
		start, size := 0, 0
		for start < len(s.rest) && s.rest[start] != '<' {
			start++
		}
		if size = tagEnd(s.rest[start:]); size == 0 {
			if !s.fill() {
				return false
			}
			continue
		}
		tag := s.rest[start+1 : start+size-1]
		s.before, s.rest = s.rest[:start], s.rest[start+size:]
		if len(tag) > 0 && tag[0] != '!' && tag[0] != '?' {
			if len(s.literal) > 0 {
				s.before = append(s.literal, s.before...)
			}
			s.take(tag)
			return true
		}
		s.literal = append(s.literal, s.before...)
		if data, ok := bytes.CutPrefix(tag, []byte("![CDATA[")); ok {
			s.literal = append(s.literal, bytes.ReplaceAll(bytes.TrimSuffix(data, []byte("]]")), []byte("&"), []byte("&amp;"))...)
		}
		if len(s.literal) > largestToken {
			s.err = errLongToken
		}
	}
	return false
}

func (s *scanner) take(tag []byte) {
	s.opens, s.closes = tag[0] != '/', tag[0] == '/' || tag[len(tag)-1] == '/'
	switch {
	case !s.opens:
		tag, s.depth = tag[1:], s.depth-1
	case s.closes:
		tag = tag[:len(tag)-1]
	default:
		s.depth++
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attributes = tag[start:end], tag[end:]
}

func (s *scanner) opened(name string) bool { return s.opens && string(s.name) == name }

// closed is false for an empty element, which has no text.
func (s *scanner) closed(name string) bool { return !s.opens && string(s.name) == name }

// endsData reports whether a sheet's cells are over. What follows them has elements called row and f too.
func (s *scanner) endsData() bool { return s.closes && string(s.name) == "sheetData" }

// cutAttribute takes the first attribute off some. The name, less any prefix, is empty if none is left.
func cutAttribute(all []byte) (name, value, rest []byte) {
	start, end := 0, 0
	for at, c := range all {
		switch {
		case c == '"' || c == '\'':
			for size, next := range all[at+1:] {
				if next == c {
					return all[start:end], all[at+1:][:size], all[at+size+2:]
				}
			}
			return nil, nil, nil
		case c > ' ' && c != '=' && c != ':':
			if end != at {
				start = at
			}
			end = at + 1
		}
	}
	return nil, nil, nil
}

func (s *scanner) attribute(wanted string) string {
	for name, value, rest := cutAttribute(s.attributes); len(name) > 0; name, value, rest = cutAttribute(rest) {
		if string(name) == wanted {
			return string(appendText(nil, value))
		}
	}
	return ""
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// appendText resolves XML's entities and line ends, and the _x000D_ in which Office writes what XML cannot hold.
func appendText(dst, text []byte) []byte {
	for {
		at := bytes.IndexAny(text, "&_\r")
		if at < 0 {
			return append(dst, text...)
		}
		c, size := special(text[at:])
		dst, text = utf8.AppendRune(append(dst, text[:at]...), c), text[at+size:]
	}
}

func special(text []byte) (c rune, size int) {
	const escapeSize, longestEntity = len("_x0000_"), len("&#x0010FFFF;")
	switch text[0] {
	case '\r':
		return '\n', 1 + len(text[1:]) - len(bytes.TrimPrefix(text[1:], []byte("\n")))
	case '_':
		if len(text) < escapeSize || text[1] != 'x' || text[escapeSize-1] != '_' {
			break
		}
		code, err := strconv.ParseUint(string(text[2:escapeSize-1]), 16, 16)
		if err != nil {
			break
		}
		if rest := text[escapeSize:]; code&0xfc00 == 0xd800 && bytes.HasPrefix(rest, []byte("_xD")) && len(rest) >= escapeSize {
			low, more := special(rest[:escapeSize])
			return utf16.DecodeRune(rune(code), low), escapeSize + more
		}
		return rune(code), escapeSize
	default:
		name, _, ended := bytes.Cut(text[1:min(len(text), longestEntity)], []byte(";"))
		if named, ok := entities[string(name)]; ok && ended {
			return named, len(name) + 2
		}
		digits, isNumber := bytes.CutPrefix(name, []byte("#"))
		base := 10
		if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseInt(string(digits), base, 32); ended && isNumber && err == nil {
			return rune(code), len(name) + 2
		}
	}
	return rune(text[0]), 1
}

// appendRichText reads the runs of a string up to the end of its element. Phonetic guides are no part of it.
func (s *scanner) appendRichText(dst []byte) []byte {
	start := len(dst)
	for depth, phonetic := s.depth, false; s.next() && s.depth >= depth; {
		if string(s.name) == "rPh" {
			phonetic = !s.closes
		} else if s.closed("t") && !phonetic {
			dst = appendText(dst, s.before)
		}
		if len(dst)-start > largestToken {
			s.err = errLongToken
		}
	}
	return dst
}
