package expr

import (
	"bytes"
	"math"
	"slices"

	"lakeglass/explore/internal/vector"
)

// Judge says what statistics prove about a filter. It works out which of true,
// false and NULL the filter can give for some row, and errs toward too many.
func Judge(e *Expr, stats func(column int) Stats) Verdict {
	switch possible := judge(stats).outcomes(e); {
	case possible&canBeTrue == 0:
		return Never
	case possible == canBeTrue:
		return Always
	}
	return Maybe
}

type outcomes uint8

const (
	canBeFalse outcomes = 1 << iota
	canBeTrue
	canBeNull
)

func (o outcomes) negated() outcomes { return o&canBeNull | o&canBeFalse<<1 | o&canBeTrue>>1 }

func outcomeIf(possible bool, o outcomes) outcomes {
	if possible {
		return o
	}
	return 0
}

// and combines outcomes as if the operands were independent.
func (o outcomes) and(other outcomes) outcomes {
	either := o | other
	return either&canBeFalse | o&other&canBeTrue | outcomeIf(o&^canBeFalse != 0 && other&^canBeFalse != 0, either&canBeNull)
}

// domain is what an expression can be, over all rows.
type domain struct {
	null, nan, values bool // values are those neither NULL nor NaN
	bounded           bool
	min, max          vector.Scalar
	admits            func(vector.Scalar) bool // or nil
}

func (d domain) encloses(v vector.Scalar) bool {
	return !d.bounded || vector.Compare(d.min, v) <= 0 && vector.Compare(v, d.max) <= 0
}

// lacks reports whether other has a single value, which d cannot take.
func (d domain) lacks(other domain) bool {
	return d.admits != nil && other.bounded && vector.Compare(other.min, other.max) == 0 && !d.admits(other.min)
}

func domainOf(s Stats, t *vector.Type) domain {
	if s.Rows == 0 {
		return domain{}
	}
	if !t.IsFloat() {
		s.NaNs = 0
	}
	allNull := s.Rows > 0 && s.Nulls == s.Rows || t.Kind == vector.Null
	return domain{
		null:    s.Nulls != 0 || allNull,
		nan:     s.NaNs != 0 && !allNull,
		values:  !allNull && (s.Rows < 0 || max(s.Nulls, 0)+max(s.NaNs, 0) < s.Rows),
		bounded: s.HasBounds, min: s.Min, max: s.Max, admits: s.Admits,
	}
}

// only returns the one value of a domain that has no other. Bounds do not tell 0.0 from -0.0.
func (d domain) only(t *vector.Type) (vector.Scalar, bool) {
	switch {
	case !d.values && d.nan != d.null:
		return vector.Scalar{Type: t, Null: d.null, Float: math.NaN()}, true
	case !d.values || d.null || d.nan || !d.bounded || t.IsFloat() && d.min.Float == 0:
		return d.min, false
	}
	return d.min, identical(d.min, d.max)
}

type judge func(column int) Stats

func (j judge) domain(e *Expr) domain {
	switch e.Op {
	case OpColumn:
		return domainOf(j(e.Column), e.Type)
	case OpLiteral:
		return domainOf(ConstantStats(e.Value, 1), e.Type)
	}
	if constant := j.constant(e); constant != nil {
		return j.domain(constant)
	}
	unknown := domain{null: true, nan: e.Type.IsFloat(), values: true}
	varying := slices.IndexFunc(e.Args, func(arg *Expr) bool { return !arg.isValue() })
	if varying < 0 || !keepsOrder(e, varying) || slices.ContainsFunc(e.Args[varying+1:], func(arg *Expr) bool { return !arg.isValue() }) {
		return unknown
	}
	d := j.domain(e.Args[varying])
	d.admits = nil
	if d.nan && !e.Type.IsFloat() {
		return unknown
	}
	if !d.bounded || !d.values {
		if CanFail(e) && d.values {
			return unknown
		}
		d.bounded = false
		return d
	}
	for _, bound := range [...]*vector.Scalar{&d.min, &d.max} {
		args := slices.Clone(e.Args)
		args[varying] = Literal(*bound)
		image := fold(e.with(args...))
		if !image.isValue() {
			return unknown
		}
		*bound = image.Value
	}
	return d
}

// constant evaluates e if each of its columns has one value, as a partition column has.
func (j judge) constant(e *Expr) *Expr {
	known := true
	folded := Replace(e, func(e *Expr) *Expr {
		if !known {
			return e
		}
		if e.Op != OpColumn {
			return nil
		}
		var value vector.Scalar
		if value, known = j.domain(e).only(e.Type); !known {
			return e
		}
		return Literal(value)
	})
	if folded.Op != OpLiteral {
		return nil
	}
	return folded
}

// keepsOrder reports whether e never decreases as one argument grows and the others stay.
func keepsOrder(e *Expr, arg int) bool {
	from := e.Args[arg].Type
	switch e.Name {
	case "cast":
		// NaN and the infinities become NULL as decimals.
		return from.IsNumeric() && e.Type.IsNumeric() && (!from.IsFloat() || e.Type.Kind != vector.Decimal) || isMoment(from) && isMoment(e.Type)
	case "+", "-":
		// A month later can be earlier: 30 January at noon and 31 January at dawn both go to 28 February.
		months, _, _ := e.Args[1].Value.Wide.Interval()
		return (arg == 0 || e.Name == "+") && isExact(e.Type) || arg == 0 && isMoment(e.Type) && (months == 0 || from.Kind == vector.Date)
	case "floor", "ceil", "round", "date_sub", "add_months", "datediff":
		return arg == 0
	}
	return functions[e.Name].monotonic
}

