package expr

import (
	"slices"

	"lakeglass/explore/internal/vector"
)

// appendRepeated fails the row, rather than fill the memory, if the result is too long.
func (c *call) appendRepeated(dst []byte, row int, s []byte, count int64) []byte {
	if len(s) == 0 || count <= 0 {
		return dst
	}
	if count > int64(maxText-len(dst))/int64(len(s)) {
		c.fail(row, errTooLong)
		return dst
	}
	start, end := len(dst), len(dst)+int(count)*len(s)
	dst = append(slices.Grow(dst, end-start), s...)
	for len(dst) < end {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst
}

func repeat(dst []byte, c *call, row int) []byte {
	return c.appendRepeated(dst, row, c.bytes(0, row), c.int(1, row))
}

func resolvePad(name string, args []*Expr) (*Expr, error) {
	if args[0].Type.Kind == vector.Binary && (len(args) == 2 || args[2].Type.Kind == vector.Binary) {
		zero := Literal(vector.Scalar{Type: binaryType, Bytes: []byte{0}})
		return withDefaults(typed(binaryType, binaryType, bigintType, binaryType), 3, zero)(name, args)
	}
	return typed(stringType, stringType, bigintType, stringType)(name, args)
}

func padder(left bool) func([]byte, *call, int) []byte {
	space := []byte(" ")
	return func(dst []byte, c *call, row int) []byte {
		s, wanted, pad := c.bytes(0, row), max(c.int(1, row), 0), space
		if len(c.args) == 3 {
			pad = c.bytes(2, row)
		}
		c.ascii = c.expr.Type.Kind == vector.Binary
		missing, size := wanted-c.charCount(s), c.charCount(pad)
		if missing <= 0 || size == 0 {
			return append(dst, c.firstChars(s, wanted)...)
		}
		if !left {
			dst, s = append(dst, s...), nil
		}
		dst = c.appendRepeated(dst, row, pad, missing/size)
		return append(append(dst, c.firstChars(pad, missing%size)...), s...)
	}
}

func (c *call) firstChars(s []byte, n int64) []byte {
	if c.ascii {
		return s[:min(n, int64(len(s)))]
	}
	return s[:skipChars(s, n)]
}
