package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

// over binds a call with OVER.
func (c *clause) over(syntax *sql.Call, name string) *expr.Expr {
	if needFull(); !edition.Full {
		return nil
	}
	if c.needSteps(syntax, "a window function"); !c.windows {
		hint := ""
		if c.name == "WHERE" || c.name == "HAVING" {
			hint = "; use QUALIFY"
		}
		c.fail(syntax, "a window function cannot stand in %s%s", c.name, hint)
	}
	spec, inner := c.selection.windowOf(syntax.Over, 0), *c
	inner.name, inner.windows, inner.aliases = "another window function", false, min(c.aliases, columnsFirst)
	key := func(syntax sql.Expr) *expr.Expr {
		e := inner.root(syntax)
		if frame := spec.Frame; frame == nil || !frame.Range || frame.From.Distance == nil && frame.To.Distance == nil {
			e = c.sortKey(syntax, e)
		}
		if !e.Type.Orderable() {
			c.fail(syntax, "a window cannot be divided or sorted by %s, which is %s", c.written(syntax), e.Type)
		}
		return e
	}
	partitionBy := mapped(spec.PartitionBy, key)
	order := mapped(spec.OrderBy, func(k sql.SortKey) exec.SortKey {
		return exec.SortKey{Expr: key(k.Expr), Descending: k.Descending, NullsLast: k.NullsLast}
	})
	call := inner.windowCall(syntax, name, order, spec.Frame)
	result := call.Type()
	return c.placeholder(name, result, &pending{
		args: slices.Concat(partitionBy, exec.KeyExprs(order), call.Args), late: true,
		attach: func(top node, args []*expr.Expr) (node, *expr.Expr) {
			keys, call := len(partitionBy), call
			call.Args = args[keys+len(order):]
			return c.lastColumn(&windowNode{top, args[:keys:keys], withExprs(order, args[keys:]), call, name, result})
		},
	})
}

// windowOf fills in what a window takes from the named one that it is based on.
func (s *selection) windowOf(w *sql.Window, depth int) sql.Window {
	if !w.Base.Given() {
		return *w
	}
	at := slices.IndexFunc(s.named, func(named *sql.Window) bool { return strings.EqualFold(named.Name.Text, w.Base.Text) })
	if at < 0 {
		names := mapped(s.named, func(named *sql.Window) string { return named.Name.Text })
		s.fail(w.Base, "no window %q%s", w.Base.Text, sql.DidYouMean(w.Base.Text, names))
	} else if depth > len(s.named) {
		s.fail(w.Base, "the window %q is based on itself", w.Base.Text)
	}
	base := s.windowOf(s.named[at], depth+1)
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || w.Frame != nil && base.Frame != nil {
		s.fail(w, "a window can add an order or a frame to %q, and change nothing that it has", w.Base.Text)
	}
	if w.OrderBy != nil {
		base.OrderBy = w.OrderBy
	}
	if w.Frame != nil {
		base.Frame = w.Frame
	}
	return base
}

func (s *selection) nameWindows(windows []*sql.Window) {
	for _, w := range windows {
		if slices.ContainsFunc(s.named, func(named *sql.Window) bool { return strings.EqualFold(named.Name.Text, w.Name.Text) }) {
			s.fail(w.Name, "WINDOW defines %q twice", w.Name.Text)
		}
		s.named = append(s.named, w)
	}
}

func (p *planner) rowNumber(input node, partitionBy []*expr.Expr, order []exec.SortKey) node {
	w := &windowNode{input: input, partitionBy: partitionBy, order: order, name: "row_number"}
	if edition.Full {
		w.call = exec.RowNumber()
		w.result = w.call.Type()
	}
	return w
}
