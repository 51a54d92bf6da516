package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/turn"
)

const (
	// For LIMIT and OFFSET, Spark's driver holds every row up to the last. Rows past this one are found by number instead.
	deepRow = 100_000
	// heldRows is how much is kept of a query whose runs may differ.
	heldRows = 10_000
	// partitionShift is where monotonically_increasing_id has the partition, above the row's place in it.
	partitionShift = 33
)

// Cursor gives any stretch of a query's rows by a run on the cluster that sends only those. Its methods are as exec.Cursor's.
type Cursor struct {
	link  source.Cluster
	query *plan.Remote
	types []*vector.Type

	life context.Context
	end  context.CancelFunc

	total, received, elapsed atomic.Int64
	footprint                source.Footprint

	// preparing guards what is fetched once.
	preparing  turn.Lock
	partitions []partition
	held       *vector.Batch
	memory     *memory.Account
	closing    sync.Once
}

type partition struct{ id, rows int64 }

// NewCursor does no work yet.
func NewCursor(link source.Cluster, query *plan.Remote, types []*vector.Type, budget *memory.Budget) *Cursor {
	c := &Cursor{link: link, query: query, types: types, preparing: turn.New(), memory: budget.NewAccount()}
	c.life, c.end = context.WithCancel(context.Background())
	c.total.Store(query.Rows)
	return c
}

func (c *Cursor) Close() {
	c.closing.Do(func() {
		c.end()
		_ = c.preparing.Take(context.Background()) // it cannot fail, and is never given back
		c.memory.Close()
	})
}

func (c *Cursor) Known() (rows int64, all bool) {
	total := c.total.Load()
	return max(total, 0), total != source.Unknown
}

func (c *Cursor) Cost() exec.Cost {
	received := c.received.Load()
	return exec.Cost{Traffic: source.Traffic{Read: received, Downloaded: received}, Elapsed: time.Duration(c.elapsed.Load())}
}

func (c *Cursor) Footprint() *source.Footprint     { return &c.footprint }
func (c *Cursor) Steps() map[exec.Source]exec.Step { return nil }

func (c *Cursor) do(ctx context.Context, work func(context.Context) error) error {
	if c.life.Err() != nil {
		return exec.ErrClosed
	}
	defer func(started time.Time) { c.elapsed.Add(int64(time.Since(started))) }(time.Now())
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	return work(ctx)
}

func (c *Cursor) fetch(ctx context.Context, query string, types []*vector.Type, emit func(*vector.Batch) error) error {
	return Fetch(ctx, c.link, query, types, func(bytes int64) { c.received.Add(bytes) }, emit)
}

var bigint = vector.Of(vector.Int64)

func (c *Cursor) Count(ctx context.Context) (int64, error) {
	err := c.do(ctx, func(ctx context.Context) error {
		if c.query.Varies && c.total.Load() == source.Unknown {
			if err := c.hold(ctx); err != nil {
				return err
			}
		}
		if c.total.Load() != source.Unknown {
			return nil
		}
		return c.fetch(ctx, "SELECT count(*) FROM ("+c.query.Plain+")", []*vector.Type{bigint}, func(batch *vector.Batch) error {
			c.total.Store(batch.Columns[0].Get(0).Int)
			return nil
		})
	})
	rows, _ := c.Known()
	return rows, err
}

func (c *Cursor) Stream(ctx context.Context, offset, limit int64, columns []int, emit func(*vector.Batch) error) error {
	if columns == nil {
		for i := range c.types {
			columns = append(columns, i)
		}
	}
	end := int64(math.MaxInt64)
	if limit != exec.NoLimit {
		end = offset + min(limit, math.MaxInt64-offset)
	}
	if total, all := c.Known(); offset >= end || all && offset >= total {
		return ctx.Err()
	}
	return c.do(ctx, func(ctx context.Context) error {
		if c.query.Varies {
			if done, err := c.streamHeld(ctx, offset, end, columns, emit); done || err != nil {
				return err
			}
		}
		query, err := c.stretch(ctx, offset, end, columns)
		if err != nil || query == "" {
			return err
		}
		reached := offset
		err = c.fetch(ctx, query, exec.ItemsAt(c.types, columns), func(batch *vector.Batch) error {
			batch = exec.Leading(batch, end-reached)
			if reached += int64(batch.Len); batch.Len == 0 {
				return nil
			}
			if err := emit(batch); err != nil || reached < end || !isOneRun(offset, end) {
				return err
			}
			return errEnough
		})
		if errors.Is(err, errEnough) {
			return nil
		} else if err == nil && reached < end && (reached > offset || offset == 0) && !c.query.Varies {
			c.total.Store(reached)
		}
		return err
	})
}

var errEnough = errors.New("enough rows")

// isOneRun reports whether a stretch is read from the whole answer, which Spark streams without holding it.
func isOneRun(offset, end int64) bool { return offset == 0 && end > deepRow }

