package server

import (
	"net/http"

	"github.com/a-h/templ"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/internal/site"
	"lakeglass/web/views"
)

// viewRoutes answers with whole pages that need no script.
type viewRoutes struct {
	tables       []*viewedTable
	styles, icon string
}

// mountViews adds the routes below /tables/. They share one session, and so one memory budget.
func mountViews(routes *http.ServeMux, page site.Site, sources []string) error {
	session := explore.NewSession(explore.Options{}, disk.Confined(), parquet.New(), delta.New(), folder.New())
	tables, err := viewedTables(session, sources)
	if err != nil {
		return err
	}
	v := &viewRoutes{tables: tables}
	if file, ok := page.Find(site.Styles); ok {
		v.styles = appPrefix + file.Path()
	}
	if file, ok := page.Find(site.Icon); ok {
		v.icon = appPrefix + file.Path()
	}
	routes.Handle("GET /tables/{$}", v)
	routes.Handle("GET /tables/{name}/", v)
	return nil
}

func (v *viewRoutes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	view := v.view(r)
	templ.Handler(views.Document(view, v.styles, v.icon), templ.WithStatus(view.Status)).ServeHTTP(w, r)
}

func (v *viewRoutes) view(r *http.Request) views.View {
	// A link from another site is worth following, but only a click here may start the work.
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
	default:
		return views.Confirmation(r.URL.RequestURI())
	}
	var names []string
	for _, table := range v.tables {
		if table.name == r.PathValue("name") {
			return table.view(r.Context(), r.URL.RequestURI())
		}
		names = append(names, table.name)
	}
	return views.Index(names, r.PathValue("name"))
}
