package exec

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
)

// leaders keeps the first rows of an order among all that it is given, up to a
// number of rows and of bytes. Its columns are the keys, the position, and any others.
type leaders struct {
	order       ordering
	take, bytes int64
	memory      *memory.Account
	rows        *vector.Batch
	// cutoff is set once rows have been dropped: those up to it are all still here.
	cutoff *boundary
}

func (l *leaders) high() *vector.Batch {
	if l.cutoff == nil {
		return nil
	}
	return l.cutoff.row
}

// tighten lowers the cutoff to row, if that is lower.
func (l *leaders) tighten(row *vector.Batch) {
	if row != nil && (l.cutoff == nil || l.order.compare(0, row, 0, l.cutoff.row, 0) < 0) {
		l.cutoff = newBoundary(l.order, l.order.keyRow(row, 0))
	}
}

func (l *leaders) hold(bytes int64) error { return sortingError(l.memory.Hold(bytes)) }

func sortingError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sorting went %w; sort by shorter keys, or allow more memory", err)
}

// grown cuts the rows down once there are twice as many as are wanted. Call it after each append.
func (l *leaders) grown(ctx context.Context) error {
	size := l.rows.Memory()
	if int64(l.rows.Len)/2 >= l.take || size+sortBytesPerRow*int64(l.rows.Len) > 2*l.bytes {
		return l.settle(ctx)
	}
	return l.hold(size)
}

// add takes all the rows of a batch, which may be nil.
func (l *leaders) add(ctx context.Context, batch *vector.Batch) error {
	if batch == nil {
		return nil
	}
	if l.rows == nil {
		l.rows = vector.NewBatch(batch.Types())
	}
	for from := 0; from < batch.Len; from += len(ascending) {
		l.rows.AppendRange(batch, from, min(from+len(ascending), batch.Len))
		if err := l.grown(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settle sorts the rows and drops those beyond the caps or the cutoff.
func (l *leaders) settle(ctx context.Context) error {
	if l.rows == nil || l.rows.Len == 0 {
		return nil
	}
	size, count := l.rows.Memory(), int64(l.rows.Len)
	keep := min(count, l.take, max(1, l.bytes/(size/count+sortBytesPerRow)))
	if err := l.hold(size + size/count*keep + sortBytesPerRow*count); err != nil {
		return err
	}
	rows, err := l.order.sort(ctx, l.rows, int(keep))
	if err != nil {
		return err
	}
	if keep < count || keep == l.take {
		l.tighten(l.order.keyRow(l.rows, int(rows[keep-1])))
	}
	if l.cutoff != nil {
		end, found := slices.BinarySearchFunc(rows, l.cutoff.row, func(row int32, cutoff *vector.Batch) int {
			return l.order.compare(0, l.rows, int(row), cutoff, 0)
		})
		if found {
			end++
		}
		rows = rows[:end]
	}
	sorted := vector.NewBatch(l.rows.Types())
	sorted.AppendRows(l.rows, rows)
	l.rows = sorted
	return l.hold(sorted.Memory())
}
