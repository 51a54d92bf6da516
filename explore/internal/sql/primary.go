package sql

func (p *parser) primary() Expr {
	if literal := p.literal(); literal != nil {
		return literal
	}
	t := p.peek(0)
	switch {
	case p.at("("):
		list := p.parenthesized()
		if len(list) == 1 {
			return list[0]
		}
		return &Row{p.since(t.Start), list}
	case p.at("*"):
		return p.star(t.Start, nil)
	case p.accept("?"):
		return &Parameter{Span: t.Span}
	case p.accept(":"):
		name := p.identifier("a parameter's name")
		return &Parameter{p.since(t.Start), name.Text}
	case !t.isName() || p.atMisplacedKeyword():
		p.expected("an expression")
	case t.key == "CASE" && (p.peek(1).key == "WHEN" || !p.endsOperand(1) && !oneOf(p.peek(1).key, "ASC DESC NULLS *")):
		return p.caseExpr()
	case p.accept("CAST", "("), p.accept("TRY_CAST", "("):
		cast := &Cast{Expr: p.expr(), Try: t.key == "TRY_CAST"}
		p.expect("AS")
		cast.Type = p.typeName()
		p.expect(")")
		cast.Span = p.since(t.Start)
		return cast
	case p.at("EXISTS", "(") && p.atEnclosedQuery(2):
		p.next()
		args := p.parenthesized()
		return &Operation{Span: p.since(t.Start), Op: "exists", Args: args}
	case p.peek(1).key == "(":
		return p.call(p.identifier(""))
	}
	name := p.name("")
	if p.accept(".") {
		return p.star(t.Start, name.Parts)
	}
	return name
}

// atEnclosedQuery looks past opening parentheses, to tell EXISTS ((SELECT ...)) from exists((a), x -> ...).
func (p *parser) atEnclosedQuery(n int) bool {
	for n < maxHeight && p.peek(n).key == "(" {
		n++
	}
	return p.atQuery(n)
}

// parenthesized reads a list of expressions, or one subquery.
func (p *parser) parenthesized() []Expr {
	start := p.start()
	p.expect("(")
	var q *Query
	if p.atQuery(0) {
		q = p.query()
	} else {
		inside := p.start()
		list := p.exprs()
		first, ok := list[0].(*Subquery)
		if !ok || len(list) > 1 || !p.continuesQuery() {
			p.expect(")")
			return list
		}
		q = p.finishQuery(&Query{}, inside, first.Query)
	}
	p.expect(")")
	return []Expr{&Subquery{p.since(start), q}}
}

func (p *parser) star(start int, qualifier []Identifier) *Star {
	p.expect("*")
	star := &Star{Qualifier: qualifier}
	if p.at("EXCEPT", "(") && !p.atQuery(2) {
		p.expect("EXCEPT", "(")
		for more := true; more; more = p.accept(",") {
			star.Except = append(star.Except, p.name("a column"))
		}
		p.expect(")")
	}
	star.Span = p.since(start)
	return star
}

