package expr

import (
	"bytes"
	"errors"
	"slices"
	"unicode"
	"unicode/utf8"

	"lakeglass/explore/internal/vector"
)

func namedStrings() []function {
	s, n := stringType, bigintType
	return []function{
		synonym("len(s)", "length"),
		synonym("character_length(s)", "length"),
		composed("bit_length(s)", "`8 * octet_length(s)`", func(k *composer, args []*Expr) *Expr {
			return k.call("*", k.call("octet_length", args...), integer(8))
		}),
		synonym("lcase(s)", "lower"),
		synonym("ucase(s)", "upper"),
		fixed("initcap(s)", "A capital at the start and after each space, and the rest in lower case.", eachText(initcap), s, s),
		define("translate(s, from, to)", "Replaces each character of from with the one at its place in to, or removes it.", typed(s, s), bindTranslate),
		define("overlay(s, new, start[, length])", "`OVERLAY(s PLACING new FROM start FOR length)`: new in the place of length characters, by default its own number.",
			withDefaults(resolveOverlay, 4, integer(-1)), stateless(eachPart(overlay))),
		fixed("substring_index(s, delimiter, n)", "What comes before the nth delimiter, or after the nth from the end if n is negative.", eachText(substringIndex), s, s, s, n),
		composed("space(n)", "n spaces.", func(k *composer, args []*Expr) *Expr { return k.call("repeat", word(" "), args[0]) }),
		fixed("ascii(s)", "The code point of the first character; 0 if there is none.", eachInt(firstCodePoint), intType, s),
		fixed("chr(n)", "The character with code point n % 256; empty if n is negative.", eachText(character), s, n),
		synonym("char(n)", "chr"),
		define("elt(n, a, ...)", "The nth of the strings that follow.", resolveElt, stateless(elt)).failing(),
		fixed("find_in_set(s, list)", "The place of s in a list with commas between its entries, from 1; 0 if absent.", eachInt(findInSet), intType, s),
		fixed("levenshtein(a, b[, limit])", "How many characters to insert, delete or change to turn a into b; -1 if more than limit.",
			eachInt(levenshtein), intType, s, s, n).failing(),
		fixed("soundex(s)", "The Soundex code, or s itself unless it starts with a letter from A to Z.", eachText(soundex), s, s),
		define("mask(s[, upper, lower, digit, other])", "Replaces each kind of character, by default with `X`, `x`, `n` and NULL, which keeps it.",
			withDefaults(resolveMask, 5, word("X"), word("x"), word("n"), null(s)), stateless(mask)),
		fixed("quote(s)", "s in single quotes, with a backslash before each one inside.", eachText(quote), s, s),
		fixed("luhn_check(s)", "Whether s is digits that pass the Luhn check.", eachMark(luhn), booleanType, s),
	}
}

func initcap(dst []byte, c *call, row int) []byte {
	for word := range bytes.SplitAfterSeq(c.bytes(0, row), []byte(" ")) {
		switch first, size := utf8.DecodeRune(word); {
		case first == 'ß':
			dst, word = append(dst, "Ss"...), word[size:]
		case first != utf8.RuneError:
			dst, word = utf8.AppendRune(dst, unicode.ToTitle(first)), word[size:]
		}
		dst = lowerCase.append(dst, word)
	}
	return dst
}

// cutChar splits off the first character of a text that is not empty.
func cutChar(s []byte) (first, rest []byte) {
	_, size := utf8.DecodeRune(s)
	return s[:size], s[size:]
}

func bindTranslate(*Expr) evaluator {
	var from, to []byte
	table := map[string][]byte{}
	return eachText(func(dst []byte, c *call, row int) []byte {
		var char []byte
		if !bytes.Equal(from, c.bytes(1, row)) || !bytes.Equal(to, c.bytes(2, row)) {
			from, to = bytes.Clone(c.bytes(1, row)), bytes.Clone(c.bytes(2, row))
			clear(table)
			for keys, values := from, to; len(keys) > 0; {
				var value []byte
				char, keys = cutChar(keys)
				value, values = cutChar(values)
				if _, seen := table[string(char)]; !seen {
					table[string(char)] = value
				}
			}
		}
		for s := c.bytes(0, row); len(s) > 0; dst = append(dst, char...) {
			char, s = cutChar(s)
			if replacement, listed := table[string(char)]; listed {
				char = replacement
			}
		}
		return dst
	})
}

func resolveOverlay(name string, args []*Expr) (*Expr, error) {
	t := stringType
	if args[0].Type.Kind == vector.Binary {
		t = binaryType
	}
	return typed(t, t, t, bigintType)(name, args)
}

func overlay(dst []byte, c *call, row int) []byte {
	const limit = 1 << 40 // past any string, and safe to add
	replacement, start, length := c.bytes(1, row), min(max(c.int(2, row), -limit), limit), min(c.int(3, row), limit)
	if length < 0 {
		if length = charCount(replacement); c.expr.Type.Kind == vector.Binary {
			length = int64(len(replacement))
		}
	}
	dst = append(c.appendPart(dst, row, 1, start-1), replacement...)
	return c.appendPart(dst, row, start+length, limit)
}

