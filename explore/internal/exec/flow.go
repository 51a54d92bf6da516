package exec

import (
	"context"
	"errors"
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
)

// runner is the coordinator at work on one cursor.
type runner struct {
	node  *Node
	meter *meter
}

// flow is rows that tasks make without storing them: a relation's, sent through some stages.
type flow struct {
	*relation
	stages []*stage
}

// stage is one step of a flow.
type stage struct {
	// inputs are computed from the step before, and are the operator's columns.
	inputs   []*expr.Expr
	operator operator
	filter   []*expr.Expr

	// The coordinator alone has these.
	source  Source
	mu      sync.Mutex
	matched marks // the rows of a broadcast table that any task has matched
}

func (f flow) then(s *stage) flow { return flow{f.relation, append(slices.Clip(f.stages), s)} }

// flows hands a consumer all the rows of a pipeline, one flow after another. A flow is of no use once consume returns.
type flows func(consume func(flow) error) error

func (r *relation) flows(consume func(flow) error) error { return consume(flow{relation: r}) }

// as gives stored rows as those of a source.
func (r *relation) as(s Source, filter []*expr.Expr) flow {
	return flow{r, []*stage{{inputs: columnsOf(s.Types()), operator: passOperator{}, filter: filter, source: s}}}
}

// errEnough is how a consumer ends its flows early.
var errEnough = errors.New("no more rows are wanted")

// flowsOf runs whatever the pipeline's rows have to wait for. Hints are
// conditions that cannot fail, and that a row must meet to be of any use.
func (x runner) flowsOf(ctx context.Context, p Pipeline, hints []*expr.Expr) flows {
	return func(consume func(flow) error) error {
		through := func(input *Query, hints []*expr.Expr, op operator) error {
			s := &stage{inputs: input.Outputs, operator: op, filter: p.Filter, source: p.Source}
			return x.flowsOf(ctx, input.Pipeline, hintsBelow(hints, 0, input.Outputs))(func(f flow) error { return consume(f.then(s)) })
		}
		switch s := p.Source.(type) {
		case *Join:
			return x.join(ctx, s, p.Filter, hints, consume)
		case *Union:
			for _, input := range s.Inputs {
				if err := through(input, hints, passOperator{}); err != nil {
					return err
				}
			}
			return nil
		case *Expand:
			return through(s.Input, nil, &expandOperator{s.Lists})
		case *Generate:
			return through(s.Input, hints, &generateOperator{s.Arg, s.Outer})
		case *Numbered:
			return through(s.Input, nil, &numberOperator{})
		case *Shared:
			return x.shared(ctx, s, p.Filter, consume)
		case *Recursive:
			return x.recursive(ctx, s, p.Filter, consume)
		case *Before:
			return consume(s.rows.as(s, p.Filter))
		case *Window:
			return x.window(ctx, s, p.Filter, consume)
		case *Aggregate:
			if len(s.Partitions) > 0 {
				return x.aggregateByPartition(ctx, s, p.Filter, hints, consume)
			}
		}
		r, err := x.prepare(ctx, p, hints)
		if err != nil {
			return err
		}
		defer r.close()
		return r.flows(consume)
	}
}

// flowing reports whether a source's rows come as flows, and have to be stored before a cursor can seek in them.
func flowing(s Source) bool {
	switch s := s.(type) {
	case *TableScan, *Values, *Series, *Query:
		return false
	case *Aggregate:
		return len(s.Partitions) > 0
	}
	return true
}

// hintsBelow rewrites the hints that lie on an input's outputs, which start at a given column, for that input's source.
func hintsBelow(hints []*expr.Expr, first int, outputs []*expr.Expr) (below []*expr.Expr) {
	for _, hint := range hints {
		if Within(hint, first, first+len(outputs)) {
			if hint = Substitute(Shifted(hint, -first), outputs); !expr.CanFail(hint) {
				below = append(below, hint)
			}
		}
	}
	return below
}

// tasks is what a consumer has the workers do with its flows.
type tasks struct {
	// like has the operation and its settings.
	like request
	// consumer is the step that the work after the flow counts towards.
	consumer Source
	// done takes each task's reply, with its number among all the consumer's. It may be called from many goroutines.
	done func(ctx context.Context, number int, p *reply) (more bool, err error)

	started int
}

// run gives a task each of the shares, which are the flow's or some of them.
func (t *tasks) run(ctx context.Context, f flow, shares []*share) (err error) {
	if f.build == nil {
		if shares, err = f.refine(ctx, shares, f.splitRows); err != nil {
			return err
		}
	}
	first, pass := t.started, f.node.lastID.Add(1)
	t.started += len(shares)
	return f.each(ctx, shares, func(ctx context.Context, node, i int) (bool, error) {
		q := t.like
		q.pass, q.input, q.splits, q.number = pass, f.job, shares[i].splits, int64(first+i)
		q.last = len(shares) <= f.node.workers
		q.columns, q.filter, q.stages = f.base.columns, f.base.filter, f.stages
		if f.build != nil {
			q.build = &request{op: q.op, pass: pass, input: f.build.job, splits: shares[i].build, fragment: f.build.base}
		}
		p, err := f.call(ctx, node, &q)
		if err != nil {
			return false, err
		}
		f.record(p, t.consumer)
		return t.done(ctx, first+i, p)
	})
}

// record takes in what a task reports of its stages and of the work after them.
func (f flow) record(p *reply, consumer Source) {
	for i, s := range f.stages {
		f.meter.addStep(s.source, p.steps[i+1])
		s.mu.Lock()
		s.matched = s.matched.union(p.steps[i+1].matched)
		s.mu.Unlock()
	}
	f.meter.addStep(consumer, p.steps[len(f.stages)+1])
}
