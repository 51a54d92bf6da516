package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"lakeglass/internal/site"
	"lakeglass/web"
)

// Routes below appPrefix are private to the page and may change in any release.
const (
	appPrefix    = "/_app/"
	sourcesRoute = appPrefix + "sources"
	relayPrefix  = appPrefix + "files/"
	folderPrefix = appPrefix + "folders/"
)

func newHandler(page site.Site, sources []string) (http.Handler, error) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n")
	})

	var settings web.Assets
	if len(sources) > 0 {
		catalog, err := newCatalog(sources)
		if err != nil {
			return nil, err
		}
		settings.Sources = sourcesRoute
		routes.Handle("GET "+sourcesRoute, sameOriginOnly(catalog))
		routes.Handle("GET "+relayPrefix+"{handle}", sameOriginOnly(catalog.relay))
		routes.Handle("GET "+folderPrefix+"{handle}/{question}", sameOriginOnly(http.HandlerFunc(catalog.relay.serveFolder)))
	}

	if err := mountViews(routes, page, sources); err != nil {
		return nil, err
	}

	shell, err := shellHandler(page, settings)
	if err != nil {
		return nil, err
	}
	routes.Handle("GET /{$}", shell)
	for _, file := range page {
		routes.Handle("GET "+appPrefix+file.Path(), asset(file))
	}
	return guard(http.NewCrossOriginProtection().Handler(routes)), nil
}

func shellHandler(page site.Site, settings web.Assets) (http.Handler, error) {
	if page == nil {
		var notice bytes.Buffer
		err := web.NotBuilt().Render(context.Background(), &notice)
		return htmlHandler(http.StatusServiceUnavailable, notice.Bytes()), err
	}
	shell, err := page.Shell(appPrefix, settings)
	return htmlHandler(http.StatusOK, shell), err
}

func htmlHandler(status int, html []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(html)
	})
}

// guard sets the headers that every response carries, and checks Host: a site that points
// its own name at 127.0.0.1 would otherwise be same-origin with this server.
// Any port passes, so that forwarded ports work.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", site.Policy+"; frame-ancestors 'self'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "this server answers only to localhost and loopback addresses", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// sameOriginOnly protects data routes, since CrossOriginProtection lets every GET through.
// It refuses "same-site" too, which is what a page on another port of localhost sends.
func sameOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Sec-Fetch-Site") {
		case "", "none", "same-origin":
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "only the Lakeglass page may read this", http.StatusForbidden)
		}
	})
}
