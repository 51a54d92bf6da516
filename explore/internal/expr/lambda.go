package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

// A call that takes a lambda keeps it apart from its Args, so nothing that walks an expression sees the parameters.
// What the body uses from outside follows the call's own arguments, of which its member is the number.
// The lambda's Args are its parameters and then its body, whose columns are the parameters and then what it captured.

// Lambda is an argument that can be bound only when the types of its parameters are known.
type Lambda struct {
	Parameters []string
	// Depth is the number of parameters of the lambdas around it.
	Depth int
	Bind  func(parameters []*Expr) *Expr
}

// CallWithLambdas is Call for a function whose last arguments are lambdas.
func CallWithLambdas(name string, args []*Expr, lambdas []Lambda) (*Expr, error) {
	f := functions[name]
	if f == nil || f.resolveLambdas == nil {
		return nil, fmt.Errorf("%s takes no lambda", name)
	}
	if count := len(args) + len(lambdas); count < f.min || count > f.max || len(args) != f.values {
		return nil, fmt.Errorf("%s is called as %s", name, f.signature)
	}
	return limitType(f.resolveLambdas(name, slices.Clone(args), lambdas))
}

// open binds a lambda's body. It may leave out the parameters after the first fewest.
func (l Lambda) open(name string, fewest int, types ...*vector.Type) (parameters []*Expr, body *Expr, err error) {
	if len(l.Parameters) < fewest || len(l.Parameters) > len(types) {
		return nil, nil, fmt.Errorf("the lambda has the wrong number of parameters; write %s", functions[name].signature)
	}
	for i, parameter := range l.Parameters {
		if slices.ContainsFunc(l.Parameters[:i], func(other string) bool { return strings.EqualFold(other, parameter) }) {
			return nil, nil, fmt.Errorf("the lambda has two parameters named %q", parameter)
		}
		parameters = append(parameters, &Expr{Op: OpParameter, Type: types[i], Name: parameter, member: l.Depth + i})
	}
	return parameters, l.Bind(parameters), nil
}

// maxLambdaNodes bounds what the planner's own limit does not see.
const maxLambdaNodes = 20_000

var errLambdaSize = errors.New("the lambda is too complex once its aliases are written out")

// applyLambda builds the call. It captures the largest parts of the body that use no parameter and cannot fail,
// so that a struct's member is still read alone, and a part that can fail does so only where there is an element.
func applyLambda(name string, t *vector.Type, args, parameters []*Expr, body *Expr) (*Expr, error) {
	if nodesOf(body, maxLambdaNodes) > maxLambdaNodes {
		return nil, errLambdaSize
	}
	place := func(among []*Expr, e *Expr) int {
		return slices.IndexFunc(among, func(other *Expr) bool { return Equal(other, e) })
	}
	var varies func(e *Expr) bool
	varies = func(e *Expr) bool { return place(parameters, e) >= 0 || slices.ContainsFunc(e.Args, varies) }
	inputs := slices.Clone(parameters)
	body = Replace(body, func(e *Expr) *Expr {
		if e.Op == OpLiteral || e.Op == OpCall && (varies(e) || CanFail(e)) {
			return nil
		}
		if place(inputs, e) < 0 {
			inputs = append(inputs, e)
		}
		return Column(place(inputs, e), e.sql(maxShown), e.Type)
	})
	lambda := &Expr{Op: OpCall, Type: body.Type, Name: "->"}
	for i, parameter := range parameters {
		lambda.Args = append(lambda.Args, Column(i, parameter.Name, parameter.Type))
	}
	lambda.Args = append(lambda.Args, body)
	return fold(&Expr{Op: OpCall, Type: t, Name: name, Args: slices.Concat(args, inputs[len(parameters):]), member: len(args), lambda: lambda}), nil
}

// nodesOf stops counting soon after limit.
func nodesOf(e *Expr, limit int) int {
	count := 1
	if e.lambda != nil {
		count += nodesOf(e.lambda, limit-count)
	}
	for i := 0; i < len(e.Args) && count <= limit; i++ {
		count += nodesOf(e.Args[i], limit-count)
	}
	return count
}

func (e *Expr) body() *Expr { return e.lambda.Args[len(e.lambda.Args)-1] }

// closure evaluates a call's lambda.
type closure struct {
	program  *Program
	arity    int
	captured []vector.Vector
	batch    vector.Batch
}

func newClosure(e *Expr) *closure {
	return &closure{program: Compile(e.body()), arity: len(e.lambda.Args) - 1, captured: make([]vector.Vector, len(e.Args)-e.member)}
}

// capture makes dictionaries of a batch's captured values, so that no element needs a copy.
func (l *closure) capture(c *call) {
	for i, arg := range c.args[c.expr.member:] {
		l.captured[i] = vector.Vector{Type: arg.Type, Form: vector.Constant, Dict: arg.Dict}
		if arg.Form != vector.Constant {
			l.captured[i].Form, l.captured[i].Dict = vector.Dictionary, vector.New(arg.Type)
			l.captured[i].Dict.AppendRange(arg, 0, c.rows)
		}
	}
}

// apply computes the body for some values of the parameters. owners has the row that each belongs to.
func (l *closure) apply(owners []int32, parameters ...*vector.Vector) (*vector.Vector, []fault) {
	l.batch.Len, l.batch.Columns = len(owners), append(l.batch.Columns[:0], parameters[:l.arity]...)
	for i := range l.captured {
		v := &l.captured[i]
		if v.Len = len(owners); v.Form == vector.Dictionary {
			v.Codes = owners
		}
		l.batch.Columns = append(l.batch.Columns, v)
	}
	l.program.compute(&l.batch)
	return l.program.outputs[0].result, l.program.outputs[0].faults
}

// failOwners fails the rows whose elements failed.
func (c *call) failOwners(owners []int32, faults []fault) {
	for _, f := range faults {
		if row := int(owners[f.row]); c.valid.Has(row) {
			c.fail(row, f.explain())
		}
	}
}
