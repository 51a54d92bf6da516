package plan

import (
	"slices"
	"strconv"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// bindCommon brings a query's WITH tables into sight.
func (p *planner) bindCommon(q *sql.Query) {
	outer := len(p.common)
	for _, table := range q.With {
		name := table.Alias.Name
		if slices.ContainsFunc(p.common[outer:], func(r *relation) bool { return r.isCalled(name) }) {
			p.fail(name, "WITH defines %q twice", name.Text)
		}
		var bound *relation
		if p.spendStep(); q.Recursive.Given() {
			bound = p.recursiveTable(table)
		} else {
			bound = p.aliased(p.query(table.Query), table.Alias)
		}
		p.common = append(p.common, bound)
	}
}

func (p *planner) query(q *sql.Query) *relation {
	outer := len(p.common)
	p.bindCommon(q)
	body, ok := q.Body.(*sql.Select)
	if !ok {
		body = &sql.Select{Span: q.Span, Items: []sql.Item{{Expr: &sql.Star{Span: q.Span}}}, From: q.Body}
	}
	result := p.selection(body, q.OrderBy)
	p.common = p.common[:outer]

	if q.Limit != nil || q.Offset != nil {
		result.node = &limitNode{result.node, p.rowCount("OFFSET", q.Offset, 0), p.rowCount("LIMIT", q.Limit, exec.NoLimit)}
	}
	if edition.Full && p.distant.finishesHere {
		return p.pushedDown(q, result)
	}
	return result
}

func (p *planner) rowCount(clause string, node sql.Expr, absent int64) int64 {
	if node == nil {
		return absent
	}
	e := p.constantClause(clause).bind(node)
	if e.Type.IsInteger() {
		if n := p.evaluate(node, p.cast(node, e, vector.Of(vector.Int64))); !n.Null && n.Int >= 0 {
			return n.Int
		}
	}
	p.fail(node, "%s needs a whole number, 0 or more", clause)
	return 0
}

func (p *planner) constantClause(name string) *clause {
	return &clause{planner: p, name: name, input: &relation{}}
}

// evaluate computes an expression that has no columns.
func (p *planner) evaluate(at sql.Node, e *expr.Expr) vector.Scalar {
	if e.Op == expr.OpLiteral {
		return e.Value
	}
	results, err := expr.Compile(e).Eval(&vector.Batch{Len: 1})
	p.check(at, err)
	return results[0].Get(0).Clone()
}

func (p *planner) relation(from sql.Relation) *relation {
	switch r := from.(type) {
	case nil:
		return valuesOf(nil, [][]vector.Scalar{{}})
	case *sql.Table:
		return p.table(r)
	case *sql.Query:
		return p.query(r)
	case *sql.Describe:
		return p.describe(r)
	case *sql.Show:
		return p.show(r)
	case *sql.CallProcedure:
		return p.callProcedure(r)
	case *sql.Values:
		return p.values(r)
	case *sql.Aliased:
		return p.aliased(p.relation(r.Relation), r.Alias)
	case *sql.SetOperation:
		return p.setOperation(r)
	case *sql.Join:
		return p.join(r)
	case *sql.Lateral:
		return p.relation(r.Relation) // nothing stands to its left
	case *sql.Sample:
		return p.sample(r)
	case *sql.Call:
		return p.tableFunction(r)
	}
	panic("plan: unknown kind of relation")
}

func (p *planner) aliased(r *relation, alias sql.Alias) *relation {
	if r.tables != nil {
		r = p.visible(r)
	}
	renamed := &relation{node: r.node, name: alias.Name.Text, fields: r.fields, metadata: r.metadata}
	if alias.Columns == nil {
		return renamed
	}
	if len(alias.Columns) != len(r.fields) {
		p.fail(alias.Name, "%s has %s, but its list names %d", alias.Name.Text, counted(len(r.fields), "column"), len(alias.Columns))
	}
	renamed.fields = slices.Clone(r.fields)
	for i, column := range alias.Columns {
		renamed.fields[i].Name = column.Text
	}
	if values, ok := r.node.(*valuesNode); ok {
		renamed.node = &valuesNode{namesOf(renamed.fields), values.batch}
	}
	return renamed
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (p *planner) values(v *sql.Values) *relation {
	fields := make([]vector.Field, len(v.Rows[0].Items))
	for i := range fields {
		fields[i] = vector.Field{Name: "col" + strconv.Itoa(i+1), Type: vector.Of(vector.Null)}
	}
	constants := p.constantClause("VALUES")
	rows := make([][]vector.Scalar, len(v.Rows))
	for r, row := range v.Rows {
		if len(row.Items) != len(fields) {
			p.fail(row, "this row has %s, but the first has %d", counted(len(row.Items), "value"), len(fields))
		}
		for i, item := range row.Items {
			e := constants.bind(item)
			common, ok := expr.CommonType(fields[i].Type, e.Type)
			if !ok {
				p.fail(item, "this value is %s, but those above it are %s", e.Type, fields[i].Type)
			}
			fields[i].Type = common
			rows[r] = append(rows[r], p.evaluate(item, e))
		}
	}
	for r, row := range rows {
		for i, item := range v.Rows[r].Items {
			row[i] = p.evaluate(item, p.cast(item, expr.Literal(row[i]), fields[i].Type))
		}
	}
	return valuesOf(fields, rows)
}
