package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

func isLambda(syntax sql.Expr) bool {
	_, ok := syntax.(*sql.Lambda)
	return ok
}

// callWithLambdas binds each body when the function has settled the types of its parameters.
func (c *clause) callWithLambdas(n *sql.Call, name string) *expr.Expr {
	first := slices.IndexFunc(n.Args, isLambda)
	var lambdas []expr.Lambda
	for _, arg := range n.Args[first:] {
		syntax, ok := arg.(*sql.Lambda)
		if !ok {
			c.fail(arg, "a lambda must come after the other arguments")
		}
		lambda := expr.Lambda{Depth: len(c.locals), Bind: func(parameters []*expr.Expr) *expr.Expr {
			inner := *c
			inner.locals = slices.Concat(c.locals, parameters)
			return inner.bind(syntax.Body)
		}}
		for _, parameter := range syntax.Parameters {
			lambda.Parameters = append(lambda.Parameters, parameter.Text)
		}
		lambdas = append(lambdas, lambda)
	}
	e, err := expr.CallWithLambdas(name, c.bindAll(n.Args[:first]), lambdas)
	c.check(n, err)
	return e
}
