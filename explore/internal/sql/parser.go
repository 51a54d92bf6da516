package sql

import (
	"fmt"
	"strings"
)

// Every later stage walks the tree recursively, and a browser's stack is small.
// A link in a chain such as a + b + c adds one to the tree's height; a level of
// nesting adds nestingCost.
const (
	maxHeight   = 1000
	nestingCost = 4
	// maxTerms bounds a chain of AND or OR, which is flat.
	maxTerms = 10_000
	// maxLength bounds the tree's memory, which can be forty times the text's.
	maxLength = 8 << 20
)

// parser descends recursively and reports a fault by panicking with an *Error.
type parser struct {
	lexer lexer
	// ahead holds the current token and any that were peeked at.
	ahead []token
	last  token
	// tried lists the keywords that would have fitted the current token.
	tried []string
	// bareAlias is the latest alias without AS, which may be a mistyped keyword.
	bareAlias token
	// depth is that of the node being parsed, and deepest that of its lowest leaf so far.
	depth, deepest int
}

// read runs a parser over text, and returns its fault as an *Error.
func read(text string, work func(*parser)) (err error) {
	defer func() {
		if r := recover(); r != nil {
			fault, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			err = fault
		}
	}()
	p := &parser{lexer: lexer{source: text}}
	if len(text) > maxLength {
		p.fail(Span{}, "the SQL is longer than %d MiB; put long lists of values in a file, and join it", maxLength>>20)
	}
	work(p)
	if p.peek(0).kind != endToken {
		p.expected("nothing more")
	}
	return nil
}

// Parse parses one statement. Its error is an *Error.
func Parse(text string) (Statement, error) {
	var statement Statement
	err := read(text, func(p *parser) {
		statement = p.statement()
		for p.accept(";") {
		}
		if t := p.peek(0); t.kind != endToken && p.last.key == ";" {
			p.fail(t.Span, "only one statement can run at a time")
		} else if t.kind != endToken {
			p.expected("the end of the statement")
		}
	})
	if err != nil {
		return nil, err
	}
	return statement, nil
}

func (p *parser) peek(n int) token {
	for len(p.ahead) <= n {
		p.ahead = append(p.ahead, p.lexer.scan())
	}
	return p.ahead[n]
}

func (p *parser) next() token {
	p.last = p.peek(0)
	p.ahead = p.ahead[:copy(p.ahead, p.ahead[1:])]
	p.tried = p.tried[:0]
	return p.last
}

func (p *parser) start() int           { return p.peek(0).Start }
func (p *parser) since(start int) Span { return Span{start, p.last.End} }

// at reports whether the next tokens are the given keywords or symbols.
func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			if i == 0 && len(key) > 2 {
				p.tried = append(p.tried, key)
			}
			return false
		}
	}
	return true
}

func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	for range keys {
		p.next()
	}
	return true
}

// acceptOne takes a token if it is in the list, and returns its key or "".
func (p *parser) acceptOne(list string) string {
	for key := range strings.SplitSeq(list, " ") {
		if p.accept(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if p.accept(key) {
			continue
		}
		if key[0] < 'A' || key[0] > 'Z' {
			key = `"` + key + `"`
		}
		p.expected(key)
	}
}

func (p *parser) fail(at Span, format string, args ...any) {
	panic(ErrorAt(p.lexer.source, at, fmt.Sprintf(format, args...)))
}

func (p *parser) expected(what string) {
	t := p.peek(0)
	if alias := p.bareAlias; alias.kind == wordToken && alias.Span == p.last.Span {
		const clauses = "FROM WHERE GROUP ORDER HAVING LIMIT OFFSET JOIN UNION QUALIFY BETWEEN LIKE"
		if hint := DidYouMean(alias.text, strings.Fields(clauses)); hint != "" && !oneOf(alias.key, clauses) {
			p.fail(alias.Span, "unexpected %q%s", alias.text, hint)
		}
	}
	if t.kind == endToken {
		p.fail(Span{p.last.End, p.last.End}, "expected %s, but the statement ends here", what)
	}
	hint := ""
	if t.kind == wordToken && !oneOf(t.key, structureWords) {
		hint = DidYouMean(t.text, p.tried)
	}
	p.fail(t.Span, "expected %s, found %.40q%s", what, p.lexer.source[t.Start:t.End], hint)
}

// descend starts a nested node. Its result goes to ascend.
func (p *parser) descend() int {
	outer := p.deepest
	p.depth += nestingCost
	p.deepest = p.depth
	p.grow(0)
	return outer
}

func (p *parser) ascend(outer int) {
	p.depth -= nestingCost
	p.deepest = max(p.deepest, outer)
}

// grow notes that what was parsed since descend moves down under a new node.
func (p *parser) grow(levels int) {
	if p.deepest += levels; p.deepest > maxHeight {
		p.fail(p.peek(0).Span, "the statement is nested too deeply, or chains too many operators")
	}
}

func (t token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

func (p *parser) identifier(what string) Identifier {
	if !p.peek(0).isName() {
		p.expected(what)
	}
	t := p.next()
	id := Identifier{Span: t.Span, Text: t.text}
	if t.kind == quotedToken {
		id.Quote = p.lexer.source[t.Start]
	}
	return id
}

// identifiers reads names with commas between them.
func (p *parser) identifiers() []Identifier {
	list := []Identifier{p.identifier("a name")}
	for p.accept(",") {
		list = append(list, p.identifier("a name"))
	}
	return list
}

// columnList reads names in parentheses, if a parenthesis follows.
func (p *parser) columnList() []Identifier {
	if !p.accept("(") {
		return nil
	}
	list := p.identifiers()
	p.expect(")")
	return list
}

// name reads a dotted name, and stops before ".*".
func (p *parser) name(what string) *Name {
	start := p.start()
	parts := []Identifier{p.identifier(what)}
	for !p.at(".", "*") && p.accept(".") {
		p.grow(1)
		parts = append(parts, p.identifier("a name"))
	}
	return &Name{p.since(start), parts}
}
