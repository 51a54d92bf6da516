package infer

import (
	"bytes"
	"math"
	"strconv"
)

// The two ways to read a number, by its decimal mark. The other mark may then group thousands.
const (
	point = iota
	comma
)

const (
	marks = ".,"
	// A double keeps any number of this many digits.
	doubleDigits = 15
	// A plus before so many digits makes a telephone number.
	phoneDigits = 7
	// Longer fractions are the output of floating-point arithmetic, unless zeros pad them.
	usualScale = 9
	longest    = 80
)

// digits describes the numbers of a column under one decimal mark.
type digits struct {
	whole, scale int // the most digits before and after the mark
	failed       bool
	huge         bool // an integer is outside 64 bits
	inexact      bool // a double would change a value
	padded       bool
}

func (d *digits) merge(other digits) {
	*d = digits{max(d.whole, other.whole), max(d.scale, other.scale),
		d.failed || other.failed, d.huge || other.huge, d.inexact || other.inexact, d.padded || other.padded}
}

// number is a value without its marks: digits × 10^(exponent − scale).
type number struct {
	digits          [longest]byte
	length, scale   int
	exponent        int
	negative, plus  bool
	float, hasGroup bool
}

func isDigit(b byte) bool { return b-'0' < 10 }

// groupMark returns the length of the mark between thousands that text starts with, or 0.
func groupMark(text []byte, mark int) int {
	if text[0] == marks[1-mark] || text[0] == '\'' || text[0] == ' ' && bytes.IndexByte(text, marks[mark]) > 0 {
		return 1
	}
	for _, wide := range [...]string{"\u00a0", "\u202f", "’", "\xa0", "\x92"} { // the last two as Windows-1252 has them
		if bytes.HasPrefix(text, []byte(wide)) {
			return len(wide)
		}
	}
	return 0
}

func (n *number) takeDigits(text []byte) (rest []byte, count int) {
	for ; count < len(text) && isDigit(text[count]); count++ {
		n.digits[n.length+count] = text[count]
	}
	n.length += count
	return text[count:], count
}

func (n *number) parse(text []byte, mark int) bool {
	n.length, n.scale, n.exponent, n.negative, n.plus, n.float, n.hasGroup = 0, 0, 0, false, false, false, false
	switch {
	case len(text) == 0 || len(text) > longest:
		return false
	case text[0] == '-' || text[0] == '+':
		n.negative, n.plus, text = text[0] == '-', text[0] == '+', text[1:]
	case text[0] == "−"[0]:
		text, n.negative = bytes.CutPrefix(text, []byte("−"))
	}
	text, group := n.takeDigits(text)
	for len(text) > 0 && text[0] != marks[mark] && text[0]|' ' != 'e' {
		// Groups have three digits, or in India two, except for the last.
		size := groupMark(text, mark)
		if size == 0 || group == 0 || group > 3 || n.hasGroup && group == 1 || n.digits[0] == '0' || n.hasGroup && group == 2 && text[0] != ',' {
			return false
		}
		n.hasGroup = true
		text, group = n.takeDigits(text[size:])
	}
	if n.hasGroup && group != 3 {
		return false
	}
	if len(text) > 0 && text[0] == marks[mark] {
		if text, n.scale = n.takeDigits(text[1:]); n.scale == 0 {
			return false
		}
	}
	if len(text) == 0 || n.length == 0 {
		return n.length > 0
	}
	// Without a sign or a fraction, as in 12E3, it is more likely a code.
	if len(text) < 2 || text[0]|' ' != 'e' || n.scale == 0 && n.length > 1 && isDigit(text[1]) {
		return false
	}
	exponent, err := strconv.ParseInt(string(text[1:]), 10, 16)
	n.exponent, n.float = int(exponent), true
	return err == nil
}

func (n *number) isCode() bool {
	whole := n.length - n.scale
	return whole > 1 && n.digits[0] == '0' || n.plus && n.scale == 0 && whole >= phoneDigits
}

func (n *number) double() float64 {
	var buffer [longest + 8]byte
	text := append(append(buffer[:0], n.digits[:n.length]...), 'e')
	value, _ := strconv.ParseFloat(string(strconv.AppendInt(text, int64(n.exponent-n.scale), 10)), 64)
	if n.negative {
		return -value
	}
	return value
}

// survivesDouble reports whether the nearest double gives the same digits back.
func (n *number) survivesDouble() bool {
	const safeExponent = 200
	if n.length <= doubleDigits && max(n.exponent, -n.exponent) < safeExponent {
		return true
	}
	significant := bytes.Trim(n.digits[:n.length], "0")
	if len(significant) == 0 {
		return true
	}
	var buffer [longest + 8]byte
	for _, precision := range [...]int{-1, len(significant) - 1} {
		back := strconv.AppendFloat(buffer[:0], math.Abs(n.double()), 'e', precision, 64)
		back, _, _ = bytes.Cut(back, []byte("e"))
		if back[0] == significant[0] && bytes.Equal(back[min(2, len(back)):], significant[1:]) {
			return true
		}
	}
	return false
}

func (n *number) isHuge() bool {
	limit := "9223372036854775807"
	if n.negative {
		limit = "9223372036854775808"
	}
	return n.length > len(limit) || n.length == len(limit) && string(n.digits[:n.length]) > limit
}

func parseSpecial(text []byte) (float64, bool) {
	switch string(text) {
	case "NaN", "nan":
		return math.NaN(), true
	case "Infinity", "infinity", "Inf", "inf":
		return math.Inf(1), true
	case "-Infinity", "-infinity", "-Inf", "-inf":
		return math.Inf(-1), true
	}
	return 0, false
}

// seeNumber reports whether the value is a number under some mark up to the last.
func (c *Column) seeNumber(value []byte, last int) bool {
	if _, special := parseSpecial(value); special {
		c.facts |= isNumber | hasFloat
		return true
	}
	var n number
	var fits [2]bool
	for mark := point; mark <= last; mark++ {
		d := &c.numbers[mark]
		if fits[mark] = !d.failed && n.parse(value, mark); !fits[mark] {
			continue
		}
		if n.isCode() {
			c.facts |= isText | hasCode
		} else if n.float {
			c.facts |= hasFloat
		}
		d.merge(digits{n.length - n.scale, n.scale, false, n.isHuge(), !d.inexact && !n.survivesDouble(), n.scale > usualScale && n.digits[n.length-1] == '0'})
	}
	if !fits[point] && !fits[comma] {
		return false
	}
	c.facts |= isNumber
	for mark, fact := range [...]facts{hasPoint, hasComma} {
		if c.numbers[mark].failed = !fits[mark]; c.facts&fact == 0 && bytes.IndexByte(value, marks[mark]) >= 0 {
			c.facts |= fact
		}
	}
	return true
}
