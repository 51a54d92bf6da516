package infer

import (
	"math/big"

	"lakeglass/explore/internal/vector"
)

const (
	narrowDigits = 18
	wideDigits   = 38
)

var powers = func() (powers [narrowDigits + 1]int64) {
	powers[0] = 1
	for i := range narrowDigits {
		powers[i+1] = 10 * powers[i]
	}
	return powers
}()

// Style chooses among the ways to read a column that its values leave open.
type Style struct {
	// Mark is the decimal mark, or 0.
	Mark  byte
	Order Order
	// These rule out any other way, even one that the values prove. FixedOrder also admits years of two digits.
	FixedMark, FixedOrder bool
}

// Doubt is a choice that a column's values leave open.
type Doubt uint8

const (
	NoDoubt    Doubt = iota
	PointDoubt       // 1.234
	CommaDoubt       // 1,234
	OrderDoubt       // 03/04/2026
	YearDoubt        // 25/12/26
)

// Reading is how a column's values are read.
type Reading struct {
	Type *vector.Type
	// Doubt was settled by the Style, or else has left the column as text.
	Doubt Doubt
	// Proven has the mark or order that the values themselves show.
	Proven Style

	mark  int
	order Order
}

// Decoding is the same for two readings only if Fill gives the same values.
func (r *Reading) Decoding() [7]any {
	t := r.Type
	return [...]any{int(t.Kind), int(t.Storage()), t.Scale, int(t.Unit), t.UTC, r.mark, r.order}
}

// Resolve returns the narrowest reading that keeps every value seen. Without any, the type is Null.
func (c *Column) Resolve(style Style) Reading {
	r := Reading{Type: vector.Of(vector.String)}
	switch {
	case c.IsEmpty():
		r.Type = vector.Of(vector.Null)
	case c.IsText():
	case c.facts&isBoolean != 0:
		r.Type = vector.Of(vector.Boolean)
	case c.facts&isTime != 0:
		r.Type = vector.Of(vector.Time)
	case c.facts&isNumber != 0:
		c.resolveNumber(&r, style)
	default:
		c.resolveMoment(&r, style)
	}
	return r
}

func (c *Column) resolveNumber(r *Reading, style Style) {
	if c.numbers[point].failed {
		r.mark = comma
	}
	// Addresses such as 192.168.100.200 pass for thousands, so points alone prove nothing.
	proven := c.numbers[1-r.mark].failed && (r.mark == point || c.facts&hasComma != 0)
	switch {
	case c.facts&(hasPoint|hasComma) == 0:
	case proven:
		r.Proven.Mark = marks[r.mark]
		if style.FixedMark && style.Mark != r.Proven.Mark {
			return
		}
	default:
		if r.Doubt = PointDoubt; c.facts&hasComma != 0 {
			r.Doubt = CommaDoubt
		}
		if style.Mark == marks[comma] {
			r.mark = comma
		} else if style.Mark == 0 || r.mark == comma {
			return
		}
	}
	d := c.numbers[r.mark]
	switch precision := max(d.whole, 1) + d.scale; {
	case c.facts&hasFloat != 0 || d.scale > 0 && precision > wideDigits || d.scale > usualScale && !d.padded && !d.inexact:
		if !d.inexact {
			r.Type = vector.Of(vector.Float64)
		}
	case d.scale == 0 && !d.huge:
		r.Type = vector.Of(vector.Int64)
	case precision <= wideDigits:
		r.Type = vector.DecimalOf(precision, d.scale)
	}
}

func (c *Column) resolveMoment(r *Reading, style Style) {
	var open []Order
	for _, order := range orders {
		if c.facts&order.excluded == 0 {
			if open = append(open, order.Order); order.Order == style.Order {
				r.order = style.Order
			}
		}
	}
	switch {
	case len(open) == 0 || c.facts&hasZone != 0 && c.facts&lacksZone != 0:
		return
	case c.facts&hasShortYear != 0 && !style.FixedOrder:
		r.Doubt = YearDoubt
		return
	case c.facts&(hasSwappable|hasShortYear) == 0:
		r.order = open[0]
	case len(open) > 1:
		r.Doubt = OrderDoubt
	case !style.FixedOrder:
		r.order, r.Proven.Order = open[0], open[0]
	}
	switch zoned := c.facts&hasZone != 0; {
	case r.order == "":
	case c.facts&hasClock == 0:
		r.Type = vector.Of(vector.Date)
	case c.facts&hasNanos == 0:
		r.Type = vector.TimestampOf(vector.Micros, zoned)
	case c.facts&hasDistantYear == 0:
		r.Type = vector.TimestampOf(vector.Nanos, zoned)
	default:
		r.Type = vector.TimestampOf(vector.WideNanos, zoned)
	}
}

// Append adds a value that the column has seen to a flat vector of the reading's type. It is false for one that does not fit.
func (r *Reading) Append(into *vector.Vector, value []byte) bool {
	if r.Type.Kind == vector.String {
		into.AppendBytes(value)
		return true
	}
	into.Data = append(into.Data, make([]byte, r.Type.Storage().Width())...)
	into.EndRow()
	return r.put(into, into.Len-1, value)
}

func (r *Reading) put(into *vector.Vector, row int, value []byte) bool {
	switch value = trim(value); r.Type.Kind {
	case vector.Boolean:
		truth, ok := parseBoolean(value)
		if into.Data[row] = 0; truth {
			into.Data[row] = 1
		}
		return ok
	case vector.Date, vector.Time, vector.Timestamp:
		return r.putMoment(into, row, value)
	case vector.Float64:
		var n number
		double, ok := parseSpecial(value)
		if !ok && n.parse(value, r.mark) {
			double, ok = n.double(), true
		}
		vector.Values[float64](into)[row] = double
		return ok
	}
	return r.Type.Kind != vector.Null && r.putExact(into, row, value)
}

func (r *Reading) putExact(into *vector.Vector, row int, value []byte) bool {
	var n number
	if !n.parse(value, r.mark) || n.float || n.scale > r.Type.Scale {
		return false
	}
	if r.Type.Storage() == vector.I128 {
		unscaled, _ := new(big.Int).SetString(string(n.digits[:n.length]), 10)
		if unscaled.Mul(unscaled, vector.Pow10(r.Type.Scale-n.scale)); n.negative {
			unscaled.Neg(unscaled)
		}
		wide, fits := vector.Int128FromBig(unscaled)
		vector.Values[vector.Int128](into)[row] = wide
		return fits
	}
	var unscaled int64
	for _, digit := range n.digits[:n.length] {
		unscaled = unscaled*10 + int64(digit-'0')
	}
	if n.negative {
		unscaled = -unscaled
	}
	vector.Values[int64](into)[row] = unscaled * powers[r.Type.Scale-n.scale]
	return !n.isHuge()
}

func (r *Reading) putMoment(into *vector.Vector, row int, value []byte) bool {
	const dayNanos = 86_400e9
	m, parsed := parseMoment(value)
	if r.Type.Kind == vector.Time {
		vector.Values[int64](into)[row] = m.nanos
		return parsed
	}
	days, exists := m.days(r.order)
	switch tick := r.Type.Unit.Nanoseconds(); r.Type.Storage() {
	case vector.I32:
		vector.Values[int32](into)[row] = int32(days)
	case vector.I64:
		vector.Values[int64](into)[row] = days*(dayNanos/tick) + m.nanos/tick
	default:
		vector.Values[vector.Int128](into)[row] = vector.Int128From(days).Mul(vector.Int128From(dayNanos)).Add(vector.Int128From(m.nanos))
	}
	return parsed && exists
}
