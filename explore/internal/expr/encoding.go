package expr

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func encodingFunctions() []function {
	s, b := stringType, binaryType
	toBinary := define("to_binary(s[, format])", "The bytes that s spells in `hex`, the default, `base64` or `utf-8`.",
		withDefaults(checking(1, binaryFormat, typed(b, s)), 2, word("hex")), stateless(eachTextOrError(toBinary))).failing()
	urlDecode := fixed("url_decode(s)", "Undoes `url_encode`.", eachTextOrError(urlDecode), s, s).failing()
	validate := fixed("validate_utf8(s)", "s, which must be UTF-8.", eachTextOrError(validateUTF8), s, s).failing()
	return []function{
		fixed("base64(s)", "A string or binary in Base64, in lines of 76 characters.", eachText(toBase64), s, b),
		fixed("unbase64(s)", "The bytes that s spells in Base64. Other characters are passed over.",
			eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) { return fromBase64(dst, c.bytes(0, row), false) }), b, s).failing(),
		composed("unhex(s)", "The bytes that s spells in hexadecimal; NULL if it does not.", func(k *composer, args []*Expr) *Expr { return k.call("try_to_binary", args...) }),
		toBinary, triedAs(toBinary),
		define("encode(s, charset)", "The bytes of s in UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
			checking(1, findCharset, typed(b, s)), bindCharset(charset.encode)).failing(),
		define("decode_text(binary, charset)", "", checking(1, findCharset, typed(s, b, s)), bindCharset(charset.decode)).failing().hidden(),
		fixed("is_valid_utf8(s)", "Whether s is UTF-8.", eachMark(func(c *call, row int) bool { return utf8.Valid(c.bytes(0, row)) }), booleanType, s),
		fixed("make_valid_utf8(s)", "s, with U+FFFD for each sequence that is not UTF-8.",
			eachText(func(dst []byte, c *call, row int) []byte { return appendValidUTF8(dst, c.bytes(0, row)) }), s, s),
		validate, triedAs(validate),
		fixed("url_encode(s)", "s as a web form sends it: `+` for a space, and `%` escapes.", eachText(urlEncode), s, s),
		urlDecode, triedAs(urlDecode),
	}
}

func toBase64(dst []byte, c *call, row int) []byte {
	const lineBytes = 57
	separator := ""
	for line := range slices.Chunk(c.bytes(0, row), lineBytes) {
		dst, separator = base64.StdEncoding.AppendEncode(append(dst, separator...), line), "\r\n"
	}
	return dst
}

var errBase64 = errors.New("not valid Base64")

// fromBase64 passes over white space and, unless strict, over whatever else Base64 does not use. Padding is optional.
func fromBase64(dst, s []byte, strict bool) ([]byte, error) {
	s = slices.DeleteFunc(bytes.Clone(s), func(b byte) bool {
		return b <= ' ' || !strict && !isAlphanumeric(b) && b != '+' && b != '/' && b != '='
	})
	encoding := base64.RawStdEncoding
	if bytes.HasSuffix(s, []byte("=")) {
		encoding = base64.StdEncoding
	}
	dst, err := encoding.AppendDecode(dst, s)
	if err != nil {
		return dst, errBase64
	}
	return dst, nil
}

func isLetter(b byte) bool       { return b|0x20-'a' < 26 }
func isAlphanumeric(b byte) bool { return isDigit(b) || isLetter(b) }

func binaryFormat(name string) (string, error) {
	if name = strings.ToLower(name); !slices.Contains([]string{"hex", "base64", "utf-8", "utf8"}, name) {
		return "", fmt.Errorf("no binary format %q; write 'hex', 'base64' or 'utf-8'", name)
	}
	return name, nil
}

var errHex = errors.New("not valid hexadecimal")

func toBinary(dst []byte, c *call, row int) ([]byte, error) {
	s := c.bytes(0, row)
	switch format, err := binaryFormat(string(c.bytes(1, row))); format {
	case "base64":
		return fromBase64(dst, s, true)
	case "hex":
		if len(s)%2 == 1 {
			s = append([]byte("0"), s...)
		}
		if dst, err = hex.AppendDecode(dst, s); err != nil {
			return dst, errHex
		}
		return dst, nil
	default:
		return append(dst, s...), err
	}
}

var errNotUTF8 = errors.New("not valid UTF-8")

func validateUTF8(dst []byte, c *call, row int) ([]byte, error) {
	if !utf8.Valid(c.bytes(0, row)) {
		return dst, errNotUTF8
	}
	return append(dst, c.bytes(0, row)...), nil
}

