package sql

func (p *parser) query() *Query {
	defer p.ascend(p.descend())
	start := p.start()
	q := &Query{}
	if p.accept("WITH") {
		if p.at("RECURSIVE") && p.peek(1).isName() && p.peek(1).key != "AS" {
			q.Recursive = p.identifier("")
		}
		for more := true; more; more = p.accept(",") {
			p.grow(nestingCost) // each may read the one before
			q.With = append(q.With, p.commonTable())
		}
	}
	return p.finishQuery(q, start, p.queryPrimary())
}

func (p *parser) commonTable() CommonTable {
	table := CommonTable{Alias: Alias{Name: p.identifier("a name for the query")}}
	if !p.atQuery(1) {
		table.Alias.Columns = p.columnList()
	}
	p.accept("AS")
	p.expect("(")
	table.Query = p.query()
	p.expect(")")
	return table
}

// continuesQuery reports whether what follows a query in parentheses makes it part of a larger one.
func (p *parser) continuesQuery() bool {
	return oneOf(p.peek(0).key, "UNION INTERSECT EXCEPT MINUS LIMIT OFFSET") || p.at("ORDER", "BY")
}

// finishQuery reads what follows the first operand of a query.
func (p *parser) finishQuery(q *Query, start int, first Body) *Query {
	q.Body = p.intersections(first)
	for p.at("UNION") || p.at("EXCEPT") || p.at("MINUS") {
		operation := p.setOperator(q.Body)
		operation.Right = p.intersections(p.queryPrimary())
		q.Body = operation
	}
	q.OrderBy = p.orderBy()
	q.AfterOrder = p.since(p.last.End)
	if t := p.peek(0); oneOf(t.key, "SORT CLUSTER DISTRIBUTE") {
		p.fail(t.Span, "%s BY is not supported; use ORDER BY", t.key)
	}
	limited := p.limit(q)
	if p.accept("OFFSET") {
		q.Offset = p.expr()
		if !limited {
			p.limit(q)
		}
	}
	if t := p.peek(0); t.key == "FETCH" {
		p.fail(t.Span, "FETCH is not supported; use LIMIT")
	}
	q.Span = p.since(start)
	return q
}

func (p *parser) limit(q *Query) bool {
	if !p.accept("LIMIT") {
		return false
	}
	if !p.accept("ALL") {
		q.Limit = p.expr()
	}
	return true
}

func (p *parser) intersections(left Body) Body {
	for p.at("INTERSECT") {
		operation := p.setOperator(left)
		operation.Right = p.queryPrimary()
		left = operation
	}
	return left
}

func (p *parser) setOperator(left Body) *SetOperation {
	p.grow(1)
	t := p.next()
	operation := &SetOperation{Op: t.key, Left: left, All: p.acceptOne("ALL DISTINCT") == "ALL"}
	if p.at("BY", "NAME") {
		p.fail(p.peek(0).Span, "%s BY NAME is not supported; select the columns in the same order", t.key)
	}
	if t.key == "MINUS" {
		operation.Op = "EXCEPT"
	}
	operation.Span = p.since(t.Start)
	return operation
}

func (p *parser) queryPrimary() Body {
	start := p.start()
	switch {
	case p.accept("SELECT"):
		return p.selectBody(start)
	case p.at("VALUES"):
		values := p.values()
		alias := p.relationAlias()
		if !alias.Name.Given() {
			return values
		}
		return selectAll(&Aliased{p.since(start), values, alias})
	case p.accept("TABLE"):
		all := selectAll(p.table(p.tableName()))
		all.Start = start
		return all
	case p.accept("("):
		q := p.query()
		p.expect(")")
		return q
	}
	p.expected("a query, such as SELECT")
	return nil
}

func selectAll(from Relation) *Select {
	return &Select{Span: from.Place(), Items: []Item{{Expr: &Star{Span: from.Place()}}}, From: from}
}

func (p *parser) values() *Values {
	start := p.next().Start
	values := &Values{}
	for more := true; more; more = p.accept(",") {
		e := p.expr()
		row, ok := e.(*Row)
		if !ok {
			row = &Row{e.Place(), []Expr{e}}
		}
		values.Rows = append(values.Rows, row)
	}
	values.Span = p.since(start)
	return values
}

