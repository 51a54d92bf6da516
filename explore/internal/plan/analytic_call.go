package plan

import (
	"math"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// windowBinder binds a call with OVER.
type windowBinder struct {
	*callBinder
	order  []exec.SortKey
	frame  *sql.Frame // nil if none was written
	window exec.WindowCall
}

// windowCall binds a call with OVER, given its window's order and frame.
func (c *clause) windowCall(syntax *sql.Call, name string, order []exec.SortKey, frame *sql.Frame) exec.WindowCall {
	f, known := aggregatesByName[name]
	switch {
	case !known && expr.IsFunction(name):
		c.fail(syntax.Name, "%s is neither an aggregate nor a window function, so it does not take OVER", name)
	case !known:
		c.fail(syntax.Name, "no window function %q%s", syntax.Name.Text, sql.DidYouMean(name, aggregateNames))
	case syntax.Distinct:
		c.refuse(syntax, "DISTINCT in a window function")
	case f.needsOver && syntax.Filter != nil:
		c.fail(syntax, "%s is not an aggregate, so it does not take FILTER", name)
	case f.needsOver && len(order) == 0:
		c.fail(syntax, "%s needs an order, as in OVER (ORDER BY ...)", name)
	}
	b := &windowBinder{callBinder: c.newCallBinder(syntax, name, true), order: order, frame: frame}
	if f.needsOver {
		f.bindWindow(b)
		return b.window
	}
	call := b.filtered()
	b.name = name
	b.window = exec.WindowCall{Function: exec.Windowed, Args: call.args, Aggregate: exec.Call{Function: call.function, Options: call.options}}
	b.bindFrame()
	if (name == "median" || syntax.WithinGroup != nil && name != "mode") && (len(order) > 0 || b.window.Frame != exec.Frame{}) {
		c.fail(syntax, "%s takes a window with neither ORDER BY nor a frame; percentile, and listagg without WITHIN GROUP, take any", name)
	}
	return b.window
}

func windowFunctions() []aggregateFunction {
	define := func(name, doc string, bind func(*windowBinder)) aggregateFunction {
		return aggregateFunction{names: strings.Fields(name), parameters: "()", doc: doc, needsOver: true, bindWindow: bind}
	}
	ranking := func(name, doc string, function exec.WindowFunction) aggregateFunction {
		return define(name, doc, func(b *windowBinder) {
			// Spark allows the one frame that it uses itself.
			if b.frame != nil && *b.frame != (sql.Frame{Range: function == exec.CumeDist, From: sql.FrameBound{Direction: -1}}) {
				b.refuseFrame()
			}
			b.window = exec.WindowCall{Function: function}
			if function == exec.Ntile {
				b.window.N = b.whole(0, 1, 1)
			}
		})
	}
	ofValues := func(name, parameters, doc string, fewest, most int, bind func(*windowBinder)) aggregateFunction {
		f := define(name, doc, bind).taking(parameters, fewest, most)
		f.nulls = true
		return f
	}
	return []aggregateFunction{
		ranking("row_number", "The row's place in its partition, an `int` from 1.", exec.Numbering),
		ranking("rank", "The place of the row's first peer.", exec.Rank),
		ranking("dense_rank", "The place of the row's group of peers among those groups.", exec.DenseRank),
		ranking("percent_rank", "(`rank` - 1) / (rows - 1), or 0 for a partition of one row.", exec.PercentRank),
		ranking("cume_dist", "The share of the partition up to the row's last peer.", exec.CumeDist),
		ranking("ntile", "Which of n equal parts of the partition has the row. The first parts take the rows left over.", exec.Ntile).taking("([n])", 0, 1),
		ofValues("lag", "(x[, n[, default]])", "x from n rows before, or the default if the partition has no such row. "+
			"n is 1 unless given. `IGNORE NULLS` counts only rows with a value.", 1, 3, func(b *windowBinder) { b.lead(-1) }),
		ofValues("lead", "(x[, n[, default]])", "The same for the rows after.", 1, 3, func(b *windowBinder) { b.lead(1) }),
		ofValues("nth_value", "(x, n)", "x from the frame's nth row, counting from 1. It takes `IGNORE NULLS` too.", 2, 2, func(b *windowBinder) {
			b.window = exec.WindowCall{Function: exec.NthValue, Args: b.operands[:1:1], N: b.whole(1, 1, 0), IgnoreNulls: b.saysNulls("ignore")}
			b.bindFrame()
		}),
	}
}

func (b *windowBinder) refuseFrame() {
	b.fail(b.syntax, "%s does not use a frame; remove ROWS or RANGE from its window", b.name)
}

func (b *windowBinder) lead(sign int) {
	if b.frame != nil {
		b.refuseFrame()
	}
	value := b.operands[0]
	b.window = exec.WindowCall{Function: exec.Lead, Args: []*expr.Expr{value}, N: sign * b.whole(1, -math.MaxInt32, 1), IgnoreNulls: b.saysNulls("ignore")}
	if len(b.operands) > 2 {
		b.window.Args = append(b.window.Args, b.cast(b.syntax.Args[2], b.operands[2], value.Type))
	}
}

func (b *windowBinder) bindFrame() {
	frame := b.frame
	if frame == nil {
		if len(b.order) > 0 {
			b.window.Frame.To.Kind = exec.Peers
		}
		return
	}
	switch {
	case frame.From.Direction > 0 && frame.From.Distance == nil:
		b.fail(b.syntax, "a frame cannot start at UNBOUNDED FOLLOWING")
	case frame.To.Direction < 0 && frame.To.Distance == nil:
		b.fail(b.syntax, "a frame cannot end at UNBOUNDED PRECEDING")
	}
	b.name = "a frame"
	from, fromOffset := b.bound(frame.From)
	to, toOffset := b.bound(frame.To)
	b.window.Frame = exec.Frame{From: from, To: to}
	if frame.Range && len(b.order) == 0 && b.window.Frame != (exec.Frame{}) {
		b.fail(b.syntax, "a RANGE frame needs ORDER BY")
	}
	if fromOffset != nil && toOffset != nil && b.constant(b.syntax, b.call(b.syntax, ">", fromOffset, toOffset)).Int != 0 {
		b.fail(frame.From.Distance, "the frame starts after it ends; swap its bounds")
	}
}

// bound binds one end of the frame. If it has a distance, offset is where that leads from 0.
func (b *windowBinder) bound(syntax sql.FrameBound) (bound exec.Bound, offset *expr.Expr) {
	at := syntax.Distance
	switch {
	case syntax.Direction == 0 && b.frame.Range:
		return exec.Bound{Kind: exec.Peers}, nil
	case syntax.Direction == 0:
		return exec.Bound{Kind: exec.RowsAway}, nil
	case at == nil:
		return exec.Bound{}, nil
	}
	distance := expr.Literal(b.known(at, b.root(at)))
	if !b.frame.Range {
		if !distance.Type.IsInteger() {
			b.fail(at, "ROWS needs an integer, but %s is %s", b.written(at), distance.Type)
		}
		rows := int64(syntax.Direction) * b.known(at, b.cast(at, distance, vector.Of(vector.Int32))).Int
		return exec.Bound{Kind: exec.RowsAway, Rows: int(rows)}, expr.Literal(vector.Int64Of(rows))
	}
	if len(b.order) != 1 {
		b.fail(at, "a RANGE frame with a distance needs exactly one key in ORDER BY")
	}
	key, distance := b.measurable(at, b.order[0].Expr, distance)
	moved := func(e *expr.Expr, back bool) *expr.Expr {
		if back {
			return b.call(at, "-", e, distance)
		}
		return b.call(at, "+", e, distance)
	}
	limit := moved(key, syntax.Direction < 0 != b.order[0].Descending)
	b.window.Args = append(b.window.Args, b.spend(at, b.cast(at, key, limit.Type)), b.spend(at, limit))
	zero := vector.Scalar{Type: key.Type}
	if key.Type.Kind == vector.Decimal {
		zero = vector.Int64Of(0)
	}
	return exec.Bound{Kind: exec.ValueAway}, moved(expr.Literal(zero), syntax.Direction < 0)
}

// measurable gives a sort key and a distance the types in which one is added to the other.
func (b *windowBinder) measurable(at sql.Node, key, distance *expr.Expr) (_, _ *expr.Expr) {
	t, d := key.Type, distance.Type
	_, _, nanos := distance.Value.Wide.Interval()
	switch {
	case t.IsNumeric() && (d.IsNumeric() || d.Kind == vector.String):
		distance = expr.Literal(b.known(at, b.cast(at, distance, t)))
		if t.Kind == vector.Decimal && t.Precision == 38 {
			// A sum of 38 digits would give up one after the point.
			key = b.cast(at, key, vector.DecimalOf(39, t.Scale))
		}
	case t.Kind == vector.Date && (d.IsInteger() || d.Kind == vector.Interval && nanos == 0):
	case t.Kind == vector.Timestamp && d.Kind == vector.Interval:
	default:
		b.fail(at, "RANGE cannot move %s, which is %s, by %s; numbers take a number, dates days or months, and timestamps an interval", key, t, b.written(at))
	}
	return key, distance
}