// appendValidUTF8 replaces a character that is cut short once, and not once for each of its bytes.
func appendValidUTF8(dst, s []byte) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		for r == utf8.RuneError && size < len(s) && !utf8.FullRune(s[:size+1]) {
			size++
		}
		dst, s = utf8.AppendRune(dst, r), s[size:]
	}
	return dst
}

func urlEncode(dst []byte, c *call, row int) []byte {
	for _, b := range c.bytes(0, row) {
		switch {
		case b == ' ':
			dst = append(dst, '+')
		case isAlphanumeric(b) || strings.IndexByte(".-*_", b) >= 0:
			dst = append(dst, b)
		default:
			dst = fmt.Appendf(dst, "%%%02X", b)
		}
	}
	return dst
}

var errPercent = errors.New("a % must be followed by two hexadecimal digits")

func urlDecode(dst []byte, c *call, row int) ([]byte, error) {
	var decoded []byte
	for s := c.bytes(0, row); len(s) > 0; s = s[1:] {
		switch s[0] {
		case '+':
			decoded = append(decoded, ' ')
		case '%':
			var err error
			if decoded, err = hex.AppendDecode(decoded, s[1:min(len(s), 3)]); err != nil || len(s) < 3 {
				return dst, errPercent
			}
			s = s[2:]
		default:
			decoded = append(decoded, s[0])
		}
	}
	return appendValidUTF8(dst, decoded), nil
}

// charset spells characters in units of one size, or in UTF-8 if that is 0.
type charset struct {
	unit         int
	last         rune
	little, mark bool // whether the low byte comes first, and whether a byte order mark does
}

func findCharset(name string) (charset, error) {
	switch strings.ToUpper(name) {
	case "UTF-8":
		return charset{last: utf8.MaxRune}, nil
	case "US-ASCII":
		return charset{unit: 1, last: 0x7f}, nil
	case "ISO-8859-1":
		return charset{unit: 1, last: 0xff}, nil
	case "UTF-16":
		return charset{unit: 2, last: utf8.MaxRune, mark: true}, nil
	case "UTF-16BE":
		return charset{unit: 2, last: utf8.MaxRune}, nil
	case "UTF-16LE":
		return charset{unit: 2, last: utf8.MaxRune, little: true}, nil
	case "UTF-32":
		return charset{unit: 4, last: utf8.MaxRune}, nil
	}
	return charset{}, fmt.Errorf("no charset %q; there are UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE, UTF-16LE and UTF-32", name)
}

var errCharset = errors.New("the text does not fit the charset")

func bindCharset(convert func(set charset, dst, s []byte) ([]byte, error)) func(*Expr) evaluator {
	return func(*Expr) evaluator {
		last := lastCompiled[charset]{compile: findCharset}
		return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
			set, err := last.of(c.bytes(1, row))
			if err != nil {
				return dst, err
			}
			return convert(set, dst, c.bytes(0, row))
		})
	}
}

const byteOrderMark = 0xfeff

func (set charset) encode(dst, s []byte) ([]byte, error) {
	if set.unit == 0 {
		return append(dst, s...), nil
	}
	put := func(unit rune) {
		var word [4]byte
		binary.BigEndian.PutUint32(word[:], uint32(unit))
		if dst = append(dst, word[4-set.unit:]...); set.little {
			slices.Reverse(dst[len(dst)-set.unit:])
		}
	}
	if set.mark && len(s) > 0 {
		put(byteOrderMark)
	}
	for _, r := range string(s) {
		if r > set.last {
			return dst, errCharset
		}
		if set.unit == 2 && r > 0xffff {
			high, low := utf16.EncodeRune(r)
			put(high)
			r = low
		}
		put(r)
	}
	return dst, nil
}

func (set charset) decode(dst, s []byte) ([]byte, error) {
	if set.unit == 0 {
		if !utf8.Valid(s) {
			return dst, errNotUTF8
		}
		return append(dst, s...), nil
	}
	next := func() (unit rune) {
		if len(s) < set.unit {
			s = nil
			return -1
		}
		for i, b := range s[:set.unit] {
			if set.little {
				unit |= rune(b) << (8 * i)
			} else {
				unit = unit<<8 | rune(b)
			}
		}
		s = s[set.unit:]
		return unit
	}
	if set.mark && (bytes.HasPrefix(s, []byte{0xfe, 0xff}) || bytes.HasPrefix(s, []byte{0xff, 0xfe})) {
		set.little = next() != byteOrderMark
	}
	for len(s) > 0 {
		r := next()
		if set.unit == 2 && utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, next()); r == utf8.RuneError {
				return dst, errCharset
			}
		}
		if !utf8.ValidRune(r) || r > set.last {
			return dst, errCharset
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, nil
}