// numbered returns the names that the columns have in a stretch's query, since their own may repeat.
func numbered(columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = "c" + strconv.Itoa(column)
	}
	if len(names) == 0 {
		return "TRUE AS present"
	}
	return strings.Join(names, ", ")
}

// stretch returns the query for the rows from offset up to end, or "" if there are none.
func (c *Cursor) stretch(ctx context.Context, offset, end int64, columns []int) (string, error) {
	all := make([]int, len(c.types))
	for i := range all {
		all[i] = i
	}
	list, from := numbered(columns), "("+c.query.Ordered+") AS r("+numbered(all)+")"
	placed := "(SELECT *, monotonically_increasing_id() AS place FROM " + from + ")"
	switch {
	case isOneRun(offset, end):
		return "SELECT " + list + " FROM " + from, nil
	case end <= deepRow && offset == 0:
		return fmt.Sprintf("SELECT %s FROM %s LIMIT %d", list, from, end), nil
	case end <= deepRow:
		return fmt.Sprintf("SELECT %s FROM %s LIMIT %d OFFSET %d", list, from, end-offset, offset), nil
	case c.query.InFileOrder:
		first, last, err := c.places(ctx, offset, end)
		if err != nil || first > last {
			return "", err
		}
		return fmt.Sprintf("SELECT %s FROM %s WHERE place BETWEEN %d AND %d", list, placed, first, last), nil
	case offset >= math.MaxInt32:
		return "", fmt.Errorf("row %d is past the last that Spark can number; filter the rows, or reverse their order", offset+1)
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT *, row_number() OVER (ORDER BY place) AS n FROM %s) WHERE n > %d AND n <= %d", list, placed, offset, end), nil
}

// places finds the first and last of some rows among the partitions of the scan, which it has counted once.
func (c *Cursor) places(ctx context.Context, offset, end int64) (first, last int64, err error) {
	if err := c.preparing.Take(ctx); err != nil {
		return 0, 0, err
	}
	defer c.preparing.Give()
	if c.partitions == nil {
		counted := []partition{}
		query := "SELECT part, count(*) FROM (SELECT spark_partition_id() AS part FROM (" + c.query.Plain + ")) GROUP BY part ORDER BY part"
		err := c.fetch(ctx, query, []*vector.Type{bigint, bigint}, func(batch *vector.Batch) error {
			for row := range batch.Len {
				counted = append(counted, partition{batch.Columns[0].Get(row).Int, batch.Columns[1].Get(row).Int})
			}
			return nil
		})
		if err != nil {
			return 0, 0, err
		}
		c.partitions = counted
	}
	first, last = math.MaxInt64, -1
	var before int64
	for _, p := range c.partitions {
		if from, to := max(offset-before, 0), min(end-before, p.rows); from < to {
			first, last = min(first, p.id<<partitionShift+from), p.id<<partitionShift+to-1
		}
		before += p.rows
	}
	c.total.Store(before)
	return first, last, nil
}

// hold keeps the first rows of one run.
func (c *Cursor) hold(ctx context.Context) error {
	if err := c.preparing.Take(ctx); err != nil {
		return err
	}
	defer c.preparing.Give()
	if c.held != nil {
		return nil
	}
	rows := vector.NewBatch(c.types)
	err := c.fetch(ctx, fmt.Sprintf("SELECT * FROM (%s) LIMIT %d", c.query.Ordered, heldRows+1), c.types, func(batch *vector.Batch) error {
		if err := c.memory.Hold(rows.Memory() + batch.Memory()); err != nil {
			return fmt.Errorf("holding the first rows of a query whose runs may differ went %w; select fewer columns, or allow more memory", err)
		}
		rows.AppendRange(batch, 0, batch.Len)
		return nil
	})
	if err != nil {
		c.memory.Close()
		return err
	}
	if c.held = rows; rows.Len <= heldRows {
		c.total.Store(int64(rows.Len))
	}
	return nil
}

// streamHeld returns false for a stretch from the first row on that needs a run of its own.
func (c *Cursor) streamHeld(ctx context.Context, offset, end int64, columns []int, emit func(*vector.Batch) error) (done bool, err error) {
	if err := c.hold(ctx); err != nil {
		return false, err
	}
	if c.held.Len > heldRows && end > heldRows {
		if offset == 0 {
			return false, nil
		}
		return false, errors.New("each run of this query may give other rows (it has rand, TABLESAMPLE, or a subquery with LIMIT or its own order), " +
			"so only the first 10,000 can be paged; export it to get them all")
	}
	if end = min(end, int64(c.held.Len)); offset >= end {
		return true, nil
	}
	rows := vector.NewBatch(exec.ItemsAt(c.types, columns))
	rows.AppendRange(&vector.Batch{Len: c.held.Len, Columns: exec.ItemsAt(c.held.Columns, columns)}, int(offset), int(end))
	return true, emit(rows)
}
