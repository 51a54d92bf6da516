package server

import (
	"net/http"

	"lakeglass/internal/site"
)

// mountViews adds the routes below /tables/.
func mountViews(routes *http.ServeMux, _ site.Site, _ []string) error {
	routes.Handle("GET /tables/", http.NotFoundHandler())
	return nil
}
