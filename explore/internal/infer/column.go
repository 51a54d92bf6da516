// Package infer finds the type that holds every value of a column of text exactly, and reads values as that type.
package infer

import (
	"bytes"

	"lakeglass/explore/internal/wire"
)

// facts is a set of things that have been true of some value.
type facts uint32

const (
	isText facts = 1 << iota
	isBoolean
	isNumber
	isTime
	isMoment

	hasCode // digits that a number would change, as in 007
	hasPoint
	hasComma
	hasFloat // an exponent, NaN or an infinity

	notDayFirst
	notMonthFirst
	notYearFirst
	hasSwappable // a date that depends on the order
	hasShortYear
	hasClock
	hasZone
	lacksZone
	hasNanos
	hasDistantYear

	kinds = isText | isBoolean | isNumber | isTime | isMoment
)

// Column is what the values seen so far have in common. The zero value has seen none.
type Column struct {
	facts facts
	// numbers reads them with a decimal point, and with a decimal comma.
	numbers [2]digits
	misfit  string
}

// IsText reports whether no further value can change the type.
func (c *Column) IsText() bool {
	kind := c.facts & kinds
	return kind&isText != 0 || kind&(kind-1) != 0 || c.numbers[point].failed && c.numbers[comma].failed
}

// IsEmpty reports whether no value has been seen.
func (c *Column) IsEmpty() bool { return c.facts == 0 }

// See takes in a value that is not NULL, in any usual spelling.
func (c *Column) See(value []byte) {
	if c.IsText() {
		return
	}
	if bare := trim(value); !c.seeNumber(bare, comma) && !c.seeMoment(bare) {
		if _, ok := parseBoolean(bare); ok {
			c.facts |= isBoolean
		} else {
			c.facts |= isText
		}
	}
	c.blame(value)
}

// SeeNumber takes in a number that can only have a decimal point.
func (c *Column) SeeNumber(value []byte) {
	if !c.IsText() && !c.seeNumber(value, point) {
		c.facts |= isText
	}
}

// SeeString takes in a value that is text unless it is an ISO 8601 date or timestamp.
func (c *Column) SeeString(value []byte) {
	if !c.IsText() && (len(value) < len("2006-01-02") || value[4] != '-' || value[7] != '-' || !c.seeMoment(value)) {
		c.facts |= isText
	}
}

// SeeText makes the column text.
func (c *Column) SeeText() { c.facts |= isText }

func (c *Column) blame(value []byte) {
	const longest = 40
	if c.IsText() && c.facts&hasCode == 0 {
		c.misfit = string(bytes.ToValidUTF8(value[:min(len(value), longest)], nil))
	}
}

// Misfit is the first value that made the column text, if one did.
func (c *Column) Misfit() string { return c.misfit }

// HasCodes reports whether the column is text for the sake of leading zeros or the like.
func (c *Column) HasCodes() bool { return c.facts&hasCode != 0 }

// Merge takes in what a column of later rows has seen.
func (c *Column) Merge(later Column) {
	if c.IsText() {
		return
	}
	c.facts, c.misfit = c.facts|later.facts, later.misfit
	for mark := range c.numbers {
		c.numbers[mark].merge(later.numbers[mark])
	}
}

func (c *Column) Encode(w *wire.Writer) {
	w.Int(int(c.facts))
	for _, d := range c.numbers {
		w.Int(d.whole)
		w.Int(d.scale)
		for _, flag := range []bool{d.failed, d.huge, d.inexact, d.padded} {
			w.Bool(flag)
		}
	}
	w.String(c.misfit)
}

func DecodeColumn(r *wire.Reader) Column {
	c := Column{facts: facts(r.Int())}
	for mark := range c.numbers {
		c.numbers[mark] = digits{r.Int(), r.Int(), r.Bool(), r.Bool(), r.Bool(), r.Bool()}
	}
	c.misfit = r.Text()
	return c
}

func trim(value []byte) []byte {
	for len(value) > 0 && value[0] == ' ' {
		value = value[1:]
	}
	for len(value) > 0 && value[len(value)-1] == ' ' {
		value = value[:len(value)-1]
	}
	return value
}

func parseBoolean(value []byte) (truth, ok bool) {
	truth = len(value) == len("true") && bytes.EqualFold(value, []byte("true"))
	return truth, truth || len(value) == len("false") && bytes.EqualFold(value, []byte("false"))
}
