package expr

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/vector"
)

// function is an operator or a named function. Its name, its type and its
// arguments are all that a call needs to find its evaluator, on any worker.
type function struct {
	name      string
	signature string // empty for what users cannot write
	doc       string
	operator  bool // written with its own syntax rather than called by name
	min, max  int  // number of arguments

	// resolve checks and coerces the arguments. It may return any expression,
	// so an alias needs no evaluator.
	resolve resolver
	// resolveLambdas does the same for a call with lambdas, which follow this many values.
	resolveLambdas lambdaResolver
	values         int
	// bind returns the evaluator for one call, with its own state.
	bind func(e *Expr) evaluator
	// fails reports whether the call can raise an error; nil means never.
	fails func(e *Expr) bool
	// reaches reports whether a row needs an argument; nil means always.
	reaches func(args []*vector.Vector, arg, row int) bool

	narrow    bool // takes and gives wide decimals as 64 bits where they fit
	monotonic bool // never decreases as its one non-literal argument grows, and is NULL only for NULL
}

type resolver func(name string, args []*Expr) (*Expr, error)

const many = 1 << 30

// section is a heading of docs/functions.md.
type section struct {
	title     string
	functions []function
}

var (
	sections  []section
	functions = map[string]*function{}
)

// The tables refer to functions that look in them, so they cannot be initializers.
func init() {
	sections = []section{
		{"Comparison", comparisonFunctions()},
		{"Logic and NULL", logicFunctions()},
		{"Arithmetic", arithmeticFunctions()},
		{"Mathematics", mathFunctions()},
		{"Strings", stringFunctions()},
		{"Patterns", patternFunctions()},
		{"Dates and times", timeFunctions()},
		{"Arrays, maps and structs", nestedFunctions()},
		{"Types", castFunctions()},
	}
	if edition.Full {
		sections = merged(sections, fullSections())
	}
	for _, s := range sections {
		for i := range s.functions {
			functions[s.functions[i].name] = &s.functions[i]
		}
	}
	functions[fingerprintFunction.name] = &fingerprintFunction
}

// Call resolves an operator or function, given in lower case: it checks the
// arguments, inserts casts and folds constants.
func Call(name string, args ...*Expr) (*Expr, error) {
	f := functions[name]
	if f == nil && !edition.Full {
		return nil, edition.ErrNeedsFull
	}
	if f == nil || f.resolve == nil {
		return nil, fmt.Errorf("no function %q", name)
	}
	if len(args) < f.min || len(args) > f.max {
		return nil, fmt.Errorf("%s takes %s, not %d: %s", name, f.arity(), len(args), f.signature)
	}
	return limitType(f.resolve(name, slices.Clone(args)))
}

func (f *function) arity() string {
	noun := "arguments"
	if f.min == 1 {
		noun = "argument"
	}
	switch f.max {
	case f.min:
		return fmt.Sprintf("%d %s", f.min, noun)
	case many:
		return fmt.Sprintf("at least %d %s", f.min, noun)
	}
	return fmt.Sprintf("%d to %d arguments", f.min, f.max)
}

// IsFunction reports whether name(...) is a scalar function.
func IsFunction(name string) bool {
	f := functions[name]
	return f != nil && f.resolve != nil && !f.operator
}

// FunctionNames lists the scalar functions in order.
func FunctionNames() []string {
	var names []string
	for name := range functions {
		if IsFunction(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func always(*Expr) bool { return true }

// stateless binds an evaluator that is the same for every call.
func stateless(run evaluator) func(*Expr) evaluator { return func(*Expr) evaluator { return run } }

// alias resolves as another function.
func alias(name string) resolver {
	return func(_ string, args []*Expr) (*Expr, error) { return Call(name, args...) }
}

// typed resolves a function with fixed types. The last parameter repeats.
func typed(result *vector.Type, params ...*vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if err := expect(name, args, params...); err != nil {
			return nil, err
		}
		return apply(name, result, args...), nil
	}
}

// expect casts the arguments in place to the parameters' types, where Spark would.
func expect(name string, args []*Expr, params ...*vector.Type) error {
	for i, arg := range args {
		param := params[min(i, len(params)-1)]
		if !castsImplicitly(arg.Type, param) {
			return mismatch(name, args...)
		}
	}
	for i, arg := range args {
		args[i] = coerce(arg, params[min(i, len(params)-1)])
	}
	return nil
}

func castsImplicitly(from, to *vector.Type) bool {
	switch {
	case from.Kind == vector.Null || from.Equal(to):
		return true
	case to.Kind == vector.String:
		return len(from.Fields) == 0
	case from.Kind == vector.String:
		return canCast(from, to)
	case to.IsNumeric():
		return from.IsNumeric()
	}
	return isMoment(from) && isMoment(to)
}

// isWhole reports whether a type can count without a fraction being dropped.
func isWhole(t *vector.Type) bool {
	return castsImplicitly(t, bigintType) && !t.IsFloat() && t.Scale == 0
}

// mismatch is the error for arguments of the wrong types.
func mismatch(name string, args ...*Expr) error {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = arg.Type.String()
	}
	list := strings.Join(types, ", ")
	if len(types) == 2 {
		list = types[0] + " and " + types[1]
	}
	if f := functions[name]; !f.operator {
		return fmt.Errorf("cannot apply %s to %s; it is called as %s", name, list, f.signature)
	}
	return fmt.Errorf("cannot apply %s to %s", strings.ToUpper(name), list)
}
