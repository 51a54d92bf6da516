package expr

import (
	"errors"

	"lakeglass/explore/internal/vector"
)

func resolveSequence(name string, args []*Expr) (*Expr, error) {
	bounds, step := args, spanType
	if len(args) == 3 && args[2].Type.Kind == vector.Interval {
		bounds = args[:2]
	}
	t, err := unify(name, bounds)
	switch {
	case err != nil || !t.IsInteger() && !isMoment(t):
		return nil, mismatch(name, args...)
	case t.IsInteger():
		step = t
	}
	return typed(vector.ListOf(t), t, t, step)(name, args)
}

var (
	errStep     = errors.New("the step must lead from start towards stop")
	errFineStep = errors.New("the step is finer than the values")
)

// sequence adds a multiple of the step to start, so that months come back to the 31st after a shorter one.
func sequence(dst *vector.Vector, c *call, row int) error {
	t, first := dst.Type, c.args[0].Get(row)
	start, stop := stored(first), stored(c.args[1].Get(row))
	direction := stop.compare(start)
	months, step := int64(0), numberOf(int64(direction))
	switch {
	case len(c.args) == 3 && isMoment(t):
		var rest number
		months, step = intervalLength(c.args[2].Get(row))
		if step, rest = step.quoRem(numberOf(tick(t))); rest.sign() != 0 {
			return errFineStep
		}
	case len(c.args) == 3:
		step = stored(c.args[2].Get(row))
	case isMoment(t):
		step = step.mul(numberOf(nanosPerDay / tick(t)))
	}
	if direction == 0 {
		dst.Append(first)
		return nil
	}
	estimate := step // taking a month at its shortest
	if months != 0 {
		estimate = step.add(numberOf(28 * months).mul(numberOf(nanosPerDay / tick(t))))
	}
	if estimate.sign() != direction || months*int64(direction) < 0 {
		return errStep
	}
	if stop.add(start.neg()).div(estimate, towardZero).compare(numberOf(int64(maxElements-dst.Len))) >= 0 {
		return errTooMany
	}
	for i := int64(0); ; i++ {
		v := start.add(step.mul(numberOf(i)))
		if months != 0 {
			days, _ := splitMoment(first)
			v = v.add(numberOf(addMonths(days, i*months) - days).mul(numberOf(nanosPerDay / tick(t))))
		}
		if v.compare(stop) == direction {
			return nil
		}
		value, err := v.as(t)
		if err != nil {
			return err
		}
		dst.Append(value)
	}
}
