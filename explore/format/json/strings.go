package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"lakeglass/explore/internal/text"
)

// escaped reads the escape that some text starts with. The size is 0 if there is none.
func escaped(source []byte) (unit rune, size int) {
	if len(source) < 2 || source[0] != '\\' {
		return 0, 0
	}
	if at := strings.IndexByte(`"\/bfnrt`, source[1]); at >= 0 {
		return rune("\"\\/\b\f\n\r\t"[at]), 2
	}
	if size = len(`\u0000`); source[1] == 'u' && len(source) >= size {
		if code, err := strconv.ParseUint(string(source[2:size]), 16, 16); err == nil {
			return rune(code), size
		}
	}
	return 0, 0
}

// content returns the value of a string, or the spelling of another primitive. It may be written to the buffer.
func (t *tape) content(at int, buffer *[]byte) []byte {
	source := t.text[t.tokens[at].start:t.tokens[at].end]
	if t.tokens[at].plain {
		return source
	}
	value, isLegacy := (*buffer)[:0], !utf8.Valid(source)
	for len(source) > 0 {
		unit, size := escaped(source)
		switch {
		case size == 0 && isLegacy:
			value, size = utf8.AppendRune(value, charmap.Windows1252.DecodeByte(source[0])), 1
		case size == 0:
			value, size = append(value, source[0]), 1
		case !utf16.IsSurrogate(unit):
			value = utf8.AppendRune(value, unit)
		default:
			low, more := escaped(source[size:])
			if pair := utf16.DecodeRune(unit, low); pair != utf8.RuneError {
				value, size = utf8.AppendRune(value, pair), size+more
			} else {
				// Half a pair is no character. Its three bytes keep it apart from any other.
				value = append(value, 0xed, 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
			}
		}
		source = source[size:]
	}
	*buffer = value
	return value
}

// appendJSON spells a value without spaces, and with numbers as they were written.
func (t *tape) appendJSON(dst []byte, at int, buffer *[]byte) []byte {
	k, brackets := t.tokens[at].kind, "[]"
	switch k {
	case isString:
		return text.AppendJSONString(dst, t.content(at, buffer))
	case isObject:
		brackets = "{}"
	case isArray:
	default:
		return append(dst, t.content(at, buffer)...)
	}
	dst = append(dst, brackets[0])
	for item, n := at+1, 0; item < t.after(at); item, n = t.after(item), n+1 {
		if k == isObject && n%2 == 1 {
			dst = append(dst, ':')
		} else if n > 0 {
			dst = append(dst, ',')
		}
		dst = t.appendJSON(dst, item, buffer)
	}
	return append(dst, brackets[1])
}
