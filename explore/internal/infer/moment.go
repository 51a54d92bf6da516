package infer

import (
	"bytes"
	"strings"
	"time"

	"lakeglass/explore/internal/vector"
)

// Order is how a date in figures that does not start with a full year is read.
type Order string

const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

var orders = [...]struct {
	Order
	excluded facts
}{{DayFirst, notDayFirst}, {MonthFirst, notMonthFirst}, {YearFirst, notYearFirst}}

// moment is a date, a time of day, or both.
type moment struct {
	// parts are the year, month and day if ordered is set, and otherwise as they were written.
	parts   [3]int64
	ordered bool
	nanos   int64 // since midnight in UTC, which a zone may put on another day
	facts   facts
}

// reader takes the parts of a moment off its text.
type reader struct{ text []byte }

func (r *reader) take(b byte) bool {
	found := len(r.text) > 0 && r.text[0] == b
	if found {
		r.text = r.text[1:]
	}
	return found
}

func (r *reader) figures() (value int64, count int) {
	for ; count < len(r.text) && count < 10 && isDigit(r.text[count]); count++ {
		value = value*10 + int64(r.text[count]-'0')
	}
	r.text = r.text[count:]
	return value, count
}

func (r *reader) word() []byte {
	count := 0
	for count < len(r.text) && (r.text[count]|' ')-'a' < 26 {
		count++
	}
	word := r.text[:count]
	r.text = r.text[count:]
	return word
}

// part reads figures, or the English name of a month, whose count is -1. The count is 0 if there is neither.
func (r *reader) part() (value int64, count int) {
	if value, count = r.figures(); count > 0 {
		return value, count
	}
	word := r.word()
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(name[:len(word)], string(word)) {
			return int64(month), -1
		}
	}
	return 0, 0
}

func (r *reader) date(m *moment) bool {
	a, aSize := r.part()
	if aSize == 0 || len(r.text) == 0 {
		return false
	}
	mark := r.text[0]
	r.take(mark)
	b, bSize := r.part()
	named := aSize < 0 || bSize < 0
	if named {
		r.take(',')
	}
	if bSize == 0 || bSize > 2 || mark != '-' && mark != '/' && mark != '.' && (mark != ' ' || !named) || !r.take(mark) {
		return false
	}
	c, cSize := r.figures()
	m.parts, m.ordered = [3]int64{a, b, c}, true
	switch {
	case aSize == 4:
		return cSize == 1 || cSize == 2
	// Version numbers look like 1.2.10.
	case aSize > 2 || aSize < 0 && bSize < 0 || cSize != 4 && (cSize != 2 || mark == '.' && aSize+bSize != 4):
		return false
	case aSize < 0:
		m.parts = [3]int64{c, a, b}
	case bSize < 0:
		m.parts = [3]int64{c, b, a}
	default:
		m.ordered = false
	}
	if cSize == 2 {
		m.facts |= hasShortYear
	}
	return true
}

// clock reads a time of day. One that stands alone needs seconds, AM or PM, since 12:30 may be a score or a duration.
func (r *reader) clock(m *moment, alone bool) bool {
	hour, size := r.figures()
	if size == 0 || size > 2 || !r.take(':') {
		return false
	}
	minute, size := r.figures()
	var second, fraction int64
	if size == 2 && r.take(':') {
		if second, size = r.figures(); size == 2 && (r.take('.') || r.take(',')) {
			var places int
			if fraction, places = r.figures(); places == 0 || places > 9 {
				return false
			}
			fraction *= powers[9-places]
		}
		alone = false
	}
	rest := *r
	rest.take(' ')
	if half := rest.word(); len(half) == 2 && half[1]|' ' == 'm' && (half[0]|' ' == 'a' || half[0]|' ' == 'p') && hour >= 1 && hour <= 12 {
		if *r, hour, alone = rest, hour%12, false; half[0]|' ' == 'p' {
			hour += 12
		}
	}
	if m.nanos = ((hour*60+minute)*60+second)*1e9 + fraction; fraction%1000 != 0 {
		m.facts |= hasNanos
	}
	return size == 2 && hour < 24 && minute < 60 && second < 60 && !alone
}

// zone reads all that is left.
func (r *reader) zone(m *moment) bool {
	r.take(' ')
	if string(r.text) == "Z" || string(r.text) == "UTC" {
		return true
	}
	sign := int64(1)
	if r.take('-') {
		sign = -1
	} else if !r.take('+') {
		return false
	}
	hours, size := r.figures()
	var minutes int64
	if size == 4 {
		hours, minutes, size = hours/100, hours%100, 2
	} else if size == 2 && r.take(':') {
		minutes, size = r.figures()
	}
	m.nanos -= sign * (hours*60 + minutes) * 60e9
	return size == 2 && hours <= 18 && minutes < 60 && len(r.text) == 0
}

func parseMoment(text []byte) (m moment, ok bool) {
	r := reader{text}
	if bytes.IndexByte(text[:min(len(text), 3)], ':') >= 0 {
		ok = r.clock(&m, true) && len(r.text) == 0
		m.facts = isTime
		return m, ok
	}
	if m.facts = isMoment; !r.date(&m) {
		return m, false
	}
	if len(r.text) > 0 {
		r.take(',')
		if m.facts |= hasClock; !r.take('T') && !r.take(' ') || !r.clock(&m, false) {
			return m, false
		}
	}
	if len(r.text) == 0 {
		m.facts |= lacksZone
		return m, true
	}
	m.facts |= hasZone
	ok = r.zone(&m)
	return m, ok
}

// days returns the date as days since 1970, and whether it exists.
func (m *moment) days(order Order) (int64, bool) {
	year, month, day := m.parts[0], m.parts[1], m.parts[2]
	switch {
	case m.ordered:
	case order == DayFirst:
		year, day = day, year
	case order == MonthFirst:
		year, month, day = day, year, month
	case m.facts&hasShortYear == 0:
		return 0, false
	}
	if m.facts&hasShortYear != 0 {
		year = 1969 + (year+31)%100 // as POSIX has it
	}
	days := vector.DaysFromCivil(year, month, day)
	return days, month >= 1 && month <= 12 && day >= 1 && (day <= 28 || days < vector.DaysFromCivil(year, month+1, 1))
}

func (c *Column) seeMoment(value []byte) bool {
	m, ok := parseMoment(value)
	switch {
	case !ok:
		return false
	case m.facts&isTime != 0:
		c.facts |= isTime
		return true
	}
	exists := false
	for _, order := range orders {
		if c.facts&order.excluded != 0 {
			continue
		}
		days, ok := m.days(order.Order)
		if exists = exists || ok; !ok {
			m.facts |= order.excluded
		} else if max(days, -days) > nanosecondDays {
			m.facts |= hasDistantYear
		}
		if m.ordered {
			break
		}
	}
	if !m.ordered && m.parts[0] != m.parts[1] {
		m.facts |= hasSwappable
	}
	if exists {
		c.facts |= m.facts
	}
	return exists
}

// Nanoseconds in 64 bits reach this many days from 1970, in any zone.
const nanosecondDays = 106_749
