package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// A view that names another twice doubles the work, so a short statement can stand for one of any size.
const (
	maxViewUses = 1000
	maxViewText = 4 << 20
)

// View is a named query. It is bound afresh at each use, so it follows its tables and costs nothing.
type View struct {
	Name string
	// Columns is nil unless the view renames its query's columns.
	Columns   []string
	Text      string
	Temporary bool
}

// ViewChange is the effect of a statement, for the caller to carry out once.
type ViewChange struct {
	// Drop is a view's exact name, or empty. It goes before Add comes.
	Drop string
	Add  *View
}

// expansion keeps count of the views that a statement has been through.
type expansion struct {
	// open names the views that are being bound, outermost first.
	open         []string
	height       int
	uses, length int
}

// findView returns nil if no view has the name. No two differ by case alone.
func (p *planner) findView(name *sql.Name) *View {
	for _, text := range []string{dottedName(name.Parts), dottedName(lessHome(name.Parts))} {
		if i := slices.IndexFunc(p.views, func(v View) bool { return strings.EqualFold(v.Name, text) }); i >= 0 {
			return &p.views[i]
		}
	}
	return nil
}

// visibleView returns nil unless the name means a view.
func (p *planner) visibleView(name *sql.Name) *View {
	if p.findTable(name) >= 0 {
		return nil
	}
	return p.findView(name)
}

func (p *planner) expand(t *sql.Table, view *View) (r *relation) {
	if t.AsOf != nil || t.Changes != nil {
		p.fail(t, "%s is a view, so it has no versions; name a version of a table inside it", view.Name)
	}
	e := &p.expansion
	if i := indexFold(e.open, view.Name); i >= 0 {
		p.fail(t, "a view cannot use itself: %s uses %s", strings.Join(e.open[i:], " uses "), view.Name)
	}
	if e.uses, e.length = e.uses+1, e.length+len(view.Text); e.uses > maxViewUses || e.length > maxViewText {
		p.fail(t, "the statement is too complex once its views are written out")
	}
	above := e.height
	e.open = append(e.open, view.Name)
	defer func() { e.open, e.height = e.open[:len(e.open)-1], above }()
	p.within(t.Name, "the view "+view.Name, view.Text, func() {
		query, height, err := sql.ParseQuery(view.Text, above)
		p.checkSyntax(err)
		note(&p.distant.views, t, viewUse{view, query})
		e.height = height
		alias := sql.Alias{Name: sql.Identifier{Text: view.Name}}
		for _, column := range view.Columns {
			alias.Columns = append(alias.Columns, sql.Identifier{Text: column})
		}
		r = p.aliased(p.query(query), alias)
	})
	return r
}

// createView returns the view's own query to EXPLAIN.
func (p *planner) createView(s *sql.CreateView, plan *Plan) *relation {
	name := sql.Identifier{Span: s.Name.Span, Text: dottedName(lessHome(s.Name.Parts))}
	old, table := p.findView(s.Name), p.findTable(s.Name)
	switch {
	case s.Replace && s.IfNotExists:
		p.fail(name, "write either OR REPLACE or IF NOT EXISTS")
	case name.Text == "":
		p.fail(name, "a view needs a name")
	case table >= 0:
		p.fail(name, "%s is an open table; give the view another name", p.tables[table])
	case len(lessHome(s.Name.Parts)) > 1:
		p.fail(name, "views are in %s.%s; for a name with dots in it, write `%s`", homeCatalog, homeSchema, name.Text)
	case old != nil && !s.Replace && !s.IfNotExists:
		p.fail(name, "the view %s exists; write CREATE OR REPLACE VIEW to change it", old.Name)
	case old != nil && s.Replace && s.Temporary && !old.Temporary:
		p.fail(name, "the view %s is not temporary; drop it first, or leave out TEMPORARY", old.Name)
	}
	if old != nil && s.IfNotExists && !plan.Explain {
		return outcome("The view " + old.Name + " exists, and was left as it is.")
	}
	p.expansion.open = []string{name.Text}
	r := p.aliased(p.query(s.Query), sql.Alias{Name: name, Columns: s.Columns})
	for _, field := range r.fields {
		if len(r.names().find(field.Name)) > 1 {
			p.fail(name, "the view would have two columns named %q; rename one with AS", field.Name)
		}
	}
	if plan.Explain {
		return r
	}
	view := &View{Name: name.Text, Text: p.text[s.Query.Start:s.Query.End], Temporary: s.Temporary}
	if s.Columns != nil {
		view.Columns = namesOf(r.fields)
	}
	if plan.Change = (&ViewChange{Add: view}); old == nil {
		return outcome("Created the view " + view.Name + ".")
	}
	plan.Change.Drop = old.Name
	return outcome("Replaced the view " + view.Name + ".")
}

func (p *planner) dropView(s *sql.DropView, plan *Plan) *relation {
	name, view := dottedName(s.Name.Parts), p.findView(s.Name)
	switch {
	case plan.Explain:
		p.refuse(s, "EXPLAIN DROP VIEW")
	case view != nil:
		plan.Change = &ViewChange{Drop: view.Name}
		return outcome("Dropped the view " + view.Name + ".")
	case p.findTable(s.Name) >= 0:
		p.fail(s.Name, "%s is a table, not a view", name)
	case !s.IfExists:
		p.noView(s.Name)
	}
	return outcome("There is no view " + name + ", so nothing was dropped.")
}

func (p *planner) noView(name *sql.Name) {
	text := dottedName(name.Parts)
	p.fail(name, "no view %q%s", text, sql.DidYouMean(text, p.viewNames()))
}

func (p *planner) viewNames() []string {
	names := make([]string, len(p.views))
	for i, view := range p.views {
		names[i] = view.Name
	}
	return names
}

func outcome(sentence string) *relation {
	return valuesOf([]vector.Field{{Name: "result", Type: varchar}}, [][]vector.Scalar{{vector.StringOf(sentence)}})
}
