package exec

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// WindowFunction is what a WindowCall computes.
type WindowFunction uint8

const (
	Numbering WindowFunction = iota
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile // into N buckets
	Lead  // of a value and its default, N rows on; lag has a negative N
	NthValue
	Windowed // the Aggregate
)

// WindowCall is a function of each row's place in its sorted partition.
type WindowCall struct {
	Function WindowFunction
	// Args has the function's arguments. Then, for each bound of a RANGE frame
	// that has a distance, it has the sort key and that key moved by the distance.
	Args []*expr.Expr
	// Aggregate has no Arg, which is the first of Args unless it is COUNT(*).
	Aggregate   Call
	N           int
	IgnoreNulls bool
	Frame       Frame
}

// RowNumber is the call row_number().
func RowNumber() WindowCall { return WindowCall{Function: Numbering} }

// sortedWindow is whole partitions, sorted by partition and then by the window's order. All vectors are flat.
type sortedWindow struct {
	rows int
	// These have the first row of each partition or group of peers, and then rows.
	partitions, peers []int32
	directions        []direction
}

// arguments is how many of Args are the function's own.
func (c WindowCall) arguments() int { return len(c.Args) - c.Frame.arguments() }

func (c WindowCall) aggregate() Call {
	call := c.Aggregate
	if c.arguments() > 0 {
		call.Arg = c.Args[0]
	}
	return call
}

// Type is the result's type, as in Spark.
func (c WindowCall) Type() *vector.Type {
	switch c.Function {
	case PercentRank, CumeDist:
		return vector.Of(vector.Float64)
	case Lead, NthValue:
		return c.Args[0].Type
	case Windowed:
		return c.aggregate().Type()
	}
	return vector.Of(vector.Int32)
}

// String spells the call and its frame for EXPLAIN.
func (c WindowCall) String() string {
	frame := " " + c.Frame.spell(c.Args[c.arguments():])
	if c.Function == Windowed {
		return c.aggregate().String() + frame
	}
	name, n := [...]string{"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lead", "nth_value"}[c.Function], c.N
	if n < 0 {
		name, n = "lag", -n
	}
	var args []string
	for _, arg := range c.Args[:c.arguments()] {
		args = append(args, arg.String())
	}
	if c.Function >= Ntile {
		args = slices.Insert(args, min(1, len(args)), strconv.Itoa(n))
	}
	text := name + "(" + strings.Join(args, ", ") + ")"
	if c.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	if c.Function == NthValue {
		text += frame
	}
	return text
}

// Key is the same for calls that differ at most in their Args.
func (c WindowCall) Key() string {
	var w wire.Writer
	c.Args = nil
	c.encode(&w)
	return string(w.Data)
}

func (c WindowCall) encode(w *wire.Writer) {
	w.Int(int(c.Function))
	c.Aggregate.encode(w)
	w.Int(c.N)
	w.Bool(c.IgnoreNulls)
	c.Frame.encode(w)
	w.Int(len(c.Args))
	for _, arg := range c.Args {
		arg.Encode(w)
	}
}

func decodeWindowCall(r *wire.Reader) WindowCall {
	c := WindowCall{Function: WindowFunction(r.Int()), Aggregate: decodeCall(r), N: r.Int(), IgnoreNulls: r.Bool(), Frame: decodeFrame(r)}
	for range r.Count() {
		c.Args = append(c.Args, expr.Decode(r))
	}
	return c
}

// evaluate returns a flat result, which it leaves reserved in account. args has a vector for each of Args.
func (c WindowCall) evaluate(ctx context.Context, account *memory.Account, w *sortedWindow, args []*vector.Vector) (*vector.Vector, error) {
	if w.rows == 0 {
		return vector.New(c.Type()), nil
	}
	a := &analysis{WindowCall: c, ctx: ctx, window: w, args: args, account: account, working: account.Budget().NewAccount()}
	defer a.working.Close()
	switch c.Function {
	case Lead:
		return a.lead()
	case NthValue:
		return a.nthValue()
	case Windowed:
		return a.aggregateFrames()
	}
	return a.ranks()
}

// analysis is one evaluation of a call.
type analysis struct {
	WindowCall
	ctx    context.Context
	window *sortedWindow
	args   []*vector.Vector
	// account holds the result, and working what is needed on the way.
	account, working *memory.Account
}

// place is a row, with the bounds of its partition and of its peers.
type place struct{ row, first, end, firstPeer, endOfPeers int32 }

func (a *analysis) eachRow(visit func(place)) error {
	var at place
	partitions, peers := a.window.partitions, a.window.peers
	for at.row = range int32(a.window.rows) {
		if err := a.pace(int(at.row)); err != nil {
			return err
		}
		if at.row == at.end {
			at.first, at.end, partitions = partitions[0], partitions[1], partitions[1:]
		}
		if at.row == at.endOfPeers {
			at.firstPeer, at.endOfPeers, peers = peers[0], peers[1], peers[1:]
		}
		visit(at)
	}
	return nil
}

// pace is for every step of a long loop.
func (a *analysis) pace(step int) error {
	if step%4096 != 0 {
		return nil
	}
	return pace.Check(a.ctx)
}

func (a *analysis) ranks() (*vector.Vector, error) {
	t := a.Type()
	if err := a.account.Reserve(int64(a.window.rows * t.Storage().Width())); err != nil {
		return nil, err
	}
	result := new(vector.Vector).Alloc(t, a.window.rows)
	ranks, shares := vector.View[int32](result.Data), vector.View[float64](result.Data)
	var dense int32
	return result, a.eachRow(func(at place) {
		size, before := at.end-at.first, at.row-at.first
		switch a.Function {
		case Numbering:
			ranks[at.row] = before + 1
		case Rank:
			ranks[at.row] = at.firstPeer - at.first + 1
		case DenseRank:
			if before == 0 {
				dense = 0
			}
			if at.row == at.firstPeer {
				dense++
			}
			ranks[at.row] = dense
		case PercentRank:
			shares[at.row] = float64(at.firstPeer-at.first) / float64(max(size-1, 1))
		case CumeDist:
			shares[at.row] = float64(at.endOfPeers-at.first) / float64(size)
		case Ntile:
			// The first buckets take one more row each.
			small, larger := size/int32(a.N), size%int32(a.N)
			if before < larger*(small+1) {
				ranks[at.row] = before/(small+1) + 1
			} else {
				ranks[at.row] = (before-larger)/small + 1
			}
		}
	})
}
