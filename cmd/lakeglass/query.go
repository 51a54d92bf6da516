package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/internal/atomicfile"
	"lakeglass/internal/hidden"
	"lakeglass/internal/output"
	"lakeglass/internal/terminal"
)

const queryUsage = `Usage: lakeglass query [flags] SQL

Runs one SQL statement and prints its answer. Flags may also follow the SQL.

Flags:
  --table [NAME=]SOURCE   a file, a folder or a glob to query; may be repeated.
                          Without NAME, the table is named after the source.
  --format FORMAT         table (default), csv, jsonl or arrow (an IPC stream)
  --output FILE           write to FILE, whole or not at all
  --stats                 end standard error with the query's cost, as one line of JSON
  --no-pushdown           turn off pruning, answers from footers, and caches
  --memory SIZE           the engine's budget, such as 500MB or 4GiB (default 2GiB)

Exit status: 0 done, 1 an error in the data or the query, 2 a wrong call, 130 interrupted.

Examples:
  lakeglass query --table orders.parquet 'DESCRIBE orders'
  lakeglass query --table t=events/ --stats 'SELECT day, count(*) FROM t GROUP BY day'
  lakeglass query --table 't=logs/**/*.parquet' --format csv --output errors.csv \
    "SELECT * FROM t WHERE level = 'error'"
`

// namedSkips is how many of a folder's foreign files are named before the rest are counted.
const namedSkips = 5

type queryCall struct {
	tables  tableList
	format  output.Format
	output  string
	stats   bool
	options explore.Options
}

func defineQuery(flags *flag.FlagSet) action {
	call := &queryCall{format: output.Table}
	flags.Var(&call.tables, "table", "")
	flags.Var(&call.format, "format", "")
	flags.Func("output", "", func(path string) error {
		if call.output = path; path == "" {
			return errors.New("expected a file's path")
		}
		return nil
	})
	flags.BoolVar(&call.stats, "stats", false, "")
	flags.BoolVar(&call.options.NoPushdown, "no-pushdown", false, "")
	flags.Func("memory", "", func(size string) (err error) {
		call.options.Memory, err = parseSize(size)
		return err
	})
	return call.run
}

func (c *queryCall) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	switch {
	case len(arguments) == 0:
		return wrongCall("the SQL is missing")
	case len(arguments) > 1:
		return wrongCallf("expected one SQL argument, got %d; put the SQL, and any glob, in quotes", len(arguments))
	case c.format == output.Arrow && c.output == "" && terminal.Is(stdout):
		return wrongCall("arrow output is binary; redirect it or use --output")
	}
	err := c.answer(ctx, arguments[0], stdout, stderr)
	if fault, ok := errors.AsType[*explore.SQLError](err); ok {
		return fmt.Errorf("%w\n%s", err, terminal.Point(arguments[0], fault.Start, fault.End))
	}
	return err
}

func (c *queryCall) answer(ctx context.Context, sql string, stdout, stderr io.Writer) error {
	session := explore.NewSession(c.options, disk.New(), parquet.New(), delta.New(), folder.New())
	defer session.Close()
	for _, wanted := range c.tables {
		table, err := session.Open(ctx, wanted.name, wanted.source)
		if err != nil {
			return err
		}
		reportForeignFiles(stderr, table)
	}
	result, err := session.Query(ctx, sql)
	if err != nil {
		return err
	}
	defer result.Close()
	if err := c.write(ctx, result, stdout, stderr); err != nil {
		return err
	}
	if c.stats {
		return json.NewEncoder(stderr).Encode(result.Stats())
	}
	return nil
}

func (c *queryCall) write(ctx context.Context, result *explore.Result, stdout, stderr io.Writer) error {
	if terminal.Is(stderr) {
		bar := terminal.ShowProgress(stderr, result.Progress)
		defer bar.Erase()
		stdout = bar.YieldTo(stdout)
	}
	if c.output == "" {
		return c.format.Write(ctx, stdout, result)
	}
	return atomicfile.Write(c.output, func(file io.Writer) error { return c.format.Write(ctx, file, result) })
}

// reportForeignFiles leaves out hidden files, such as _SUCCESS, which nobody expects to be read.
func reportForeignFiles(stderr io.Writer, table explore.Table) {
	foreign := slices.DeleteFunc(slices.Clone(table.Skipped), func(file explore.SkippedFile) bool { return hidden.Path(file.Path) })
	for i, file := range foreign {
		if i == namedSkips {
			fmt.Fprintf(stderr, "lakeglass: %s: skipped %d more\n", terminal.Escape(table.Name), len(foreign)-i)
			return
		}
		fmt.Fprintln(stderr, terminal.Escape(fmt.Sprintf("lakeglass: %s: skipped %s: %s", table.Name, file.Path, file.Reason)))
	}
}
