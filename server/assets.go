package server

import (
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/site"
)

// Package mime would ask the system, and some Windows registries call scripts plain text.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".png":  "image/png",
	".svg":  "image/svg+xml",
	".tar":  "application/x-tar",
	".wasm": "application/wasm",

	".webmanifest": "application/manifest+json",
}

// companionHandler serves a file whose name is the same in every build, so it keeps the default of no caching.
func companionHandler(name string, content []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		_, _ = w.Write(content)
	})
}

// An asset serves one file of the page. Its path holds its hash, so browsers may keep it for ever.
type asset site.File

func (a asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(a.Name)])
	header.Set("Cache-Control", "public, max-age=31536000, immutable")
	header.Set("Vary", "Accept-Encoding")
	coding, body := a.bestForm(r)
	if coding != "" {
		header.Set("Content-Encoding", coding)
		header.Set("Content-Length", strconv.FormatInt(body.Size(), 10))
	}
	http.ServeContent(w, r, "", time.Time{}, body.Reader())
}

func (a asset) bestForm(r *http.Request) (coding string, body *site.Body) {
	switch {
	case r.Header.Get("Range") != "":
		return "", a.Content
	case a.Brotli != nil && accepts(r, "br"):
		return "br", a.Brotli
	case a.Gzip != nil && accepts(r, "gzip"):
		return "gzip", a.Gzip
	default:
		return "", a.Content
	}
}

// accepts reports whether Accept-Encoding names the coding with a weight above zero.
func accepts(r *http.Request, coding string) bool {
	offers := strings.ToLower(strings.Join(r.Header.Values("Accept-Encoding"), ","))
	for offer := range strings.SplitSeq(offers, ",") {
		name, parameter, weighted := strings.Cut(offer, ";")
		if strings.TrimSpace(name) == coding {
			weight, _ := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(parameter), "q="), 64)
			return !weighted || weight > 0
		}
	}
	return false
}
