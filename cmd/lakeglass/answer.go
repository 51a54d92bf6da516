package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"slices"

	"lakeglass/explore"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/store/http"
	"lakeglass/explore/store/s3"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/connectors"
	"lakeglass/internal/hidden"
	"lakeglass/internal/terminal"
)

const answerFlagsUsage = destinationFlagsUsage + `  --stats                 end standard error with the query's cost, as one line of JSON
  --no-pushdown           turn off pruning, answers from metadata, and caches
  --memory SIZE           the engine's budget, such as 500MB or 4GiB (default 2GiB)
  --temp-dir DIR          where rows that exceed the budget are spilled (default: the system's temporary folder)
` + sharingFlagsUsage + `
Exit status: 0 done, 1 an error in the data or the query, 2 a wrong call, 130 interrupted.
`

// namedSkips is how many of a folder's foreign files are named before the rest are counted.
const namedSkips = 5

// answerFlags are those of every command that prints rows.
type answerFlags struct {
	sharingFlags
	destinationFlags
	stats      bool
	options    explore.Options
	parameters parameterList
}

func (a *answerFlags) define(flags *flag.FlagSet) {
	a.sharingFlags.define(flags)
	a.destinationFlags.define(flags)
	flags.BoolVar(&a.stats, "stats", false, "")
	flags.BoolVar(&a.options.NoPushdown, "no-pushdown", false, "")
	flags.Func("memory", "", func(size string) (err error) {
		a.options.Memory, err = parseSize(size)
		return err
	})
	flags.Func("temp-dir", "", func(dir string) error {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return errors.New("expected a folder that exists")
		}
		a.options.TempDir = dir
		return nil
	})
}

// An answerer runs statements and prints their rows. The caller closes it.
type answerer struct {
	answerFlags
	*explore.Session
	stdout, stderr io.Writer
	noticed        map[string]bool
	doneSharing    func()
}

func (a *answerFlags) start(stdout, stderr io.Writer, more ...explore.Connector) (*answerer, error) {
	err := a.settle()
	if err == nil && a.output == "" {
		stdout, err = a.safeFor(stdout)
	}
	if err != nil {
		return nil, err
	}
	if a.options.NoPushdown {
		a.cache = "off"
	}
	client, done, err := a.client(stderr)
	if err != nil {
		return nil, err
	}
	web, buckets := a.remote.stores(client.Cache, a.options.TempDir)
	all := connectors.With(disk.New(), http.New(web), s3.New(buckets), shared.New(shared.Options{Client: client}))
	session := explore.NewSession(a.options, append(all, more...)...)
	return &answerer{*a, session, stdout, stderr, map[string]bool{}, done}, nil
}

func (a *answerer) Close() {
	a.Session.Close()
	a.doneSharing()
}

func (a *answerer) say(format string, args ...any) { say(a.stderr, format, args...) }

// plan shows those of the statement's notices that no earlier one had.
func (a *answerer) plan(ctx context.Context, sql string) (*explore.Result, error) {
	result, err := a.Run(ctx, sql, a.parameters)
	if err != nil {
		return nil, err
	}
	for _, notice := range result.Notices() {
		if !a.noticed[notice] {
			a.noticed[notice] = true
			a.say("%s", notice)
		}
	}
	return result, nil
}

func (a *answerer) print(ctx context.Context, sql string) error {
	result, err := a.plan(ctx, sql)
	if err != nil {
		return err
	}
	defer result.Close()
	notices, err := a.write(ctx, result)
	if err != nil {
		return err
	}
	for _, notice := range notices {
		a.say("%s", notice)
	}
	if a.stats {
		return json.NewEncoder(a.stderr).Encode(result.Stats())
	}
	return nil
}

func (a *answerer) write(ctx context.Context, result *explore.Result) (notices []string, err error) {
	stdout := a.stdout
	if terminal.Is(a.stderr) {
		bar := terminal.ShowProgress(a.stderr, result.Progress)
		defer bar.Erase()
		stdout = bar.YieldTo(stdout)
	}
	return a.deliver(ctx, stdout, result)
}

// value returns the text of a statement's first cell.
func (a *answerer) value(ctx context.Context, sql string) (string, error) {
	result, err := a.plan(ctx, sql)
	if err != nil {
		return "", err
	}
	defer result.Close()
	first, err := result.Rows(ctx, 0, 1)
	if err != nil {
		return "", err
	}
	text, err := first.AppendText(nil, 0, 0)
	return string(text), err
}

// reportForeignFiles leaves out hidden files, such as _SUCCESS, which nobody expects to be read.
func (a *answerer) reportForeignFiles(table explore.Table) {
	foreign := slices.DeleteFunc(slices.Clone(table.Skipped), func(file explore.SkippedFile) bool { return hidden.Path(file.Path) })
	for i, file := range foreign {
		if i == namedSkips {
			a.say("%s: skipped %d more", table.Name, len(foreign)-i)
			return
		}
		a.say("%s: skipped %s: %s", table.Name, file.Path, file.Reason)
	}
}
