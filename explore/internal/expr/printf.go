package expr

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// directive is one %[argument$][flags][width][.precision]verb of Java's Formatter, with the text before it.
type directive struct {
	before, flags              string
	argument, width, precision int
	verb                       byte // 0 for the text at the end
}

func (d directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

// maxField bounds a width or a precision.
const maxField = 10_000

func compilePrintf(format string) ([]directive, error) {
	var directives []directive
	for next := 1; ; {
		before, rest, found := strings.Cut(format, "%")
		d := directive{before: before, precision: -1}
		if !found {
			return append(directives, d), nil
		}
		r := reader{rest: []byte(rest)}
		if d.argument = int(r.number(1, 9, maxField)); !r.take('$') || d.argument == 0 {
			r, d.argument = reader{rest: []byte(rest)}, 0
		}
		flags := len(r.rest) - len(bytes.TrimLeft(r.rest, "-+ 0,(#"))
		d.flags, r.rest = string(r.rest[:flags]), r.rest[flags:]
		if d.width = int(r.number(0, 9, maxField)); r.take('.') {
			d.precision = int(r.number(1, 9, maxField))
		}
		if r.failed && max(d.width, d.precision) == maxField {
			return nil, errors.New("a width or a precision in a format may be at most 10,000")
		}
		if r.failed || len(r.rest) == 0 || strings.IndexByte("sSbBdoxXfeEcn%", r.rest[0]) < 0 {
			return nil, fmt.Errorf("the format %%%.12s is not supported; there are %%s, %%d, %%f, %%e, %%x, %%o, %%b, %%c, %%n and %%%%", rest)
		}
		if d.verb, format = r.rest[0], string(r.rest[1:]); d.argument == 0 && d.verb != 'n' && d.verb != '%' {
			d.argument, next = next, next+1
		}
		directives = append(directives, d)
	}
}

func resolvePrintf(name string, args []*Expr) (*Expr, error) {
	if err := expect(name, args[:1], stringType); err != nil {
		return nil, err
	}
	return apply(name, stringType, args...), nil
}

var errTooFewValues = errors.New("the format needs more values")

func bindPrintf(*Expr) evaluator {
	last := lastCompiled[[]directive]{compile: compilePrintf}
	write := func(dst []byte, c *call, row int) []byte {
		directives, err := last.of(c.bytes(0, row))
		for i := 0; i < len(directives) && err == nil && len(dst) <= maxText; i++ {
			if d := directives[i]; d.argument < len(c.args) {
				var field string
				field, err = d.format(c.args[d.argument].Get(row))
				dst = append(append(dst, d.before...), d.justified(field)...)
			} else {
				err = errTooFewValues
			}
		}
		if err != nil {
			c.fail(row, err)
		}
		return dst
	}
	return func(c *call) *vector.Vector {
		c.requireValid(c.validity(0))
		c.limitItems(len(c.args))
		return c.textRows(write)
	}
}

func (d directive) justified(field string) string {
	if d.verb >= 'A' && d.verb <= 'Z' {
		field = strings.ToUpper(field)
	}
	padding := strings.Repeat(" ", max(d.width-int(charCount([]byte(field))), 0))
	if d.has("-") {
		return field + padding
	}
	return padding + field
}

func (d directive) format(s vector.Scalar) (string, error) {
	cut := func(field string) (string, error) {
		if d.precision >= 0 {
			field = field[:skipChars([]byte(field), int64(d.precision))]
		}
		return field, nil
	}
	switch verb, t := d.verb|0x20, s.Type; {
	case d.verb == 0:
		return "", nil
	case verb == '%':
		return "%", nil
	case verb == 'n':
		return "\n", nil
	case verb == 'b':
		return cut(strconv.FormatBool(!s.Null && (t.Kind != vector.Boolean || s.Int == 1)))
	case s.Null:
		return cut("null")
	case verb == 's' && t.IsFloat():
		return cut(javaFloat(s.Float, 8*t.Storage().Width()))
	case verb == 's':
		return cut(text.Scalar(s))
	case verb == 'c' && t.IsInteger():
		return string(rune(s.Int)), nil
	case verb == 'd' && t.IsInteger():
		return d.signed(stored(s).sign() < 0, stored(s).abs().toBig().String()), nil
	case verb == 'x' && t.IsInteger():
		return d.unsigned(s, 16, "0x"), nil
	case verb == 'o' && t.IsInteger():
		return d.unsigned(s, 8, "0"), nil
	case (verb == 'f' || verb == 'e') && t.IsNumeric() && !t.IsInteger():
		return d.fractional(s), nil
	}
	return "", fmt.Errorf("%%%c cannot format %s", d.verb, s.Type)
}

func (d directive) unsigned(s vector.Scalar, base int, prefix string) string {
	if !d.has("#") {
		prefix = ""
	}
	unused := 64 - bitWidth(s.Type)
	return d.zeroPadded(prefix, strconv.FormatUint(uint64(s.Int)<<unused>>unused, base), "")
}

func (d directive) zeroPadded(prefix, digits, suffix string) string {
	if d.has("0") {
		prefix += strings.Repeat("0", max(d.width-len(prefix)-len(digits)-len(suffix), 0))
	}
	return prefix + digits + suffix
}

func (d directive) signed(negative bool, digits string) string {
	if d.has(",") {
		digits = grouped(digits, 3)
	}
	switch {
	case negative && d.has("("):
		return d.zeroPadded("(", digits, ")")
	case negative:
		return d.zeroPadded("-", digits, "")
	case d.has("+"):
		return d.zeroPadded("+", digits, "")
	case d.has(" "):
		return d.zeroPadded(" ", digits, "")
	}
	return d.zeroPadded("", digits, "")
}

// fractional rounds a double as it prints, a half away from zero.
func (d directive) fractional(s vector.Scalar) string {
	switch {
	case math.IsNaN(s.Float):
		return "NaN"
	case math.IsInf(s.Float, 0):
		d.flags = strings.NewReplacer("0", "", ",", "").Replace(d.flags)
		return d.signed(s.Float < 0, "Infinity")
	case d.precision < 0:
		d.precision = 6
	}
	v, scale := decimalDigits(s)
	negative, v := v.sign() < 0 || math.Signbit(s.Float), v.abs()
	if d.verb == 'f' {
		return d.signed(negative, pointed(v.shift(d.precision-scale, halfUp), d.precision))
	}
	exponent := 0
	if v.sign() != 0 {
		exponent = digitCount(v) - 1 - scale
	}
	if v = v.shift(d.precision-exponent-scale, halfUp); digitCount(v) > d.precision+1 {
		v, exponent = v.shift(-1, halfUp), exponent+1
	}
	return d.signed(negative, fmt.Sprintf("%se%+03d", pointed(v, d.precision), exponent))
}

// decimalDigits returns a finite number as v / 10^scale.
func decimalDigits(s vector.Scalar) (v number, scale int) {
	if s.Type.IsFloat() {
		return shortestDecimal(s.Float)
	}
	return stored(s), s.Type.Scale
}

// javaFloat spells a float as Java does, always with a point: 1.0 and 1.0E7.
func javaFloat(f float64, bitSize int) string {
	if !isFinite(f) {
		return text.Scalar(vector.Scalar{Type: doubleType, Float: f})
	}
	digits, exponent := strconv.FormatFloat(f, 'f', -1, bitSize), ""
	if size := math.Abs(f); f != 0 && (size < 1e-3 || size >= 1e7) {
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(f, 'e', -1, bitSize), "e")
		power, _ := strconv.Atoi(exponent)
		exponent = "E" + strconv.Itoa(power)
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}