func (p *parser) caseExpr() Expr {
	start := p.next().Start
	c := &Case{}
	if !p.at("WHEN") {
		c.Operand = p.expr()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		condition := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, When{condition, p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	c.Span = p.since(start)
	return c
}

// call reads what follows a function's name.
func (p *parser) call(name Identifier) *Call {
	c := &Call{Name: name}
	key := p.last.key
	p.expect("(")
	if !p.specialArguments(c, key) {
		if c.Distinct = p.acceptPrefix("DISTINCT"); !c.Distinct && !p.at("ALL", "(") {
			p.acceptPrefix("ALL")
		}
		c.Args = p.arguments()
		p.nullTreatment(c)
	}
	p.expect(")")
	if p.accept("WITHIN", "GROUP", "(") {
		if c.WithinGroup = p.orderBy(); c.WithinGroup == nil {
			p.expected("ORDER BY")
		}
		p.expect(")")
	}
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		c.Filter = p.expr()
		p.expect(")")
	}
	p.nullTreatment(c)
	if start := p.start(); p.acceptPrefix("OVER") {
		c.Over = p.window(start)
	}
	c.Span = p.since(name.Start)
	return c
}

func (p *parser) nullTreatment(c *Call) {
	if p.at("IGNORE", "NULLS") || p.at("RESPECT", "NULLS") {
		c.Nulls = p.identifier("")
		p.next()
	}
}

// arguments stops before the closing parenthesis.
func (p *parser) arguments() []Expr {
	var args []Expr
	for more := !p.at(")"); more; more = p.accept(",") {
		args = append(args, p.argument())
	}
	return args
}

func (p *parser) argument() Expr {
	start := p.start()
	if p.peek(1).key == "=>" {
		name := p.identifier("an argument's name")
		p.next()
		value := p.expr()
		return &NamedArgument{p.since(start), name, value}
	}
	e := p.expr()
	if !p.accept("->") {
		return e
	}
	parameters := []Expr{e}
	if row, ok := e.(*Row); ok {
		parameters = row.Items
	}
	lambda := &Lambda{}
	for _, parameter := range parameters {
		name, ok := parameter.(*Name)
		if !ok || len(name.Parts) > 1 {
			p.fail(parameter.Place(), "a lambda's parameter must be a plain name")
		}
		lambda.Parameters = append(lambda.Parameters, name.Parts[0])
	}
	lambda.Body = p.expr()
	lambda.Span = p.since(start)
	return lambda
}

// specialArguments reads the arguments of the functions that have a syntax of their own.
func (p *parser) specialArguments(c *Call, key string) bool {
	// then reads one more argument if a comma or the keyword comes first.
	then := func(keyword string) {
		if p.accept(",") || p.accept(keyword) {
			c.Args = append(c.Args, p.expr())
		}
	}
	switch {
	case p.at(")"):
		return false
	case key == "EXTRACT":
		c.Name.Text, c.Args = "date_part", []Expr{p.wordAsString("a field, such as YEAR")}
		p.expect("FROM")
		c.Args = append(c.Args, p.expr())
	case oneOf(key, "TIMESTAMPADD DATEADD DATE_ADD"):
		p.unitArguments(c, "timestampadd")
	case oneOf(key, "TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF"):
		p.unitArguments(c, "timestampdiff")
	case oneOf(key, "SUBSTRING SUBSTR"):
		c.Args = []Expr{p.expr()}
		then("FROM")
		then("FOR")
	case key == "OVERLAY":
		c.Args = []Expr{p.expr()}
		then("PLACING")
		then("FROM")
		then("FOR")
	case key == "POSITION":
		c.Name.Text, c.Args = "locate", []Expr{p.operand(comparisonLevel)}
		then("IN")
		then(",")
	case key == "TRIM":
		p.trimArguments(c)
	case key == "STRUCT":
		p.structArguments(c)
	default:
		return false
	}
	return true
}

func (p *parser) wordAsString(what string) *Literal {
	if p.peek(0).kind == stringToken {
		return p.stringLiteral()
	}
	word := p.identifier(what)
	return &Literal{Span: word.Span, Kind: String, Text: word.Text}
}

// unitArguments takes the first of three arguments for a unit. In datediff(day, b) it is a column.
func (p *parser) unitArguments(c *Call, name string) {
	c.Args = p.exprs()
	if unit, ok := c.Args[0].(*Name); ok && len(unit.Parts) == 1 && len(c.Args) == 3 {
		c.Args[0] = &Literal{Span: unit.Span, Kind: String, Text: unit.Parts[0].Text}
		c.Name.Text = name
	}
}

func (p *parser) trimArguments(c *Call) {
	side := ""
	if !oneOf(p.peek(1).key, closingSymbols) {
		side = p.acceptOne("BOTH LEADING TRAILING")
	}
	switch side {
	case "LEADING":
		c.Name.Text = "ltrim"
	case "TRAILING":
		c.Name.Text = "rtrim"
	}
	if p.acceptPrefix("FROM") {
		c.Args = []Expr{p.expr()}
		return
	}
	c.Args = p.exprs()
	if len(c.Args) == 1 && p.accept("FROM") {
		c.Args = append(c.Args, p.expr())
	}
}

// structArguments reads struct(a, 1 AS b), where an alias makes a NamedArgument.
func (p *parser) structArguments(c *Call) {
	for more := true; more; more = p.accept(",") {
		start, e := p.start(), p.expr()
		if p.accept("AS") {
			name := p.identifier("a name")
			e = &NamedArgument{p.since(start), name, e}
		}
		c.Args = append(c.Args, e)
	}
}
