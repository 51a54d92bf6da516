package sql

// No word is reserved: people have columns called order, end and from. What
// follows a word decides whether it is a keyword.
const (
	// clauseWords start a clause, and byWords do so before BY.
	clauseWords = "FROM WHERE HAVING QUALIFY WINDOW LIMIT OFFSET FETCH UNION INTERSECT EXCEPT MINUS SELECT"
	byWords     = "GROUP ORDER SORT CLUSTER DISTRIBUTE"
	// relationWords may follow a relation.
	relationWords = "JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL ON USING LATERAL TABLESAMPLE PIVOT UNPIVOT"
	// infixWords stand between two operands.
	infixWords     = "AS AND OR IS IN LIKE ILIKE RLIKE REGEXP BETWEEN DIV WHEN THEN ELSE"
	structureWords = clauseWords + " " + byWords + " " + relationWords + " " + infixWords + " NOT END ASC DESC NULLS"
	// closingSymbols cannot start an operand.
	closingSymbols = ", ) ] ; . [ :: = == <> != < <= > >= <=> / % || & | ^ << >> >>>"
)

// endsOperand reports whether the token n places ahead shows that the word
// before it is a whole operand.
func (p *parser) endsOperand(n int) bool {
	const lookahead = 6
	switch t := p.peek(n); {
	case t.kind != wordToken:
		return t.kind == endToken || oneOf(t.key, closingSymbols)
	case oneOf(t.key, byWords):
		return p.peek(n+1).key == "BY"
	case oneOf(t.key, clauseWords) || oneOf(t.key, infixWords):
		return n < lookahead && !p.endsOperand(n+1)
	}
	return false
}

// acceptPrefix takes a keyword that stands before an operand, unless it is the operand.
func (p *parser) acceptPrefix(key string) bool {
	return p.at(key) && !p.endsOperand(1) && p.accept(key)
}

// atMisplacedKeyword reports whether an operand is missing before a keyword,
// as in "SELECT a, FROM t".
func (p *parser) atMisplacedKeyword() bool {
	t, after := p.peek(0), p.peek(1)
	if oneOf(t.key, byWords) {
		return after.key == "BY"
	}
	if !oneOf(t.key, "FROM WHERE HAVING SELECT UNION AND OR WHEN THEN ELSE AS LIMIT") {
		return false
	}
	switch after.kind {
	case endToken:
		return false
	case symbolToken:
		return after.key == "("
	case wordToken:
		return !oneOf(after.key, structureWords) && !oneOf(after.key, "ROWS RANGE FOR ESCAPE WITH")
	}
	return true
}

// atQuery reports whether a query starts n tokens ahead.
func (p *parser) atQuery(n int) bool {
	switch after := p.peek(n + 1); p.peek(n).key {
	case "SELECT":
		return !oneOf(after.key, closingSymbols)
	case "WITH", "TABLE":
		return after.isName() && !p.endsOperand(n+1)
	case "VALUES":
		return after.key == "(" || after.kind == numberToken || after.kind == stringToken
	}
	return false
}

// alias reads an alias, if there is one. Without AS it cannot be one of the stop words.
func (p *parser) alias(stop string) Identifier {
	if p.accept("AS") {
		if p.peek(0).key == "FROM" && p.atMisplacedKeyword() {
			p.expected("a name")
		}
		return p.identifier("a name")
	}
	t := p.peek(0)
	if !t.isName() || oneOf(t.key, byWords) && p.peek(1).key == "BY" ||
		oneOf(t.key, stop) && p.peek(1).key != "," {
		return Identifier{}
	}
	p.bareAlias = t
	return p.identifier("a name")
}
