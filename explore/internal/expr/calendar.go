package expr

import "lakeglass/explore/internal/vector"

const (
	nanosPerSecond = 1_000_000_000
	nanosPerMinute = 60 * nanosPerSecond
	nanosPerHour   = 60 * nanosPerMinute
	nanosPerDay    = 24 * nanosPerHour
)

func monthLength(year, month int64) int64 {
	return vector.DaysFromCivil(year, month+1, 1) - vector.DaysFromCivil(year, month, 1)
}

// addMonths keeps the day of the month, or takes the month's last.
func addMonths(days, months int64) int64 {
	if months == 0 {
		return days
	}
	year, month, day := vector.CivilFromDays(days)
	return vector.DaysFromCivil(year, month+months, min(day, monthLength(year, month+months)))
}

// weekday counts from Monday, which is 0.
func weekday(days int64) int64 { return days + 3 - 7*vector.FloorDiv(days+3, 7) }

// splitMoment returns the day of a date or timestamp, and the nanoseconds into it.
func splitMoment(s vector.Scalar) (days, nanos int64) {
	if s.Type.Storage() == vector.I128 {
		whole, rest := s.Wide.FloorDiv(nanosPerDay)
		return int64(whole.Lo), rest
	}
	size := tick(s.Type)
	days = vector.FloorDiv(s.Int, nanosPerDay/size)
	return days, (s.Int - days*(nanosPerDay/size)) * size
}

// joinMoment returns nanoseconds since 1970.
func joinMoment(days, nanos int64) number {
	return numberOf(days).mul(numberOf(nanosPerDay)).add(numberOf(nanos))
}

// momentOf is the inverse of splitMoment. It drops what is finer than t's unit.
func momentOf(days, nanos int64, t *vector.Type) (vector.Scalar, error) {
	size := tick(t)
	return numberOf(days).mul(numberOf(nanosPerDay / size)).add(numberOf(vector.FloorDiv(nanos, size))).as(t)
}
