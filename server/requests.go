package server

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"lakeglass/internal/site"
	"lakeglass/internal/terminal"
)

const (
	mostRequests = 2048
	largestBody  = 1 << 20
	// A client must take each slowWrite bytes within writePatience. A limit on the whole answer would cut long downloads.
	slowWrite     = 256 << 10
	writePatience = time.Minute
)

// ServeHTTP does what every request needs: limits, headers, the check of Host, and the log.
func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out, started := &response{ResponseWriter: w, control: http.NewResponseController(w), status: http.StatusOK}, time.Now()
	defer func() {
		_ = out.control.SetWriteDeadline(time.Now().Add(writePatience)) // for what is still buffered
		level := slog.LevelDebug
		if out.status >= http.StatusInternalServerError || out.status == http.StatusForbidden || out.status == http.StatusTooManyRequests {
			level = slog.LevelWarn
		}
		// The route stands for the path and the query, which hold handles and signatures.
		facts := []any{"method", r.Method, "route", r.Pattern, "status", out.status, "bytes", out.bytes, "ms", time.Since(started).Milliseconds(), "client", clientOf(r)}
		if out.cause != "" {
			facts = append(facts, "error", terminal.Escape(out.cause))
		}
		a.log.Log(r.Context(), level, "request", facts...)
	}()
	header := w.Header()
	header.Set("Content-Security-Policy", site.Policy+"; frame-ancestors 'self'")
	// Anywhere else, browsers ignore it and log an error.
	if r.TLS != nil || a.callers.secure || isLoopback(hostOf(r)) {
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
	}
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	select {
	case a.busy <- struct{}{}:
		defer func() { <-a.busy }()
	default:
		header.Set("Retry-After", "1")
		http.Error(out, "the server has too many requests under way; try again", http.StatusServiceUnavailable)
		return
	}
	switch {
	case a.place.answersTo(hostOf(r)):
		r.Body = http.MaxBytesReader(w, r.Body, largestBody)
		a.handler.ServeHTTP(out, r)
	case a.place.public == nil:
		http.Error(out, "this server answers only to localhost and loopback addresses", http.StatusForbidden)
	default:
		http.Error(out, "this server answers only to its public URL and to localhost", http.StatusForbidden)
	}
}

// drain waits a little for cancelled requests to end, so that none writes to a cache that is being removed.
func (a *app) drain() {
	for deadline := time.Now().Add(2 * time.Second); len(a.busy) > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

func clientOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

type response struct {
	http.ResponseWriter
	control *http.ResponseController
	status  int
	bytes   int
	// cause is the text of a plain error, which the caller is shown too.
	cause string
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Write ignores a writer that has no deadlines.
func (r *response) Write(data []byte) (written int, err error) {
	defer func() { _ = r.control.SetWriteDeadline(time.Time{}) }()
	if r.status >= http.StatusBadRequest && strings.HasPrefix(r.Header().Get("Content-Type"), "text/plain") {
		r.cause = strings.TrimSpace(string(data[:min(len(data), 1000)]))
	}
	for n := 0; written < len(data) && err == nil; written += n {
		_ = r.control.SetWriteDeadline(time.Now().Add(writePatience))
		n, err = r.ResponseWriter.Write(data[written:min(written+slowWrite, len(data))])
	}
	r.bytes += written
	return written, err
}

// bodyOf reads all of a request, or answers it. Only then does the server notice a browser that cancels it.
func bodyOf(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the request is over 1 MiB, which is more than the server takes", http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the request did not arrive whole", http.StatusBadRequest)
	}
	return body, err == nil
}
