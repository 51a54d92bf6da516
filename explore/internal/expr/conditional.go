package expr

import (
	"encoding/binary"
	"fmt"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func resolveNanvl(name string, args []*Expr) (*Expr, error) {
	if args[0].Type.Kind != vector.Float32 || args[1].Type.Kind != vector.Float32 {
		if err := expect(name, args, doubleType); err != nil {
			return nil, err
		}
	}
	return Call("case", apply("isnan", booleanType, coerce(args[0], doubleType)), args[1], args[0])
}

func resolveNullIf(_ string, args []*Expr) (*Expr, error) {
	same, err := compare(equal, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return Call("case", same, null(args[0].Type), args[0])
}

func resolveCase(name string, args []*Expr) (*Expr, error) {
	if len(args)%2 == 0 {
		args = append(args, null(voidType))
	}
	var values, kept []*Expr
	for i := 0; i+1 < len(args); i += 2 {
		if kind := args[i].Type.Kind; kind != vector.Boolean && kind != vector.Null {
			return nil, fmt.Errorf("a condition must be boolean, and %s is %s", args[i], args[i].Type)
		}
		values = append(values, args[i+1])
	}
	values = append(values, args[len(args)-1])
	t, err := unify(name, values)
	if err != nil {
		return nil, err
	}
	otherwise := values[len(values)-1]
	for i, value := range values[:len(values)-1] {
		if when := args[2*i]; when.Op != OpLiteral {
			kept = append(kept, coerce(when, booleanType), value)
		} else if when.isValue() && when.Value.Int == 1 {
			otherwise = value
			break
		}
	}
	if len(kept) == 0 {
		return otherwise, nil
	}
	return apply(name, t, append(kept, otherwise)...), nil
}

func caseReaches(args []*vector.Vector, arg, row int) bool {
	for when := 0; when < arg; when += 2 {
		if hasTruth(args[when], row, 1) {
			return when == arg-1
		}
	}
	return arg%2 == 0
}

func bindCase(e *Expr) evaluator {
	if len(e.Args) == 3 && e.Args[1].isValue() && e.Args[2].isNull() && e.Type.Kind == vector.Boolean {
		return constantOrNull
	}
	var p picker
	return func(c *call) *vector.Vector {
		choices := p.start(c, len(c.args)-1)
		for when := len(c.args) - 3; when >= 0; when -= 2 {
			valid := c.validity(when)
			for row, truth := range c.data(when) {
				taken := -int32(truth & kernel.OneIf(valid.Has(row)))
				choices[row] ^= (choices[row] ^ int32(when+1)) & taken
			}
		}
		return p.finish(c)
	}
}

// constantOrNull is the CASE that count_if and count(*) FILTER are made of. The condition becomes the result's validity.
func constantOrNull(c *call) *vector.Vector {
	c.valid = vector.Resized(c.valid, (c.rows+63)>>6)
	clear(c.valid)
	truths, row := c.data(0), 0
	for ; row+8 <= len(truths); row += 8 {
		// The product gathers the lowest bit of each byte in the highest byte.
		c.valid[row>>6] |= binary.LittleEndian.Uint64(truths[row:]) & 0x0101010101010101 * 0x0102040810204080 >> 56 << (row & 63)
	}
	for ; row < len(truths); row++ {
		c.valid[row>>6] |= uint64(truths[row]&1) << (row & 63)
	}
	c.requireValid(c.validity(0))
	return c.borrow(c.flat(1))
}

func resolveCoalesce(name string, args []*Expr) (*Expr, error) {
	t, err := unify(name, args)
	if err != nil {
		return nil, err
	}
	args = slices.DeleteFunc(args, (*Expr).isNull)
	switch {
	case len(args) == 0:
		return null(t), nil
	case len(args) == 1 || args[0].isValue():
		return args[0], nil
	}
	return apply(name, t, args...), nil
}

func coalesceReaches(args []*vector.Vector, arg, row int) bool {
	return !slices.ContainsFunc(args[:arg], func(v *vector.Vector) bool { return !v.IsNull(row) })
}

func bindCoalesce(*Expr) evaluator {
	var p picker
	return func(c *call) *vector.Vector {
		if !c.args[0].MayHaveNulls() {
			return c.args[0]
		}
		choices := p.start(c, len(c.args)-1)
		for i := len(c.args) - 2; i >= 0; i-- {
			valid := c.validity(i)
			for row := range choices {
				choices[row] ^= (choices[row] ^ int32(i)) & -int32(kernel.OneIf(valid.Has(row)))
			}
		}
		return p.finish(c)
	}
}

// picker builds a result that takes each row from one of the arguments.
type picker struct {
	choices []int32
	sources [][]byte
}

func (p *picker) start(c *call, choice int) []int32 {
	p.choices = vector.Resized(p.choices, c.rows)
	p.choices[0] = int32(choice)
	for filled := 1; filled < c.rows; filled *= 2 {
		copy(p.choices[filled:], p.choices[:filled])
	}
	return p.choices
}

func (p *picker) finish(c *call) *vector.Vector {
	t := c.expr.Type
	p.sources = vector.Resized(p.sources, len(c.args))
	for i, arg := range c.args {
		if arg.Type.Storage() != t.Storage() {
			continue // a condition
		}
		if t.Storage().Width() > 0 {
			p.sources[i] = c.data(i)
		}
		if valid := c.validity(i); len(valid) > 0 {
			if len(c.valid) == 0 {
				c.valid = c.valid.Extend(0, c.rows)
			}
			for row, choice := range p.choices {
				c.valid[row>>6] &^= uint64(kernel.OneIf(choice == int32(i))) << (uint(row) & 63) &^ valid[row>>6]
			}
		}
	}
	switch t.Storage() {
	case vector.Bits8:
		pick[uint8](c.alloc(), p)
	case vector.I32, vector.F32:
		pick[int32](c.alloc(), p)
	case vector.I64, vector.U64, vector.F64:
		pick[int64](c.alloc(), p)
	case vector.I128:
		pick[vector.Int128](c.alloc(), p)
	case vector.Bytes:
		return c.textRows(func(dst []byte, c *call, row int) []byte { return append(dst, c.bytes(int(p.choices[row]), row)...) })
	default:
		c.out.Reset(t)
		for row, choice := range p.choices {
			if overfull(&c.out) {
				c.giveUp(&c.out)
				break
			}
			c.out.AppendRange(c.args[choice], row, row+1)
		}
	}
	return c.done()
}

func pick[T vector.Fixed](dst []byte, p *picker) {
	results := vector.View[T](dst)
	for row, choice := range p.choices {
		results[row] = vector.View[T](p.sources[choice])[row]
	}
}
