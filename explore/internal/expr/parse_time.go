package expr

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"lakeglass/explore/internal/vector"
)

// ParseTimestampLiteral reads a timestamp in microseconds, or in nanoseconds if its digits need them.
func ParseTimestampLiteral(text string, utc bool) (vector.Scalar, error) {
	nanos, ok := parseTimestamp(trimBlanks([]byte(text)), utc)
	if !ok {
		return vector.Scalar{}, badText(text, vector.TimestampOf(vector.Micros, utc), errSyntax)
	}
	if micros, rest := nanos.quoRem(numberOf(1000)); rest.sign() == 0 {
		if s, err := micros.as(vector.TimestampOf(vector.Micros, utc)); err == nil {
			return s, nil
		}
	}
	if s, err := nanos.as(vector.TimestampOf(vector.Nanos, utc)); err == nil {
		return s, nil
	}
	return nanos.as(vector.TimestampOf(vector.WideNanos, utc))
}

// parseTimestamp returns nanoseconds since 1970. A wall-clock reading ignores its zone, as in Spark.
func parseTimestamp(text []byte, utc bool) (number, bool) {
	r := reader{rest: text}
	days, nanos := r.date(), int64(0)
	if r.take(' ') || r.take('T') {
		nanos = r.clock()
		if offset := r.zone(); utc {
			nanos -= offset
		}
	}
	return joinMoment(days, nanos), r.finished()
}

// date reads [sign]yyyy[-m[m][-d[d]]] as days since 1970.
func (r *reader) date() int64 {
	year, month, day := r.sign()*r.number(4, 9, math.MaxInt32), int64(1), int64(1)
	if r.take('-') {
		if month = r.number(1, 2, 12); r.take('-') {
			day = r.number(1, 2, 31)
		}
	}
	r.failed = r.failed || month == 0 || day == 0 || day > monthLength(year, month)
	return vector.DaysFromCivil(year, month, day)
}

// clock reads h[h][:m[m][:s[s][.fraction]]] as nanoseconds.
func (r *reader) clock() int64 {
	nanos := r.number(1, 2, 23) * nanosPerHour
	if !r.take(':') {
		return nanos
	}
	if nanos += r.number(1, 2, 59) * nanosPerMinute; !r.take(':') {
		return nanos
	}
	if nanos += r.number(1, 2, 59) * nanosPerSecond; !r.take('.') {
		return nanos
	}
	for weight := int64(nanosPerSecond / 10); len(r.rest) > 0 && isDigit(r.rest[0]); weight /= 10 {
		nanos += r.number(1, 1, 9) * weight
	}
	return nanos
}

// zone reads Z, UTC, GMT or an offset, if there is one, as nanoseconds east of Greenwich.
func (r *reader) zone() int64 {
	r.rest = trimBlanks(r.rest)
	if r.take('Z') {
		return 0
	}
	if bytes.HasPrefix(r.rest, []byte("UTC")) || bytes.HasPrefix(r.rest, []byte("GMT")) {
		r.rest = r.rest[3:]
	}
	if len(r.rest) == 0 || r.rest[0] != '+' && r.rest[0] != '-' {
		return 0
	}
	sign := r.sign()
	offset := r.number(1, 2, 18) * nanosPerHour
	for _, unit := range [...]int64{nanosPerMinute, nanosPerSecond} {
		if r.take(':') || len(r.rest) > 0 {
			offset += r.number(1, 2, 59) * unit
		}
	}
	return sign * offset
}

// ParseInterval reads amounts and units, such as "90 day" or "1 year 2 months".
func ParseInterval(text string) (vector.Scalar, error) {
	s, err := parseInterval(text)
	if err != nil {
		return s, fmt.Errorf("%w; write amounts and units, as in '1 year 2 months' or '90 minutes'", badText(text, spanType, err))
	}
	return s, nil
}

// intervalUnits gives the part of an interval that a unit counts in (months, days, nanoseconds), and its size.
var intervalUnits = map[string]struct{ part, size int64 }{
	"year": {0, 12}, "month": {0, 1}, "week": {1, 7}, "day": {1, 1},
	"hour": {2, nanosPerHour}, "minute": {2, nanosPerMinute}, "second": {2, nanosPerSecond},
	"millisecond": {2, 1e6}, "microsecond": {2, 1e3}, "nanosecond": {2, 1},
}

func parseInterval(text string) (vector.Scalar, error) {
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(text), "interval "))
	if len(words) == 0 || len(words)%2 != 0 {
		return vector.Scalar{}, errSyntax
	}
	var parts [3]number
	for ; len(words) > 0; words = words[2:] {
		amount, scale, ok := parseNumber([]byte(words[0]))
		unit, known := intervalUnits[strings.TrimSuffix(words[1], "s")]
		if !ok || !known || scale > 9 || scale > 0 && unit.size != nanosPerSecond {
			return vector.Scalar{}, errSyntax
		}
		parts[unit.part] = parts[unit.part].add(amount.mul(numberOf(unit.size)).shift(-scale, towardZero))
	}
	return makeInterval(parts)
}

func makeInterval(parts [3]number) (vector.Scalar, error) {
	if parts[2].size() > 63 { // nanoseconds alone end at 292 years
		days, rest := parts[2].quoRem(numberOf(nanosPerDay))
		parts[1], parts[2] = parts[1].add(days), rest
	}
	if parts[0].size() > 31 || parts[1].size() > 31 {
		return vector.Scalar{}, errOverflow
	}
	packed := vector.MakeInterval(int32(parts[0].small.Lo), int32(parts[1].small.Lo), int64(parts[2].small.Lo))
	return vector.Scalar{Type: spanType, Wide: packed}, nil
}
