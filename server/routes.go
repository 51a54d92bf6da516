package server

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"

	"lakeglass/internal/provider"
	"lakeglass/internal/site"
	"lakeglass/web"
)

// Routes below appPrefix are private to the page and may change in any release.
const (
	appPrefix     = "/_app/"
	sourcesRoute  = appPrefix + "sources"
	relayPrefix   = appPrefix + "files/"
	folderPrefix  = appPrefix + "folders/"
	sharesRoute   = appPrefix + "shares"
	grantedPrefix = appPrefix + "granted/"
	linksRoute    = appPrefix + "guest-links"
	arrivalRoute  = appPrefix + "guest"
	sparkRoute    = appPrefix + "spark"
	// guestPage is in every guest link.
	guestPage = "/guest"
)

func (a *app) routes(page site.Site, options Options) (http.Handler, error) {
	settings := web.Assets{Shares: sharesRoute}
	if len(a.catalog.sources) > 0 {
		settings.Sources = sourcesRoute
	}
	if options.SparkAllowWrites {
		settings.Spark = "write"
	} else if a.spark != nil {
		settings.Spark = "read"
	}
	shell, err := shellHandler(page, settings)
	if err != nil {
		return nil, err
	}
	guestShell, err := shellHandler(page, web.Assets{Guest: true})
	if err != nil {
		return nil, err
	}
	companions, err := page.Companions(appPrefix, true)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()

	// Open to anyone, or with credentials of their own.
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n")
	})
	for _, file := range page {
		routes.Handle("GET "+appPrefix+file.Path(), asset(file))
	}
	for name, content := range companions {
		routes.Handle("GET /"+name, companionHandler(name, content))
	}
	routes.Handle("GET "+guestPage, guestShell)
	routes.Handle("POST "+arrivalRoute, sameOriginOnly(http.HandlerFunc(a.admitGuest)))
	routes.Handle("GET "+grantedPrefix+"{handle}/{file...}", sameOriginOnly(http.HandlerFunc(a.serveGranted)))
	if a.provided != nil {
		routes.Handle(provider.Prefix+"/", a.provided.Handler(a.place.publicURL()))
	}

	// Pages, which offer to sign in.
	for path, answer := range map[string]ownerHandler{"/{$}": anyOwner(shell), "/tables/{$}": a.serveView, "/tables/{name}/": a.serveView} {
		routes.Handle("GET "+path, a.forOwner(answer, a.askForKey))
		if a.key != nil {
			routes.HandleFunc("POST "+path, a.signIn)
		}
	}

	// The owner's data.
	data := map[string]ownerHandler{
		"GET " + sourcesRoute:                         anyOwner(a.catalog),
		"GET " + relayPrefix + "{handle}":             anyOwner(a.catalog.relay),
		"GET " + folderPrefix + "{handle}/{question}": anyOwner(http.HandlerFunc(a.catalog.relay.serveFolder)),
		"GET " + sharesRoute:                          a.listProfiles,
		"POST " + sharesRoute:                         a.addProfile,
		"DELETE " + sharesRoute + "/{profile}":        a.removeProfile,
		"GET " + sharesRoute + "/{profile}/tables":    a.listSharedTables,
		"GET " + linksRoute:                           a.listLinks,
		"POST " + linksRoute:                          a.addLink,
		"DELETE " + linksRoute + "/{link}":            a.revokeLink,
	}
	if a.spark != nil {
		maps.Copy(data, a.spark.handlers())
	}
	for pattern, answer := range data {
		routes.Handle(pattern, sameOriginOnly(a.forOwner(answer, refuseWithoutKey)))
	}
	return http.NewCrossOriginProtection().Handler(routes), nil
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

// isSameOrigin is false for "same-site" too, which is what a page on another port of localhost sends.
func isSameOrigin(r *http.Request) bool {
	from := r.Header.Get("Sec-Fetch-Site")
	return from == "" || from == "none" || from == "same-origin"
}

// sameOriginOnly protects data routes, since CrossOriginProtection lets every GET through.
func sameOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isSameOrigin(r) {
			next.ServeHTTP(w, r)
		} else {
			http.Error(w, "only the Lakeglass page may read this", http.StatusForbidden)
		}
	})
}
