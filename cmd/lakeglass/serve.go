package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"lakeglass/internal/terminal"
	"lakeglass/server"
)

const serveUsage = `Usage: lakeglass serve [flags] [SOURCE]...

Serves the page, prints its URL and opens it in a browser. Each SOURCE (a file, a folder,
a glob, a Delta or Iceberg table, an http(s) or s3 URL, or PROFILE#share.schema.table)
is one table in the page.

Flags:
  --addr HOST:PORT        port 0 picks a free one; any host but loopback needs a key (default 127.0.0.1:7420)
  --no-open               do not start a browser
  --profile FILE          offer the tables of a Delta Sharing profile, or of env:NAME; may be repeated
  --provide NAME=DIR      share the Delta table in DIR as local.default.NAME; may be repeated
  --write-profile FILE    save the profile that reads those tables; its token is kept until FILE is deleted
  --access-key KEY        ask everyone for this key, and allow guest links (or set LAKEGLASS_ACCESS_KEY)
  --public-url URL        where others reach the server, for links and written profiles
  --allow-host HOST       HOST, HOST:PORT or *.DOMAIN that a dropped profile and its storage may use; may be repeated.
                          On a server that other computers can reach, no other is allowed.
  --allow-path PATH       a folder or s3:// prefix in which a table's log may name files, as a shallow clone's does;
                          may be repeated. Without it, the server reads only inside each table's folder.
  --tls-cert FILE         serve HTTPS with this PEM certificate chain
  --tls-key FILE          and this PEM key
  --log-level LEVEL       debug (every request), info (default), warn or error; JSON lines on standard error
` + sparkFlagsUsage + sharingFlagsUsage + textFlagsUsage + `
Examples:
  lakeglass serve
  lakeglass serve orders.parquet events/
  lakeglass serve s3://lake/orders https://example.com/trips.parquet
  lakeglass serve --profile acme.share
  lakeglass serve --spark sc://localhost:15002
  lakeglass serve --provide orders=orders/ --write-profile orders.share
  lakeglass serve --addr 127.0.0.1:0 --no-open 'logs/**/*.parquet'
`

type serveCall struct {
	sharingFlags
	options  server.Options
	spark    sparkFlags
	noOpen   bool
	logLevel slog.Level
}

func defineServe(flags *flag.FlagSet) action {
	call := &serveCall{}
	call.define(flags)
	call.spark.define(flags)
	options := &call.options
	options.TextOptions = defineTextFlags(flags)
	flags.StringVar(&options.Addr, "addr", "127.0.0.1:7420", "")
	flags.BoolVar(&call.noOpen, "no-open", false, "")
	flags.Var((*list)(&options.Profiles), "profile", "")
	flags.Func("provide", "", func(value string) error {
		name, dir, _ := strings.Cut(value, "=")
		if options.Provide = append(options.Provide, server.ProvidedTable{Name: name, Dir: dir}); name == "" || dir == "" {
			return errors.New("expected NAME=DIR")
		}
		return nil
	})
	flags.StringVar(&options.WriteProfile, "write-profile", "", "")
	flags.Func("access-key", "", func(key string) error {
		// An unset variable in a script must not leave the server open.
		if options.AccessKey = strings.TrimSpace(key); options.AccessKey == "" {
			return errors.New("expected a key")
		}
		return nil
	})
	flags.StringVar(&options.PublicURL, "public-url", "", "")
	flags.Var((*list)(&options.AllowedHosts), "allow-host", "")
	flags.Var((*list)(&options.AllowedPaths), "allow-path", "")
	flags.StringVar(&options.TLSCert, "tls-cert", "", "")
	flags.StringVar(&options.TLSKey, "tls-key", "", "")
	flags.Func("log-level", "", func(level string) error {
		if call.logLevel.UnmarshalText([]byte(level)) != nil {
			return errors.New("expected debug, info, warn or error")
		}
		return nil
	})
	return call.run
}

func (c *serveCall) run(ctx context.Context, sources []string, stdout, stderr io.Writer) error {
	sharing, done, err := c.client(stderr)
	if err != nil {
		return err
	}
	defer done()
	if c.options.Spark, err = c.spark.connection(); err != nil {
		return err
	}
	c.options.SparkAllowWrites = c.spark.allowWrites
	c.options.Sources, c.options.Sharing, c.options.StateDir = sources, sharing, c.folder(os.UserConfigDir)
	c.options.HTTP, c.options.S3 = c.remote.stores(sharing.Cache, "")
	c.options.Log = slog.New(slog.NewJSONHandler(terminal.Escaping(stderr), &slog.HandlerOptions{Level: c.logLevel}))
	listening, err := server.Listen(c.options)
	if refused, ok := errors.AsType[*net.AddrError](err); ok {
		return wrongCallf("--addr %q: %s", c.options.Addr, refused.Err)
	} else if mistake, ok := errors.AsType[server.OptionError](err); ok {
		return wrongCall(mistake)
	} else if failed, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("cannot listen on %s (%w); --addr 127.0.0.1:0 picks a free port", c.options.Addr, failed.Err)
	} else if err != nil {
		return err
	}
	fmt.Fprintln(stdout, listening.URL())
	if !listening.HasPage() {
		fmt.Fprintln(stderr, `This binary was built without the page. Run the "build" task to make one that has it.`)
	} else if !c.noOpen && openBrowser(listening.URL()) != nil {
		fmt.Fprintln(stderr, "No browser could be started; open the URL yourself.")
	}
	fmt.Fprintln(stderr, "Press Ctrl+C to stop.")
	return listening.Serve(ctx)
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
