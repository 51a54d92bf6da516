// Package plan turns SQL into what package exec runs. It binds the syntax tree
// to a logical tree, lowers that to as few stages as possible, and then trims
// each stage to the columns it needs.
package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// Plan is a statement, ready to run or to be explained.
type Plan struct {
	Query *exec.Query
	// Names has one entry for each of the query's outputs. They may repeat.
	Names            []string
	Explain, Analyze bool
	// Steps asks for the explanation as a table, and not as lines.
	Steps bool
	// Notices are sentences to show with the answer.
	Notices []string
	// Change is nil unless the statement creates or drops a view. Planning it changes nothing.
	Change *ViewChange
	Place  Place
	// Remote is set if the cluster runs the whole query.
	Remote *Remote
}

// planner holds what the parts of one statement share.
type planner struct {
	text       string
	started    time.Time
	tables     []string
	ctx        context.Context
	catalog    Catalog
	engine     Engine
	notices    []string
	views      []View
	expansion  expansion
	parameters []*Parameter
	// insets lead from the statement to the text being bound.
	insets []inset
	sight
	bindings
	members map[*vector.Type]*nameIndex
	shapes  shapes
	// spent counts the nodes of all expressions so far.
	spent   int
	distant clusterUse
}

// failure carries an error from any depth up to Build.
type failure struct{ err error }

// catch, when deferred, ends a failure's way up.
func catch(err *error) {
	if r := recover(); r != nil {
		f, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = f.err
	}
}

// Build plans one statement. A fault in its text is an *sql.Error.
func Build(ctx context.Context, text string, catalog Catalog, engine Engine, parameters ...*Parameter) (_ *Plan, err error) {
	statement, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	p := &planner{
		text:       text,
		started:    time.Now(),
		tables:     catalog.Tables(),
		views:      catalog.Views(),
		parameters: parameters,
		ctx:        ctx,
		catalog:    catalog,
		engine:     engine,
		members:    map[*vector.Type]*nameIndex{},
		shapes:     shapes{},
	}
	plan := &Plan{}
	cost := false
	if explain, ok := statement.(*sql.Explain); ok {
		plan.Explain, plan.Analyze, plan.Steps, cost, statement = true, explain.Analyze, explain.Steps, explain.Cost, explain.Statement
	}
	if plan.Steps || cost {
		needFull()
	}
	result := p.statement(statement, plan)
	if edition.Full && cost {
		plan.Explain, result = false, p.cost(statement, result)
	}
	if plan.Names = namesOf(result.fields); edition.Full && engine.Cluster != nil && !cost {
		result = p.place(statement, result, plan)
	}
	if result != nil {
		plan.Query = p.physical(result.node)
	}
	plan.Notices = p.notices
	return plan, nil
}

func (p *planner) fail(at sql.Node, format string, args ...any) {
	panic(failure{p.errorAt(at.Place(), fmt.Sprintf(format, args...))})
}

func (p *planner) refuse(at sql.Node, what string) { p.fail(at, "%s is not supported", what) }

// needFull ends the planning in the lean build, so that the page loads the full one.
func needFull() {
	if !edition.Full {
		panic(failure{edition.ErrNeedsFull})
	}
}

// check gives a place to an error from package expr.
func (p *planner) check(at sql.Node, err error) {
	if errors.Is(err, edition.ErrNeedsFull) {
		needFull()
	}
	if err != nil {
		p.fail(at, "%v", err)
	}
}

func (p *planner) call(at sql.Node, name string, args ...*expr.Expr) *expr.Expr {
	e, err := expr.Call(name, args...)
	p.check(at, err)
	return e
}

func (p *planner) cast(at sql.Node, e *expr.Expr, to *vector.Type) *expr.Expr {
	e, err := expr.Cast(e, to, false)
	p.check(at, err)
	return e
}

// everywhere is the place of a fault that belongs to no one part of the statement.
func (p *planner) everywhere() sql.Span { return sql.Span{End: len(p.text)} }

// written returns a node's text, on one line.
func (p *planner) written(node sql.Node) string { return oneLine(p.text, node) }

func oneLine(statement string, node sql.Node) string {
	at := node.Place()
	text := statement[at.Start:at.End]
	if strings.ContainsAny(text, "\r\n") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}
