package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

func (p *planner) operand(body sql.Body) *relation {
	if selection, ok := body.(*sql.Select); ok {
		return p.selection(selection, nil)
	}
	return p.visible(p.relation(body))
}

// setOperation binds a chain from its left end, so that a long one takes no deep stack.
func (p *planner) setOperation(last *sql.SetOperation) *relation {
	var chain []*sql.SetOperation
	for next := last; next != nil; next, _ = next.Left.(*sql.SetOperation) {
		chain = append(chain, next)
	}
	result := p.operand(chain[len(chain)-1].Left)
	var inputs []node // of the union that result is, before any DISTINCT
	for i, syntax := range slices.Backward(chain) {
		right := p.operand(syntax.Right)
		fields := p.commonFields(syntax, result.fields, right.fields)
		if inputs == nil {
			inputs = []node{result.node}
		}
		inputs = mapped(append(inputs, right.node), func(n node) node { return p.castTo(syntax, n, fields) })
		result = &relation{node: &unionNode{inputs, namesOf(fields)}, fields: fields}
		switch {
		case syntax.Op != "UNION":
			left := inputs[0]
			if len(inputs) > 2 {
				left = &unionNode{inputs: inputs[:len(inputs)-1]}
			}
			result.node, inputs = p.countedRows(syntax, left, inputs[len(inputs)-1]), nil
		case !syntax.All && (i == 0 || chain[i-1].All || chain[i-1].Op != "UNION"):
			result.node, inputs = &aggregateNode{input: result.node, keys: p.columnsOf(result.node)}, nil
		}
	}
	return result
}

func (p *planner) commonFields(syntax *sql.SetOperation, left, right []vector.Field) []vector.Field {
	if len(left) != len(right) {
		p.fail(syntax, "the sides of %s differ: the left has %s, and the right %d", syntax.Op, counted(len(left), "column"), len(right))
	}
	fields := slices.Clone(left)
	for i, field := range left {
		common, ok := expr.CommonType(field.Type, right[i].Type)
		if !ok {
			p.fail(syntax, "the sides of %s differ: column %d is %s on the left, and %s on the right; cast one", syntax.Op, i+1, field.Type, right[i].Type)
		}
		if fields[i].Type = common; !common.Orderable() && (syntax.Op != "UNION" || !syntax.All) {
			p.fail(syntax, "%s cannot compare %s, which is %s", syntax.Op, field.Name, common)
		}
	}
	return fields
}

func (p *planner) castTo(at sql.Node, n node, fields []vector.Field) node {
	outputs := slices.Clone(p.columnsOf(n))
	for i, field := range fields {
		if !outputs[i].Type.Equal(field.Type) {
			outputs[i] = p.cast(at, outputs[i], field.Type)
		}
	}
	if slices.Equal(outputs, p.columnsOf(n)) {
		return n
	}
	return &projectNode{n, outputs}
}

// countedRows is INTERSECT or EXCEPT: it counts each row on either side, and works out how often to give it.
func (p *planner) countedRows(syntax *sql.SetOperation, left, right node) node {
	width, absent := p.widthOf(left), expr.Literal(vector.NullOf(boolean))
	both := &unionNode{inputs: []node{p.extended(left, literalTrue, absent), p.extended(right, absent, literalTrue)}}
	columns := p.columnsOf(both)
	var top node = &aggregateNode{both, columns[:width], []aggregateCall{
		{function: exec.Count, args: columns[width : width+1], name: "on the left"},
		{function: exec.Count, args: columns[width+1:], name: "on the right"},
	}}
	columns = p.columnsOf(top)
	onLeft, onRight, zero := columns[width], columns[width+1], expr.Literal(vector.Int64Of(0))
	switch intersect := syntax.Op == "INTERSECT"; {
	case intersect && syntax.All:
		top = &generateNode{input: top, arg: p.apply("least", onLeft, onRight)}
	case intersect:
		top = p.filtered(top, p.apply(">", onLeft, zero), p.apply(">", onRight, zero))
	case syntax.All:
		top = &generateNode{input: top, arg: p.apply("-", onLeft, onRight)}
	default:
		top = p.filtered(top, p.apply("=", onRight, zero))
	}
	return &projectNode{top, columns[:width]}
}