// substringIndex counts delimiters that overlap, as Spark does.
func substringIndex(dst []byte, c *call, row int) []byte {
	s, delimiter, n := c.bytes(0, row), c.bytes(1, row), c.int(2, row)
	if len(delimiter) == 0 || n == 0 {
		return dst
	}
	for at := 0; n > 0; at++ {
		next := bytes.Index(s[at:], delimiter)
		if next < 0 {
			break
		}
		if at, n = at+next, n-1; n == 0 {
			s = s[:at]
		}
	}
	for end := len(s); n < 0; end += len(delimiter) - 1 {
		if end = bytes.LastIndex(s[:end], delimiter); end < 0 {
			break
		}
		if n++; n == 0 {
			s = s[end+len(delimiter):]
		}
	}
	return append(dst, s...)
}

func firstCodePoint(c *call, row int) int64 {
	if first, size := utf8.DecodeRune(c.bytes(0, row)); size > 0 {
		return int64(first)
	}
	return 0
}

func character(dst []byte, c *call, row int) []byte {
	if n := c.int(0, row); n >= 0 {
		return utf8.AppendRune(dst, rune(n%256))
	}
	return dst
}

func resolveElt(name string, args []*Expr) (*Expr, error) {
	t := binaryType
	if slices.ContainsFunc(args[1:], func(e *Expr) bool { return e.Type.Kind != vector.Binary }) {
		t = stringType
	}
	return typed(t, bigintType, t)(name, args)
}

var errNoChoice = errors.New("the first argument must count one of the others, from 1")

func elt(c *call) *vector.Vector {
	c.requireValid(c.validity(0))
	return c.textRows(func(dst []byte, c *call, row int) []byte {
		switch n := c.int(0, row); {
		case n < 1 || n >= int64(len(c.args)):
			c.fail(row, errNoChoice)
		case c.args[n].IsNull(row):
			c.setNull(row)
		default:
			dst = append(dst, c.bytes(int(n), row)...)
		}
		return dst
	})
}

func findInSet(c *call, row int) int64 {
	place := int64(0)
	for entry := range bytes.SplitSeq(c.bytes(1, row), []byte(",")) {
		if place++; bytes.Equal(entry, c.bytes(0, row)) {
			return place
		}
	}
	return 0
}

// maxEditWork bounds the time of one row, which cannot be interrupted.
const maxEditWork = 1 << 28

var errEditWork = errors.New("the strings are too long: the product of their lengths may be 2^28")

func levenshtein(c *call, row int) int64 {
	long, short := c.bytes(0, row), c.bytes(1, row)
	if len(long) < len(short) {
		long, short = short, long
	}
	if utf8.RuneCount(long)*utf8.RuneCount(short) > maxEditWork {
		c.fail(row, errEditWork)
		return 0
	}
	b := bytes.Runes(short)
	costs := vector.Resized(c.operands[0].ints, len(b)+1)
	c.operands[0].ints = costs
	for j := range costs {
		costs[j] = int64(j)
	}
	for _, x := range string(long) {
		diagonal := costs[0]
		costs[0]++
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
		}
	}
	if len(c.args) == 3 && costs[len(b)] > c.int(2, row) {
		return -1
	}
	return costs[len(b)]
}

func soundex(dst []byte, c *call, row int) []byte {
	// A vowel (0) or another character parts two equal codes; H and W (-) do not.
	const codes = "0123012-02245501262301-202"
	code := func(b byte) byte {
		if letter := b | 0x20 - 'a'; letter < 26 {
			return codes[letter]
		}
		return 0
	}
	s := c.bytes(0, row)
	if len(s) == 0 || code(s[0]) == 0 {
		return append(dst, s...)
	}
	end, last := len(dst)+4, code(s[0])
	dst = append(dst, s[0]&^0x20)
	for _, b := range s[1:] {
		if next := code(b); next != '-' {
			if next > '0' && next != last {
				dst = append(dst, next)
			}
			last = next
		}
	}
	return append(dst, "000"...)[:end]
}

func resolveMask(name string, args []*Expr) (*Expr, error) {
	for _, arg := range args[1:] {
		if !arg.isNull() && (!arg.isString() || utf8.RuneCount(arg.Value.Bytes) != 1) {
			return nil, errors.New("each replacement of mask must be one constant character, or NULL")
		}
	}
	return typed(stringType, stringType)(name, args)
}

func mask(c *call) *vector.Vector {
	c.requireValid(c.validity(0))
	return c.textRows(func(dst []byte, c *call, row int) []byte {
		var char []byte
		for s := c.bytes(0, row); len(s) > 0; dst = append(dst, char...) {
			char, s = cutChar(s)
			kind := 4
			switch r, _ := utf8.DecodeRune(char); {
			case unicode.IsUpper(r):
				kind = 1
			case unicode.IsLower(r):
				kind = 2
			case unicode.IsDigit(r):
				kind = 3
			}
			if !c.args[kind].IsNull(row) {
				char = c.bytes(kind, row)
			}
		}
		return dst
	})
}

func quote(dst []byte, c *call, row int) []byte {
	return append(append(append(dst, '\''), bytes.ReplaceAll(c.bytes(0, row), []byte("'"), []byte(`\'`))...), '\'')
}

func luhn(c *call, row int) bool {
	s, sum := c.bytes(0, row), 0
	for i, b := range s {
		if !isDigit(b) {
			return false
		}
		digit := int(b-'0') << ((len(s) - 1 - i) % 2)
		sum += digit/10 + digit%10
	}
	return len(s) > 0 && sum%10 == 0
}
