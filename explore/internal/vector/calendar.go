package vector

// The calendar is the proleptic Gregorian one, in UTC. Package time would do,
// but takes several times as long for each row.

const (
	daysPerEra = 146097 // 400 years
	// Years here start in March, which puts the leap day last. This is 1970-01-01 counted from 0000-03-01.
	epochDay = 719468
)

// FloorDiv divides by a positive b, rounding down.
func FloorDiv(a, b int64) int64 { return int64(uint64(a^a>>63)/uint64(b)) ^ a>>63 }

// DaysFromCivil counts days since 1970. A month outside 1 to 12 carries into the year.
func DaysFromCivil(year, month, day int64) int64 {
	months := year*12 + month - 3
	year = FloorDiv(months, 12)
	month = months - year*12
	return year*365 + year>>2 - FloorDiv(year, 100) + FloorDiv(year, 400) + FloorDiv(153*month+2, 5) + day - 1 - epochDay
}

// CivilFromDays is the inverse of DaysFromCivil.
func CivilFromDays(days int64) (year, month, day int64) {
	era := FloorDiv(days+epochDay, daysPerEra)
	quarterDays := 4*uint64(days+epochDay-era*daysPerEra) + 3
	century := quarterDays / daysPerEra
	quarterDays = quarterDays%daysPerEra | 3
	dayOfYear := quarterDays % 1461 / 4
	fromMarch := (5*dayOfYear + 2) / 153
	nextYear := (fromMarch + 6) >> 4 // January and February
	year = era*400 + int64(century*100+quarterDays/1461+nextYear)
	return year, int64(fromMarch + 3 - 12*nextYear), int64(dayOfYear - (153*fromMarch+2)/5 + 1)
}
