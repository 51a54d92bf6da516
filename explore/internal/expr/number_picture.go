package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

func pictureFunctions() []function {
	toNumber := define("to_number(s, picture)", "The decimal that s spells by such a picture.", resolveToNumber, bindToNumber).failing()
	return []function{
		define("to_char(x, picture)", "A number by a picture, `[S|MI][$]9,990.99[S|MI|PR]`, with `#` if it does not fit; a date by a pattern; a binary as `hex`, `base64` or `utf-8`.",
			resolveToChar, bindToChar).failing(),
		synonym("to_varchar(x, picture)", "to_char"),
		toNumber, triedAs(toNumber),
	}
}

// picture is a number's layout. A group of digits that starts with 0 is always full.
type picture struct {
	before, after string // S, MI or PR; or empty
	dollar, point bool
	groups        []string // before the point
	scale         int
}

func compilePicture(text string) (picture, error) {
	var p picture
	rest := strings.NewReplacer("G", ",", "D", ".").Replace(strings.ToUpper(text))
	for _, sign := range []string{"S", "MI", "PR"} {
		if shorter, ok := strings.CutSuffix(rest, sign); ok && p.after == "" {
			rest, p.after = shorter, sign
		} else if shorter, ok = strings.CutPrefix(rest, sign); ok && p.before == "" && sign != "PR" {
			rest, p.before = shorter, sign
		}
	}
	rest, p.dollar = strings.CutPrefix(rest, "$")
	whole, fraction, point := strings.Cut(rest, ".")
	if p.point, p.scale = point, len(fraction); whole != "" {
		p.groups = strings.Split(whole, ",")
	}
	if digits := p.whole() + p.scale; digits == 0 || digits > maxDigits || slices.Contains(p.groups, "") ||
		strings.Trim(strings.Join(p.groups, "")+fraction, "09") != "" {
		return p, fmt.Errorf("%q is not a number's picture; write one such as 'S$9,990.99', with up to 38 digits", text)
	}
	return p, nil
}

func (p picture) whole() (digits int) {
	for _, group := range p.groups {
		digits += len(group)
	}
	return digits
}

func constantPicture(name string, e *Expr) (picture, error) {
	if !e.isString() {
		return picture{}, fmt.Errorf("the picture of %s must be a constant string, such as '999.99'", name)
	}
	return compilePicture(string(e.Value.Bytes))
}

func resolveToChar(name string, args []*Expr) (*Expr, error) {
	x := args[0]
	switch t := x.Type; {
	case args[1].isNull():
		return null(stringType), nil
	case isMoment(t) || t.Kind == vector.Time:
		return Call("date_format", args...)
	case t.Kind == vector.Binary:
		switch format, err := binaryFormat(string(args[1].Value.Bytes)); format {
		case "":
			return nil, err
		case "hex", "base64":
			return Call(format, x)
		}
		return Call("decode", x, word("UTF-8"))
	case t.Kind == vector.Float32:
		x = coerce(x, vector.DecimalOf(14, 7))
	case t.Kind == vector.Float64 || t.Kind == vector.Null:
		x = coerce(x, vector.DecimalOf(30, 15))
	case t.Kind == vector.String:
		x = coerce(x, vector.DecimalOf(38, 18))
	case !isExact(t):
		return nil, mismatch(name, args...)
	}
	if _, err := constantPicture(name, args[1]); err != nil {
		return nil, err
	}
	return apply(name, stringType, x, args[1]), nil
}

func bindToChar(e *Expr) evaluator {
	p, _ := constantPicture(e.Name, e.Args[1])
	return eachText(func(dst []byte, c *call, row int) []byte { return append(dst, p.format(c.args[0].Get(row))...) })
}

