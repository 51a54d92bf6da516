// Command bench times Lakeglass beside DuckDB, DuckDB-Wasm, hyparquet, deltalake and delta-sharing, and watches its memory on large inputs.
// The bench task prepares what it needs; docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"lakeglass/browser-tests/internal/harness"
)

var (
	python   = flag.String("python", "python3", "a Python that has the packages in pyproject.toml")
	rounds   = flag.Int("rounds", 5, "timed runs of each step")
	profile  = flag.String("profile", "", "save CPU profiles of the page's workers, and the scroll part's traces, in this `folder`")
	patience = flag.Duration("patience", 10*time.Minute, "give up on one query after this long")
	only     = regexp.MustCompile("")

	scrollSettings = flag.String("scroll-settings", "", "the page's `query` in the scroll part, as in '?workers=1'")

	sharingPython = flag.String("sharing-python", "python3", "a Python that has the sharing group of pyproject.toml")
	streamed      = flag.String("stream", "", "only stream this `PROFILE#TABLE`; the sharing part does so to give the reader a process of its own")
)

type part struct {
	name string
	run  func(lab) error
	// native parts need no browser.
	native bool
}

var parts = []part{
	{name: "speed", run: lab.compareSpeed},
	{name: "tpch", run: lab.compareTPCH},
	{name: "native", run: lab.compareNative, native: true},
	{name: "http", run: lab.readOverHTTP},
	{name: "tenfold", run: lab.compareTenfold},
	{name: "vortex", run: lab.compareVortex},
	{name: "csv", run: lab.aggregateCSV},
	{name: "large", run: lab.exploreLarge},
	{name: "scroll", run: lab.scrollDuringQuery},
	{name: "delta-open", run: lab.openLongLogs},
	{name: "delta-update", run: lab.diffOneFile},
	{name: "delta-rewrite", run: lab.diffRewrite},
	{name: "sharing", run: lab.measureSharing, native: true},
}

func chooseParts(prefix string) error {
	parts = slices.DeleteFunc(parts, func(p part) bool { return prefix != "all" && !strings.HasPrefix(p.name, prefix) })
	if len(parts) == 0 {
		return errors.New("no such part")
	}
	return nil
}

// A lab is the browser and the server that all measurements share.
type lab struct {
	ctx     context.Context
	browser *harness.Browser
	server  *harness.Server
	// windowHeight is that of new tabs, if they need more than the usual.
	windowHeight int
}

func main() {
	log.SetFlags(0)
	flag.Func("part", "speed, tpch, native, http, tenfold, vortex, csv, large, scroll, delta-open, delta-update, delta-rewrite, delta for those three, sharing, or all", chooseParts)
	flag.Func("only", "time only the steps whose label matches this `regexp`, as in 'Snappy query 6'", func(pattern string) (err error) {
		only, err = regexp.Compile("(?i)" + pattern)
		return err
	})
	flag.Parse()
	if *rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := bench(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func bench() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root, err := harness.Root()
	if err != nil {
		return err
	}
	if err := os.Chdir(root); err != nil {
		return err
	}
	if *streamed != "" {
		return printStreamed(ctx, *streamed)
	}
	l := lab{ctx: ctx}
	if slices.ContainsFunc(parts, func(p part) bool { return !p.native }) {
		if l.server, err = harness.Serve(ctx); err != nil {
			return err
		}
		defer l.server.Stop()
		if l.browser, err = harness.Launch(ctx); err != nil {
			return err
		}
		defer l.browser.Stop()
		version, err := l.browser.Version()
		if err != nil {
			return err
		}
		fmt.Printf("%s, ", version.Product)
	}
	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	for _, p := range parts {
		if err := p.run(l); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}
