package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
)

// SQLError is a fault at a place in a statement.
type SQLError struct {
	Message string
	// Line and Column count from 1, in characters.
	Line, Column int
	// Start and End are byte offsets.
	Start, End int
}

func (e *SQLError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// Query plans one statement. Except under EXPLAIN ANALYZE, no data is read
// until the result is asked for rows or their count. The caller closes the result.
// CREATE VIEW and DROP VIEW have taken effect when it returns.
func (s *Session) Query(ctx context.Context, statement string) (*Result, error) {
	return s.run(ctx, request{text: statement})
}

// Run is Query for a script with named parameters. Its statements have semicolons between them, and the
// result is the last one's. If one fails, those before it have had their effect.
//
// Each :name needs a value, and each value a :name. A value is nil, a bool, an int, int32, int64 or uint64,
// a float32 or float64, a string, a []byte, a time.Time or a Typed. It is never read as SQL.
func (s *Session) Run(ctx context.Context, script string, parameters map[string]any) (*Result, error) {
	return s.run(ctx, request{text: script, script: true, parameters: parameters})
}

// onSparkHint, at the very end of a statement, has the cluster read the session's own tables too.
const onSparkHint = "/*+ ON SPARK */"

type request struct {
	text       string
	parameters map[string]any
	// script allows several statements.
	script bool
	// preview takes tables as far as they have loaded.
	preview bool
	// readOnly refuses to change the views.
	readOnly bool
	// onSpark is set by onSparkHint.
	onSpark bool
}

func (s *Session) run(ctx context.Context, r request) (result *Result, err error) {
	parameters, err := bindParameters(r.parameters)
	if err != nil {
		return nil, err
	}
	if r.onSpark = strings.HasSuffix(r.text, onSparkHint); r.onSpark && !edition.Full {
		return nil, edition.ErrNeedsFull
	} else if edition.Full && r.onSpark && s.cluster == nil {
		return nil, errors.New("this cannot run on Spark without --spark")
	}
	places := []sql.Span{{End: len(r.text)}}
	if r.script {
		if places, err = sql.Split(r.text); err != nil {
			return nil, placed(err, r.text, 0)
		}
	}
	changed := false
	for i, at := range places {
		statement, last := r, i == len(places)-1
		statement.text = r.text[at.Start:at.End]
		if result, err = pace.Guarded(func() (*Result, error) { return s.execute(ctx, statement, parameters, last) }); err != nil {
			return nil, placed(err, r.text, at.Start)
		}
		if changed = changed || result.changedViews; !last {
			result.Close()
		}
	}
	result.changedViews = changed
	return result, nil
}

// placed gives a fault its place in a script whose statement starts at an offset.
func placed(err error, script string, offset int) error {
	fault, ok := errors.AsType[*sql.Error](err)
	if !ok {
		return err
	}
	fault = sql.ErrorAt(script, sql.Span{Start: offset + fault.Start, End: offset + fault.End}, fault.Message)
	return &SQLError{Message: fault.Message, Line: fault.Line, Column: fault.Column, Start: fault.Start, End: fault.End}
}

// execute plans one statement and carries out its effect. By the last one, every parameter must have been used.
func (s *Session) execute(ctx context.Context, r request, parameters []*plan.Parameter, last bool) (*Result, error) {
	for {
		p, tables, err := s.plan(ctx, r, parameters)
		if err == nil && last {
			err = checkUsed(parameters)
		}
		switch {
		case err != nil:
			return nil, err
		case p.Explain:
			return s.explained(ctx, p, tables)
		case p.Change != nil && (r.readOnly || s.readOnly):
			return nil, sql.ErrorAt(r.text, sql.Span{End: len(r.text)}, "views cannot be created or dropped from here")
		case p.Change == nil || s.changeViews(tables.views, *p.Change):
			return s.newResult(p, tables)
		}
	}
}

func (s *Session) plan(ctx context.Context, r request, parameters []*plan.Parameter) (p *plan.Plan, tables *catalog, err error) {
	heads := s.env.Shortcuts
	build := func(outlines bool) (err error) {
		s.mu.Lock()
		tables = &catalog{
			tables: slices.Clone(s.tables), views: s.defined, procedural: s.procedural, preview: r.preview, outlines: outlines,
			session: s, heads: heads, latest: map[*openTable]*source.Snapshot{},
		}
		s.mu.Unlock()
		p, err = plan.Build(ctx, r.text, tables, plan.Engine{Node: s.node, Cluster: tables.useCluster(r.onSpark)}, parameters...)
		return err
	}
	if err = build(s.env.Shortcuts); tables.partial && err == nil && fitsHead(p) {
		p.Notices = append(p.Notices, headNotice)
	} else if heads = false; tables.partial {
		err = build(s.env.Shortcuts)
	}
	if _, moved := errors.AsType[*source.MovedError](err); moved {
		err = build(false)
	}
	return p, tables, err
}
