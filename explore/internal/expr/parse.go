package expr

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lakeglass/explore/internal/vector"
)

// ParseLiteral reads text as CAST(text AS t) does.
func ParseLiteral(text string, t *vector.Type) (vector.Scalar, error) {
	s, err := parse([]byte(text), t)
	return s, badText(text, t, err)
}

func badText(text string, t *vector.Type, reason error) error {
	if reason == nil {
		return nil
	}
	shown := Literal(vector.StringOf(text)).sql(maxShown)
	if errors.Is(reason, errOverflow) {
		return fmt.Errorf("%s is %w for %s", shown, reason, t)
	}
	return fmt.Errorf("%s is %w", shown, forType(reason, t))
}

func parse(text []byte, t *vector.Type) (vector.Scalar, error) {
	if t.Kind == vector.String || t.Kind == vector.Binary {
		return vector.Scalar{Type: t, Bytes: text}, nil
	}
	text = trimBlanks(text)
	s, ok := vector.Scalar{Type: t}, false
	switch {
	case isExact(t):
		if v, scale, ok := parseNumber(text); ok && (t.Kind == vector.Decimal || !bytes.ContainsAny(text, ".eE")) {
			return castNumber(v, scale, t)
		}
	case t.IsFloat():
		s.Float, ok = parseFloat(text, 8*t.Storage().Width())
	case t.Kind == vector.Boolean:
		for i, word := range [...]string{"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"} {
			if strings.EqualFold(string(text), word) {
				return vector.BooleanOf(i%2 == 1), nil
			}
		}
	case t.Kind == vector.Date:
		r := reader{rest: text}
		if days := r.date(); !r.failed && (len(r.rest) == 0 || r.take(' ') || r.take('T')) {
			return numberOf(days).as(t)
		}
	case t.Kind == vector.Time:
		r := reader{rest: text}
		s.Int = r.clock()
		ok = r.finished()
	case t.Kind == vector.Timestamp:
		if nanos, ok := parseTimestamp(text, t.UTC); ok {
			return nanos.div(numberOf(tick(t)), downward).as(t)
		}
	case t.Kind == vector.Interval:
		return parseInterval(string(text))
	case t.Kind == vector.UUID:
		if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
			text = bytes.ReplaceAll(text, []byte("-"), nil)
		}
		var err error
		s.Bytes, err = hex.AppendDecode(nil, text)
		ok = err == nil && len(s.Bytes) == 16
	}
	if !ok {
		return s, errSyntax
	}
	return s, nil
}

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// maxExponent keeps a short text such as 1e999999999 from costing gigabytes.
const maxExponent = 9999

// parseNumber reads [sign] digits [. digits] [e exponent] as v / 10^scale, where scale is not negative.
func parseNumber(text []byte) (v number, scale int, ok bool) {
	r := reader{rest: text}
	sign, point := r.sign(), false
	var chunk, digits int64
	for ; len(r.rest) > 0; r.rest = r.rest[1:] {
		if r.rest[0] == '.' && !point {
			point = true
			continue
		}
		if !isDigit(r.rest[0]) {
			break
		}
		if chunk, digits = chunk*10+sign*int64(r.rest[0]-'0'), digits+1; digits%narrowDigits == 0 {
			v, chunk = v.shift(narrowDigits, towardZero).add(numberOf(chunk)), 0
		}
		if point {
			scale++
		}
		if digits > maxExponent {
			return v, 0, false
		}
	}
	if digits < narrowDigits {
		v = numberOf(chunk)
	} else {
		v = v.shift(int(digits%narrowDigits), towardZero).add(numberOf(chunk))
	}
	if r.take('e') || r.take('E') {
		scale -= int(r.sign() * r.number(1, 9, maxExponent))
	}
	if digits == 0 || !r.finished() {
		return v, 0, false
	}
	return v.shift(max(-scale, 0), towardZero), max(scale, 0), true
}

func parseFloat(text []byte, size int) (float64, bool) {
	if n := len(text); n > 1 && strings.IndexByte("dDfF", text[n-1]) >= 0 && (isDigit(text[n-2]) || text[n-2] == '.') {
		text = text[:n-1]
	}
	f, err := strconv.ParseFloat(string(text), size)
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && bytes.IndexByte(text, '_') < 0
}

func isDigit(b byte) bool { return b-'0' < 10 }

// reader takes the pieces of a number, date or time off rest.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) finished() bool { return !r.failed && len(r.rest) == 0 }

func (r *reader) take(b byte) bool {
	if len(r.rest) == 0 || r.rest[0] != b {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *reader) sign() int64 {
	if r.take('-') {
		return -1
	}
	r.take('+')
	return 1
}

// number reads from fewest to most digits, worth at most limit.
func (r *reader) number(fewest, most int, limit int64) int64 {
	var v int64
	n := 0
	for ; n < most && n < len(r.rest) && isDigit(r.rest[n]); n++ {
		v = v*10 + int64(r.rest[n]-'0')
	}
	r.rest, r.failed = r.rest[n:], r.failed || n < fewest || v > limit
	return min(v, limit)
}
