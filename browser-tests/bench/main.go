// Command bench times the page beside DuckDB-Wasm, and explores a file over 4 GiB in it.
// The bench task prepares what it needs; docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"time"

	"lakeglass/browser-tests/internal/harness"
)

var (
	python   = flag.String("python", "python3", "a Python that has the packages in pyproject.toml")
	part     = flag.String("part", "all", "speed, large or all")
	rounds   = flag.Int("rounds", 5, "timed runs of each step")
	only     = flag.String("only", "", "time only the steps whose label matches this `regexp`, as in 'Snappy query 6'")
	profile  = flag.String("profile", "", "save CPU profiles of the one-worker page in this `folder`")
	patience = flag.Duration("patience", 10*time.Minute, "give up on one query after this long")
)

// A lab is the browser and the server that all measurements share.
type lab struct {
	browser *harness.Browser
	server  *harness.Server
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *rounds < 1 || flag.NArg() > 0 || (*part != "all" && *part != "speed" && *part != "large") {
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
	var l lab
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
	fmt.Printf("%s, %s/%s, %d cores\n", version.Product, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	if *part != "large" {
		if err := l.compareSpeed(); err != nil {
			return err
		}
	}
	if *part != "speed" {
		return l.exploreLarge()
	}
	return nil
}
