package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

// A tab is a page with one of the files in scripts/ added to it.
type tab struct{ *rod.Page }

// A run is the outcome of one query, as scripts/common.ts defines it.
type run struct {
	Milliseconds float64
	Rows         rows
	BytesRead    int64
}

type diagnostics struct {
	Workers, Restarts int
	MemoryBytes       int64
}

func (l lab) openLakeglass(parameters string) (tab, error) {
	t, err := l.openTab(l.server.URL+parameters, "lakeglass.ts")
	if err == nil {
		err = t.call(nil, "loadingTime")
	}
	return t, err
}

func (l lab) inNewTab(parameters string, work func(tab) error) error {
	t, err := l.openLakeglass(parameters)
	if err != nil {
		return err
	}
	defer t.Close()
	return work(t)
}

// servePeers publishes an empty page beside DuckDB-Wasm's files, and at /peers/NAME a page that loads scripts/NAME.ts.
// The browser may cache all but the pages, as it does ours.
func servePeers() *httptest.Server {
	const page = "<!DOCTYPE html><title>Peer</title><body>"
	files := http.FileServer(http.Dir("node_modules/@duckdb/duckdb-wasm/dist"))
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	for _, peer := range []string{"duckdb", "hyparquet"} {
		routes.HandleFunc("/peers/"+peer, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, page+`<script src="/`+peer+`.ts"></script>`)
		})
	}
	routes.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		if !strings.HasSuffix(r.URL.Path, ".ts") {
			files.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		script, _ := bundle(r.PathValue("name"))
		_, _ = io.WriteString(w, script)
	})
	return httptest.NewServer(routes)
}

func (l lab) openPeer(origin, peer string) (tab, error) { return l.open(origin+"/peers/"+peer, "") }

var bundles sync.Map

// bundle gives a script that sets window.bench to the exports of one of the files in scripts/.
func bundle(name string) (string, error) {
	if script, found := bundles.Load(name); found {
		return script.(string), nil
	}
	built := api.Build(api.BuildOptions{
		EntryPoints:      []string{"browser-tests/bench/scripts/" + name},
		Bundle:           true,
		MinifyWhitespace: true,
		Format:           api.FormatIIFE,
		GlobalName:       "window.bench",
		LogLevel:         api.LogLevelError,
	})
	if len(built.Errors) > 0 {
		return "", fmt.Errorf("could not bundle %s", name)
	}
	bundles.Store(name, string(built.OutputFiles[0].Contents))
	return bundle(name)
}

// openTab runs the script ahead of the page's own.
func (l lab) openTab(url, script string) (tab, error) {
	source, err := bundle(script)
	if err != nil {
		return tab{}, err
	}
	return l.open(url, source)
}

func (l lab) open(url, source string) (tab, error) {
	page, err := l.browser.Page(proto.TargetCreateTarget{})
	if err != nil {
		return tab{}, err
	}
	if _, err := page.Activate(); err != nil {
		return tab{}, err
	}
	inFront = page.TargetID
	if _, err := page.EvalOnNewDocument(source); err != nil {
		return tab{}, err
	}
	// The window is wide enough for all of lineitem's columns.
	size := &proto.EmulationSetDeviceMetricsOverride{Width: 3000, Height: cmp.Or(l.windowHeight, 900), DeviceScaleFactor: 1}
	if err := page.SetViewport(size); err != nil {
		return tab{}, err
	}
	loaded := page.WaitEvent(&proto.PageLoadEventFired{})
	if err := page.Navigate(url); err != nil {
		return tab{}, err
	}
	loaded()
	return tab{page}, nil
}

var inFront proto.TargetTargetID

// bringForward waits until a tab that was hidden has been drawn again, which would otherwise be timed with its next step.
func (t tab) bringForward() error {
	if inFront == t.TargetID {
		return nil
	}
	inFront = t.TargetID
	if _, err := t.Activate(); err != nil {
		return err
	}
	_, err := t.Eval("async () => { for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame) }")
	return err
}

// call runs one of the script's functions, with the tab in front: Chromium slows down the others.
func (t tab) call(result any, function string, args ...any) error {
	if err := t.bringForward(); err != nil {
		return err
	}
	limited := t.Timeout(*patience)
	defer limited.CancelTimeout()
	value, err := limited.Eval("(name, ...args) => window.bench[name](...args)", append([]any{function}, args...)...)
	if err != nil {
		return fmt.Errorf("%s in %s: %w", function, t.describe(), err)
	}
	if result == nil {
		return nil
	}
	return value.Value.Unmarshal(result)
}

// describe gives the tab's address and its status line, which shows where work got stuck.
func (t tab) describe() string {
	limited := t.Timeout(time.Second)
	defer limited.CancelTimeout()
	value, err := limited.Eval(`() => location.href + " " + (document.querySelector("#panel-data .status")?.textContent ?? "")`)
	if err != nil {
		return "a tab that does not answer"
	}
	return value.Value.Str()
}

// hand drops files for the script to take.
func (t tab) hand(paths ...string) error {
	if err := t.call(nil, "catchDrop"); err != nil {
		return err
	}
	return harness.Drop(t.Page, paths...)
}

func (t tab) diagnostics() (d diagnostics, err error) {
	value, err := t.Eval("() => window.lakeglass.diagnostics()")
	if err == nil {
		err = value.Value.Unmarshal(&d)
	}
	return d, err
}
