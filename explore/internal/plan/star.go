package plan

import (
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

func (s *selection) addStar(star *sql.Star) {
	table := s.input
	if len(star.Qualifier) > 0 {
		table = s.tableCalled(s.input, star.Qualifier)
	}
	var names *nameIndex
	var at func(int) *expr.Expr
	if q := star.Qualifier; table != nil {
		names, at = table.names(), table.column
	} else {
		parent := s.lookUp(s.input, q)
		if parent == nil {
			s.noColumn(s.input, q, s.input.tableNames())
		} else if parent.Type.Kind != vector.Struct {
			s.fail(star, ".* needs a table or a struct, but %s is %s", dottedName(q), parent.Type)
		} else {
			names, at = indexNames(namesOf(parent.Type.Fields)), func(i int) *expr.Expr { return expr.Member(parent, i) }
		}
	}
	left, members := make([]bool, len(names.names)), map[int][][]sql.Identifier{}
	for _, except := range star.Except {
		var i int
		parts := except.Parts
		if table != nil && table.tables == nil {
			parts = table.unqualified(parts)
		}
		if owner, rest := s.qualifier(table, parts); owner != nil && s.resolve(owner.names(), rest[0]) >= 0 {
			parts, i = rest, slices.Index(table.places, owner.column(s.resolve(owner.names(), rest[0])).Column)
		} else {
			i = s.resolve(names, parts[0])
		}
		switch {
		case i < 0:
			s.fail(except, "no column %q to leave out%s", parts[0].Text, sql.DidYouMean(parts[0].Text, names.names))
		case len(parts) > 1:
			members[i] = append(members[i], parts[1:])
		default:
			left[i] = true
		}
	}
	if star.Except != nil && !slices.Contains(left, false) {
		s.fail(star, "EXCEPT leaves no column")
	}
	for i, name := range names.names {
		if !left[i] {
			s.addOutput(name, star, s.spend(star, s.without(at(i), members[i])))
		}
	}
}

// without returns a struct less the members that some paths lead to.
func (p *planner) without(e *expr.Expr, paths [][]sql.Identifier) *expr.Expr {
	if len(paths) == 0 {
		return e
	}
	at := paths[0][0]
	if e.Type.Kind != vector.Struct {
		p.fail(at, "no member %q to leave out: %s is %s, not a struct", at.Text, e, e.Type)
	}
	below := make([][][]sql.Identifier, len(e.Type.Fields))
	for _, path := range paths {
		_, i, _ := p.member(expr.Column(0, e.String(), e.Type), path[0]).AsMember()
		below[i] = append(below[i], path[1:])
	}
	var members []*expr.Expr
	for i, field := range e.Type.Fields {
		if !slices.ContainsFunc(below[i], func(path []sql.Identifier) bool { return len(path) == 0 }) {
			members = append(members, expr.Literal(vector.StringOf(field.Name)), p.without(expr.Member(e, i), below[i]))
		}
	}
	if members == nil {
		p.fail(at, "EXCEPT leaves %s no member", e)
	}
	return p.onlyIf(at, p.call(at, "isnotnull", e), p.call(at, "named_struct", members...))
}
