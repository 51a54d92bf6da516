package plan

import (
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var joinKinds = map[string]exec.JoinKind{
	"INNER": exec.Inner, "CROSS": exec.Inner, "LEFT": exec.LeftOuter, "RIGHT": exec.RightOuter,
	"FULL": exec.FullOuter, "SEMI": exec.Semi, "ANTI": exec.Anti,
}

func (p *planner) join(syntax *sql.Join) *relation {
	left, kind := p.relation(syntax.Left), joinKinds[syntax.Kind]
	if lateral, ok := syntax.Right.(*sql.Lateral); ok {
		return p.lateralJoin(syntax, left, lateral.Relation)
	}
	right := p.relation(syntax.Right)
	both := beside(left, right)
	if len(both.tables) > maxDepth {
		p.fail(syntax, "the statement is too complex: it joins more than %d tables", maxDepth)
	}
	conditions, leftKeys, rightKeys := p.usingConditions(syntax, left, right)
	if syntax.On != nil {
		conditions = expr.Conjuncts(p.onCondition(syntax, both))
	}
	if syntax.On == nil && leftKeys == nil && syntax.Kind != "CROSS" {
		p.notice("A join has no condition, so every row matches every other. Add ON or USING, or write CROSS JOIN.")
	}
	if !kind.Pairs() {
		both = beside(left, &relation{})
	}
	both.node = p.joinOn(syntax.On, kind, left.node, right.node, conditions)
	if leftKeys != nil {
		p.mergeKeys(both, kind, leftKeys, rightKeys, len(left.fields))
	}
	return both
}

func (p *planner) onCondition(syntax *sql.Join, both *relation) *expr.Expr {
	on := &clause{planner: p, name: "ON", input: both, steps: true}
	return on.condition(syntax.On, on.root(syntax.On))
}

// beside returns the names of two relations whose columns lie side by side. It has no node yet.
func beside(left, right *relation) *relation {
	both := &relation{fields: slices.Concat(left.fields, right.fields), columns: left.width() + right.width(), tables: []*relation{}}
	offset := 0
	for _, side := range []*relation{left, right} {
		for i := range side.fields {
			both.places = append(both.places, offset+side.column(i).Column)
		}
		tables := side.tables
		if tables == nil {
			tables = []*relation{side}
		}
		for _, table := range tables {
			moved := *table
			moved.offset += offset
			both.tables = append(both.tables, &moved)
		}
		offset = left.width()
	}
	return both
}

// usingConditions compares the columns that USING lists, or that a natural join's sides share, and returns their fields.
func (p *planner) usingConditions(syntax *sql.Join, left, right *relation) (conditions []*expr.Expr, leftKeys, rightKeys []int) {
	names := syntax.Using
	if syntax.Natural {
		if syntax.On != nil || names != nil {
			p.fail(syntax, "a natural join takes neither ON nor USING")
		}
		for _, field := range left.fields {
			if right.names().alike(field.Name) != nil {
				names = append(names, sql.Identifier{Span: syntax.Span, Text: field.Name})
			}
		}
	}
	find := func(r *relation, name sql.Identifier, side string) int {
		i := p.resolve(r.names(), name)
		if i < 0 {
			p.fail(name, "no column %q on the %s of this join%s", name.Text, side, sql.DidYouMean(name.Text, r.names().names))
		}
		return i
	}
	for _, name := range names {
		l, r := find(left, name, "left"), find(right, name, "right")
		if slices.Contains(leftKeys, l) {
			p.fail(name, "USING lists %q twice", name.Text)
		}
		conditions = append(conditions, p.call(name, "=", left.column(l), exec.Shifted(right.column(r), left.width())))
		leftKeys, rightKeys = append(leftKeys, l), append(rightKeys, r)
	}
	return conditions, leftKeys, rightKeys
}

// mergeKeys shows each USING column once, before all others. Each table's own stays in reach under its name.
func (p *planner) mergeKeys(r *relation, kind exec.JoinKind, leftKeys, rightKeys []int, leftFields int) {
	var fields []vector.Field
	var places []int
	hidden := slices.Clone(leftKeys)
	for i, key := range leftKeys {
		column := r.column(key)
		if other := leftFields + rightKeys[i]; kind.Pairs() {
			if hidden = append(hidden, other); kind == exec.RightOuter {
				column = r.column(other)
			} else if kind == exec.FullOuter {
				r.node, column = p.lastColumn(p.extended(r.node, p.apply("coalesce", column, r.column(other))))
				r.columns++
			}
		}
		fields, places = append(fields, vector.Field{Name: r.fields[key].Name, Type: column.Type}), append(places, column.Column)
	}
	for i, field := range r.fields {
		if !slices.Contains(hidden, i) {
			fields, places = append(fields, field), append(places, r.places[i])
		}
	}
	r.fields, r.places, r.index = fields, places, nil
}

// joinOn makes a join's node. A subquery in a condition is attached to the side that it speaks of.
func (p *planner) joinOn(at sql.Node, kind exec.JoinKind, left, right node, conditions []*expr.Expr) node {
	leftWidth := p.widthOf(left)
	own := slices.Concat(p.columnsOf(left), shifted(p.columnsOf(right), leftWidth))
	if !slices.ContainsFunc(conditions, p.hasPending) {
		return p.joined(kind, left, right, conditions)
	}
	if kind == exec.Inner {
		t := p.towerOn(&joinNode{kind, left, right, nil})
		t.filter(p.allOf(conditions))
		return &projectNode{t.top, own}
	}
	var waiting []*expr.Expr
	var onLeft []bool
	for _, column := range expr.Columns(conditions...) {
		if column >= firstPending {
			e := p.pending[column-firstPending].column
			reads := func(first, end int) bool {
				return p.anyColumn(e, func(column int, _ *pending) bool { return column >= first && column < end })
			}
			if reads(0, leftWidth) && reads(leftWidth, len(own)) {
				p.refuse(at, "in an outer, semi or anti join, a subquery that uses both sides")
			}
			waiting, onLeft = append(waiting, e), append(onLeft, reads(0, leftWidth))
		}
	}
	// The right side's steps see it behind NULLs, where the left side's columns would be.
	blanks := mapped(own[:leftWidth], func(e *expr.Expr) *expr.Expr { return expr.Literal(vector.NullOf(e.Type)) })
	lefts, rights := p.towerOn(left), p.towerOn(&projectNode{right, append(blanks, p.columnsOf(right)...)})
	for i, e := range waiting {
		if onLeft[i] {
			lefts.settle(e)
		} else {
			rights.settle(e)
		}
	}
	shift := p.widthOf(lefts.top)
	own = append(own[:leftWidth], shifted(own[leftWidth:], shift)...)
	conditions = mapped(conditions, func(e *expr.Expr) *expr.Expr {
		return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
			switch {
			case part.Op != expr.OpColumn || part.Column < 0:
				return nil
			case part.Column < firstPending:
				return own[part.Column]
			case lefts.attached[part.Column] != nil:
				return lefts.attached[part.Column]
			}
			return exec.Shifted(rights.attached[part.Column], shift)
		})
	})
	if !kind.Pairs() {
		own = own[:leftWidth]
	}
	return &projectNode{p.joined(kind, lefts.top, rights.top, conditions), own}
}

