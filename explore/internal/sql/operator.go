package sql

import "strings"

// Levels of precedence, loosest first, as in Spark's grammar.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	predicateLevel
	comparisonLevel
	bitOrLevel
	bitXorLevel
	bitAndLevel
	shiftLevel
	sumLevel
	productLevel
	signLevel
)

// infixLevel is the precedence of the operator at hand, or 0 if there is none.
func (p *parser) infixLevel() int {
	switch p.peek(0).key {
	case "OR":
		return orLevel
	case "AND":
		return andLevel
	case "NOT", "IS", "IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP":
		return predicateLevel
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>":
		return comparisonLevel
	case "|":
		return bitOrLevel
	case "^":
		return bitXorLevel
	case "&":
		return bitAndLevel
	case "<<", ">>", ">>>":
		return shiftLevel
	case "+", "-", "||":
		return sumLevel
	case "*", "/", "%", "DIV":
		return productLevel
	}
	return 0
}

func (p *parser) expr() Expr { return p.operand(orLevel) }

func (p *parser) exprs() []Expr {
	list := []Expr{p.expr()}
	for p.accept(",") {
		list = append(list, p.expr())
	}
	return list
}

// operand reads an expression whose operators bind at least as tightly as level.
func (p *parser) operand(level int) Expr {
	defer p.ascend(p.descend())
	start := p.start()
	left := p.prefixed()
	for {
		found := p.infixLevel()
		if found < level {
			return left
		}
		p.grow(1)
		var operation *Operation
		switch found {
		case orLevel, andLevel:
			operation = p.logicalChain(left, found)
		case predicateLevel:
			operation = p.predicate(left)
		default:
			operation = p.binary(left, found)
		}
		operation.Span = p.since(start)
		left = operation
	}
}

func (p *parser) logicalChain(first Expr, level int) *Operation {
	key := p.peek(0).key
	chain := &Operation{Op: strings.ToLower(key), Args: []Expr{first}}
	for p.accept(key) {
		if len(chain.Args) == maxTerms {
			p.fail(p.last.Span, "more than %d conditions are joined by %s; use IN for a long list of values", maxTerms, key)
		}
		chain.Args = append(chain.Args, p.operand(level+1))
	}
	return chain
}

func (p *parser) binary(left Expr, level int) *Operation {
	op := strings.ToLower(p.next().key)
	switch op {
	case "==":
		op = "="
	case "!=":
		op = "<>"
	}
	if t := p.peek(0); level == comparisonLevel && oneOf(t.key, "ANY SOME ALL") && p.peek(1).key == "(" && p.atQuery(2) {
		p.fail(t.Span, "comparing with %s of a subquery is not supported; use IN or EXISTS", t.key)
	}
	return &Operation{Op: op, Args: []Expr{left, p.operand(level + 1)}}
}

func (p *parser) predicate(left Expr) *Operation {
	o := &Operation{Args: []Expr{left}}
	if p.accept("IS") {
		o.Negated = p.accept("NOT")
		if p.accept("DISTINCT") {
			p.expect("FROM")
			o.Op, o.Negated, o.Args = "<=>", !o.Negated, append(o.Args, p.operand(comparisonLevel))
			return o
		}
		what := p.acceptOne("NULL TRUE FALSE UNKNOWN")
		if what == "" {
			p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
		}
		o.Op = "is" + strings.ToLower(what)
		return o
	}
	o.Negated = p.accept("NOT")
	switch o.Op = strings.ToLower(p.acceptOne("IN BETWEEN LIKE ILIKE RLIKE REGEXP")); o.Op {
	case "":
		p.expected("IN, BETWEEN or LIKE")
	case "between":
		o.Args = append(o.Args, p.operand(comparisonLevel))
		p.expect("AND")
		o.Args = append(o.Args, p.operand(comparisonLevel))
	case "in":
		o.Args = append(o.Args, p.parenthesized()...)
	default:
		p.pattern(o)
	}
	return o
}

func (p *parser) pattern(o *Operation) {
	if o.Op == "regexp" {
		o.Op = "rlike"
	}
	if oneOf(p.peek(0).key, "ANY SOME ALL") && p.peek(1).key == "(" {
		if p.next().key == "ALL" {
			o.Op += " all"
		} else {
			o.Op += " any"
		}
		o.Args = append(o.Args, p.parenthesized()...)
		return
	}
	o.Args = append(o.Args, p.operand(comparisonLevel))
	if o.Op != "rlike" && p.accept("ESCAPE") {
		o.Args = append(o.Args, p.stringLiteral())
	}
}

func (p *parser) prefixed() Expr {
	start := p.start()
	op, level := "", signLevel
	switch {
	case p.acceptPrefix("NOT"), p.accept("!"):
		op, level = "not", notLevel
	case p.at("-") && p.peek(1).kind == numberToken:
		// The sign belongs to the literal, or -2147483648 would be a bigint.
		p.next()
		number := p.numberLiteral()
		number.Start, number.Text = start, "-"+number.Text
		return p.postfixed(start, number)
	case p.accept("-"):
		op = "negative"
	case p.accept("+"):
		op = "positive"
	case p.accept("~"):
		op = "~"
	default:
		return p.postfixed(start, p.primary())
	}
	operand := p.operand(level)
	return &Operation{Span: p.since(start), Op: op, Args: []Expr{operand}}
}

func (p *parser) postfixed(start int, e Expr) Expr {
	for {
		switch t := p.peek(0); {
		case p.accept("["):
			key := p.expr()
			p.expect("]")
			e = &Operation{Span: p.since(start), Op: "subscript", Args: []Expr{e, key}}
		case p.accept("."):
			name := p.identifier("a member's name")
			e = &Member{p.since(start), e, name}
		case p.accept("::"):
			to := p.typeName()
			e = &Cast{Span: p.since(start), Expr: e, Type: to}
		case t.Start == p.last.End && p.accept(":"):
			steps := p.variantSteps()
			e = &VariantPath{p.since(start), e, steps}
		case t.key == "COLLATE" && p.peek(1).isName() && !p.endsOperand(1):
			p.fail(t.Span, "COLLATE is not supported")
		case p.at("AT", "TIME", "ZONE"):
			p.fail(t.Span, "AT TIME ZONE is not supported")
		default:
			return e
		}
		p.grow(1)
	}
}

func (p *parser) variantSteps() []*Literal {
	var steps []*Literal
	for {
		switch {
		case p.accept("["):
			if p.peek(0).kind == numberToken {
				steps = append(steps, p.numberLiteral())
			} else {
				steps = append(steps, p.stringLiteral())
			}
			p.expect("]")
		case len(steps) == 0 || p.accept("."):
			name := p.identifier("a member's name")
			steps = append(steps, &Literal{Span: name.Span, Kind: String, Text: name.Text})
		default:
			return steps
		}
	}
}
