package explore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Result is a cursor over a statement's rows. It reads only what the rows asked
// for need, and gives them in the same order every time. It is safe for
// concurrent use, and cancelling a call leaves it usable.
type Result struct {
	session *Session
	cursor  cursor
	place   plan.Place
	columns []Column
	types   []*vector.Type
	tables  *catalog
	opening source.Traffic
	notices []string
	// changedViews says that running the statement created, replaced or dropped a view.
	changedViews bool
	// overText says that a table has no metadata: even its row count comes from reading it.
	overText bool

	mu      sync.Mutex
	reached int64 // one past the furthest row delivered
}

// Stats is what a result has cost so far. The first statement on a table also counts the reading of its footers or log.
type Stats struct {
	// Rows is how many rows the result is known to have.
	Rows       int64 `json:"rows"`
	BytesRead  int64 `json:"bytesRead"`
	BytesTotal int64 `json:"bytesTotal"`
	// What is read of a shared table is either downloaded from its provider or saved by the disk cache.
	BytesDownloaded int64 `json:"bytesDownloaded"`
	BytesSaved      int64 `json:"bytesSaved"`
	// BytesSpilled is what was written to temporary files for want of memory.
	BytesSpilled int64 `json:"bytesSpilled"`
	// A file or row group is read if its data was needed, even from the cache, and skipped otherwise. Each use of a table counts apart.
	FilesRead        int `json:"filesRead"`
	FilesSkipped     int `json:"filesSkipped"`
	RowGroupsRead    int `json:"rowGroupsRead"`
	RowGroupsSkipped int `json:"rowGroupsSkipped"`
	// FromMetadata says that a table was queried and no data page was needed. It never holds of CSV, JSON or a workbook.
	FromMetadata bool `json:"fromMetadata"`
	// ElapsedMs is the time spent inside the result's calls.
	ElapsedMs float64 `json:"elapsedMs"`
	// RanOn is "local", "spark", or "both" if Spark scanned some tables for work that ended here.
	// What came from Spark counts as read and as downloaded.
	RanOn string `json:"ranOn"`
}

func (s *Session) newResult(p *plan.Plan, tables *catalog) (*Result, error) {
	r := &Result{session: s, cursor: s.cursorFor(p), place: p.Place, types: p.Query.Types(), tables: tables, opening: tables.charge()}
	r.notices, r.changedViews = append(tables.notices(), p.Notices...), p.Change != nil
	r.overText = slices.ContainsFunc(tables.used, func(t *openTable) bool { return len(t.reading().Settings) > 0 })
	for i, t := range r.types {
		r.columns = append(r.columns, newColumn(p.Names[i], t))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.results == nil {
		return nil, errSessionClosed
	}
	s.results[r] = struct{}{}
	return r, nil
}

// Columns describes the result's columns.
func (r *Result) Columns() []Column { return slices.Clone(r.columns) }

// Notices are sentences to show with the rows, such as which clock chose a version.
func (r *Result) Notices() []string { return slices.Clone(r.notices) }

// Batches goes through all the rows, from the start each time. The batches are
// the caller's to keep. An error is the last item. Leave the loop before closing the result.
func (r *Result) Batches(ctx context.Context) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		stopped := errors.New("stopped")
		inLoopBody := false
		err := pace.GuardUnless(&inLoopBody, func() error {
			return r.stream(ctx, 0, exec.NoLimit, nil, func(batch *vector.Batch) error {
				inLoopBody = true
				more := yield(wrap(batch), nil)
				if inLoopBody = false; !more {
					return stopped
				}
				return nil
			})
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}
}

// Rows returns up to limit rows from offset on. Fewer mean that the result ends there.
func (r *Result) Rows(ctx context.Context, offset, limit int64) (*Batch, error) {
	if offset < 0 || limit < 0 {
		return nil, fmt.Errorf("offset %d and limit %d: neither may be negative", offset, limit)
	}
	account := r.session.env.Budget.NewAccount()
	defer account.Close()
	rows := vector.NewBatch(r.types)
	gather := func(batch *vector.Batch) error {
		if err := account.Hold(rows.Memory() + batch.Memory()); err != nil {
			return fmt.Errorf("%d rows at once are %w", limit, err)
		}
		rows.AppendRange(batch, 0, batch.Len)
		return nil
	}
	if err := pace.Guard(func() error { return r.stream(ctx, offset, limit, nil, gather) }); err != nil {
		return nil, err
	}
	return wrap(rows), nil
}

func (r *Result) stream(ctx context.Context, offset, limit int64, columns []int, emit func(*vector.Batch) error) error {
	err := r.cursor.Stream(ctx, offset, limit, columns, func(batch *vector.Batch) error {
		offset += int64(batch.Len)
		r.mu.Lock()
		r.reached = max(r.reached, offset)
		r.mu.Unlock()
		return emit(batch)
	})
	return r.tables.explain(ctx, err)
}

// Count returns the number of rows, without decoding columns that no filter needs.
func (r *Result) Count(ctx context.Context) (int64, error) {
	return pace.Guarded(func() (int64, error) {
		rows, err := r.cursor.Count(ctx)
		return rows, r.tables.explain(ctx, err)
	})
}

// Progress is how far the current pass over the data has come, from 0 to 1. A sort may take several.
func (r *Result) Progress() float64 { return r.cursor.Cost().Progress }

// Stats returns the cost so far.
func (r *Result) Stats() Stats {
	cost := r.cursor.Cost()
	cost.Add(r.tables.cluster.traffic())
	known, _ := r.cursor.Known()
	r.mu.Lock()
	defer r.mu.Unlock()
	return Stats{
		Rows:      max(known, r.reached),
		BytesRead: cost.Read + r.opening.Read, BytesTotal: cost.BytesTotal,
		BytesDownloaded: cost.Downloaded + r.opening.Downloaded, BytesSaved: cost.Saved + r.opening.Saved, BytesSpilled: cost.Spilled,
		FilesRead: cost.FilesRead, FilesSkipped: cost.FilesTotal - cost.FilesRead,
		RowGroupsRead: cost.ChunksRead, RowGroupsSkipped: cost.ChunksTotal - cost.ChunksRead,
		FromMetadata: cost.Tables > 0 && cost.ChunksRead == 0 && !r.overText && r.place == plan.Here,
		RanOn:        r.place.String(),
		ElapsedMs:    float64(cost.Elapsed.Microseconds()) / 1000,
	}
}

// Close cancels the calls under way and frees what the result holds.
func (r *Result) Close() {
	r.cursor.Close()
	for _, t := range r.tables.used {
		if t.closed.Load() {
			r.session.forget(t.listing, t.folder)
		}
	}
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	delete(r.session.results, r)
}
