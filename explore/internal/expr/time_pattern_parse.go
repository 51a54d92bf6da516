package expr

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"lakeglass/explore/internal/vector"
)

func compileParsingPattern(pattern string) ([]timeField, error) {
	fields, err := compileTimePattern(pattern)
	for _, letter := range []byte("EFQq") {
		if hasField(fields, letter) {
			return nil, fmt.Errorf("bad date pattern %q: %c can be written but not read", pattern, letter)
		}
	}
	return fields, err
}

// The parts of a moment that a pattern can give.
const (
	partEra = iota
	partYear
	partMonth
	partDay
	partDayOfYear
	partHalfDay
	partHourOfHalf
	partMinute
	partSecond
	partNanos
	partOffset
	partCount
)

// patternReader is copied at the start of an optional part, to be put back if that fails.
type patternReader struct {
	reader
	parts [partCount]int64
	known [partCount]bool
	zone  *time.Location
}

// set fails if two fields disagree.
func (r *patternReader) set(part int, v int64) {
	r.failed = r.failed || r.known[part] && r.parts[part] != v
	r.parts[part], r.known[part] = v, true
}

func (r *patternReader) takeWord(word string) bool {
	if len(r.rest) < len(word) || !strings.EqualFold(string(r.rest[:len(word)]), word) {
		return false
	}
	r.rest = r.rest[len(word):]
	return true
}

// choice reads one of the names of the numbers from first to last.
func (r *patternReader) choice(first, last int64, name func(int64) string) int64 {
	for n := first; n <= last; n++ {
		if r.takeWord(name(n)) {
			return n
		}
	}
	r.failed = true
	return first
}

func (r *patternReader) fields(fields []timeField) {
	var before []patternReader
	for i, f := range fields {
		switch {
		case f.letter == '[':
			before = append(before, *r)
		case f.letter == ']':
			if r.failed {
				*r = before[len(before)-1]
			}
			before = before[:len(before)-1]
		case !r.failed:
			r.field(f, fields[i+1:])
		}
	}
	for ; len(before) > 0 && r.failed; before = before[:len(before)-1] { // brackets close at the end
		*r = before[len(before)-1]
	}
}

// fixedWidth is the number of digits that a field always has, or 0.
func (f timeField) fixedWidth() int {
	if f.count == 2 && strings.IndexByte("yMLdHkKhms", f.letter) >= 0 || f.letter == 'D' && f.count == 3 || f.letter == 'S' || f.letter == 'y' && f.count >= 4 {
		return f.count
	}
	return 0
}

// digits reads a number, and leaves enough digits for the numbers that touch it, as the year of yyyyMMdd must.
func (r *patternReader) digits(f timeField, following []timeField, least, greatest int64) int64 {
	width := f.fixedWidth()
	if width == 0 {
		width = len(r.rest) - len(bytes.TrimLeft(r.rest, "0123456789"))
		for ; width > 0 && len(following) > 0 && following[0].fixedWidth() > 0; following = following[1:] {
			width -= following[0].fixedWidth()
		}
	}
	v := r.number(f.count, min(width, narrowDigits), greatest)
	r.failed = r.failed || v < least
	return v
}

func (r *patternReader) field(f timeField, following []timeField) {
	number := func(least, greatest int64) int64 { return r.digits(f, following, least, greatest) }
	switch f.letter {
	case 0:
		r.failed = !r.takeWord(f.text)
	case 'G':
		r.set(partEra, r.choice(0, 1, func(n int64) string { return f.era(n == 1) }))
	case 'y':
		if f.count == 2 {
			r.set(partYear, 2000+number(0, 99))
		} else if f.count >= 4 && r.take('+') {
			r.set(partYear, r.number(f.count+1, 9, math.MaxInt32))
		} else if r.take('-') {
			r.set(partYear, -number(0, math.MaxInt32))
		} else {
			r.set(partYear, number(0, math.MaxInt32))
		}
	case 'M', 'L':
		if f.count >= 3 {
			r.set(partMonth, r.choice(1, 12, func(n int64) string { return f.name(time.Month(n).String()) }))
		} else {
			r.set(partMonth, number(1, 12))
		}
	case 'd':
		r.set(partDay, number(1, 31))
	case 'D':
		r.set(partDayOfYear, number(1, 366))
	case 'a':
		r.set(partHalfDay, r.choice(0, 1, func(n int64) string { return [...]string{"AM", "PM"}[n] }))
	case 'H':
		r.setHour(number(0, 23))
	case 'k':
		r.setHour(number(1, 24) % 24)
	case 'K':
		r.set(partHourOfHalf, number(0, 11))
	case 'h':
		r.set(partHourOfHalf, number(1, 12)%12)
	case 'm':
		r.set(partMinute, number(0, 59))
	case 's':
		r.set(partSecond, number(0, 59))
	case 'S':
		length := len(r.rest)
		fraction := r.number(1, f.count, math.MaxInt32)
		r.set(partNanos, fraction*int64(pow10(9-length+len(r.rest))))
	case 'V', 'z':
		r.zoneName()
	default:
		r.set(partOffset, r.offset(f))
	}
}

