package sql

func (p *parser) from() Relation {
	left := p.joins(p.relation())
	for p.accept(",") {
		p.grow(1)
		join := &Join{Span: p.last.Span, Kind: "CROSS", Left: left}
		join.Right = p.joins(p.relation())
		left = join
	}
	return left
}

func (p *parser) joins(left Relation) Relation {
	for {
		if t := p.peek(0); oneOf(t.key, "PIVOT UNPIVOT") {
			p.fail(t.Span, "%s is not supported", t.key)
		}
		if p.at("LATERAL", "VIEW") {
			p.grow(1)
			left = p.lateralView(left)
			continue
		}
		join := p.joinKeywords()
		if join == nil {
			return left
		}
		p.grow(1)
		join.Left, join.Right = left, p.relation()
		if p.accept("ON") {
			join.On = p.expr()
		} else if p.accept("USING") {
			if join.Using = p.columnList(); join.Using == nil {
				p.expect("(")
			}
		}
		left = join
	}
}

// joinKeywords returns nil if no join follows.
func (p *parser) joinKeywords() *Join {
	start := p.start()
	join := &Join{Natural: p.accept("NATURAL"), Kind: p.acceptOne("INNER CROSS LEFT RIGHT FULL SEMI ANTI")}
	switch {
	case join.Kind == "" && !join.Natural && !p.at("JOIN"):
		return nil
	case join.Kind == "":
		join.Kind = "INNER"
	case join.Kind == "LEFT" && (p.at("SEMI") || p.at("ANTI")):
		join.Kind = p.next().key
	case oneOf(join.Kind, "LEFT RIGHT FULL"):
		p.accept("OUTER")
	}
	p.expect("JOIN")
	join.Span = p.since(start)
	return join
}

func (p *parser) lateralView(left Relation) Relation {
	start := p.start()
	p.expect("LATERAL", "VIEW")
	join := &Join{Span: p.since(start), Kind: "CROSS", Left: left}
	if p.accept("OUTER") {
		join.Kind = "LEFT"
	}
	generator := &Aliased{Relation: p.call(p.identifier("a function"))}
	if !p.at("AS") {
		generator.Alias.Name = p.identifier("a name for the view")
	}
	if p.accept("AS") {
		generator.Alias.Columns = p.identifiers()
	}
	generator.Span = p.since(start)
	join.Right = &Lateral{generator.Span, generator}
	return join
}

func (p *parser) relation() Relation {
	defer p.ascend(p.descend())
	start := p.start()
	if p.acceptPrefix("LATERAL") {
		return &Lateral{Span{start, start + len("LATERAL")}, p.relation()}
	}
	relation := p.sample(p.relationPrimary())
	if alias := p.relationAlias(); alias.Name.Given() {
		relation = p.sample(&Aliased{p.since(start), relation, alias})
	}
	return relation
}

func (p *parser) relationAlias() Alias {
	alias := Alias{Name: p.alias(clauseWords + " " + relationWords + " " + byWords)}
	if alias.Name.Given() {
		alias.Columns = p.columnList()
	}
	return alias
}

func (p *parser) relationPrimary() Relation {
	if p.at("VALUES") && !p.endsOperand(1) {
		return p.values()
	}
	if !p.accept("(") {
		name := p.tableName()
		if len(name.Parts) == 1 && p.at("(") {
			return p.call(name.Parts[0])
		}
		return p.table(name)
	}
	start := p.start()
	var inner Relation
	if p.atQuery(0) || p.at("VALUES") {
		inner = p.query()
	} else if oneOf(p.peek(0).key, "DESCRIBE DESC") && !oneOf(p.peek(1).key, ") . AS") {
		p.next()
		inner = p.describe(start)
	} else if oneOf(p.peek(0).key, "SHOW CALL") && p.peek(1).isName() && !oneOf(p.peek(1).key, "AS "+relationWords) {
		inner = p.statement()
	} else {
		inner = p.joins(p.relation())
		if q, ok := inner.(*Query); ok && p.continuesQuery() {
			inner = p.finishQuery(&Query{}, start, q)
		}
	}
	p.expect(")")
	return inner
}

func (p *parser) tableName() *Name {
	if t := p.peek(0); t.kind == stringToken {
		p.fail(t.Span, "expected a table's name, found a string; quote a name with backticks")
	} else if t.kind == wordToken && p.atMisplacedKeyword() {
		p.expected("a table's name")
	}
	return p.name("a table's name")
}

// table reads the time travel or CHANGES that may follow a table's name.
func (p *parser) table(name *Name) *Table {
	table := &Table{Name: name}
	start := p.start()
	if p.at("FOR") && oneOf(p.peek(1).key, "VERSION SYSTEM_VERSION TIMESTAMP SYSTEM_TIME") {
		p.next()
	}
	if p.peek(1).key == "AS" && oneOf(p.peek(0).key, "VERSION SYSTEM_VERSION TIMESTAMP SYSTEM_TIME") {
		table.AsOf = p.version("AS", "OF")
	} else if p.accept("CHANGES", "FROM") {
		table.Changes = p.changes(start)
	}
	table.Span = p.since(name.Start)
	return table
}

func (p *parser) version(link ...string) *Version {
	start := p.start()
	v := &Version{Timestamp: p.acceptOne("TIMESTAMP SYSTEM_TIME") != ""}
	if !v.Timestamp && p.acceptOne("VERSION SYSTEM_VERSION") == "" {
		p.expected("VERSION or TIMESTAMP")
	}
	p.expect(link...)
	v.Value = p.operand(bitOrLevel)
	v.Span = p.since(start)
	return v
}

func (p *parser) changes(start int) *Changes {
	bound := func() *Version {
		v := p.version()
		v.Exclusive = p.acceptOne("INCLUSIVE EXCLUSIVE") == "EXCLUSIVE"
		return v
	}
	changes := &Changes{From: bound()}
	if p.accept("TO") {
		changes.To = bound()
	}
	if p.accept("WITH", "(") {
		for more := true; more; more = p.accept(",") {
			option := &NamedArgument{Name: p.identifier("an option's name")}
			p.expect("=")
			option.Value = p.expr()
			option.Span = p.since(option.Name.Start)
			changes.Options = append(changes.Options, option)
		}
		p.expect(")")
	}
	changes.Span = p.since(start)
	return changes
}

// sample reads a TABLESAMPLE clause, if there is one.
func (p *parser) sample(relation Relation) Relation {
	start := p.start()
	if !p.accept("TABLESAMPLE") {
		return relation
	}
	p.expect("(")
	if t := p.peek(0); t.key == "BUCKET" {
		p.fail(t.Span, "TABLESAMPLE by BUCKET is not supported")
	}
	sample := &Sample{Relation: relation, Amount: p.expr(), Percent: p.accept("PERCENT")}
	if !sample.Percent && !p.accept("ROWS") {
		p.expected("PERCENT or ROWS")
	}
	p.expect(")")
	if p.accept("REPEATABLE", "(") {
		sample.Seed = p.expr()
		p.expect(")")
	}
	sample.Span = p.since(start)
	return sample
}
