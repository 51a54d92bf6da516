package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os/exec"
	"runtime"

	"lakeglass/server"
)

const serveUsage = `Usage: lakeglass serve [flags] [SOURCE]...

Serves the page on this computer, prints its URL and opens it in a browser.
Each SOURCE (a file, a folder, a glob or a Delta table) opens in the page as one table.

Flags:
  --addr HOST:PORT   a loopback address; port 0 picks a free one (default 127.0.0.1:7420)
  --no-open          do not start a browser

Examples:
  lakeglass serve
  lakeglass serve orders.parquet events/
  lakeglass serve --addr 127.0.0.1:0 --no-open 'logs/**/*.parquet'
`

func defineServe(flags *flag.FlagSet) action {
	addr := flags.String("addr", "127.0.0.1:7420", "")
	noOpen := flags.Bool("no-open", false, "")
	return func(ctx context.Context, sources []string, stdout, stderr io.Writer) error {
		listening, err := server.Listen(server.Options{Addr: *addr, Sources: sources})
		if refused, ok := errors.AsType[*net.AddrError](err); ok {
			return wrongCallf("--addr %q: %s", *addr, refused.Err)
		}
		if failed, ok := errors.AsType[*net.OpError](err); ok {
			return fmt.Errorf("cannot listen on %s (%w); --addr 127.0.0.1:0 picks a free port", *addr, failed.Err)
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(stdout, listening.URL())
		if !listening.HasPage() {
			fmt.Fprintln(stderr, `This binary was built without the page. Run the "build" task to make one that has it.`)
		} else if !*noOpen && openBrowser(listening.URL()) != nil {
			fmt.Fprintln(stderr, "No browser could be started; open the URL yourself.")
		}
		fmt.Fprintln(stderr, "Press Ctrl+C to stop.")
		return listening.Serve(ctx)
	}
}

func openBrowser(url string) error {
	opener := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", url)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	if err := opener.Start(); err != nil {
		return err
	}
	// Some openers last as long as the browser does.
	go func() { _ = opener.Wait() }()
	return nil
}
