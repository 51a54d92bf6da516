//go:build js && wasm

// Command views is the WebAssembly module that renders the History and Changes
// tabs. It holds no engine: it asks the page for rows. docs/views.md has the contract.
package main

import (
	"context"
	"errors"
	"strings"
	"syscall/js"

	"lakeglass/web/views"
)

func main() {
	js.Global().Get("lakeglassViews").Call("started", js.FuncOf(func(_ js.Value, args []js.Value) any {
		route, query := args[0].String(), args[1]
		return promise(func() (result js.Value, ok bool) { return render(route, query) })
	}))
	select {}
}

// render gives the view, or else the reason to reject with.
func render(route string, query js.Value) (result js.Value, ok bool) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	view := views.Load(ctx, route, views.InPage, func(_ context.Context, statement string) (views.Result, error) {
		answer, ok := await(query.Invoke(statement))
		if ok {
			return resultOf(answer), nil
		}
		reason := js.Global().Call("Object", answer)
		if reason.Get("name").Equal(js.ValueOf("AbortError")) {
			cancel(js.Error{Value: reason})
		}
		if message := reason.Get("message"); message.Type() == js.TypeString {
			return views.Result{}, errors.New(message.String())
		}
		return views.Result{}, errors.New(js.Global().Call("String", answer).String())
	})
	if aborted, is := errors.AsType[js.Error](context.Cause(ctx)); is {
		return aborted.Value, false
	}
	var html strings.Builder
	if err := view.Body.Render(ctx, &html); err != nil {
		return js.Global().Get("Error").New(err.Error()), false
	}
	return js.ValueOf(map[string]any{"status": view.Status, "title": view.Title, "html": html.String()}), true
}

func resultOf(answer js.Value) views.Result {
	return views.Result{
		Columns: each(answer.Get("columns"), func(column js.Value) views.Column {
			return views.Column{Name: column.Get("name").String(), Type: column.Get("type").String()}
		}),
		Rows: each(answer.Get("rows"), func(row js.Value) []views.Cell {
			return each(row, func(cell js.Value) views.Cell {
				if cell.IsNull() {
					return views.Cell{Null: true}
				}
				return views.Cell{Text: cell.String()}
			})
		}),
		Notices: each(answer.Get("notices"), js.Value.String),
	}
}

func each[T any](array js.Value, convert func(js.Value) T) []T {
	if !array.Truthy() {
		return nil
	}
	items := make([]T, array.Length())
	for i := range items {
		items[i] = convert(array.Index(i))
	}
	return items
}
