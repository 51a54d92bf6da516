package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// pushInto adds a condition on a stage's outputs.
func (p *planner) pushInto(q *exec.Query, condition *expr.Expr) {
	for _, conjunct := range expr.Conjuncts(p.inline(condition, q.Outputs)) {
		p.pushFilter(&q.Pipeline, conjunct)
	}
}

// pushFilter adds a conjunct to a pipeline, as far down as it gives the same rows, since there
// it may spare the reading of files. One that can fail never meets a row that it would not have met.
func (p *planner) pushFilter(pipeline *exec.Pipeline, conjunct *expr.Expr) {
	risky := expr.CanFail(conjunct)
	if !risky || len(pipeline.Filter) == 0 {
		switch from := pipeline.Source.(type) {
		case *exec.Union:
			for _, input := range from.Inputs {
				p.pushInto(input, conjunct)
			}
			return
		case *exec.Join:
			if p.pushIntoJoin(from, conjunct) {
				return
			}
		default:
			if !risky && p.pushBelow(from, conjunct) {
				return
			}
		}
	}
	pipeline.Filter = append(pipeline.Filter, conjunct)
}

func (p *planner) pushBelow(from exec.Source, conjunct *expr.Expr) bool {
	columns := expr.Columns(conjunct)
	switch from := from.(type) {
	case *exec.Aggregate:
		if !exec.OnKeys(conjunct, from.Sets[0]) {
			return false
		}
		for _, part := range expr.Conjuncts(p.inline(conjunct, from.Sets[0])) {
			p.pushFilter(&from.Input, part)
		}
	case *exec.Generate:
		if !exec.Within(conjunct, 0, len(from.Input.Outputs)) {
			return false
		}
		p.pushInto(from.Input, conjunct)
	case *exec.Expand:
		for _, column := range columns {
			if slices.ContainsFunc(from.Lists, func(list []*expr.Expr) bool { return !expr.Equal(list[column], from.Lists[0][column]) }) {
				return false
			}
		}
		p.pushInto(from.Input, p.inline(conjunct, from.Lists[0]))
	case *exec.Window:
		for _, column := range columns {
			if !slices.ContainsFunc(from.PartitionBy, func(key *expr.Expr) bool {
				return key.Op == expr.OpColumn && key.Column == column && !exec.HoldsFloat(key.Type)
			}) {
				return false
			}
		}
		p.pushInto(from.Input, conjunct)
	default:
		return false
	}
	return true
}

// pushIntoJoin takes a conjunct on the join's rows.
func (p *planner) pushIntoJoin(j *exec.Join, conjunct *expr.Expr) bool {
	width := len(j.Left.Outputs)
	if j.Kind == exec.FullOuter && rejectsNulls(conjunct, 0, width) {
		j.Kind = exec.LeftOuter
	}
	if j.Kind == exec.FullOuter && rejectsNulls(conjunct, width, width+len(j.Right.Outputs)) {
		j.Kind = exec.RightOuter
	}
	if j.Kind == exec.LeftOuter && rejectsNulls(conjunct, width, width+len(j.Right.Outputs)) || j.Kind == exec.RightOuter && rejectsNulls(conjunct, 0, width) {
		conditions := j.Condition
		j.Kind, j.Condition = exec.Inner, nil
		for _, condition := range conditions {
			p.addCondition(j, condition)
		}
	}
	switch j.Kind {
	case exec.Inner:
		p.addCondition(j, conjunct)
		return true
	case exec.FullOuter:
		return false
	}
	return p.pushToSide(j, conjunct, j.Kind != exec.RightOuter, j.Kind == exec.RightOuter)
}

// rejectsNulls reports whether a condition is never true if the columns from first up to end are NULL.
func rejectsNulls(condition *expr.Expr, first, end int) bool {
	e := expr.Replace(condition, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn && part.Column >= first && part.Column < end {
			return expr.Literal(vector.NullOf(part.Type))
		}
		return nil
	})
	return e.Op == expr.OpLiteral && (e.Value.Null || e.Value.Int == 0)
}

// addCondition takes a conjunct that decides which rows match.
func (p *planner) addCondition(j *exec.Join, conjunct *expr.Expr) {
	left, right := j.Kind == exec.Inner || j.Kind == exec.Semi || j.Kind == exec.RightOuter, j.Kind != exec.FullOuter && j.Kind != exec.RightOuter
	for _, part := range p.factored(conjunct) {
		if part.Op == expr.OpLiteral && !part.Value.Null && part.Value.Int != 0 || p.pushToSide(j, part, left, right) {
			continue
		}
		j.Condition = append(j.Condition, part)
		if isOr(part) && !expr.CanFail(part) {
			width := len(j.Left.Outputs)
			for _, implied := range []*expr.Expr{p.impliedWithin(part, 0, width), p.impliedWithin(part, width, width+len(j.Right.Outputs))} {
				if implied != nil {
					p.pushToSide(j, implied, left, right)
				}
			}
		}
	}
}

// pushToSide moves a conjunct into the one input that it tests, if that input is allowed.
func (p *planner) pushToSide(j *exec.Join, conjunct *expr.Expr, left, right bool) bool {
	if expr.CanFail(conjunct) {
		return false
	}
	width := len(j.Left.Outputs)
	var side *exec.Query
	switch {
	case left && exec.Within(conjunct, 0, width):
		side = j.Left
	case right && exec.Within(conjunct, width, width+len(j.Right.Outputs)):
		side, conjunct = j.Right, exec.Shifted(conjunct, -width)
	default:
		return false
	}
	if !p.engine.Node.Uses(exec.PushThroughJoins) {
		return false
	}
	p.pushInto(side, conjunct)
	return true
}

func isOr(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Name == "or" }

// factored takes what all operands of an OR have in common out of it, since that is often the join's key.
func (p *planner) factored(conjunct *expr.Expr) []*expr.Expr {
	if !isOr(conjunct) || expr.CanFail(conjunct) {
		return []*expr.Expr{conjunct}
	}
	branches, common := mapped(conjunct.Args, expr.Conjuncts), expr.Conjuncts(conjunct.Args[0])
	has := func(list []*expr.Expr, e *expr.Expr) bool {
		return slices.ContainsFunc(list, func(other *expr.Expr) bool { return expr.Equal(e, other) })
	}
	for _, branch := range branches {
		common = slices.DeleteFunc(common, func(e *expr.Expr) bool { return !has(branch, e) })
	}
	if len(common) == 0 {
		return []*expr.Expr{conjunct}
	}
	rest := mapped(branches, func(branch []*expr.Expr) *expr.Expr {
		return p.allOf(slices.DeleteFunc(branch, func(e *expr.Expr) bool { return has(common, e) }))
	})
	return append(common, p.anyOf(rest))
}

// impliedWithin returns what an OR demands of the columns from first up to end, or nil.
func (p *planner) impliedWithin(or *expr.Expr, first, end int) *expr.Expr {
	var demands []*expr.Expr
	for _, branch := range or.Args {
		own := slices.DeleteFunc(expr.Conjuncts(branch), func(e *expr.Expr) bool { return !exec.Within(e, first, end) })
		if len(own) == 0 {
			return nil
		}
		demands = append(demands, p.allOf(own))
	}
	return p.anyOf(demands)
}
