package expr

import (
	"slices"

	"lakeglass/explore/internal/vector"
)

// Program evaluates a list of expressions, each common subexpression once.
// One goroutine uses it, and its results are good until its next call.
//
// Every node is computed for every row. A row that fails becomes NULL and
// carries a fault upwards; CASE, COALESCE, AND and OR drop the faults of rows
// that do not reach a branch, and a fault that arrives at the top is the error.
type Program struct {
	nodes   []*node // arguments come before their users
	outputs []*node
	results []*vector.Vector
	known   map[nodeKey][]*node
}

type node struct {
	expr     *Expr
	function *function
	args     []*node
	run      evaluator
	call     call
	memo     memo
	uses     int

	result *vector.Vector
	header vector.Vector // the result, when it is coded or constant
	bound  uint64        // of a flat result's magnitude; 0 if unknown
	faults []fault
}

// nodeKey sorts nodes into small buckets.
type nodeKey struct {
	name        string
	number      int64
	first, last *node
}

// Compile prepares expressions for evaluation.
func Compile(exprs ...*Expr) *Program {
	p := &Program{results: make([]*vector.Vector, len(exprs)), known: map[nodeKey][]*node{}}
	for _, e := range exprs {
		p.outputs = append(p.outputs, p.add(e, false))
	}
	p.known = nil
	return p
}

// AllowNarrow lets an output that is a decimal of 19 to 38 digits come back as
// decimal(18) of the same scale whenever a batch's values fit.
func (p *Program) AllowNarrow(output int) {
	if n := p.outputs[output]; n.expr.is("widen") {
		n.uses--
		p.outputs[output] = n.args[0]
	}
}

// add returns the node for e. Unless narrow is set, its vectors have e's own type.
func (p *Program) add(e *Expr, narrow bool) *node {
	if e.Op != OpCall {
		return p.intern(e, nil)
	}
	f, operands := functions[e.Name], e.Args
	if e.Name == "in" {
		operands = operands[:1] // the evaluator holds the list
	}
	args := make([]*node, len(operands))
	for i, arg := range operands {
		args[i] = p.add(arg, f.narrow)
	}
	n := p.intern(e, args)
	if f.narrow && !narrow && isWideDecimal(e.Type) {
		return p.intern(&Expr{Op: OpCall, Type: e.Type, Name: "widen", Args: []*Expr{e}}, []*node{n})
	}
	return n
}

func (p *Program) intern(e *Expr, args []*node) *node {
	key := nodeKey{name: string(e.Value.Bytes), number: e.Value.Int + int64(e.Column)}
	if len(args) > 0 {
		key = nodeKey{e.Name, int64(e.member), args[0], args[len(args)-1]}
	}
	for _, n := range p.known[key] {
		if sameNode(n.expr, e) && slices.Equal(n.args, args) &&
			slices.EqualFunc(n.expr.Args[len(args):], e.Args[len(args):], Equal) {
			n.uses++
			return n
		}
	}
	n := &node{expr: e, args: args, uses: 1}
	switch e.Op {
	case OpLiteral:
		n.result = vector.NewConstant(e.Value, 0)
	case OpCall:
		n.function = functions[e.Name]
		n.run = n.function.bind(e)
		n.call = call{expr: e, args: make([]*vector.Vector, len(args)), operands: make([]operand, len(args))}
	}
	p.known[key] = append(p.known[key], n)
	p.nodes = append(p.nodes, n)
	return n
}

// Eval computes the expressions over a batch. Vectors go in and come out in any form.
func (p *Program) Eval(batch *vector.Batch) ([]*vector.Vector, error) {
	p.compute(batch)
	for i, n := range p.outputs {
		if len(n.faults) > 0 {
			return nil, slices.MinFunc(n.faults, func(a, b fault) int { return a.row - b.row }).explain()
		}
		p.results[i] = n.result
	}
	return p.results, nil
}

