package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// kind is what a cell holds. It is a bit, so that a column can have several.
type kind uint8

const (
	isText kind = 1 << iota
	isNumber
	isBoolean
	isMoment // a date, with or without a time
	isClock  // a time of day, or a duration
	isError
)

// style is what a number format says of a number's meaning. A workbook has no other mark of a date.
type style struct {
	kind kind
	// elapsed is set for hours that go on past 24.
	elapsed bool
	// digits is the width of a code such as 00123.
	digits int
	// places is how many decimal places a code such as 0.00 always shows.
	places int
}

// builtInStyle follows ECMA-376 part 1, 18.8.30, with the ids of East Asian and Thai dates.
func builtInStyle(id string) style {
	switch n, _ := strconv.Atoi(id); {
	case n >= 18 && n <= 21, n == 32, n == 33, n >= 45 && n <= 47, n == 75, n == 76, n >= 78 && n <= 80:
		return style{kind: isClock, elapsed: n == 46 || n == 79}
	case n >= 14 && n <= 22, n >= 27 && n <= 36, n >= 50 && n <= 58, n >= 71 && n <= 81:
		return style{kind: isMoment}
	}
	return style{}
}

// ornaments are quoted and escaped text, padding, and colours, conditions and locales in brackets.
var ornaments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`) })

func styleOfCode(code string) style {
	var elapsed bool
	code = ornaments().ReplaceAllStringFunc(strings.ToLower(code), func(part string) string {
		elapsed = elapsed || part[0] == '[' && len(part) > 2 && strings.Trim(part, "[hms]") == ""
		return ""
	})
	code, _, _ = strings.Cut(code, ";")
	switch {
	case elapsed:
		return style{kind: isClock, elapsed: true}
	case strings.ContainsAny(code, "dy"), strings.Contains(code, "m") && !strings.ContainsAny(code, "hs"):
		return style{kind: isMoment}
	case strings.ContainsAny(code, "hs"):
		return style{kind: isClock}
	case len(code) > 1 && strings.Trim(code, "0") == "":
		return style{digits: len(code)}
	case strings.HasPrefix(code, "0.") && strings.Trim(code[2:], "0") == "" && len(code)-2 <= mostPlaces:
		return style{places: len(code) - 2}
	}
	return style{}
}

const (
	// excelDigits is how many digits of a number Excel keeps.
	excelDigits = 15
	// mostPlaces is the most that a column of numbers can have and still be decimal.
	mostPlaces = 9
	// lastSerial is 9999-12-31.
	lastSerial   = 2958465
	microsPerDay = 86400e6
)

func isWhole(stored []byte) bool {
	return len(bytes.TrimLeft(bytes.TrimPrefix(stored, []byte("-")), "0123456789")) == 0
}

// appendNumber spells a stored number as package infer reads it. A format may add zeros to it, but never rounds.
func (w *workbook) appendNumber(dst, stored []byte, s style) ([]byte, kind, error) {
	start := len(dst)
	dst, k, err := w.appendStored(dst, stored, s)
	whole, fraction, hasPoint := bytes.Cut(dst[start:], []byte("."))
	if err != nil || len(fraction) >= s.places || !isWhole(whole) || !isWhole(fraction) {
		return dst, k, err
	}
	if !hasPoint {
		dst = append(dst, '.')
	}
	return append(dst, strings.Repeat("0", s.places-len(fraction))...), k, nil
}

func (w *workbook) appendStored(dst, stored []byte, s style) ([]byte, kind, error) {
	if s.kind == 0 && isWhole(stored) {
		// Libraries write more digits than a double has, and all of them count.
		if len(stored) < s.digits && stored[0] != '-' {
			return append(append(dst, strings.Repeat("0", s.digits-len(stored))...), stored...), isNumber, nil
		}
		return append(dst, stored...), isNumber, nil
	}
	value, err := strconv.ParseFloat(string(stored), 64)
	switch size := math.Abs(value); {
	case err != nil:
		return dst, 0, damaged("%.40q is no number", stored)
	case s.elapsed && size < lastSerial, s.kind != 0 && value >= 0 && value < 1 && (s.kind == isClock || !w.from1904):
		return appendClock(dst, microsIn(value)), isClock, nil
	case s.kind != 0 && value >= 0 && value < lastSerial+1:
		return w.appendMoment(dst, value), isMoment, nil
	case size != 0 && (size < 1e-9 || size >= 1e21):
		return strconv.AppendFloat(dst, value, 'e', -1, 64), isNumber, nil
	}
	return strconv.AppendFloat(dst, value, 'f', -1, 64), isNumber, nil
}

// microsIn rounds to Excel's milliseconds, unless the rest is more than the error of a serial number of 15 digits.
func microsIn(days float64) int64 {
	whole, fraction := math.Modf(days)
	micros := fraction * microsPerDay
	if millis := math.Round(micros / 1000); math.Abs(micros-1000*millis) < 20 || math.Abs(days) > 1e5 {
		micros = 1000 * millis
	}
	return int64(whole)*microsPerDay + int64(math.Round(micros))
}

func appendClock(dst []byte, micros int64) []byte {
	if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	const hour = 3600e6
	return time.UnixMicro(micros%hour).UTC().AppendFormat(fmt.Appendf(dst, "%02d", micros/hour), ":04:05.999999")
}

// appendMoment allows for Excel's belief that 1900 was a leap year.
func (w *workbook) appendMoment(dst []byte, serial float64) []byte {
	const leapDay, epoch1900, epoch1904 = 60, -25569, -24107
	epoch := int64(epoch1900)
	switch {
	case w.from1904:
		epoch = epoch1904
	case int(serial) == leapDay:
		return append(dst, "1900-02-29"...)
	case serial < leapDay:
		epoch++
	}
	micros := epoch*microsPerDay + microsIn(serial)
	if micros%microsPerDay == 0 {
		return time.UnixMicro(micros).UTC().AppendFormat(dst, time.DateOnly)
	}
	return time.UnixMicro(micros).UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999")
}
