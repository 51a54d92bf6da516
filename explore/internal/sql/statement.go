package sql

import "strings"

func (p *parser) statement() Statement {
	start := p.start()
	switch t := p.peek(0); {
	case p.accept("EXPLAIN"):
		return p.explain(start)
	case p.acceptOne("DESCRIBE DESC") != "":
		return p.describe(start)
	case p.accept("SHOW"):
		return p.show(start)
	case p.accept("CREATE"):
		return p.createView(start)
	case p.accept("DROP"):
		p.expectView("DROP")
		drop := &DropView{IfExists: p.accept("IF", "EXISTS"), Name: p.name("a view's name")}
		drop.Span = p.since(start)
		return drop
	case p.accept("CALL"):
		call := &CallProcedure{Name: p.name("a procedure's name")}
		p.expect("(")
		call.Args = p.arguments()
		p.expect(")")
		call.Span = p.since(start)
		return call
	case oneOf(t.key, "INSERT UPDATE DELETE MERGE ALTER TRUNCATE COPY OPTIMIZE VACUUM RESTORE"):
		p.fail(t.Span, "%s is not supported: tables are only read", t.key)
	case oneOf(t.key, "SET RESET USE CACHE UNCACHE REFRESH ANALYZE DECLARE"):
		p.fail(t.Span, "%s is not supported", t.key)
	}
	return p.query()
}

func (p *parser) explain(start int) Statement {
	explain := &Explain{Analyze: p.accept("ANALYZE"), Steps: p.accept("STEPS")}
	explain.Cost = !explain.Analyze && !explain.Steps && p.accept("COST")
	if t := p.peek(0); oneOf(t.key, "EXTENDED CODEGEN COST FORMATTED EXPLAIN") {
		p.fail(t.Span, "EXPLAIN %s is not supported", t.key)
	}
	explain.Statement = p.statement()
	explain.Span = p.since(start)
	return explain
}

func (p *parser) describe(start int) Statement {
	describe := &Describe{}
	alone := func() bool { return p.peek(1).kind == endToken || oneOf(p.peek(1).key, "; . )") }
	if !alone() && (p.accept("QUERY") || p.at("(") || !p.at("TABLE") && p.atQuery(0)) {
		describe.Query = p.query()
	} else {
		if !alone() {
			p.accept("TABLE")
		}
		if !alone() && oneOf(p.peek(0).key, "HISTORY DETAIL EXTENDED FORMATTED") {
			describe.Aspect = p.identifier("")
		}
		describe.Table = p.table(p.tableName())
	}
	describe.Span = p.since(start)
	return describe
}

func (p *parser) show(start int) Statement {
	show := &Show{What: p.acceptOne("TABLES VIEWS COLUMNS FUNCTIONS CATALOGS SCHEMAS DATABASES NAMESPACES PARTITIONS TBLPROPERTIES PROCEDURES CREATE")}
	switch show.What {
	case "":
		if t := p.peek(0); oneOf(t.key, "ALL USER SYSTEM TABLE CURRENT") {
			p.fail(t.Span, "SHOW %s is not supported", strings.TrimSpace(t.key+" "+p.peek(1).key))
		}
		p.expected("what to show, such as TABLES")
	case "CREATE":
		if !p.accept("TABLE") {
			p.expect("VIEW")
		}
		show.In = p.name("a view's name")
	case "COLUMNS":
		if !p.accept("FROM") {
			p.expect("IN")
		}
		show.In = p.tableName()
	case "PARTITIONS", "TBLPROPERTIES":
		show.In = p.tableName()
	case "TABLES", "VIEWS", "CATALOGS", "SCHEMAS", "DATABASES", "NAMESPACES":
		if p.acceptOne("IN FROM") != "" {
			show.In = p.name("a name")
		}
	}
	show.Like = p.showPattern(show.What)
	show.Span = p.since(start)
	return show
}

func (p *parser) showPattern(what string) (pattern *Literal) {
	switch t := p.peek(0); {
	case t.key == "PARTITION":
		p.fail(t.Span, "SHOW with PARTITION is not supported; use LIKE")
	case what == "TBLPROPERTIES" && p.accept("("):
		pattern = p.stringLiteral()
		p.expect(")")
	case oneOf(what, "TBLPROPERTIES CREATE"):
	case p.accept("LIKE") || t.kind == stringToken:
		pattern = p.stringLiteral()
	}
	return pattern
}

func (p *parser) createView(start int) Statement {
	view := &CreateView{Replace: p.accept("OR", "REPLACE"), Temporary: p.acceptOne("TEMPORARY TEMP") != ""}
	p.expectView("CREATE")
	view.IfNotExists = p.accept("IF", "NOT", "EXISTS")
	view.Name = p.name("a view's name")
	view.Columns = p.columnList()
	if t := p.peek(0); oneOf(t.key, "COMMENT TBLPROPERTIES WITH") {
		p.fail(t.Span, "%s is not supported in a view's heading", t.key)
	}
	p.expect("AS")
	view.Query = p.query()
	view.Span = p.since(start)
	return view
}

func (p *parser) expectView(verb string) {
	if t := p.peek(0); oneOf(t.key, "TABLE SCHEMA DATABASE FUNCTION INDEX") {
		p.fail(t.Span, "%s %s is not supported: tables are only read", verb, t.key)
	}
	if t := p.peek(0); oneOf(t.key, "GLOBAL MATERIALIZED RECURSIVE") {
		p.fail(t.Span, "a %s view is not supported", t.key)
	}
	p.expect("VIEW")
}
