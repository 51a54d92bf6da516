package exec

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// relation is a pipeline made ready for tasks: its source cut into shares, and
// whatever stage feeds it already run. A cursor's does not change afterwards.
type relation struct {
	runner
	// source is the step that reading the relation counts towards, or nil.
	source Source
	base   fragment
	shares []*share // by position
	// splitRows is what large row groups are cut into.
	splitRows int64
	// memory holds the files that a TableScan selected.
	memory *memory.Account
	// job holds the rows of a source that is not a table.
	job int64
	// spread is set if workers hold some of the job.
	spread bool
	// remote is set if the files are downloaded.
	remote bool
	// rows and bytes are those that are stored.
	rows, bytes int64
	// build is the other side of a join whose tasks make their own tables.
	build  *relation
	closed bool
	// A cursor's relation is revisited, and its rows are counted in the first pass alone.
	revisited bool
	firstPass atomic.Int64
}

// share is the splits of one task.
type share struct {
	splits []split
	// build is the splits of the relation's build that these are joined with.
	build []split
	// worker is where the share usually runs, so that it finds its columns cached.
	// A share of stored rows runs nowhere else.
	worker int
	key    shareKey
}

type shareKey struct {
	file  string
	chunk int
	row   int64
}

func (s *share) stored() bool { return len(s.splits) == 0 || s.splits[0].file == nil }

// knownCount is the number of rows that pass if metadata proves it, and otherwise -1.
func (s *share) knownCount() (count int64) {
	for _, split := range s.splits {
		if !split.counted() {
			return -1
		}
		count += split.live
	}
	return count
}

func (x runner) newRelation(types []*vector.Type) *relation {
	r := &relation{runner: x, job: x.node.lastID.Add(1), memory: x.node.env.Budget.NewAccount(), splitRows: x.node.sizes.SplitRows}
	for _, t := range types {
		r.base.columns = append(r.base.columns, scan.Column{Type: t})
	}
	x.meter.update(func(*Cost) { x.meter.relations[r] = struct{}{} })
	return r
}

func (r *relation) types() []*vector.Type { return (&TableScan{Columns: r.base.columns}).Types() }

// prepare is for a source that is not flowing. Hints are as for flowsOf.
func (x runner) prepare(ctx context.Context, pipeline Pipeline, hints []*expr.Expr) (*relation, error) {
	r := x.newRelation(pipeline.Source.Types())
	r.source, r.base.filter = pipeline.Source, pipeline.Filter
	var err error
	switch s := pipeline.Source.(type) {
	case *TableScan:
		err = r.openTable(ctx, s, hints)
	case *Values:
		if edition.Full && s.Fetch != nil {
			err = s.Fetch(ctx, func(batch *vector.Batch) error { return r.store(ctx, batch) })
		} else {
			err = r.store(ctx, s.Batch)
		}
	case *Series:
		for first := int64(0); first < s.Rows; first += r.splitRows {
			r.addStored(part{node: generated, rows: int(min(r.splitRows, s.Rows-first))})
		}
	case *Aggregate:
		err = r.aggregate(ctx, s, x.flowsOf(ctx, s.Input, s.hintsBelow(hints)))
	case *Query:
		err = r.run(ctx, s, func(batch *vector.Batch) error { return r.store(ctx, batch) })
	default:
		err = errors.New("internal error: an unknown source")
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *relation) openTable(ctx context.Context, s *TableScan, hints []*expr.Expr) (err error) {
	if r.meter.scan != nil {
		r.source = nil // it reads on behalf of another scan
	}
	r.meter, r.base.columns = r.meter.forScan(s), s.Columns
	if schema := s.Snapshot.Schema; len(s.Columns) == 0 && len(schema) > 0 {
		// A bare count reads this column when shortcuts are off.
		r.base.columns = []scan.Column{{Path: source.Path{schema[0].Name}, Type: schema[0].Type}}
	}
	files := s.Snapshot.Files
	if s.Snapshot.List != nil {
		return errors.New("internal error: a table's files were never listed")
	} else if s.Select != nil {
		if files, err = s.Select(ctx, Selection{Columns: s.Columns, Filter: r.base.filter, Memory: r.memory, relation: r}); err != nil {
			return err
		}
	}
	r.base.filter = slices.Concat(r.base.filter, hints)
	r.meter.updateStep(r.source, func(step *Step) { step.Runtime = hints })
	r.remote = len(files) > 0 && r.node.env.IsRemote(files[0].Object)
	r.beginChecks(ctx, files)
	return r.cutTable(ctx, files)
}

func (r *relation) run(ctx context.Context, query *Query, emit func(*vector.Batch) error) error {
	inner := r.node.open(query, r.meter)
	defer inner.Close()
	return inner.Stream(ctx, 0, NoLimit, nil, emit)
}

func (r *relation) close() {
	if r.closed {
		return
	}
	r.closed = true
	r.meter.update(func(*Cost) { delete(r.meter.relations, r) })
	r.memory.Close()
	last := coordinator
	if r.spread {
		last = r.node.workers
	}
	_ = pace.Parallel(context.Background(), last+1, last+1, func(ctx context.Context, to int) error {
		_, err := r.node.call(ctx, to, &request{op: opRelease, job: r.job})
		return err
	})
}

// store keeps a flat batch on the coordinator as the relation's next rows.
func (r *relation) store(ctx context.Context, batch *vector.Batch) error {
	kept, err := r.node.store(ctx, r.job, batch)
	if err == nil && kept.rows > 0 {
		r.addStored(kept)
		r.meter.addStep(r.source, stepReport{spilled: kept.spilled})
	}
	return err
}

// addStored makes a part the relation's next rows. Small neighbours on one node share a task.
func (r *relation) addStored(p part) split {
	rows := int64(p.rows)
	s := split{node: p.node, chunk: p.index, rows: source.RowRange{End: rows}, base: r.rows, live: rows, always: len(r.base.filter) == 0}
	r.rows, r.bytes = r.rows+rows, r.bytes+p.bytes
	if last := len(r.shares) - 1; last >= 0 && r.shares[last].worker == p.node &&
		len(r.shares[last].splits) < mostSplitsInShare && r.rows-r.shares[last].splits[0].base <= r.splitRows/2 {
		r.shares[last].splits = append(r.shares[last].splits, s)
	} else if p.node == generated {
		r.shares = append(r.shares, &share{splits: []split{s}, worker: r.node.ownerOf(len(r.shares))})
	} else {
		r.shares = append(r.shares, &share{splits: []split{s}, worker: p.node})
	}
	return s
}

// request starts a task over a share.
func (r *relation) request(op operation, pass int64, s *share) *request {
	return &request{op: op, pass: pass, input: r.job, splits: s.splits, fragment: r.base}
}

func (r *relation) call(ctx context.Context, to int, q *request) (*reply, error) {
	p, err := r.node.call(ctx, to, q)
	r.record(q, p)
	return p, err
}
