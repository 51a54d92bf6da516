package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"lakeglass/explore"
	"lakeglass/internal/terminal"
)

const queryUsage = `Usage: lakeglass query [flags] SQL

Runs one SQL statement and prints its answer. Flags may also follow the SQL.

Flags:
  --table [NAME=]SOURCE   a file, a folder, a glob or a Delta table; may be repeated.
                          Without NAME, the table is named after the source.
` + answerFlagsUsage + `
Examples:
  lakeglass query --table orders.parquet 'DESCRIBE orders'
  lakeglass query --table t=events/ --stats 'SELECT day, count(*) FROM t GROUP BY day'
  lakeglass query --table orders/ 'SELECT * FROM orders VERSION AS OF 3'
  lakeglass query --table 't=logs/**/*.parquet' --format csv --output errors.csv \
    "SELECT * FROM t WHERE level = 'error'"
`

type queryCall struct {
	answerFlags
	tables tableList
}

func defineQuery(flags *flag.FlagSet) action {
	call := &queryCall{}
	call.define(flags)
	flags.Var(&call.tables, "table", "")
	return call.run
}

func (c *queryCall) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	switch {
	case len(arguments) == 0:
		return wrongCall("the SQL is missing")
	case len(arguments) > 1:
		return wrongCallf("expected one SQL argument, got %d; put the SQL, and any glob, in quotes", len(arguments))
	}
	a, err := c.start(stdout, stderr)
	if err != nil {
		return err
	}
	defer a.Close()
	for _, wanted := range c.tables {
		table, err := a.Open(ctx, wanted.name, wanted.source)
		if err != nil {
			return err
		}
		a.reportForeignFiles(table)
	}
	err = a.print(ctx, arguments[0])
	if fault, ok := errors.AsType[*explore.SQLError](err); ok {
		return fmt.Errorf("%w\n%s", err, terminal.Point(arguments[0], fault.Start, fault.End))
	}
	return err
}
