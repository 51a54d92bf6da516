// Command lakeglass explores Parquet files and Delta tables, in a browser or from the command line.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"

	"lakeglass/internal/tablename"
)

const usage = `Lakeglass explores Parquet files, Delta tables and Delta Sharing tables, in a browser or from the command line.

Usage:
  lakeglass serve [flags] [SOURCE]...         open the page in a browser
  lakeglass query [flags] SQL                 run a query and print its answer
  lakeglass history SOURCE [flags]            list a table's commits
  lakeglass changes SOURCE --from V [flags]   print the rows that commits changed
  lakeglass tables PROFILE                    list the tables of a Delta Sharing profile
  lakeglass completion SHELL                  print a completion script for bash, zsh or fish
  lakeglass --version

A SOURCE is a file, a folder, a glob, an http(s) or s3 URL, or PROFILE#share.schema.table.
Each command explains itself with --help. Settings may also be variables, such as LAKEGLASS_MEMORY for --memory.

Examples:
  lakeglass serve orders.parquet
  lakeglass query --table orders.parquet 'SELECT count(*) FROM orders'
  lakeglass changes orders/ --from 7 --key id
`

// A command defines its flags, and returns what to do once they are parsed.
type command struct {
	usage  string
	define func(*flag.FlagSet) action
}

type action func(ctx context.Context, arguments []string, stdout, stderr io.Writer) error

var commands = map[string]command{
	"changes": {changesUsage, defineChanges},
	"history": {historyUsage, defineHistory},
	"query":   {queryUsage, defineQuery},
	"serve":   {serveUsage, defineServe},
	"tables":  {tablesUsage, defineTables},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), watchSignals()...)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// version is what the go command stamped: the commit's tag, or else its time and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, usage)
		return exitWrongCall
	}
	name, args := args[0], args[1:]
	if name == "help" && len(args) == 1 {
		name, args = args[0], []string{"--help"}
	}
	if name == "help" || name == "--help" || name == "-help" || name == "-h" {
		fmt.Fprint(stdout, usage)
		return exitDone
	}
	if name == "--version" {
		fmt.Fprintln(stdout, "lakeglass", version(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
		return exitDone
	}
	command, known := commands[name]
	if !known {
		say(stderr, `unknown command %q; see "lakeglass --help"`, tablename.Shown(name))
		return exitWrongCall
	}

	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	act := command.define(flags)
	arguments, err := parseFlags(flags, args)
	if err == nil {
		err = applyEnvironment(flags)
	}
	if err == nil {
		err = act(ctx, arguments, stdout, stderr)
	}
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, command.usage)
		return exitDone
	}
	return report(ctx, stderr, err, name, args)
}