func (p picture) format(s vector.Scalar) string {
	whole, fraction, _ := strings.Cut(pointed(stored(s).abs(), s.Type.Scale), ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole) > p.whole() || len(fraction) > p.scale {
		whole, fraction = strings.Repeat("#", p.whole()), strings.Repeat("#", p.scale)
	}
	whole = strings.Repeat(" ", p.whole()-len(whole)) + whole
	var digits string
	for i, group := range p.groups {
		if i > 0 && isDigit(digits[len(digits)-1]) {
			digits += ","
		} else if i > 0 {
			digits += " "
		}
		part := whole[:len(group)]
		if whole = whole[len(group):]; group[0] == '0' {
			part = strings.ReplaceAll(part, " ", "0")
		}
		digits += part
	}
	if p.point {
		if shorter, blank := strings.CutSuffix(digits, " "); blank {
			digits = shorter + "0"
		}
		if digits += "." + fraction + strings.Repeat("0", p.scale-len(fraction)); p.scale == 0 {
			digits = digits[:len(digits)-1] + " "
		}
	}
	if p.dollar {
		digits = "$" + digits
	}
	negative := stored(s).sign() < 0
	open, end := pictureSign(p.before, negative), pictureSign(p.after, negative)
	if p.after == "PR" {
		if end = "  "; negative {
			open, end = "<"+open, ">"
		}
	}
	if p.before == "MI" && !negative && digits[0] == '.' { // Spark takes the sign's blank for a digit's
		open = "0"
	}
	// Signs go next to the digits, inside the blanks.
	first, last := len(digits)-len(strings.TrimLeft(digits, " ")), len(strings.TrimRight(digits, " "))
	if last == 0 && p.after == "PR" {
		last = first
	} else if last == 0 {
		return end + digits + open
	}
	return digits[:first] + open + digits[first:last] + end + digits[last:]
}

func pictureSign(token string, negative bool) string {
	switch {
	case token == "":
		return ""
	case negative:
		return "-"
	case token == "S":
		return "+"
	}
	return " "
}

func resolveToNumber(name string, args []*Expr) (*Expr, error) {
	p, err := constantPicture(name, args[1])
	if err != nil {
		return nil, err
	}
	return typed(vector.DecimalOf(p.whole()+p.scale, p.scale), stringType)(name, args)
}

var errPicture = errors.New("the text does not fit the picture; try_to_number gives NULL instead")

func bindToNumber(e *Expr) evaluator {
	p, _ := constantPicture(e.Name, e.Args[1])
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		digits, ok := p.read(strings.Join(strings.Fields(string(args[0].Bytes)), ""))
		if s, err := parse([]byte(digits), t); ok && err == nil {
			return s, nil
		}
		return vector.Scalar{}, errPicture
	})
}

// read returns the number as SQL writes it.
func (p picture) read(s string) (string, bool) {
	negative := false
	sign := func(token string, cut func(s, affix string) (string, bool)) {
		var minus bool
		if token == "S" || token == "MI" {
			s, minus = cut(s, "-")
		}
		if negative = negative != minus; token == "S" && !minus {
			s, _ = cut(s, "+")
		}
	}
	if p.after == "PR" && strings.HasPrefix(s, "<") && strings.HasSuffix(s, ">") {
		s, negative = s[1:len(s)-1], true
	}
	sign(p.before, strings.CutPrefix)
	sign(p.after, strings.CutSuffix)
	s, dollar := strings.CutPrefix(s, "$")
	whole, fraction, point := strings.Cut(s, ".")
	groups := strings.Split(whole, ",")
	whole = strings.Join(groups, "")
	if dollar != p.dollar || point && !p.point || len(fraction) > p.scale || len(groups) > max(len(p.groups), 1) || strings.Trim(whole+fraction, "0123456789") != "" {
		return "", false
	}
	for i, wanted := range p.groups {
		size := 0
		if at := i - (len(p.groups) - len(groups)); at >= 0 {
			size = len(groups[at])
		}
		if size > len(wanted) || size < len(wanted) && wanted[0] == '0' {
			return "", false
		}
	}
	if negative {
		whole = "-" + whole
	}
	return whole + "." + fraction, true
}
