package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// lowerDistinct computes DISTINCT calls in two aggregates. The lower one groups
// by the keys and a slot for each distinct argument, which leaves each value
// once. The upper one groups by the keys and aggregates the slots.
//
// For k, count(*), count(DISTINCT a), sum(DISTINCT b), the lower sets are
// (k, NULL, NULL), (k, a, NULL) and (k, NULL, b). Only the first feeds count(*),
// so of a key's groups one has the count and the rest have 0, and max finds it.
// That holds for every aggregate: over no rows each gives the least value it can.
func (p *planner) lowerDistinct(input exec.Pipeline, keys []*expr.Expr, calls []aggregateCall, names []string) *exec.Query {
	lists, listOf := p.newExprSet(), make([]int, len(calls))
	blank := slices.Clone(keys)
	var firstSlot []int
	for i, call := range calls {
		if !call.distinct {
			continue
		}
		listOf[i] = lists.add(&expr.Expr{Op: expr.OpCall, Name: "arguments", Type: call.args[0].Type, Args: call.args})
		if listOf[i] == len(firstSlot) {
			firstSlot = append(firstSlot, len(blank))
			for _, arg := range call.args {
				blank = append(blank, expr.Literal(vector.NullOf(arg.Type)))
			}
		}
	}
	if p.spent += len(blank) * len(firstSlot); p.spent > maxNodes {
		p.fail(p.everywhere(), "the statement has too many different DISTINCT aggregates")
	}

	lower := &exec.Aggregate{Input: input}
	upper := &exec.Aggregate{Input: exec.Pipeline{Source: lower}, Sets: [][]*expr.Expr{nil}}
	for i, key := range keys {
		upper.Sets[0] = append(upper.Sets[0], expr.Column(i, names[i], key.Type))
	}
	for i, call := range calls {
		if call.distinct {
			slots := make([]*expr.Expr, len(call.args))
			for j, arg := range call.args {
				slots[j] = columnFor(firstSlot[listOf[i]]+j, arg)
			}
			upper.Calls = append(upper.Calls, exec.Call{Function: call.function, Options: call.options, Arg: p.whereAllKnown(p.everywhere(), slots)})
			continue
		}
		result := expr.Column(len(blank)+len(lower.Calls), call.name, call.plain().Type())
		lower.Calls = append(lower.Calls, call.plain())
		upper.Calls = append(upper.Calls, exec.Call{Function: exec.Max, Arg: result})
	}
	if lower.Calls != nil {
		lower.Sets = append(lower.Sets, blank)
	}
	for i, list := range lists.list {
		set := slices.Clone(blank)
		copy(set[firstSlot[i]:], list.Args)
		lower.Sets = append(lower.Sets, set)
	}

	q := stageOver(upper, names)
	for i, call := range calls {
		if len(keys) > 0 || call.distinct {
			continue
		}
		// Without keys there is a row even for no input, and then max finds no count.
		nothing, err := call.plain().OverNothing()
		if p.check(p.everywhere(), err); !nothing.Null {
			q.Outputs[i] = p.call(p.everywhere(), "coalesce", q.Outputs[i], expr.Literal(nothing))
		}
	}
	return q
}