func (p *parser) selectBody(start int) *Select {
	s := &Select{Distinct: p.acceptPrefix("DISTINCT")}
	switch t := p.peek(0); {
	case s.Distinct && p.at("ON", "("):
		p.fail(t.Span, "DISTINCT ON is not supported")
	case t.key == "TOP" && p.peek(1).kind == numberToken:
		p.fail(t.Span, "TOP is not supported; use LIMIT")
	case !s.Distinct:
		p.acceptPrefix("ALL")
	}
	for more := true; more; more = p.accept(",") {
		s.Items = append(s.Items, p.item())
	}
	if p.accept("FROM") {
		s.From = p.from()
	}
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		s.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	for more := p.accept("WINDOW"); more; more = p.accept(",") {
		start, name := p.start(), p.identifier("a name for the window")
		p.expect("AS")
		window := p.window(start)
		window.Name = name
		s.Windows = append(s.Windows, window)
	}
	if p.accept("QUALIFY") {
		s.Qualify = p.expr()
	}
	s.Span = p.since(start)
	return s
}

func (p *parser) item() Item {
	item := Item{Expr: p.expr()}
	item.AfterExpr = p.since(p.last.End)
	if _, isStar := item.Expr.(*Star); isStar {
		if t := p.peek(0); oneOf(t.key, "EXCLUDE REPLACE") {
			p.fail(t.Span, "* %s is not supported; use * EXCEPT (...)", t.key)
		}
		return item
	}
	if p.at("AS", "(") {
		p.next()
		item.Columns = p.columnList()
	} else {
		item.Alias = p.alias(clauseWords)
	}
	return item
}

func (p *parser) groupBy() []Expr {
	list := p.groupingItems()
	if start := p.start(); p.accept("WITH") {
		kind := p.acceptOne("ROLLUP CUBE")
		if kind == "" {
			p.expected("ROLLUP or CUBE")
		}
		return []Expr{&Grouping{p.since(start), kind, list}}
	}
	if p.at("GROUPING", "SETS") { // the list before it only names the columns
		return p.groupingItems()
	}
	return list
}

func (p *parser) groupingItems() []Expr {
	defer p.ascend(p.descend())
	var list []Expr
	for more := true; more; more = p.accept(",") {
		start, kind := p.start(), p.peek(0).key
		switch {
		case p.accept("(", ")"):
			list = append(list, &Row{Span: p.since(start)})
		case p.accept("GROUPING", "SETS", "("), p.accept("ROLLUP", "("), p.accept("CUBE", "("):
			if kind == "GROUPING" {
				kind = "GROUPING SETS"
			}
			items := p.groupingItems()
			p.expect(")")
			list = append(list, &Grouping{p.since(start), kind, items})
		default:
			list = append(list, p.expr())
		}
	}
	return list
}

// orderBy reads an ORDER BY clause, if there is one.
func (p *parser) orderBy() []SortKey {
	if !p.accept("ORDER") {
		return nil
	}
	p.expect("BY")
	var keys []SortKey
	for more := true; more; more = p.accept(",") {
		key := SortKey{Expr: p.expr(), Descending: p.acceptOne("ASC DESC") == "DESC"}
		key.NullsLast = key.Descending
		if p.accept("NULLS") {
			if key.NullsLast = p.accept("LAST"); !key.NullsLast && !p.accept("FIRST") {
				p.expected("FIRST or LAST")
			}
		}
		keys = append(keys, key)
	}
	return keys
}

func (p *parser) window(start int) *Window {
	w := &Window{}
	if !p.accept("(") {
		w.Base = p.identifier("a window")
		w.Span = p.since(start)
		return w
	}
	if p.peek(0).isName() && p.peek(1).key != "BY" && !p.at("ROWS") && !p.at("RANGE") {
		w.Base = p.identifier("")
	}
	if p.accept("PARTITION", "BY") {
		w.PartitionBy = p.exprs()
	}
	w.OrderBy = p.orderBy()
	if unit := p.acceptOne("ROWS RANGE"); unit != "" {
		between := p.accept("BETWEEN")
		w.Frame = &Frame{Range: unit == "RANGE", From: p.frameBound()}
		if between {
			p.expect("AND")
			w.Frame.To = p.frameBound()
		}
	}
	p.expect(")")
	w.Span = p.since(start)
	return w
}

func (p *parser) frameBound() FrameBound {
	var bound FrameBound
	if p.accept("CURRENT", "ROW") {
		return bound
	}
	if !p.accept("UNBOUNDED") {
		bound.Distance = p.expr()
	}
	switch {
	case p.accept("PRECEDING"):
		bound.Direction = -1
	case p.accept("FOLLOWING"):
		bound.Direction = 1
	default:
		p.expected("PRECEDING or FOLLOWING")
	}
	return bound
}
