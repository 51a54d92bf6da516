package plan

import (
	"math"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var double = vector.Of(vector.Float64)

func isRandom(name string) bool { return slices.Contains([]string{"rand", "random"}, name) }

// seed is the one given, or else differs from statement to statement and from place to place.
func (p *planner) seed(syntax sql.Expr) int64 {
	if syntax == nil {
		return p.started.UnixNano() + int64(len(p.pending)+p.spent)
	}
	e := p.constantClause("a seed").bind(syntax)
	if !e.Type.IsInteger() && e.Type.Kind != vector.Null {
		p.fail(syntax, "a seed must be a whole number")
	}
	return p.evaluate(syntax, p.cast(syntax, e, bigint)).Int
}

// draw gives each row a number from 0 up to 1. It is a hash of the row's
// place, so a cursor that reads a row twice finds the same number.
func (p *planner) draw(top node, seed int64) (node, *expr.Expr) {
	var place []*expr.Expr
	below := top
	for filter, ok := below.(*filterNode); ok; filter, ok = below.(*filterNode) {
		below = filter.input
	}
	if scan, ok := below.(*scanNode); ok && scan.table.Select == nil {
		_, metadata := p.lastColumn(scan)
		place = []*expr.Expr{expr.Member(metadata, 0), expr.Member(metadata, 1)}
	} else {
		place = make([]*expr.Expr, 1)
		top, place[0] = p.lastColumn(&numberNode{top})
	}
	hash := p.apply("abs", p.cast(p.everywhere(), expr.Fingerprint(seed, place...), double))
	return top, p.apply("*", hash, expr.Literal(vector.Scalar{Type: double, Float: math.Nextafter(0x1p-127, 0)}))
}

func (c *clause) random(call *sql.Call) *expr.Expr {
	c.needSteps(call, strings.ToLower(call.Name.Text))
	if c.plainCall(call); len(call.Args) > 1 {
		c.fail(call, "%s takes at most a seed", call.Name.Text)
	}
	seed := c.seed(append(call.Args[:len(call.Args):len(call.Args)], nil)[0])
	return c.placeholder("rand", double, &pending{attach: func(top node, _ []*expr.Expr) (node, *expr.Expr) { return c.draw(top, seed) }})
}

// sample binds TABLESAMPLE. As in Spark, a number of rows is just a limit.
func (p *planner) sample(syntax *sql.Sample) *relation {
	sampled := *p.relation(syntax.Relation)
	if !syntax.Percent {
		sampled.node = &limitNode{sampled.node, 0, p.rowCount("TABLESAMPLE", syntax.Amount, 0)}
		return &sampled
	}
	amount := p.constantClause("TABLESAMPLE").bind(syntax.Amount)
	share := vector.NullOf(double)
	if amount.Type.IsNumeric() {
		share = p.evaluate(syntax.Amount, p.cast(syntax.Amount, amount, double))
	}
	if share.Float /= 100; share.Null || !(share.Float >= 0 && share.Float <= 1) {
		p.fail(syntax.Amount, "TABLESAMPLE needs a percentage from 0 to 100")
	}
	top, drawn := p.draw(sampled.node, p.seed(syntax.Seed))
	sampled.node = &projectNode{p.filtered(top, p.apply("<", drawn, expr.Literal(share))), p.columnsOf(sampled.node)}
	return &sampled
}
