package exec

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// windowOf makes every row its own peer.
func windowOf(partitions ...int32) *sortedWindow {
	rows := int(partitions[len(partitions)-1])
	return &sortedWindow{rows: rows, partitions: partitions, peers: firstRows(rows + 1)}
}

func (c sampleCall) over(frame Frame) WindowCall {
	var w wire.Writer
	WindowCall{Function: Windowed, Args: []*expr.Expr{c.Arg}, Aggregate: Call{Function: c.Function, Options: c.Options}, Frame: frame}.encode(&w)
	return decodeWindowCall(&wire.Reader{Data: w.Data})
}

// The query tests have few rows. These are enough for several runs of frames, and for long ones.
func TestFramesEqualGroupsOfTheirRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	w := windowOf(0, 1, 300, 620, 900, 1100)
	away := func(rows int) Bound { return Bound{RowsAway, rows} }
	for _, c := range sampleCalls(rng, w.rows) {
		if c.Function == PercentileDisc {
			c.Size = 0 // frames that overlap are not approximated
		}
		for range w.rows / 10 {
			c.values.SetNull(rng.IntN(w.rows))
		}
		for _, frame := range []Frame{{}, {To: away(0)}, {From: away(1)}, {away(-3), away(2)}, {away(-270), away(-5)}, {away(0), away(-1)}} {
			if c.Function >= Collect && (frame.From.Rows == 1 || frame.From.Rows == -270) {
				continue // slow, and computed as for ApproxDistinct
			}
			budget := memory.NewBudget(1<<30, 0)
			account := budget.NewAccount()
			result, err := c.over(frame).evaluate(t.Context(), account, w, []*vector.Vector{c.values})
			got := spelled(t, result, err)
			if account.Close(); budget.Reserved() != 0 {
				t.Errorf("%s still holds %d bytes", c.over(frame), budget.Reserved())
			}
			for row := int32(0); int(row) < w.rows; row += 1 + rng.Int32N(40) {
				partition, _ := slices.BinarySearch(w.partitions, row+1)
				var rows []int32
				for other := w.partitions[partition-1]; other < w.partitions[partition]; other++ {
					distance := int(other - row)
					if !c.values.IsNull(int(other)) && (frame.From.Kind == Unbounded || distance >= frame.From.Rows) &&
						(frame.To.Kind == Unbounded || distance <= frame.To.Rows) {
						rows = append(rows, other)
					}
				}
				if want := results(t, c.accumulated(1, rows))[0]; got[row] != want {
					t.Errorf("%s at row %d: got %.60s, want %.60s", c.over(frame), row, got[row], want)
					break
				}
			}
		}
	}
}

// countingContext counts how often a loop looks for a cancellation, which it does every so many rows.
type countingContext struct {
	context.Context
	checks int
}

func (c *countingContext) Err() error {
	c.checks++
	return nil
}

func TestLongFramesTakeLinearWork(t *testing.T) {
	const rows = 10_000
	for _, c := range sampleCalls(rand.New(rand.NewPCG(5, 5)), rows) {
		if c.Function == ApproxDistinct || c.Function >= Collect {
			continue
		}
		ctx := &countingContext{Context: t.Context()}
		call := c.over(Frame{Bound{RowsAway, -rows / 4}, Bound{RowsAway, rows / 4}})
		_, err := call.evaluate(ctx, memory.NewBudget(1<<30, 0).NewAccount(), windowOf(0, rows), []*vector.Vector{c.values})
		if err != nil || ctx.checks == 0 || ctx.checks > rows/100 {
			t.Errorf("%s: %d checks for a cancellation, and error %v", call, ctx.checks, err)
		}
	}
}

func TestWindowResultsKeepToTheBudget(t *testing.T) {
	const rows = 20_000
	for _, c := range sampleCalls(rand.New(rand.NewPCG(6, 6)), rows) {
		if c.Function != ListAgg {
			continue
		}
		for _, frame := range []Frame{{}, {To: Bound{Kind: RowsAway}}} {
			_, err := c.over(frame).evaluate(t.Context(), memory.NewBudget(4<<20, 0).NewAccount(), windowOf(0, rows), []*vector.Vector{c.values})
			if exceeded := new(memory.ExceededError); !errors.As(err, &exceeded) {
				t.Errorf("%s: got error %v", c.over(frame), err)
			}
		}
	}
}
