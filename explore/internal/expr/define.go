package expr

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

// define takes a function's name and its numbers of arguments from a signature such as "lpad(s, length[, pad])".
func define(signature, doc string, resolve resolver, bind func(*Expr) evaluator) function {
	name, params, _ := strings.Cut(signature, "(")
	count := func(list string) int {
		return len(strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", .[])", r) }))
	}
	required, optional, _ := strings.Cut(params, "[")
	_, after, _ := strings.Cut(optional, "]")
	f := function{name: name, signature: signature, doc: doc, min: count(required) + count(after), max: count(params), resolve: resolve, bind: bind}
	if strings.Contains(params, "...") {
		f.max = many
	}
	return f
}

// fixed defines a function by its evaluator, its result's type and its parameters' types.
func fixed(signature, doc string, run evaluator, result *vector.Type, params ...*vector.Type) function {
	return define(signature, doc, typed(result, params...), stateless(run))
}

// synonym defines another name for a function.
func synonym(signature, of string) function { return define(signature, "`"+of+"`", alias(of), nil) }

func (f function) failing() function {
	f.fails = always
	return f
}

// hidden keeps a function that only resolvers use out of the reference and out of SQL.
func (f function) hidden() function {
	f.signature, f.operator = "", true
	return f
}

// composed defines a function in terms of others.
func composed(signature, doc string, compose func(k *composer, args []*Expr) *Expr) function {
	return define(signature, doc, func(_ string, args []*Expr) (*Expr, error) {
		var k composer
		return k.result(compose(&k, args))
	}, nil)
}

// composer nests calls, and keeps the first error.
type composer struct{ err error }

func (k *composer) keep(e *Expr, err error) *Expr {
	if k.err == nil {
		k.err = err
	}
	if k.err != nil {
		return null(voidType)
	}
	return e
}

func (k *composer) call(name string, args ...*Expr) *Expr { return k.keep(Call(name, args...)) }
func (k *composer) cast(e *Expr, to *vector.Type) *Expr   { return k.keep(Cast(e, to, false)) }

func (k *composer) result(e *Expr) (*Expr, error) {
	if k.err != nil {
		return nil, k.err
	}
	return e, nil
}

func word(s string) *Expr    { return Literal(vector.StringOf(s)) }
func double(f float64) *Expr { return Literal(vector.Scalar{Type: doubleType, Float: f}) }

// withDefaults supplies the last arguments, of total in all, where a call leaves them out.
func withDefaults(resolve resolver, total int, defaults ...*Expr) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		return resolve(name, slices.Concat(args, defaults[len(defaults)-max(total-len(args), 0):]))
	}
}

// eachAnyScalar is eachScalar for a function that sees NULL arguments.
func eachAnyScalar(f func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error)) evaluator {
	return func(c *call) *vector.Vector { return c.scalarRows(f) }
}

// eachTextOrError is eachText for a function that returns its errors.
func eachTextOrError(f func(dst []byte, c *call, row int) ([]byte, error)) evaluator {
	return eachText(func(dst []byte, c *call, row int) []byte {
		longer, err := f(dst, c, row)
		if err != nil {
			c.fail(row, err)
			return dst
		}
		return longer
	})
}

// lastCompiled remembers what was made of a pattern, which seldom changes from row to row.
type lastCompiled[T any] struct {
	compile func(string) (T, error)
	known   bool
	text    string
	value   T
	err     error
}

func (l *lastCompiled[T]) of(text []byte) (T, error) {
	if len(text) > maxPattern {
		return *new(T), errLongPattern
	}
	if !l.known || l.text != string(text) {
		l.known, l.text = true, string(text)
		l.value, l.err = l.compile(l.text)
	}
	return l.value, l.err
}

// checking compiles an argument that is a constant string, so that a mistake in it shows before any row is read.
func checking[T any](arg int, compile func(string) (T, error), resolve resolver) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if arg < len(args) && args[arg].isString() {
			if _, err := (&lastCompiled[T]{compile: compile}).of(args[arg].Value.Bytes); err != nil {
				return nil, err
			}
		}
		return resolve(name, args)
	}
}

func (e *Expr) isString() bool { return e.isValue() && e.Type.Kind == vector.String }
