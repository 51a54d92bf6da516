package spell

import (
	"strconv"

	"lakeglass/explore/internal/vector"
)

const (
	second = 1_000_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

// Date writes a count of days since 1970 in the proleptic Gregorian calendar.
// Years outside 0 to 9999 carry a sign, as ISO 8601 has it: +10000, -0001.
func Date(dst []byte, days int64) []byte {
	year, month, dayOfMonth := vector.CivilFromDays(days)
	switch {
	case year < 0:
		dst, year = append(dst, '-'), -year
	case year > 9999:
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, year, 10)
	} else {
		dst = twoDigits(twoDigits(dst, uint64(year/100)), uint64(year%100))
	}
	dst = twoDigits(append(dst, '-'), uint64(month))
	return twoDigits(append(dst, '-'), uint64(dayOfMonth))
}

// Time writes nanoseconds since midnight. A value outside the day is not
// wrapped: some writers store 24:00:00.
func Time(dst []byte, nanos int64) []byte {
	size := uint64(nanos)
	if nanos < 0 {
		dst, size = append(dst, '-'), -size
	}
	if hours := size / hour; hours > 99 {
		dst = strconv.AppendUint(dst, hours, 10)
	} else {
		dst = twoDigits(dst, hours)
	}
	dst = twoDigits(append(dst, ':'), size/minute%60)
	dst = twoDigits(append(dst, ':'), size/second%60)
	return fraction(dst, size%second)
}

// Timestamp writes ticks since 1970, with a Z if it is an instant.
func Timestamp(dst []byte, ticks int64, unit vector.Unit, utc bool) []byte {
	tick := unit.Nanoseconds()
	days := vector.FloorDiv(ticks, day/tick)
	rest := ticks - days*(day/tick)
	return dateAndTime(dst, days, rest*tick, utc)
}

// WideTimestamp is Timestamp for nanoseconds in 128 bits.
func WideTimestamp(dst []byte, nanos vector.Int128, utc bool) []byte {
	days, rest := nanos.FloorDiv(day)
	return dateAndTime(dst, int64(days.Lo), rest, utc)
}

func dateAndTime(dst []byte, days, nanos int64, utc bool) []byte {
	dst = Time(append(Date(dst, days), 'T'), nanos)
	if utc {
		dst = append(dst, 'Z')
	}
	return dst
}

// Interval writes an ISO 8601 duration. Months, days and time do not convert
// into one another, so each part carries its own sign: P1M-2DT3.5S.
func Interval(dst []byte, months, days int32, nanos int64) []byte {
	if months == 0 && days == 0 && nanos == 0 {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	dst = part(dst, int64(months/12), 'Y')
	dst = part(dst, int64(months%12), 'M')
	dst = part(dst, int64(days), 'D')
	if nanos == 0 {
		return dst
	}
	dst = part(append(dst, 'T'), nanos/hour, 'H')
	dst = part(dst, nanos%hour/minute, 'M')
	if nanos %= minute; nanos == 0 {
		return dst
	}
	if nanos < 0 {
		dst, nanos = append(dst, '-'), -nanos
	}
	dst = strconv.AppendInt(dst, nanos/second, 10)
	return append(fraction(dst, uint64(nanos%second)), 'S')
}

func part(dst []byte, count int64, letter byte) []byte {
	if count == 0 {
		return dst
	}
	return append(strconv.AppendInt(dst, count, 10), letter)
}

func fraction(dst []byte, nanos uint64) []byte {
	if nanos == 0 {
		return dst
	}
	width := 9
	for ; nanos%10 == 0; nanos /= 10 {
		width--
	}
	return padded(append(dst, '.'), nanos, width)
}

func twoDigits(dst []byte, v uint64) []byte { return append(dst, '0'+byte(v/10), '0'+byte(v%10)) }
