package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

func formattingFunctions() []function {
	return []function{
		define("format_number(x, digits)", "x with commas, rounded half to even. digits may be a pattern such as `'$#,##0.00'` or `'0.#%'`.",
			checking(1, compileDecimalFormat, resolveFormatNumber), bindFormatNumber).failing(),
		define("format_string(format[, a, ...])", "Fills in `%s`, `%d`, `%f`, `%e`, `%x`, `%o`, `%b` and `%c`, with the flags, widths and positions of Java's `Formatter`.",
			checking(0, compilePrintf, resolvePrintf), bindPrintf).failing(),
		synonym("printf(format[, a, ...])", "format_string"),
	}
}

// pointed spells v / 10^scale.
func pointed(v number, scale int) string { return string(spell.BigDecimal(nil, v.toBig(), scale)) }

// grouped puts commas between the groups of the digits that a text starts with.
func grouped(digits string, size int) string {
	whole := len(digits) - len(strings.TrimLeft(digits, "0123456789"))
	var out []byte
	for i := range whole {
		if i > 0 && (whole-i)%size == 0 {
			out = append(out, ',')
		}
		out = append(out, digits[i])
	}
	return string(out) + digits[whole:]
}

// decimalFormat is the part of Java's DecimalFormat that has no exponent, no quotes and one pattern for both signs.
type decimalFormat struct {
	prefix, suffix           string
	group                    int // 0 for no commas
	minWhole                 int
	minFraction, maxFraction int
	percent                  bool
}

func compileDecimalFormat(pattern string) (decimalFormat, error) {
	const symbols = "#0,."
	if pattern == "" {
		pattern = "#,##0"
	}
	rest := strings.TrimLeftFunc(pattern, func(r rune) bool { return !strings.ContainsRune(symbols, r) })
	f := decimalFormat{prefix: pattern[:len(pattern)-len(rest)], suffix: strings.TrimLeft(rest, symbols), percent: strings.Contains(pattern, "%")}
	whole, fraction, point := strings.Cut(rest[:len(rest)-len(f.suffix)], ".")
	zeros := strings.TrimLeft(whole, "#,")
	if rest == "" || strings.ContainsAny(pattern, ";'‰¤") || strings.ContainsAny(f.suffix, symbols) || strings.Contains(zeros, "#") ||
		strings.HasSuffix(whole, ",") || strings.Trim(strings.TrimLeft(fraction, "0"), "#") != "" || point && fraction == "" {
		return f, fmt.Errorf("the number pattern %q is not supported; write one such as '#,##0.00'", pattern)
	}
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		f.group = len(whole) - comma - 1
	}
	f.minWhole, f.minFraction, f.maxFraction = strings.Count(zeros, "0"), strings.Count(fraction, "0"), len(fraction)
	switch {
	case f.minWhole+f.minFraction > 0 || !point:
	case whole != "":
		f.minWhole = 1
	default:
		f.minFraction = 1
	}
	return f, nil
}

func (f decimalFormat) append(dst []byte, s vector.Scalar) []byte {
	if math.IsNaN(s.Float) {
		return append(dst, "NaN"...)
	}
	if f.percent {
		s.Float *= 100
	}
	if math.Signbit(s.Float) || !s.Type.IsFloat() && stored(s).sign() < 0 {
		dst = append(dst, '-')
	}
	return append(append(append(dst, f.prefix...), f.digits(s)...), f.suffix...)
}

func (f decimalFormat) digits(s vector.Scalar) string {
	if math.IsInf(s.Float, 0) {
		return "∞"
	}
	v, scale := decimalDigits(s)
	if f.percent && !s.Type.IsFloat() {
		scale -= 2
	}
	digits := pointed(v.abs().shift(f.maxFraction-scale, halfEven), f.maxFraction)
	if s.Type.IsFloat() && f.maxFraction < scale { // only the binary value can tell whether it is a half
		digits = strconv.FormatFloat(math.Abs(s.Float), 'f', f.maxFraction, 64)
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	whole, fraction = strings.TrimLeft(whole, "0"), fraction[:max(len(strings.TrimRight(fraction, "0")), f.minFraction)]
	if whole = strings.Repeat("0", max(f.minWhole-len(whole), 0)) + whole; f.group > 0 {
		whole = grouped(whole, f.group)
	}
	switch {
	case fraction != "":
		return whole + "." + fraction
	case whole == "":
		return "0"
	}
	return whole
}

func resolveFormatNumber(name string, args []*Expr) (*Expr, error) {
	x, second := numericOperand(args[0], doubleType), bigintType
	if !x.Type.IsNumeric() {
		return nil, mismatch(name, args...)
	}
	if args[0] = x; args[1].Type.Kind == vector.String {
		second = stringType
	}
	return typed(stringType, x.Type, second)(name, args)
}

// maxFormatDigits is where Java stops for a double.
const maxFormatDigits = 340

func bindFormatNumber(e *Expr) evaluator {
	last := lastCompiled[decimalFormat]{compile: compileDecimalFormat}
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		x := c.args[0].Get(row)
		if e.Args[1].Type.Kind == vector.String {
			format, err := last.of(c.bytes(1, row))
			return format.append(dst, x), err
		}
		digits := int(min(c.int(1, row), maxFormatDigits))
		if digits < 0 {
			c.setNull(row)
			return dst, nil
		}
		return decimalFormat{group: 3, minWhole: 1, minFraction: digits, maxFraction: digits}.append(dst, x), nil
	})
}