func (p *Program) compute(batch *vector.Batch) {
	for _, n := range p.nodes {
		switch {
		case n.expr.Op == OpColumn:
			n.result = batch.Columns[n.expr.Column]
		case n.expr.Op == OpLiteral:
			n.result.Len = batch.Len
		case n.uses > 0:
			n.compute(batch.Len)
		}
	}
}

func (n *node) compute(rows int) {
	c := &n.call
	n.faults, n.bound = n.faults[:0], 0
	for i, arg := range n.args {
		c.args[i] = arg.result
	}
	for i, arg := range n.args {
		for _, f := range arg.faults {
			if n.function.reaches == nil || n.function.reaches(c.args, i, f.row) {
				n.faults = append(n.faults, f)
			}
		}
	}
	if n.computeCoded(rows) {
		return
	}
	for i, arg := range n.args {
		c.args[i], c.operands[i].bound = arg.result, arg.bound
	}
	n.result = c.evaluate(n.run, rows)
	n.bound, n.faults = c.bound, append(n.faults, c.faults...)
}

// memo is a node's result over the dictionaries of its arguments.
type memo struct {
	dicts []*vector.Vector
	tally tally
	dict  *vector.Vector
	// keepsValues says that an entry is NULL only where an argument's is.
	keepsValues bool
}

// tally decides when to do some work on a whole dictionary.
type tally struct {
	rows  int
	tried bool
}

// due counts rows seen with a dictionary, and is true once: when the work on
// its entries would cost no more than twice what those rows did.
func (t *tally) due(entries, rows int) bool {
	t.rows += rows
	if t.tried || entries > 2*t.rows+64 {
		return false
	}
	t.tried = true
	return true
}

// computeCoded evaluates the node once for each dictionary entry, if all
// arguments are constant or share one run of codes.
func (n *node) computeCoded(rows int) bool {
	c, m := &n.call, &n.memo
	var coded *vector.Vector
	same, noNulls := len(m.dicts) == len(c.args), true
	for i, arg := range c.args {
		switch {
		case arg.Form == vector.Flat || rows == 0:
			return false
		case arg.Form == vector.Constant:
		case coded != nil && (&arg.Codes[0] != &coded.Codes[0] || arg.Dict.Len != coded.Dict.Len):
			return false
		default:
			coded, noNulls = arg, noNulls && !arg.MayHaveNulls()
		}
		same = same && m.dicts[i] == arg.Dict
	}
	if !same {
		*m = memo{dicts: m.dicts[:0]}
		for _, arg := range c.args {
			m.dicts = append(m.dicts, arg.Dict)
		}
	}
	entries := 1
	if coded != nil {
		entries = coded.Dict.Len
	}
	if m.tally.due(entries, rows) {
		n.fillMemo(entries)
	}
	if m.dict == nil {
		return false
	}
	n.header = vector.Vector{Type: m.dict.Type, Len: rows, Form: vector.Constant, Dict: m.dict}
	if coded != nil {
		n.header.Form, n.header.Codes, n.header.NoNulls = vector.Dictionary, coded.Codes, noNulls && m.keepsValues
	}
	n.result = &n.header
	return true
}

func (n *node) fillMemo(entries int) {
	c, m := &n.call, &n.memo
	for i, arg := range c.args {
		if c.operands[i].bound = 0; arg.Form == vector.Dictionary {
			c.args[i] = arg.Dict
		}
	}
	result := c.evaluate(n.run, entries)
	if len(c.faults) > 0 {
		return // the failing entry may be unused, so the rows decide
	}
	m.dict, m.keepsValues = vector.New(result.Type), true
	m.dict.AppendRange(result, 0, entries)
	for entry := 0; entry < entries && m.keepsValues && m.dict.MayHaveNulls(); entry++ {
		m.keepsValues = m.dict.Valid.Has(entry) ||
			slices.ContainsFunc(c.args, func(arg *vector.Vector) bool { return arg.Form == vector.Flat && arg.IsNull(entry) })
	}
}
