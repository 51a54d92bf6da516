package sql

import (
	"strings"
)

// Write is a statement that changes a table, which only a cluster can run. The grammar of such statements varies with
// the cluster's extensions, so only their heads and the queries inside them are parsed. The rest is taken token by token.
type Write struct {
	Span
	Verb string
	// Target is the table, or the procedure of a CALL.
	Target *Name
	// Parts has the queries, tables, names, parameters and calls (without arguments) in the rest.
	Parts []Node
}

// ParseWrite returns nil and no error if the text does not start as a Write.
func ParseWrite(text string) (*Write, error) {
	w := &Write{}
	err := read(text, func(p *parser) {
		start := p.start()
		if p.accept("WITH") {
			p.accept("RECURSIVE")
			common := &Query{}
			for more := true; more; more = p.accept(",") {
				common.With = append(common.With, p.commonTable())
			}
			w.Parts = append(w.Parts, common)
		}
		if w.Verb = p.writeVerb(); w.Verb == "" {
			return
		}
		w.Target = p.name("a table's name")
		p.writeBody(w)
		w.Span = p.since(start)
		for p.accept(";") {
		}
		if t := p.peek(0); t.kind != endToken {
			p.fail(t.Span, "a statement that changes a table must stand alone")
		}
	})
	if w.Verb == "" {
		return nil, nil
	}
	return w, err
}

// writeVerb reads up to the target.
func (p *parser) writeVerb() string {
	switch {
	case p.accept("INSERT"):
		verb := "INSERT"
		if p.acceptOne("INTO OVERWRITE") == "OVERWRITE" {
			verb = "INSERT OVERWRITE"
		}
		if p.at("DIRECTORY") || p.at("LOCAL", "DIRECTORY") {
			return ""
		}
		p.accept("TABLE")
		return verb
	case p.accept("UPDATE"):
		return "UPDATE"
	case p.accept("DELETE", "FROM"):
		return "DELETE"
	case p.accept("MERGE", "INTO"), p.accept("MERGE", "WITH", "SCHEMA", "EVOLUTION", "INTO"):
		return "MERGE"
	case p.accept("ALTER", "TABLE"):
		return "ALTER TABLE"
	case p.accept("CREATE", "TABLE"):
		p.accept("IF", "NOT", "EXISTS")
		return "CREATE TABLE"
	case p.accept("CREATE", "OR", "REPLACE", "TABLE"), p.accept("REPLACE", "TABLE"):
		return "REPLACE TABLE"
	case p.accept("CALL"):
		return "CALL"
	}
	return ""
}

func (p *parser) writeBody(w *Write) {
	sourceAhead, depth := w.Verb == "MERGE", 0
	for t := p.peek(0); t.kind != endToken && t.key != ";"; t = p.peek(0) {
		switch {
		case t.key != "VALUES" && p.atQuery(0):
			w.Parts = append(w.Parts, p.query())
		case sourceAhead && p.accept("USING"):
			w.Parts, sourceAhead = append(w.Parts, p.relation()), false
		case strings.HasSuffix(w.Verb, "TABLE") && (p.last.End == w.Target.End && p.accept("LIKE") || p.acceptPrefix("CLONE")):
			w.Parts = append(w.Parts, p.table(p.tableName()))
		case t.key == "FROM" && (p.last.key == "(" || depth == 0 && p.last.key != "DISTINCT"):
			// Its table would go unchecked. Any other FROM is that of a function such as EXTRACT.
			p.fail(t.Span, "start the query with SELECT")
		case t.key == ":" && p.peek(1).isName() && (p.last.End < t.Start || !p.last.isName()):
			w.Parts = append(w.Parts, p.primary())
		case t.isName():
			name := p.name("")
			if w.Parts = append(w.Parts, name); p.at("(") {
				w.Parts = append(w.Parts, &Call{Span: name.Span, Name: name.Parts[len(name.Parts)-1]})
			}
		case p.accept("("):
			depth++
		case p.accept(")"):
			depth--
		default:
			p.next()
		}
	}
}

// CommonNames lists what WITH defines anywhere in some nodes.
func CommonNames(nodes []Node) (names []string) {
	for _, node := range nodes {
		Walk(node, func(node Node) bool {
			if q, ok := node.(*Query); ok {
				for _, common := range q.With {
					names = append(names, strings.ToLower(common.Alias.Name.Text))
				}
			}
			return true
		})
	}
	return names
}
