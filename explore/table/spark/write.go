//go:build !js

package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"lakeglass/explore/internal/cluster"
	"lakeglass/explore/internal/text"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/tablename"
)

// ErrReadOnly is PrepareWrite's refusal without Options.AllowWrites.
var ErrReadOnly = errors.New("the Spark cluster is read-only here; --spark-allow-writes permits changes")

// mostOutcomeRows bounds what is kept of a procedure's answer.
const mostOutcomeRows = 1000

// Write is a statement that changes a table, checked and not yet sent.
type Write struct {
	// Verb is such as "MERGE" or "ALTER TABLE".
	Verb string
	// Table is the name that SQL knows it by. It is empty for a CALL.
	Table string
	// SQL is what will be sent.
	SQL string

	cluster *Cluster
	checked *cluster.Write
	spent   atomic.Bool
}

// Outcome is what a write did.
type Outcome struct {
	// From and To are the first and last version that a Delta table got meanwhile. They are nil if it got none, or is no Delta table.
	From *int64 `json:"from"`
	To   *int64 `json:"to"`
	// Columns and Rows are Spark's answer as text, such as the counts of a MERGE. A nil cell is NULL.
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
	Notices []string    `json:"notices"`
}

// PrepareWrite returns nil and no error for a statement that is no write to Spark. It does not reach the cluster.
// The values are those of its :names, as strings; nil is NULL.
func (c *Cluster) PrepareWrite(statement string, values map[string]*string) (*Write, error) {
	checked, err := cluster.CheckWrite(statement, values, c.options.Default)
	switch {
	case checked == nil && err == nil:
		return nil, nil
	case !c.options.AllowWrites:
		return nil, fmt.Errorf("this statement would change a table, and %w", ErrReadOnly)
	case err != nil:
		return nil, err
	}
	w := &Write{Verb: checked.Verb, SQL: checked.Text, cluster: c, checked: checked}
	if checked.Table != nil {
		w.Table = tablename.SparkName(checked.Table)
	}
	return w, nil
}

// Run sends the statement, at most once: no failure repeats it, and neither does a second call.
func (w *Write) Run(ctx context.Context) (*Outcome, error) {
	if w.spent.Swap(true) {
		return nil, errors.New("this statement has been sent already")
	}
	c := w.cluster
	// An expired session is replaced now, since the write gets no second try.
	check := func(ctx context.Context, s *session) error {
		_, err := s.configure(ctx)
		return err
	}
	err := c.use(ctx, check)
	if isLost(err) {
		err = c.use(ctx, check)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was changed: %w", c.address.explain(err))
	}
	before, hadVersions := w.version(ctx)
	outcome := &Outcome{Columns: []string{}, Rows: [][]*string{}, Notices: []string{}}
	err = c.use(ctx, func(ctx context.Context, s *session) error {
		return s.execute(ctx, writePlan(w.checked.Statement), func(data []byte) error {
			outcome.add(ctx, data)
			return nil
		})
	})
	if _, unsent := errors.AsType[notSent](err); unsent {
		return nil, fmt.Errorf("nothing was changed: %w", c.address.explain(err))
	} else if isLost(err) || err != nil && ctx.Err() != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		return nil, fmt.Errorf("%w; the %s was not repeated, and may or may not have taken effect: see the table's history", c.address.explain(err), w.Verb)
	} else if err != nil {
		return nil, c.address.explain(err)
	}
	after, hasVersions := w.version(ctx)
	switch {
	case hasVersions && !hadVersions && after == 0:
		outcome.From, outcome.To = &after, &after
	case hasVersions != hadVersions:
		outcome.Notices = append(outcome.Notices, "The "+w.Verb+" succeeded, but which commit it made could not be found out.")
	case hasVersions && after > before:
		if outcome.From, outcome.To = new(before+1), &after; after > before+1 {
			outcome.Notices = append(outcome.Notices, fmt.Sprintf("The table got %d commits meanwhile, and some may be another writer's.", after-before))
		}
	}
	return outcome, nil
}

// version returns false for a table that does not exist or has no history, which is no obstacle to the write.
func (w *Write) version(ctx context.Context) (int64, bool) {
	if w.checked.Table == nil {
		return 0, false
	}
	version, _, err := cluster.LatestVersion(ctx, link{w.cluster}, sqltext.QuotePath(w.checked.Table...))
	return version, err == nil
}

// add does not fail, since the write has been made.
func (o *Outcome) add(ctx context.Context, data []byte) {
	piece, err := decodePiece(ctx, data)
	if err != nil {
		o.Notices = append(o.Notices, "The statement succeeded, but its answer cannot be read: "+err.Error())
		return
	}
	o.Columns = append(o.Columns[:0], piece.Names...)
	for row := range piece.Batch.Len {
		if len(o.Rows) == mostOutcomeRows {
			if notice := fmt.Sprintf("Only the first %d rows of the answer are shown.", mostOutcomeRows); !slices.Contains(o.Notices, notice) {
				o.Notices = append(o.Notices, notice)
			}
			return
		}
		cells := make([]*string, len(piece.Names))
		for i, column := range piece.Batch.Columns {
			if !column.IsNull(row) {
				cells[i] = new(text.Scalar(column.Get(row)))
			}
		}
		o.Rows = append(o.Rows, cells)
	}
}
