package plan

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

const (
	procedureSchema = "system"
	tableParameter  = "table"
)

func (p *planner) callProcedure(s *sql.CallProcedure) (r *relation) {
	needFull()
	procedure := p.procedure(s.Name, "")
	given := p.matchArguments(s, procedure)
	call := p.subject(given[0], s.Name, procedure.RowsOnly)
	if !procedure.RowsOnly {
		// Two kinds may each have a procedure of this name.
		procedure = p.procedure(s.Name, call.Name)
		given = p.matchArguments(s, procedure)
	}
	for i, parameter := range procedure.Parameters {
		if syntax := given[i+1]; syntax != nil && !p.argumentValue(syntax, parameter.Name).Null {
			call.Arguments[parameter.Name] = p.argument(syntax, parameter, call)
		}
	}
	answer, err := procedure.Plan(p.ctx, call)
	if _, placed := errors.AsType[*sql.Error](err); placed || p.ctx.Err() != nil {
		must(answer, err)
	}
	p.check(s.Name, err)
	if p.notice(answer.Notices...); answer.Batch != nil {
		return &relation{node: &valuesNode{namesOf(answer.Fields), answer.Batch}, fields: answer.Fields}
	} else if answer.Query == "" {
		return valuesOf(answer.Fields, answer.Rows)
	}
	p.within(s.Name, procedure.Name, answer.Query, func() {
		query, _, err := sql.ParseQuery(answer.Query, 0)
		p.checkSyntax(err)
		r = p.query(query)
	})
	return r
}

// procedure looks among those of a table's kind, or of every kind for "".
func (p *planner) procedure(name *sql.Name, table string) source.Procedure {
	parts, offered := name.Parts, p.catalog.Procedures(table)
	if n := len(parts); (n == 2 || n == 3) && strings.EqualFold(parts[n-2].Text, procedureSchema) {
		parts = parts[n-1:]
	}
	var names []string
	for _, procedure := range offered {
		if names = append(names, procedure.Name); strings.EqualFold(procedure.Name, dottedName(parts)) {
			return procedure
		}
	}
	hint := sql.DidYouMean(parts[len(parts)-1].Text, names)
	if table != "" {
		hint = " for the kind of table that " + table + " is"
	} else if hint == "" {
		hint = "; SHOW PROCEDURES lists them"
	}
	p.fail(name, "no procedure %q%s", dottedName(name.Parts), hint)
	return source.Procedure{}
}

func signature(procedure source.Procedure) string {
	parts := []string{tableParameter}
	for _, parameter := range procedure.Parameters {
		parts = append(parts, parameter.Name+" => "+string(parameter.Kind))
	}
	return procedure.Name + "(" + strings.Join(parts, ", ") + ")"
}

// matchArguments returns the table's argument, and then each parameter's or nil.
func (p *planner) matchArguments(s *sql.CallProcedure, procedure source.Procedure) []sql.Expr {
	names := []string{tableParameter}
	for _, parameter := range procedure.Parameters {
		names = append(names, parameter.Name)
	}
	given, byName := make([]sql.Expr, len(names)), false
	for i, arg := range s.Args {
		if named, ok := arg.(*sql.NamedArgument); ok {
			if i, arg, byName = indexFold(names, named.Name.Text), named.Value, true; i < 0 {
				hint := sql.DidYouMean(named.Name.Text, names)
				if hint == "" {
					hint = "; it takes " + strings.Join(names, ", ")
				}
				p.fail(named.Name, "%s has no argument %q%s", procedure.Name, named.Name.Text, hint)
			} else if given[i] != nil {
				p.fail(named.Name, "%s is given twice", names[i])
			}
		} else if byName {
			p.fail(arg, "an argument without a name cannot follow one with a name")
		} else if i >= len(names) {
			p.fail(arg, "too many arguments for %s", signature(procedure))
		}
		given[i] = arg
	}
	if given[0] == nil {
		p.fail(s.Name, "%s needs a table, as in CALL %s('orders')", procedure.Name, procedure.Name)
	}
	return given
}

func (p *planner) argumentValue(syntax sql.Expr, name string) vector.Scalar {
	if _, bare := syntax.(*sql.Name); bare {
		p.fail(syntax, "%s needs a value; for a name, write '%s'", name, p.written(syntax))
	}
	return p.evaluate(syntax, p.constantClause("an argument").bind(syntax))
}

