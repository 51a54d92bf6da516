package exec

import (
	"strconv"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Frame is the rows around each row that a function sees. The zero Frame is the whole partition.
type Frame struct{ From, To Bound }

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	Rows int // negative for preceding ones
}

// BoundKind says how a bound is found.
type BoundKind uint8

const (
	Unbounded BoundKind = iota
	RowsAway
	Peers     // the current row of a RANGE frame
	ValueAway // by two of the call's Args
)

func (f Frame) arguments() (n int) {
	for _, bound := range []Bound{f.From, f.To} {
		if bound.Kind == ValueAway {
			n += 2
		}
	}
	return n
}

func (f Frame) spell(args []*expr.Expr) string {
	unit := "ROWS"
	if f.From.Kind >= Peers || f.To.Kind >= Peers {
		unit = "RANGE"
	}
	spell := func(b Bound, side string) (text string) {
		switch {
		case b.Kind == Unbounded:
			return "UNBOUNDED " + side
		case b.Kind == ValueAway:
			text, args = args[1].String(), args[2:]
			return text
		case b.Rows < 0:
			return strconv.Itoa(-b.Rows) + " PRECEDING"
		case b.Rows > 0:
			return strconv.Itoa(b.Rows) + " FOLLOWING"
		}
		return "CURRENT ROW"
	}
	return unit + " BETWEEN " + spell(f.From, "PRECEDING") + " AND " + spell(f.To, "FOLLOWING")
}

func (f Frame) encode(w *wire.Writer) {
	for _, bound := range []Bound{f.From, f.To} {
		w.Int(int(bound.Kind))
		w.Int(bound.Rows)
	}
}

func decodeFrame(r *wire.Reader) Frame {
	return Frame{Bound{BoundKind(r.Int()), r.Int()}, Bound{BoundKind(r.Int()), r.Int()}}
}

// extent is the rows from start up to end.
type extent struct{ start, end int32 }

func (e extent) size() int { return int(e.end - e.start) }

// frames returns the different frames, in which neither end ever moves back, and which of them each row has.
func (a *analysis) frames() (frames []extent, frameOf []int32, err error) {
	most := len(a.window.peers) - 1
	if a.Frame.From.Kind == RowsAway || a.Frame.To.Kind == RowsAway {
		most = a.window.rows
	}
	if err := a.working.Reserve(int64(8*most + 4*a.window.rows)); err != nil {
		return nil, nil, err
	}
	frames, frameOf = make([]extent, 0, most), make([]int32, a.window.rows)
	from, to := a.edge(a.Frame.From, 0, a.args[a.arguments():]), a.edge(a.Frame.To, 1, a.args[max(len(a.args)-2, 0):])
	err = a.eachRow(func(at place) {
		start := from(at)
		if frame := (extent{start, max(start, to(at))}); len(frames) == 0 || frame != frames[len(frames)-1] {
			frames = append(frames, frame)
		}
		frameOf[at.row] = int32(len(frames) - 1)
	})
	return frames, frameOf, err
}

// edge returns what finds a bound for each row in turn. past is 0 for a start, and 1 for an end, which is past its row.
func (a *analysis) edge(b Bound, past int, args []*vector.Vector) func(place) int32 {
	switch b.Kind {
	case Unbounded:
		return func(at place) int32 { return [2]int32{at.first, at.end}[past] }
	case RowsAway:
		return func(at place) int32 { return int32(min(max(int(at.row)+b.Rows+past, int(at.first)), int(at.end))) }
	case Peers:
		return func(at place) int32 { return [2]int32{at.firstPeer, at.endOfPeers}[past] }
	}
	// A NULL key has a NULL limit, and so its frame stops at its peers.
	keys, limits, direction := args[0], args[1], a.window.directions[0]
	var row int32
	return func(at place) int32 {
		row = max(row, at.first)
		for row < at.end && direction.compare(keys, int(row), limits, int(at.row)) < past {
			row++
		}
		return row
	}
}