func (j judge) outcomes(e *Expr) outcomes {
	op, compares := comparisons[e.Name]
	switch {
	case e.Op != OpCall:
	case compares:
		return compareDomains(op, j.domain(e.Args[0]), j.domain(e.Args[1]))
	case e.Name == "not":
		return j.outcomes(e.Args[0]).negated()
	case e.Name == "and":
		all := canBeTrue
		for _, arg := range e.Args {
			all = all.and(j.outcomes(arg))
		}
		return all
	case e.Name == "or":
		none := canBeTrue
		for _, arg := range e.Args {
			none = none.and(j.outcomes(arg).negated())
		}
		return none.negated()
	case e.Name == "isnull" || e.Name == "isnotnull":
		d := j.domain(e.Args[0])
		isNull := outcomeIf(d.null, canBeTrue) | outcomeIf(d.values || d.nan, canBeFalse)
		if e.Name == "isnull" {
			return isNull
		}
		return isNull.negated()
	case e.Name == "isnan":
		d := j.domain(e.Args[0])
		return outcomeIf(d.nan, canBeTrue) | outcomeIf(d.values || d.null, canBeFalse)
	case e.Name == amongName:
		return amongDomain(j.domain(e.Args[0]), e)
	case e.Name == "in":
		return inDomain(j.domain(e.Args[0]), e.Args[1:])
	case (e.Name == "like" || e.Name == "startswith") && e.Args[1].isValue() && j.constant(e) == nil:
		if pattern, err := likeOf(e); err == nil {
			return likeDomain(j.domain(e.Args[0]), pattern)
		}
	}
	d := j.domain(e)
	return outcomeIf(d.null, canBeNull) | outcomeIf(d.values && (!d.bounded || d.min.Int == 0), canBeFalse) |
		outcomeIf(d.values && (!d.bounded || d.max.Int != 0), canBeTrue)
}

func compareDomains(op comparison, a, b domain) outcomes {
	var orders comparison
	add := func(possible bool, order comparison) {
		if possible {
			orders |= order
		}
	}
	add(a.nan && b.nan, equal)
	add(a.nan && b.values, greater)
	add(a.values && b.nan, less)
	if a.values && b.values {
		lowest, highest := -1, 1
		if a.bounded && b.bounded {
			lowest, highest = vector.Compare(a.min, b.max), vector.Compare(a.max, b.min)
		}
		add(lowest < 0, less)
		add(lowest <= 0 && highest >= 0 && !a.lacks(b) && !b.lacks(a), equal)
		add(highest > 0, greater)
	}
	return outcomeIf(a.null || b.null, canBeNull) | outcomeIf(orders&op != 0, canBeTrue) | outcomeIf(orders&^op != 0, canBeFalse)
}

func inDomain(d domain, items []*Expr) outcomes {
	o := outcomeIf(d.null, canBeNull)
	if d.nan {
		listed := math.IsNaN(items[len(items)-1].Value.Float)
		o |= outcomeIf(listed, canBeTrue) | outcomeIf(!listed, canBeFalse)
	}
	if !d.values {
		return o
	}
	if d.admits != nil && !slices.ContainsFunc(items, func(item *Expr) bool { return d.encloses(item.Value) && d.admits(item.Value) }) {
		return o | canBeFalse
	}
	if !d.bounded {
		return o | canBeTrue | canBeFalse
	}
	at, found := slices.BinarySearchFunc(items, d.min, compareItem)
	return o | outcomeIf(at < len(items) && compareItem(items[at], d.max) <= 0, canBeTrue) |
		outcomeIf(!found || vector.Compare(d.min, d.max) != 0, canBeFalse)
}

func likeDomain(d domain, pattern likePattern) outcomes {
	o := outcomeIf(d.null, canBeNull)
	if !d.values {
		return o
	}
	if !d.bounded {
		return o | canBeTrue | canBeFalse
	}
	prefix, enough := pattern.prefix()
	order := func(bound []byte) int { return bytes.Compare(bound[:min(len(bound), len(prefix))], prefix) }
	lowest, highest := order(d.min.Bytes), order(d.max.Bytes)
	return o | outcomeIf(lowest <= 0 && highest >= 0, canBeTrue) | outcomeIf(!enough || lowest != 0 || highest != 0, canBeFalse)
}

// ConstantStats describes rows that all hold one value.
func ConstantStats(value vector.Scalar, rows int64) Stats {
	switch {
	case value.Null:
		return Stats{Rows: rows, Nulls: rows}
	case math.IsNaN(value.Float):
		return Stats{Rows: rows, NaNs: rows}
	}
	return Stats{Rows: rows, HasBounds: true, Min: value, Max: value, MinExact: true, MaxExact: true}
}

// EqualityValues recognises a filter that is true only if a bare column has one of some values.
func EqualityValues(e *Expr) (column int, values []vector.Scalar, ok bool) {
	if e.is("or") {
		for i, arg := range e.Args {
			other, more, ok := EqualityValues(arg)
			if !ok || i > 0 && other != column {
				return 0, nil, false
			}
			column, values = other, append(values, more...)
		}
		return column, values, true
	}
	if !e.is("=") && !e.is("in") || e.Args[0].Op != OpColumn || !e.Args[1].isValue() {
		return 0, nil, false
	}
	for _, item := range e.Args[1:] {
		values = append(values, item.Value)
	}
	return e.Args[0].Column, values, true
}

// IsRange reports whether e only puts bounds and NULL tests on bare columns.
func IsRange(e *Expr) bool {
	switch {
	case e.is("and"):
		return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !IsRange(arg) })
	case e.is("isnull") || e.is("isnotnull"):
		return e.Args[0].Op == OpColumn
	case e.is("<") || e.is("<=") || e.is(">") || e.is(">="):
		return e.Args[0].Op == OpColumn && e.Args[1].Op == OpLiteral
	}
	return false
}
