package exec

import (
	"context"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// task is a request while a node runs it.
type task struct {
	*request
	node   *Node
	reply  reply
	memory *memory.Account

	scanner *scan.Scanner
	file    *scan.File // of the current split; nil for stored rows
	// blockStart is the position of the current block's first row, in a flow.
	blockStart int64

	// step is the one whose clock has run since then.
	step  int
	since time.Time
}

func (n *Node) newTask(q *request) *task {
	t := &task{node: n, request: q, memory: n.env.Budget.NewAccount(), since: time.Now()}
	t.reply = reply{next: -1, footprint: &source.Footprint{}, steps: make([]stepReport, len(q.stages)+2)}
	if q.op == opAggregate || q.op == opKeep {
		t.step = len(q.stages) + 1
	}
	return t
}

func (t *task) end() {
	t.switchTo(0)
	t.memory.Close()
}

// walk says how a task goes through its splits.
type walk struct {
	// columns are those that block may take.
	columns []int
	// plan says what to read of a split. No rows means none of it. If it wants
	// any of a whole file, it is asked again for each chunk.
	plan func(s split) (scan.Request, error)
	// block is called for each block in which rows pass, until it returns false.
	block func(s split) (bool, error)
}

func wholeSplit(s split) (scan.Request, error) {
	return scan.Request{Rows: []source.RowRange{s.rows}, Whole: true}, nil
}

func (t *task) walk(ctx context.Context, w walk) error {
	if err := t.fetchKeySets(ctx); err != nil {
		return err
	}
	if len(w.columns) == 0 && len(t.filter) == 0 && len(t.columns) > 0 && !t.node.env.Shortcuts {
		// Without shortcuts, even a bare count comes from the data.
		w.columns = []int{0}
		visit := w.block
		w.block = func(s split) (bool, error) {
			if _, err := t.scanner.Take(ctx, w.columns, nil, true); err != nil {
				return false, err
			}
			return visit(s)
		}
	}
	t.scanner = scan.NewScanner(len(t.columns), t.filter, w.columns)
	t.reply.steps[0].residual = newMarks(len(t.filter))
	files := map[*source.DataFile]*scan.File{}
	defer func() {
		t.scanner.Stop()
		for _, file := range files {
			t.reply.traffic.Add(file.Close())
		}
	}()
	err := t.openFiles(ctx, files)
	for i, more := 0, true; i < len(t.splits) && more && err == nil; i++ {
		t.file = files[t.splits[i].file]
		more, err = t.walkSplit(ctx, i, t.splits[i], w)
	}
	return err
}

// openFiles opens the splits' files. A task that will go through all of them
// reads their footers together, since with small files the waiting is most of the work.
func (t *task) openFiles(ctx context.Context, files map[*source.DataFile]*scan.File) error {
	var needed []*scan.File
	for _, s := range t.splits {
		if s.file == nil || files[s.file] != nil {
			continue
		}
		file, err := t.node.env.OpenFile(s.file, t.columns, t.pass)
		if files[s.file], file.Footprint = file, t.reply.footprint; err != nil {
			return err
		}
		if t.op != opFetch && (t.op != opCount || !s.counted()) {
			needed = append(needed, file)
		}
	}
	if len(needed) < 2 {
		return nil
	}
	return pace.Parallel(ctx, len(needed), len(needed), func(ctx context.Context, i int) error { return needed[i].LoadFooter(ctx) })
}

// walkSplit goes through the request's split at an index, or a part of it.
func (t *task) walkSplit(ctx context.Context, index int, s split, w walk) (bool, error) {
	plan, err := w.plan(s)
	if len(plan.Rows) == 0 || err != nil {
		return true, err
	}
	if s.chunk == scan.WholeFile {
		return t.walkFile(ctx, index, w)
	}
	defer func() {
		if t.scanner.Decoded {
			t.reply.decoded = append(t.reply.decoded, chunkMark{index, s.chunk})
		}
		t.scanner.Stop()
	}()
	if s.file != nil {
		plan.Chunk = s.chunk
		err = t.scanner.Start(ctx, t.file, plan)
	} else {
		account := t.node.env.Budget.NewAccount()
		defer account.Close()
		batch, failure := t.node.stored(ctx, t.input, s, account)
		t.scanner.StartStored(batch, plan.Rows)
		err = failure
	}
	report := &t.reply.steps[0]
	for condition := range t.scanner.Residual {
		report.residual.set(condition)
	}
	for more := true; more && err == nil; {
		found, failure := t.scanner.Next(ctx)
		if report.rows, t.scanner.Seen = report.rows+t.scanner.Seen, 0; !found {
			return true, failure
		}
		report.passed += int64(t.scanner.Matches())
		more, err = w.block(s)
	}
	return false, err
}

func (t *task) walkFile(ctx context.Context, index int, w walk) (bool, error) {
	chunks, err := t.splits[index].describe(ctx, t.file, FilePositions)
	if len(chunks) > 0 {
		t.reply.described = append(t.reply.described, chunkMark{index, chunks[len(chunks)-1].chunk})
	}
	more := true
	for i := 0; i < len(chunks) && more && err == nil; i++ {
		more, err = t.walkSplit(ctx, index, chunks[i], w)
	}
	return more, err
}

func (t *task) countRows(ctx context.Context) error {
	return t.walk(ctx, walk{
		plan: func(s split) (scan.Request, error) {
			if s.counted() {
				t.reply.count += s.live
				return scan.Request{}, nil
			}
			return wholeSplit(s)
		},
		block: func(split) (bool, error) {
			t.reply.count += int64(t.scanner.Matches())
			return true, nil
		},
	})
}

// ascending holds 0, 1, 2 and so on: every row of a block.
var ascending = func() []int32 {
	rows := make([]int32, scan.BlockRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// passed lists the rows of the current block that pass.
func (t *task) passed() []int32 {
	if t.scanner.Passed == nil {
		return ascending[:t.scanner.Matches()]
	}
	return t.scanner.Passed
}
