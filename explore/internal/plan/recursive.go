package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

// recursiveNode has the anchor's rows, and then the step's over the rows before, until there are none.
type recursiveNode struct {
	anchor, step node
	before       *beforeNode
}

// beforeNode is the rows of a recursion's last round.
type beforeNode struct {
	columns []*expr.Expr
	// source belongs to the recursion that is being lowered.
	source *exec.Before
}

func (*recursiveNode) logical() {}
func (*beforeNode) logical()    {}

// recursiveTable binds an entry of WITH RECURSIVE, which need not read itself.
func (p *planner) recursiveTable(table sql.CommonTable) *relation {
	q := table.Query
	union, ok := q.Body.(*sql.SetOperation)
	if !ok || union.Op != "UNION" {
		return p.aliased(p.query(q), table.Alias)
	}
	outer := len(p.common)
	p.bindCommon(q)
	anchor := p.aliased(p.operand(union.Left), table.Alias)
	before := &beforeNode{columns: p.columnsOf(anchor.node)}
	p.common = append(p.common, &relation{node: before, name: anchor.name, fields: anchor.fields})
	step := p.operand(union.Right)
	p.common = p.common[:outer]

	fields := p.commonFields(union, anchor.fields, step.fields)
	switch facts := p.factsOf(step.node); {
	case !slices.Contains(facts.before, before):
		return p.aliased(p.query(q), table.Alias)
	case !union.All:
		p.refuse(union, "recursion with UNION rather than UNION ALL")
	case q.OrderBy != nil || q.Limit != nil || q.Offset != nil:
		p.refuse(q, "ORDER BY or LIMIT around a recursive UNION ALL")
	case len(facts.params)+len(p.factsOf(anchor.node).params) > 0:
		p.refuse(union, "a recursion that uses the columns of an outer query")
	}
	for i, field := range anchor.fields {
		if !field.Type.Equal(fields[i].Type) {
			p.fail(union, "%s starts as %s and would become %s; cast it on both sides", field.Name, field.Type, fields[i].Type)
		}
	}
	return &relation{node: &recursiveNode{anchor.node, p.castTo(union, step.node, fields), before}, name: anchor.name, fields: fields}
}

func (p *planner) lowerRecursive(n *recursiveNode) exec.Source {
	r := &exec.Recursive{Anchor: p.inOrder(n.anchor), Before: &exec.Before{}}
	r.Before.Columns, n.before.source = r.Anchor.Types(), r.Before
	r.Step = p.inOrder(n.step)
	return r
}
