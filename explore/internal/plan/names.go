package plan

import (
	"fmt"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// nameIndex finds names without regard to case, unless two differ only by it.
type nameIndex struct {
	names  []string
	folded map[string][]int
}

func indexNames(names []string) *nameIndex {
	index := &nameIndex{folded: make(map[string][]int, len(names))}
	for _, name := range names {
		index.add(name)
	}
	return index
}

func (x *nameIndex) add(name string) {
	key := strings.ToLower(name)
	x.folded[key] = append(x.folded[key], len(x.names))
	x.names = append(x.names, name)
}

func (x *nameIndex) alike(name string) []int { return x.folded[strings.ToLower(name)] }

// find returns the places of the name as spelled, or else of all its other spellings.
func (x *nameIndex) find(name string) []int {
	var exact []int
	alike := x.alike(name)
	for _, i := range alike {
		if x.names[i] == name {
			exact = append(exact, i)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

// resolve returns the one place of a name, or -1 if it has none.
func (p *planner) resolve(x *nameIndex, name sql.Identifier) int {
	found := x.find(name.Text)
	if len(found) == 0 {
		return -1
	}
	if len(found) > 1 {
		p.ambiguous(name, x.names[found[0]], x.names[found[1]])
	}
	return found[0]
}

func (p *planner) ambiguous(name sql.Identifier, one, other string) {
	if one == other {
		p.fail(name, "%q is ambiguous: two columns have that name", name.Text)
	}
	p.fail(name, "%q is ambiguous: write %q or %q", name.Text, one, other)
}

func namesOf(fields []vector.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// relation is a logical node with the names that SQL knows it by.
type relation struct {
	node   node
	name   string // empty for a subquery without an alias
	fields []vector.Field
	index  *nameIndex
	// metadata, if set, is one more column, which only its name selects.
	metadata *vector.Field

	// A join has tables, which its qualified names lead to. Its node has more columns than it has fields.
	tables  []*relation
	places  []int // of each field
	columns int
	// offset is where the columns of one of those tables start.
	offset int
}

// width is the number of the node's columns.
func (r *relation) width() int {
	if r.tables != nil {
		return r.columns
	}
	if r.metadata != nil {
		return len(r.fields) + 1
	}
	return len(r.fields)
}

func (r *relation) isMetadata(name sql.Identifier) bool {
	return r.metadata != nil && strings.EqualFold(name.Text, r.metadata.Name)
}

func (r *relation) names() *nameIndex {
	if r.index == nil {
		r.index = indexNames(namesOf(r.fields))
	}
	return r.index
}

func (r *relation) column(i int) *expr.Expr {
	place := r.offset + i
	if r.tables != nil {
		place = r.places[i]
	}
	return expr.Column(place, r.fields[i].Name, r.fields[i].Type)
}

func (r *relation) tableNames() []string {
	if r.tables == nil {
		return []string{r.name}
	}
	return mapped(r.tables, func(table *relation) string { return table.name })
}

// goesBy reports whether a dotted name is the relation's or, for a catalog's table, the end of it, as orders or default.orders.
func (r *relation) goesBy(parts []sql.Identifier) bool {
	return r.name != "" && strings.HasSuffix("."+strings.ToLower(r.name), "."+strings.ToLower(dottedName(parts)))
}

func (r *relation) isCalled(name sql.Identifier) bool {
	return r.name != "" && strings.EqualFold(r.name, name.Text)
}

// unqualified drops the relation's name from the start of a dotted name. As in
// Spark, t.x is column x of table t rather than member x of column t, if both exist.
func (r *relation) unqualified(parts []sql.Identifier) []sql.Identifier {
	if len(parts) > 1 && r.isCalled(parts[0]) &&
		(r.names().alike(parts[1].Text) != nil || r.isMetadata(parts[1]) || r.names().alike(parts[0].Text) == nil) {
		return parts[1:]
	}
	for n := 1; n < len(parts) && r.names().alike(parts[0].Text) == nil; n++ {
		if r.goesBy(parts[:n]) {
			return parts[n:]
		}
	}
	return parts
}

// lookUp binds a dotted name, or returns nil if it starts with no column of r.
func (p *planner) lookUp(r *relation, parts []sql.Identifier) *expr.Expr {
	if owner, rest := p.qualifier(r, parts); owner != nil {
		r, parts = owner, rest
	} else {
		parts = r.unqualified(parts)
		p.checkOwner(r, parts[0])
	}
	if i := p.resolve(r.names(), parts[0]); i >= 0 {
		return p.memberPath(r.column(i), parts[1:])
	}
	if !r.isMetadata(parts[0]) {
		return nil
	}
	if len(parts) > 1 && indexFold([]string{scan.RowID, scan.RowVersion}, parts[1].Text) >= 0 && vector.FieldIndex(r.metadata.Type.Fields, scan.RowID) < 0 {
		p.fail(parts[1], "%s has no %s: it does not track its rows", r.name, parts[1].Text)
	}
	return p.memberPath(expr.Column(r.offset+len(r.fields), r.metadata.Name, r.metadata.Type), parts[1:])
}

// noColumn reports a name that lookUp did not find. Aliases are other names that would have done.
func (p *planner) noColumn(r *relation, parts []sql.Identifier, aliases []string) {
	if owner, rest := p.qualifier(r, parts); owner != nil {
		r, parts = owner, rest
	} else {
		parts = r.unqualified(parts)
	}
	name, place := parts[0], ""
	if r.name != "" {
		place = " in " + r.name
	}
	if name.Text == metadataColumn && r.tables != nil {
		p.fail(name, "in a join, write %s after the name of its table", metadataColumn)
	} else if name.Text == metadataColumn {
		p.fail(name, "only a table has %s; select it where the table is read", metadataColumn)
	}
	candidates := append(namesOf(r.fields), aliases...)
	if len(parts) > 1 {
		if dotted := dottedName(parts); r.names().alike(dotted) != nil {
			p.fail(name, "no column %q%s; did you mean `%s`?", name.Text, place, dotted)
		}
		p.fail(name, "no table or column %q here%s", name.Text, sql.DidYouMean(name.Text, append(candidates, r.tableNames()...)))
	}
	hint := sql.DidYouMean(name.Text, candidates)
	if hint == "" && name.Quote == '"' {
		hint = fmt.Sprintf("; for a string, write '%s'", name.Text)
	}
	p.fail(name, "no column %q%s%s", name.Text, place, hint)
}

func textsOf(parts []sql.Identifier) []string {
	return mapped(parts, func(part sql.Identifier) string { return part.Text })
}

func dottedName(parts []sql.Identifier) string { return strings.Join(textsOf(parts), ".") }

func (p *planner) memberPath(e *expr.Expr, names []sql.Identifier) *expr.Expr {
	for _, name := range names {
		e = p.member(e, name)
	}
	return e
}

// member binds e.name for a struct, an array of structs or a map.
func (p *planner) member(e *expr.Expr, name sql.Identifier) *expr.Expr {
	t := e.Type
	if t.Kind == vector.Map {
		return p.call(name, "subscript", e, expr.Literal(vector.StringOf(name.Text)))
	}
	if t.Kind == vector.List {
		t = t.Element()
	}
	if t.Kind != vector.Struct {
		p.fail(name, "no member %q: %s is %s, not a struct", name.Text, e, e.Type)
	}
	if p.members[t] == nil {
		p.members[t] = indexNames(namesOf(t.Fields))
	}
	i := p.resolve(p.members[t], name)
	if i < 0 {
		p.fail(name, "no member %q in %s%s", name.Text, e, sql.DidYouMean(name.Text, p.members[t].names))
	}
	return expr.Member(e, i)
}
