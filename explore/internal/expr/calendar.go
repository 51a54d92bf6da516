package expr

import "lakeglass/explore/internal/vector"

// The calendar is the proleptic Gregorian one, in UTC. Package time would do,
// but takes several times as long for each row.

const (
	nanosPerSecond = 1_000_000_000
	nanosPerMinute = 60 * nanosPerSecond
	nanosPerHour   = 60 * nanosPerMinute
	nanosPerDay    = 24 * nanosPerHour

	daysPerEra = 146097 // 400 years
	// Years here start in March, which puts the leap day last. This is 1970-01-01 counted from 0000-03-01.
	epochDay = 719468
)

func daysFromCivil(year, month, day int64) int64 {
	months := year*12 + month - 3
	year = floorDiv(months, 12)
	month = months - year*12
	return year*365 + year>>2 - floorDiv(year, 100) + floorDiv(year, 400) + floorDiv(153*month+2, 5) + day - 1 - epochDay
}

func civilFromDays(days int64) (year, month, day int64) {
	era := floorDiv(days+epochDay, daysPerEra)
	quarterDays := 4*uint64(days+epochDay-era*daysPerEra) + 3
	century := quarterDays / daysPerEra
	quarterDays = quarterDays%daysPerEra | 3
	dayOfYear := quarterDays % 1461 / 4
	fromMarch := (5*dayOfYear + 2) / 153
	nextYear := (fromMarch + 6) >> 4 // January and February
	year = era*400 + int64(century*100+quarterDays/1461+nextYear)
	return year, int64(fromMarch + 3 - 12*nextYear), int64(dayOfYear - (153*fromMarch+2)/5 + 1)
}

func monthLength(year, month int64) int64 {
	return daysFromCivil(year, month+1, 1) - daysFromCivil(year, month, 1)
}

// addMonths keeps the day of the month, or takes the month's last.
func addMonths(days, months int64) int64 {
	if months == 0 {
		return days
	}
	year, month, day := civilFromDays(days)
	return daysFromCivil(year, month+months, min(day, monthLength(year, month+months)))
}

// weekday counts from Monday, which is 0.
func weekday(days int64) int64 { return days + 3 - 7*floorDiv(days+3, 7) }

// splitMoment returns the day of a date or timestamp, and the nanoseconds into it.
func splitMoment(s vector.Scalar) (days, nanos int64) {
	if s.Type.Storage() == vector.I128 {
		whole, rest := s.Wide.FloorDiv(nanosPerDay)
		return int64(whole.Lo), rest
	}
	size := tick(s.Type)
	days = floorDiv(s.Int, nanosPerDay/size)
	return days, (s.Int - days*(nanosPerDay/size)) * size
}

// joinMoment returns nanoseconds since 1970.
func joinMoment(days, nanos int64) number {
	return numberOf(days).mul(numberOf(nanosPerDay)).add(numberOf(nanos))
}

// momentOf is the inverse of splitMoment. It drops what is finer than t's unit.
func momentOf(days, nanos int64, t *vector.Type) (vector.Scalar, error) {
	size := tick(t)
	return numberOf(days).mul(numberOf(nanosPerDay / size)).add(numberOf(floorDiv(nanos, size))).as(t)
}
