package exec

import (
	"context"
	"errors"
	"fmt"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// relation is a pipeline made ready for tasks: its source cut into shares, and
// whatever stage feeds it already run. It does not change afterwards.
type relation struct {
	node   *Node
	meter  *meter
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
}

// share is the splits of one task.
type share struct {
	splits []split
	// worker is where the share usually runs, so that it finds its columns cached.
	// Stored rows can be read nowhere else.
	worker int
	key    shareKey
}

type shareKey struct {
	file  string
	chunk int
	row   int64
}

func (s *share) stored() bool { return s.splits[0].file == nil }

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

func (n *Node) prepare(ctx context.Context, m *meter, pipeline Pipeline) (*relation, error) {
	r := &relation{node: n, meter: m, base: fragment{filter: pipeline.Filter}, job: n.lastID.Add(1), memory: n.env.Budget.NewAccount()}
	for _, t := range pipeline.Source.Types() {
		r.base.columns = append(r.base.columns, scan.Column{Type: t})
	}
	var err error
	switch s := pipeline.Source.(type) {
	case *TableScan:
		r.base.columns = s.Columns
		if schema := s.Snapshot.Schema; len(s.Columns) == 0 && len(schema) > 0 {
			// A bare count reads this column when shortcuts are off.
			r.base.columns = []scan.Column{{Path: source.Path{schema[0].Name}, Type: schema[0].Type}}
		}
		files := s.Snapshot.Files
		if s.Snapshot.List != nil {
			err = errors.New("internal error: a table's files were never listed")
		} else if s.Select != nil {
			files, err = s.Select(ctx, Selection{Columns: s.Columns, Filter: pipeline.Filter, Memory: r.memory, relation: r})
		}
		if err == nil {
			r.remote = len(files) > 0 && n.env.IsRemote(files[0].Object)
			err = r.cutTable(ctx, files)
		}
	case *Values:
		err = r.store(len(r.shares), s.Batch)
	case *Aggregate:
		err = r.runAggregate(ctx, s)
	case *Query:
		err = r.run(ctx, s, func(batch *vector.Batch) error { return r.store(len(r.shares), batch) })
	default:
		err = errors.New("internal error: an unknown source")
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *relation) run(ctx context.Context, query *Query, emit func(*vector.Batch) error) error {
	inner := r.node.open(query, r.meter)
	defer inner.Close()
	return inner.Stream(ctx, 0, NoLimit, nil, emit)
}

func (r *relation) close() {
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

// store keeps a batch on the coordinator as the relation's next rows.
func (r *relation) store(index int, batch *vector.Batch) error {
	if err := r.node.store(r.job, index, batch); err != nil {
		return fmt.Errorf("holding the rows of an inner query went %w", err)
	}
	r.addStored(coordinator, index, batch.Len)
	return nil
}

func (r *relation) addStored(node, index, rows int) {
	s := split{chunk: index, rows: source.RowRange{End: int64(rows)}, live: int64(rows), always: len(r.base.filter) == 0}
	if len(r.shares) > 0 {
		s.base = r.shares[len(r.shares)-1].splits[0].end()
	}
	if rows > 0 {
		r.shares = append(r.shares, &share{splits: []split{s}, worker: node})
	}
}

// request starts a task over a share.
func (r *relation) request(op operation, pass int64, s *share) *request {
	return &request{op: op, pass: pass, input: r.job, splits: s.splits, fragment: r.base}
}

func (r *relation) call(ctx context.Context, to int, q *request) (*reply, error) {
	p, err := r.node.call(ctx, to, q)
	r.meter.record(q, p)
	return p, err
}