func (p *planner) argument(syntax sql.Expr, parameter source.Parameter, call *source.Call) *source.Argument {
	a := &source.Argument{Value: p.argumentValue(syntax, parameter.Name)}
	kind := a.Value.Type.Kind
	switch {
	case parameter.Kind == source.NumberParameter:
		n, err := strconv.ParseInt(p.optionText(syntax), 10, 64)
		if a.Value = vector.Int64Of(n); err != nil || n < 0 {
			p.fail(syntax, "%s needs a whole number, 0 or more", parameter.Name)
		}
	case parameter.Kind == source.FlagParameter:
		a.Value = vector.BooleanOf(p.choice(syntax, "true", "false") == 0)
	case kind != vector.String:
		p.fail(syntax, "%s needs a string, but this is %s", parameter.Name, a.Value.Type)
	case parameter.Kind == source.ColumnsParameter:
		for _, i := range p.key(syntax, call.Name, call.Snapshot.Schema) {
			name := call.Snapshot.Schema[i].Name
			if slices.Contains(a.Columns, name) {
				p.fail(syntax, "%s names %s twice", parameter.Name, name)
			}
			a.Columns = append(a.Columns, name)
		}
		if a.Columns == nil {
			p.fail(syntax, "%s names no column", parameter.Name)
		}
	case parameter.Kind == source.TargetParameter:
		p.withTable(syntax, parameter.Name, func(t *sql.Table, columns []sql.Identifier, from string) {
			target := p.table(t)
			for _, column := range columns {
				i := p.resolve(target.names(), column)
				if i < 0 {
					p.fail(column, "no column %q in %s%s", column.Text, target.name, sql.DidYouMean(column.Text, namesOf(target.fields)))
				}
				a.Columns = append(a.Columns, target.fields[i].Name)
			}
			a.From, a.Schema = from, target.fields
		})
	}
	return a
}

// withTable reads a string as a FROM clause names a table, with any columns after it. A file's name needs no quotes there.
func (p *planner) withTable(syntax sql.Expr, name string, use func(t *sql.Table, columns []sql.Identifier, from string)) {
	value := p.argumentValue(syntax, name)
	if value.Null || value.Type.Kind != vector.String {
		p.fail(syntax, "%s needs a table's name, as a string", name)
	}
	text := string(value.Bytes)
	if indexFold(p.tables, text) >= 0 || indexFold(p.viewNames(), text) >= 0 {
		text = sqltext.QuoteName(text)
	}
	p.within(syntax, "the argument "+name, text, func() {
		t, columns, err := sql.ParseTable(text)
		p.checkSyntax(err)
		use(t, columns, text[t.Start:t.End])
	})
}

// subject starts a call with its table.
func (p *planner) subject(syntax sql.Expr, procedure *sql.Name, rowsOnly bool) *source.Call {
	call := &source.Call{Arguments: map[string]*source.Argument{}, Trace: p.catalog.Trace}
	var rows *relation
	p.withTable(syntax, tableParameter, func(t *sql.Table, columns []sql.Identifier, from string) {
		if t.Changes != nil || columns != nil {
			p.fail(t, "a procedure takes a whole table, or one version of it")
		}
		if rowsOnly {
			rows = p.table(t)
			call.Name, call.From, call.Snapshot = rows.name, from, &source.Snapshot{Schema: rows.fields}
			return
		}
		call.Name, call.From = p.tableName(t.Name), from
		call.Snapshot, call.Files = p.listedAt(call.Name, t.AsOf), p.catalog.Files(call.Name)
		if call.Snapshot.Distant != nil {
			p.fail(t, "this procedure reads a table's files, and those of %s are Spark's", call.Name)
		}
		rows = p.table(t)
		call.Metadata = rows.metadata.Name
	})
	call.Condition = func(label, text string) (condition string, columns []string, err error) {
		defer catch(&err)
		p.within(procedure, label, text, func() { condition, columns = p.rowCondition(rows) })
		return condition, columns, nil
	}
	return call
}

// rowCondition binds the current text. Spark, which writes most constraints, takes "a" for a string; so do we if no column has that name.
func (p *planner) rowCondition(rows *relation) (condition string, columns []string) {
	text, err := sql.RequoteStrings(p.text, func(name string) bool { return rows.names().alike(name) == nil })
	p.checkSyntax(err)
	p.text = text
	syntax, err := sql.ParseExpr(text)
	p.checkSyntax(err)
	c := p.constantClause("CHECK")
	c.input = rows
	for _, i := range slices.Sorted(slices.Values(expr.Columns(c.condition(syntax, c.root(syntax))))) {
		if i < len(rows.fields) {
			columns = append(columns, rows.fields[i].Name)
		}
	}
	return "(" + text + "\n)", columns
}
