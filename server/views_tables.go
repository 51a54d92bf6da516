package server

import (
	"context"
	"errors"

	"lakeglass/explore"
	"lakeglass/internal/livetable"
	"lakeglass/web/views"
)

func (v *viewRoutes) localView(ctx context.Context, t *livetable.Table, route string) views.View {
	if versioned, err := t.HasHistory(ctx); err != nil {
		return views.Unreadable(t.Name, err)
	} else if !versioned {
		return views.NoHistory(t.Name)
	}
	if err := t.Refresh(ctx); err != nil {
		return views.Unreadable(t.Name, err)
	}
	return views.Load(ctx, route, views.OnServer, func(ctx context.Context, statement string) (views.Result, error) {
		result, err := queryAll(ctx, v.session, statement)
		if err != nil {
			return views.Result{}, errors.New(t.LessLocation(err.Error()))
		}
		for i, notice := range result.Notices {
			result.Notices[i] = t.LessLocation(notice)
		}
		return result, nil
	})
}

func queryAll(ctx context.Context, session *explore.Session, statement string) (all views.Result, err error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return all, err
	}
	defer result.Close()
	for _, column := range result.Columns() {
		all.Columns = append(all.Columns, views.Column{Name: column.Name, Type: column.Type})
	}
	var text []byte
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return all, err
		}
		for row := range batch.Len() {
			cells := make([]views.Cell, len(all.Columns))
			for column := range cells {
				if batch.IsNull(row, column) {
					cells[column].Null = true
				} else if text, err = batch.AppendText(text[:0], row, column); err != nil {
					return all, err
				} else {
					cells[column].Text = string(text)
				}
			}
			all.Rows = append(all.Rows, cells)
		}
	}
	all.Notices = result.Notices()
	return all, nil
}
