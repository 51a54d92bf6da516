package sql

import "strings"

// Split checks the syntax of statements with semicolons between them, and returns their places.
func Split(script string) (statements []Span, err error) {
	err = read(script, func(p *parser) {
		for statements == nil || p.peek(0).kind != endToken {
			start := p.start()
			p.statement()
			statements = append(statements, p.since(start))
			if p.peek(0).kind != endToken && !p.at(";") {
				p.expected("the end of the statement")
			}
			for p.accept(";") {
			}
		}
	})
	return statements, err
}

// ParseQuery parses a query that will stand below others of some height, as a view's does. It returns the height of all.
func ParseQuery(text string, above int) (query *Query, height int, err error) {
	err = read(text, func(p *parser) {
		p.depth = above
		query = p.query()
		height = p.deepest
	})
	return query, height, err
}

// ParseType parses a type's name.
func ParseType(text string) (t *Type, err error) {
	err = read(text, func(p *parser) { t = p.typeName() })
	return t, err
}

// ParseExpr parses one expression.
func ParseExpr(text string) (e Expr, err error) {
	err = read(text, func(p *parser) { e = p.expr() })
	return e, err
}

// ParseTable parses a table's name, any version of it, and any columns in parentheses.
func ParseTable(text string) (table *Table, columns []Identifier, err error) {
	err = read(text, func(p *parser) {
		table = p.table(p.name("a table's name"))
		columns = p.columnList()
	})
	return table, columns, err
}

// RequoteStrings makes a string literal of each word in double quotes that isString takes for one.
func RequoteStrings(text string, isString func(string) bool) (requoted string, err error) {
	copied := 0
	err = read(text, func(p *parser) {
		for p.peek(0).kind != endToken {
			before, t := p.last, p.next()
			if text[t.Start] == '"' && before.key != "." && isString(t.text) {
				requoted += text[copied:t.Start] + "'" + strings.ReplaceAll(t.text, "'", "''") + "'"
				copied = t.End
			}
		}
	})
	return requoted + text[copied:], err
}