func (r *patternReader) setHour(hour int64) {
	r.set(partHalfDay, hour/12)
	r.set(partHourOfHalf, hour%12)
}

func (r *patternReader) zoneName() {
	rest := bytes.TrimLeftFunc(r.rest, func(c rune) bool { return c < 0x80 && isAlphanumeric(byte(c)) || strings.ContainsRune("/_+-:", c) })
	name := string(r.rest[:len(r.rest)-len(rest)])
	zone, err := findZone(name)
	// In a text, an abbreviation such as IST or BST may stand for one of several zones.
	r.rest, r.zone, r.failed = rest, zone, err != nil || longZone(name) != name
}

// offset reads nanoseconds east of Greenwich in the form that a field has.
func (r *patternReader) offset(f timeField) int64 {
	zero := f.utc()
	if zero == "Z" && r.takeWord("Z") {
		return 0
	}
	if zero == "GMT" && !r.takeWord(zero) {
		r.failed = true
	}
	if len(r.rest) == 0 || r.rest[0] != '+' && r.rest[0] != '-' {
		r.failed = r.failed || zero != "GMT"
		return 0
	}
	short := f.count == 1 && f.letter != 'Z'
	colons := zero == "GMT" || f.count == 5 || f.count == 3 && f.letter != 'Z'
	hourDigits := 2
	if short && zero == "GMT" {
		hourDigits = 1
	}
	more := func(required bool) int64 {
		if colons && r.take(':') || !colons && len(r.rest) > 0 && isDigit(r.rest[0]) {
			return r.number(2, 2, 59)
		}
		r.failed = r.failed || required
		return 0
	}
	sign := r.sign()
	nanos := r.number(hourDigits, 2, 18)*nanosPerHour + more(!short)*nanosPerMinute
	if f.count >= 4 {
		nanos += more(false) * nanosPerSecond
	}
	return sign * nanos
}

var errPattern = errors.New("the text does not fit the pattern; try_to_date and try_to_timestamp give NULL instead")

// parsePatterned returns a day and the nanoseconds from its start, in UTC if instant is set. What the pattern lacks is as on 1970-01-01.
func parsePatterned(s []byte, fields []timeField, instant bool) (days, nanos int64, err error) {
	r := patternReader{reader: reader{rest: s}, parts: [partCount]int64{partYear: 1970, partMonth: 1, partDay: 1}}
	r.fields(fields)
	year := r.parts[partYear]
	if r.parts[partEra] == 1 {
		year = 1 - year
	}
	if r.known[partDayOfYear] {
		same, month, day := vector.CivilFromDays(vector.DaysFromCivil(year, 1, r.parts[partDayOfYear]))
		r.failed = r.failed || same != year
		r.set(partMonth, month)
		r.set(partDay, day)
	}
	p := &r.parts
	if !r.finished() || p[partDay] > monthLength(year, p[partMonth]) {
		return 0, 0, errPattern
	}
	days = vector.DaysFromCivil(year, p[partMonth], p[partDay])
	nanos = (12*p[partHalfDay]+p[partHourOfHalf])*nanosPerHour + p[partMinute]*nanosPerMinute + p[partSecond]*nanosPerSecond + p[partNanos]
	switch {
	case !instant:
	case r.zone != nil:
		nanos -= offsetOfLocal(r.zone, days, nanos)
	default:
		nanos -= p[partOffset]
	}
	return days, nanos, nil
}

// bindParsePatterned gives a date, a time, a timestamp or a bigint of seconds, as the call's type says.
func bindParsePatterned(*Expr) evaluator {
	last := lastCompiled[[]timeField]{compile: compileParsingPattern}
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		fields, err := last.of(args[1].Bytes)
		if err != nil {
			return vector.Scalar{}, err
		}
		days, nanos, err := parsePatterned(args[0].Bytes, fields, t.UTC || t.Kind == vector.Date || t.IsInteger())
		switch {
		case err != nil:
			return vector.Scalar{}, err
		case t.Kind == vector.Time:
			return vector.Scalar{Int: nanos}, nil
		case t.IsInteger():
			return joinMoment(days, nanos).shift(-9, towardZero).as(t)
		}
		return momentOf(days, nanos, t)
	})
}
