package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/sync/semaphore"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/livetable"
	"lakeglass/internal/resolver"
	"lakeglass/web/views"
)

// Callers see different shared tables under one name, so each such view has a session of its own, and few run at once.
const (
	sharedViews      = 4
	sharedViewMemory = 512 << 20
)

// viewRoutes answers below /tables/ with whole pages that need no script.
type viewRoutes struct {
	// The local tables share one session, and so one memory budget.
	session      *explore.Session
	tables       []*livetable.Table
	running      *semaphore.Weighted
	styles, icon string
}

func (a *app) serveView(w http.ResponseWriter, r *http.Request, c *caller) {
	view := a.views.view(r, a.profilesOf(c))
	templ.Handler(views.Document(view, a.views.styles, a.views.icon), templ.WithStatus(view.Status)).ServeHTTP(w, r)
}

func (v *viewRoutes) view(r *http.Request, profiles []*profile) views.View {
	// A link from another site is worth following, but only a click here may start the work.
	if !isSameOrigin(r) {
		return views.Confirmation(r.URL.RequestURI())
	}
	ctx, name := r.Context(), r.PathValue("name")
	var names []string
	for _, table := range v.tables {
		if table.Name == name {
			return v.localView(ctx, table, r.URL.RequestURI())
		}
		names = append(names, table.Name)
	}
	if table, err := findShared(ctx, profiles, name); err != nil {
		return views.Unreadable(name, err)
	} else if table != nil {
		return v.sharedView(ctx, name, table, r.URL.RequestURI())
	}
	return views.Index(append(names, sharedNames(ctx, profiles)...), name)
}

// findShared takes share.schema.table, or that after a profile's name. It fails if a profile that may have the table cannot say.
func findShared(ctx context.Context, profiles []*profile, name string) (_ *resolver.Whole, failure error) {
	for _, qualified := range []bool{true, false} {
		for _, p := range profiles {
			own, matches := name, true
			if qualified {
				own, matches = strings.CutPrefix(name, p.name+".")
			}
			if !matches || strings.Count(own, ".") < 2 {
				continue
			}
			if table, err := p.find(ctx, own); table != nil {
				return table, nil
			} else if err != nil {
				failure = fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil, failure
}

// sharedNames names the tables as the page does. It passes over a profile that fails, whose views say why.
func sharedNames(ctx context.Context, profiles []*profile) (names []string) {
	taken := map[string]bool{}
	for _, p := range profiles {
		tables, _ := p.list(ctx)
		for _, table := range tables {
			name := table.String()
			if taken[strings.ToLower(name)] {
				name = p.name + "." + name
			}
			names, taken[strings.ToLower(name)] = append(names, name), true
		}
	}
	return names
}

func (v *viewRoutes) sharedView(ctx context.Context, name string, table resolver.Table, route string) views.View {
	if err := v.running.Acquire(ctx, 1); err != nil {
		return views.Unreadable(name, err)
	}
	defer v.running.Release(1)
	session := explore.NewSession(explore.Options{Memory: sharedViewMemory, ReadOnly: true}, shared.Only(name, table), parquet.New(), delta.New())
	defer session.Close()
	if _, err := session.Open(ctx, name, name); err != nil {
		return views.Unreadable(name, err)
	}
	return views.Load(ctx, route, views.OnServer, func(ctx context.Context, statement string) (views.Result, error) {
		return queryAll(ctx, session, statement)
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
