package expr

import (
	"cmp"
	"slices"

	"lakeglass/explore/internal/vector"
)

// asArray gives a bare NULL an array's type.
func asArray(e *Expr) (_ *Expr, ok bool) {
	if e.Type.Kind == vector.Null {
		e = coerce(e, vector.ListOf(voidType))
	}
	return e, e.Type.Kind == vector.List
}

// onArray resolves an array followed by other parameters. The result's type follows from the array's.
func onArray(result func(*vector.Type) *vector.Type, params ...*vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		array, ok := asArray(args[0])
		if !ok {
			return nil, mismatch(name, args...)
		}
		return typed(result(array.Type), append([]*vector.Type{array.Type}, params...)...)(name, args)
	}
}

// withElement resolves an array first and a value for it last, in their common type. A nil result is the array's type.
func withElement(result *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		array, ok := asArray(args[0])
		if !ok {
			return nil, mismatch(name, args...)
		}
		last := len(args) - 1
		t, ok := CommonType(array.Type.Element(), args[last].Type)
		if !ok {
			return nil, mismatch(name, args...)
		}
		list := vector.ListOf(t)
		args[0], args[last] = coerce(array, list), coerce(args[last], t)
		params := []*vector.Type{list, bigintType, t}
		params[last] = t
		return typed(cmp.Or(result, list), params...)(name, args)
	}
}

// onArrays resolves arrays in their common type, which a nil result stands for.
func onArrays(result *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if err := expectArrays(name, args); err != nil {
			return nil, err
		}
		t, err := unify(name, args)
		if err != nil {
			return nil, err
		}
		return apply(name, cmp.Or(result, t), args...), nil
	}
}

func expectArrays(name string, args []*Expr) error {
	for i, arg := range args {
		var ok bool
		if args[i], ok = asArray(arg); !ok {
			return mismatch(name, args...)
		}
	}
	return nil
}

// ordered refuses arguments whose values cannot be compared.
func ordered(resolve resolver) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if slices.ContainsFunc(args, func(e *Expr) bool { return !e.Type.Orderable() }) {
			return nil, mismatch(name, args...)
		}
		return resolve(name, args)
	}
}
