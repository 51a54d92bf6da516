package explore

import (
	"context"
	"errors"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// pageRequest is a statement from the page.
type pageRequest struct {
	request
	// glanceCell may follow the parameters. It makes the request a glance, and is the longest cell wanted.
	glanceCell int
}

func readRequest(r *wire.Reader) pageRequest {
	q := request{text: r.Text(), preview: r.Bool(), readOnly: !r.Bool(), parameters: map[string]any{}}
	for range r.Count() {
		name, value := r.Text(), Typed{Type: r.Text(), Text: r.Text()}
		switch value.Type {
		case "":
			q.parameters[name] = value.Text
		case "void":
			q.parameters[name] = nil
		default:
			q.parameters[name] = value
		}
	}
	if len(r.Data) == 0 {
		return pageRequest{request: q}
	}
	return pageRequest{request: q, glanceCell: r.Int()}
}

func readView(r *wire.Reader) plan.View {
	view := plan.View{Name: r.Text(), Text: r.Text(), Temporary: r.Bool()}
	if columns := r.Strings(); len(columns) > 0 {
		view.Columns = columns
	}
	return view
}

func (p *pageServer) query(ctx context.Context, call int64, q pageRequest, reply *jsonWriter) error {
	result, err := p.session.run(ctx, q.request)
	if err != nil {
		return err
	}
	if q.glanceCell > 0 {
		return glance(ctx, result, q.glanceCell, reply)
	}
	reply.begin().columns(result.columns).total(result).texts("notices", result.Notices()).number("extent", extent(result)).ranOn(result.place.String())
	if result.changedViews {
		before, after := *result.tables.views, p.session.views()
		reply.key("change").begin().views("removed", without(before, after)).views("added", without(after, before))
		// The change is made, so the page must hear of it even if it has cancelled.
		if err := reply.rows(context.WithoutCancel(ctx), result, rowsRequest{limit: 1}); err != nil {
			result.Close()
			return err
		}
		reply.end()
	}
	reply.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cursors[call] = result
	return nil
}

// glance replies with an aggregate's row if footers and logs state it, and otherwise with null. It leaves no cursor.
func glance(ctx context.Context, result *Result, longestCell int, reply *jsonWriter) error {
	defer result.Close()
	err := exec.ErrNeedsData
	if result.place == plan.Here {
		_, err = result.Count(exec.WithMetadataOnly(ctx))
	}
	if errors.Is(err, exec.ErrNeedsData) {
		reply.null()
		return nil
	}
	if err != nil {
		return err
	}
	defer reply.end()
	return reply.begin().rows(ctx, result, rowsRequest{limit: 1, longestCell: longestCell})
}

// extent is the size of the files under a new result. If it differs when the page runs the statement
// again after a restart, a table has moved on. How much of a shared table is listed varies, so it has none.
func extent(r *Result) int64 {
	for _, t := range r.tables.used {
		if _, shared := t.table.(source.Outlined); shared {
			return 0
		}
	}
	return r.Stats().BytesTotal
}

func without(views, others []plan.View) []plan.View {
	return slices.DeleteFunc(slices.Clone(views), func(v plan.View) bool {
		return slices.ContainsFunc(others, func(o plan.View) bool {
			return v.Name == o.Name && v.Text == o.Text && v.Temporary == o.Temporary && slices.Equal(v.Columns, o.Columns)
		})
	})
}

func (w *jsonWriter) views(name string, views []plan.View) *jsonWriter {
	w.key(name).raw("[")
	for _, v := range views {
		w.begin().text("name", v.Name).text("query", v.Text).boolean("temporary", v.Temporary).texts("columns", v.Columns).end()
	}
	return w.raw("]")
}
