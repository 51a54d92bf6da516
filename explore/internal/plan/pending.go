package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// firstPending is the index of the first placeholder column.
const firstPending = 1 << 28

// pending is a value that takes a step of its own, such as a subquery or a window
// function. Until the clause's place in the tree is known, a placeholder column stands for it.
type pending struct {
	column *expr.Expr
	// args are all that it uses of the clause's input.
	args []*expr.Expr
	// attach adds the step, which keeps the columns of top in their places, and returns the value over it.
	attach func(top node, args []*expr.Expr) (node, *expr.Expr)
	// restrict, if set, keeps the rows for which the value is true or, with negated set, false. It may return nil.
	restrict func(top node, args []*expr.Expr, negated bool) node
	// overGroups is set for what has a value only once the rows are grouped. It takes the place of attach.
	overGroups func() *expr.Expr
	// late is set for what is computed after grouping, and so cannot be grouped by.
	late bool
	// generates is set for what adds rows.
	generates bool
}

func (p *planner) placeholder(name string, t *vector.Type, value *pending) *expr.Expr {
	p.pending = append(p.pending, value)
	value.column = expr.Column(firstPending+len(p.pending)-1, name, t)
	return value.column
}

// pendingOf returns nil unless e is a placeholder.
func (p *planner) pendingOf(e *expr.Expr) *pending {
	if e.Op != expr.OpColumn || e.Column < firstPending {
		return nil
	}
	return p.pending[e.Column-firstPending]
}

func (p *planner) hasPending(e *expr.Expr) bool { return p.shapes.of(e).columns > firstPending }

// anyColumn reports whether some column of e, or of the arguments of its placeholders, passes a test.
func (p *planner) anyColumn(e *expr.Expr, test func(column int, value *pending) bool) bool {
	return slices.ContainsFunc(expr.Columns(e), func(column int) bool {
		if column < firstPending {
			return test(column, nil)
		}
		value := p.pending[column-firstPending]
		return test(column, value) || slices.ContainsFunc(value.args, func(arg *expr.Expr) bool { return p.anyColumn(p.spend(p.everywhere(), arg), test) })
	})
}

// tower is a node onto which steps are stacked.
type tower struct {
	*planner
	top      node
	attached map[int]*expr.Expr
}

func (p *planner) towerOn(n node) *tower { return &tower{p, n, map[int]*expr.Expr{}} }

// settle attaches the steps that e waits for, and returns it without placeholders.
func (t *tower) settle(e *expr.Expr) *expr.Expr {
	if !t.hasPending(e) {
		return e
	}
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if parent, i, ok := part.AsMember(); ok && t.pendingOf(parent) != nil {
			return exec.Substitute(expr.Member(expr.Column(0, "", parent.Type), i), []*expr.Expr{t.settle(parent)})
		}
		value := t.pendingOf(part)
		if value == nil {
			return nil
		}
		if t.attached[part.Column] == nil {
			args := t.settleAll(value.args)
			t.top, t.attached[part.Column] = value.attach(t.top, args)
		}
		return t.attached[part.Column]
	})
}

func (t *tower) settleAll(exprs []*expr.Expr) []*expr.Expr {
	settled := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		settled[i] = t.settle(e)
	}
	return settled
}

// filter adds a condition. Its plain parts go first, so that subqueries have fewer rows to serve.
func (t *tower) filter(condition *expr.Expr) {
	var plain, waiting []*expr.Expr
	for _, conjunct := range expr.Conjuncts(condition) {
		if t.hasPending(conjunct) {
			waiting = append(waiting, conjunct)
		} else {
			plain = append(plain, conjunct)
		}
	}
	t.top = t.filtered(t.top, plain...)
	for _, conjunct := range waiting {
		test, negated := conjunct, conjunct.Op == expr.OpCall && conjunct.Name == "not"
		if negated {
			test = conjunct.Args[0]
		}
		if value := t.pendingOf(test); value != nil && value.restrict != nil {
			args := t.settleAll(value.args)
			if restricted := value.restrict(t.top, args, negated); restricted != nil {
				t.top = restricted
				continue
			}
		}
		conjunct = t.settle(conjunct)
		t.top = t.filtered(t.top, conjunct)
	}
}

// needSteps refuses what takes a step of its own where there is no room for one.
func (c *clause) needSteps(at sql.Node, what string) {
	if c.locals != nil {
		c.fail(at, "%s cannot stand in a lambda function", what)
	} else if !c.steps {
		c.fail(at, "%s cannot stand in %s", what, c.name)
	}
}

// ordinal is a bigint that rises in the order of the clause's input.
func (c *clause) ordinal() *expr.Expr {
	if c.ordinalColumn == nil {
		c.ordinalColumn = c.placeholder("row", bigint, &pending{attach: func(top node, _ []*expr.Expr) (node, *expr.Expr) {
			return c.lastColumn(&numberNode{top})
		}})
	}
	return c.ordinalColumn
}
