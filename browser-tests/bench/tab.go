package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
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
		// The page would otherwise download its offline copy during a measurement.
		_, err = t.Eval("() => { delete Navigator.prototype.serviceWorker; return window.lakeglass.ready }")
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

// serveDuckDB publishes an empty page beside DuckDB-Wasm's files.
func serveDuckDB() *httptest.Server {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("node_modules/@duckdb/duckdb-wasm/dist")))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>DuckDB-Wasm</title>")
	})
	return httptest.NewServer(routes)
}

func (l lab) openTab(url, script string) (tab, error) {
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{"browser-tests/bench/scripts/" + script},
		Bundle:      true,
		Format:      api.FormatIIFE,
		GlobalName:  "bench",
		LogLevel:    api.LogLevelError,
	})
	if len(built.Errors) > 0 {
		return tab{}, fmt.Errorf("could not bundle %s", script)
	}
	page, err := l.browser.Page(proto.TargetCreateTarget{URL: url})
	if err != nil {
		return tab{}, err
	}
	// The window is wide enough for all of lineitem's columns.
	size := &proto.EmulationSetDeviceMetricsOverride{Width: 3000, Height: 900, DeviceScaleFactor: 1}
	if err := errors.Join(page.SetViewport(size), page.WaitLoad()); err != nil {
		return tab{}, err
	}
	_, err = page.Eval("() => {" + string(built.OutputFiles[0].Contents) + "window.bench = bench }")
	return tab{page}, err
}

// call runs one of the script's functions, with the tab in front: Chromium slows down the others.
func (t tab) call(result any, function string, args ...any) error {
	if _, err := t.Activate(); err != nil {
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
