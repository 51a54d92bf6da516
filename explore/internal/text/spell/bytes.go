package spell

import "unicode/utf8"

const hexDigits = "0123456789abcdef"

// Hex writes two lower-case digits for each byte.
func Hex(dst, data []byte) []byte {
	for _, b := range data {
		dst = append(dst, hexDigits[b>>4], hexDigits[b&15])
	}
	return dst
}

// UUID writes 16 bytes in groups of 8, 4, 4, 4 and 12 digits.
func UUID(dst []byte, id *[16]byte) []byte {
	dst = Hex(dst, id[:4])
	for at := 4; at < 10; at += 2 {
		dst = Hex(append(dst, '-'), id[at:at+2])
	}
	return Hex(append(dst, '-'), id[10:])
}

// String writes s as it is, but each byte that is not UTF-8 as \xff.
func String(dst, s []byte) []byte {
	if utf8.Valid(s) {
		return append(dst, s...)
	}
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		if r == utf8.RuneError && size == 1 {
			dst = Hex(append(dst, `\x`...), s[:1])
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

// JSONString writes the JSON string whose content is what String writes.
func JSONString(dst, s []byte) []byte {
	dst = append(dst, '"')
	written := 0
	for i := 0; i < len(s); {
		b := s[i]
		if b >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(s[i:]); size > 1 {
				i += size
				continue
			}
		} else if b >= ' ' && b != '"' && b != '\\' {
			i++
			continue
		}
		dst = escape(append(dst, s[written:i]...), b)
		i++
		written = i
	}
	return append(append(dst, s[written:]...), '"')
}

var shortEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func escape(dst []byte, b byte) []byte {
	switch {
	case b >= utf8.RuneSelf:
		dst = append(dst, `\\x`...)
	case shortEscapes[b] != 0:
		return append(dst, '\\', shortEscapes[b])
	default:
		dst = append(dst, `\u00`...)
	}
	return append(dst, hexDigits[b>>4], hexDigits[b&15])
}
