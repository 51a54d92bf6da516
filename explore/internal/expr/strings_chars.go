package expr

import (
	"math"
	"unicode"
	"unicode/utf8"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// A character is a byte that does not continue another, with those that continue it.
// That agrees with UTF-8, and gives damaged text a definite length too.

func charCount(s []byte) int64 {
	var count int64
	for _, b := range s {
		if utf8.RuneStart(b) {
			count++
		}
	}
	return count
}

// skipChars returns how many bytes the first n characters take.
func skipChars(s []byte, n int64) int {
	if n <= 0 {
		return 0
	}
	for at, b := range s {
		if utf8.RuneStart(b) {
			if n--; n < 0 {
				return at
			}
		}
	}
	return len(s)
}

// bytesAreChars reports whether a flat vector's first rows are binaries or ASCII.
func bytesAreChars(v *vector.Vector, rows int) bool {
	return v.Type.Kind == vector.Binary || kernel.IsASCII(v.Data[v.Offsets[0]:v.Offsets[rows]])
}

func length(c *call) *vector.Vector {
	c.strict()
	results, v := vector.View[int32](c.alloc()), c.flat(0)
	starts, ends := v.Offsets[:len(results)], v.Offsets[1:][:len(results)]
	for row := range results {
		results[row] = ends[row] - starts[row]
	}
	if c.expr.Name == "length" && !bytesAreChars(v, c.rows) {
		for row := range results {
			results[row] = int32(charCount(v.Bytes(row)))
		}
	}
	return c.done()
}

// eachPart is eachText for functions that count the characters of their first argument.
func eachPart(f func([]byte, *call, int) []byte) evaluator {
	run := eachText(f)
	return func(c *call) *vector.Vector {
		v := c.args[0]
		c.ascii = v.Type.Kind == vector.Binary || v.Form == vector.Flat && bytesAreChars(v, c.rows)
		return run(c)
	}
}

func (c *call) charCount(s []byte) int64 {
	if c.ascii {
		return int64(len(s))
	}
	return charCount(s)
}

func substring(dst []byte, c *call, row int) []byte {
	count := int64(math.MaxInt64)
	if len(c.args) == 3 {
		count = c.int(2, row)
	}
	return c.appendPart(dst, row, c.int(1, row), count)
}

func right(dst []byte, c *call, row int) []byte {
	count := min(max(c.int(1, row), 0), math.MaxInt32)
	return c.appendPart(dst, row, -count, count)
}

// appendPart appends count characters or bytes of the first argument.
func (c *call) appendPart(dst []byte, row int, start, count int64) []byte {
	s := c.bytes(0, row)
	const limit = 1 << 40 // past any string, and safe to add
	if start, count = max(start, -limit), min(max(count, 0), limit); start > 0 {
		start--
	} else if start < 0 {
		start += c.charCount(s)
	}
	if start < 0 {
		start, count = 0, max(count+start, 0)
	}
	if c.ascii {
		s = s[min(start, int64(len(s))):]
		return append(dst, s[:min(count, int64(len(s)))]...)
	}
	if s = s[skipChars(s, start):]; count < int64(len(s)) {
		s = s[:skipChars(s, count)]
	}
	return append(dst, s...)
}

// letterCase changes the 26 letters from first, and other characters through convert.
type letterCase struct {
	first   byte
	convert func(rune) rune
}

var (
	lowerCase = letterCase{'A', unicode.ToLower}
	upperCase = letterCase{'a', unicode.ToUpper}
)

func (to letterCase) append(dst, s []byte) []byte {
	for at := 0; at < len(s); {
		b := s[at]
		if b < utf8.RuneSelf {
			dst, at = append(dst, b^kernel.OneIf(b-to.first < 26)*('a'^'A')), at+1
			continue
		}
		r, size := utf8.DecodeRune(s[at:])
		switch at += size; {
		case size == 1:
			dst = append(dst, b)
		case r == 'ß' && to.first == 'a':
			dst = append(dst, "SS"...)
		default:
			dst = utf8.AppendRune(dst, to.convert(r))
		}
	}
	return dst
}

// all writes the first rows of a flat vector to dst, without their NULLs.
func (to letterCase) all(dst, v *vector.Vector, rows int) *vector.Vector {
	dst.Reset(stringType)
	if bytesAreChars(v, rows) {
		dst.AppendRange(&vector.Vector{Type: stringType, Data: v.Data, Offsets: v.Offsets}, 0, rows)
		kernel.SwapCase(dst.Data, to.first)
		return dst
	}
	for row := range rows {
		dst.Data = to.append(dst.Data, v.Bytes(row))
		dst.EndRow()
	}
	return dst
}

func (to letterCase) evaluate(c *call) *vector.Vector {
	c.strict()
	to.all(&c.out, c.flat(0), c.rows)
	return c.done()
}