// joined writes a right join as a left one, which is all that later steps know.
func (p *planner) joined(kind exec.JoinKind, left, right node, conditions []*expr.Expr) node {
	if kind != exec.RightOuter {
		return &joinNode{kind, left, right, conditions}
	}
	swapped := slices.Concat(shifted(p.columnsOf(left), p.widthOf(right)), p.columnsOf(right))
	return &projectNode{&joinNode{exec.LeftOuter, right, left, p.inlineAll(conditions, swapped)}, swapped}
}

// lateralJoin joins each row of left to a relation that may use its columns.
func (p *planner) lateralJoin(syntax *sql.Join, left *relation, from sql.Relation) *relation {
	kind := joinKinds[syntax.Kind]
	if kind != exec.Inner && kind != exec.LeftOuter || syntax.Natural || syntax.Using != nil {
		p.fail(syntax, "LATERAL goes only with an inner, cross or left join, and with ON rather than USING")
	}
	call, alias := tableCall(from)
	if call != nil && isGenerator(call) && (kind == exec.Inner || syntax.On == nil || isTrue(syntax.On)) {
		t := p.towerOn(left.node)
		right := p.generated(t, left, call, alias, kind == exec.LeftOuter)
		both := beside(left, right)
		both.node = right.node
		if syntax.On != nil {
			t = p.towerOn(both.node)
			t.filter(p.onCondition(syntax, both))
			both.node = &projectNode{t.top, p.columnsOf(both.node)}
		}
		return both
	}
	right, s := p.inScope(left, func() *relation { return p.visible(p.relation(from)) })
	both, t := beside(left, right), subquery{p, right, s}.untie(left.node, s.args.list)
	var conditions []*expr.Expr
	if syntax.On != nil {
		condition := p.onCondition(syntax, both)
		if p.hasPending(condition) {
			p.refuse(syntax.On, "a subquery in the condition of a lateral join")
		}
		conditions = expr.Conjuncts(p.inline(condition, append(p.columnsOf(left.node), t.outputs...)))
	}
	top, values := t.paired(kind, conditions...)
	both.node = &projectNode{top, append(p.columnsOf(left.node), values...)}
	return both
}

func isTrue(syntax sql.Expr) bool {
	literal, ok := syntax.(*sql.Literal)
	return ok && literal.Kind == sql.Boolean && literal.Text == "true"
}

// visible returns a relation whose node has its fields and nothing else.
func (p *planner) visible(r *relation) *relation {
	if r.tables == nil && r.metadata == nil {
		return r
	}
	outputs := make([]*expr.Expr, len(r.fields))
	for i := range outputs {
		outputs[i] = r.column(i)
	}
	return &relation{node: &projectNode{r.node, outputs}, name: r.name, fields: r.fields}
}
