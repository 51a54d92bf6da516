package main

import (
	"context"
	"errors"
	"flag"
	"io"

	"lakeglass/explore"
	"lakeglass/explore/table/spark"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/tablename"
	"lakeglass/internal/terminal"
)

const queryUsage = `Usage: lakeglass query [flags] SQL

Runs SQL and prints its answer. Of several statements with semicolons between them,
such as CREATE VIEW and a query, it prints the last one's. Flags may also follow the SQL.

Flags:
  --table [NAME=]SOURCE   a file, a folder, a glob, a Delta or Iceberg table, an http(s) or s3 URL, or
                          PROFILE#share.schema.table; may be repeated. Without NAME, it is named after the source.
  --profile FILE          a Delta Sharing profile, or env:NAME; may be repeated. SQL names its
                          tables as share.schema.table. --table [NAME=]FILE.share does the same.
  --param NAME[:TYPE]=VALUE
                          the value of :NAME in the SQL; may be repeated. Without TYPE, it is a string.
` + sparkFlagsUsage + `  --yes                   confirm such a statement without being asked
` + answerFlagsUsage + textFlagsUsage + `
Examples:
  lakeglass query --table orders.parquet 'DESCRIBE orders'
  lakeglass query --table t=events/ --stats 'SELECT day, count(*) FROM t GROUP BY day'
  lakeglass query --table orders/ 'SELECT * FROM orders VERSION AS OF 3'
  lakeglass query --table orders/ --param day:date=2026-01-31 'SELECT * FROM orders WHERE day = :day'
  lakeglass query --profile acme.share 'SELECT count(*) FROM sales.default.orders'
  lakeglass query --spark sc://localhost 'SELECT count(*) FROM sales.orders'
  lakeglass query --table 't=logs/**/*.parquet' --format csv --output errors.csv \
    "SELECT * FROM t WHERE level = 'error'"
`

type queryCall struct {
	answerFlags
	tables   tableList
	profiles list
	text     textFlags
	spark    sparkFlags
	// confirmed is --yes.
	confirmed bool
}

func defineQuery(flags *flag.FlagSet) action {
	call := &queryCall{text: defineTextFlags(flags)}
	call.options.ShortLived = true
	call.define(flags)
	flags.Var(&call.tables, "table", "")
	flags.Var(&call.profiles, "profile", "")
	call.spark.define(flags)
	flags.BoolVar(&call.confirmed, "yes", false, "")
	call.parameters = parameterList{}
	flags.Var(call.parameters, "param", "")
	return call.run
}

// open takes single tables first, so that none loses its name to a catalog's.
func (c *queryCall) open(ctx context.Context, a *answerer) error {
	var catalogs []namedSource
	for _, wanted := range c.tables {
		if _, table := tablename.SplitShared(wanted.source); table == "" && localfiles.IsShared(wanted.source) {
			catalogs = append(catalogs, wanted)
			continue
		}
		table, err := a.OpenWith(ctx, wanted.name, wanted.source, c.text)
		if err != nil {
			return err
		}
		a.reportForeignFiles(table)
		if c.text["malformed"] == "skip" {
			if err := a.listMalformed(ctx, table.Name); err != nil {
				return err
			}
		}
	}
	for _, profile := range c.profiles {
		catalogs = append(catalogs, namedSource{source: profile})
	}
	for _, catalog := range catalogs {
		if _, err := a.OpenCatalog(ctx, catalog.name, catalog.source); err != nil {
			return err
		}
	}
	return nil
}

func (c *queryCall) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	switch {
	case len(arguments) == 0:
		return wrongCall("the SQL is missing")
	case len(arguments) > 1:
		return wrongCallf("expected one SQL argument, got %d; put the SQL, and any glob, in quotes", len(arguments))
	}
	cluster, err := c.spark.cluster()
	if err != nil {
		return err
	}
	var write *spark.Write
	var more []explore.Connector
	if cluster != nil {
		defer cluster.Close()
		if write, err = c.prepareWrite(cluster, arguments[0]); err != nil {
			return err
		} else if write == nil {
			more = append(more, cluster)
		}
	}
	a, err := c.start(stdout, stderr, more...)
	if err != nil {
		return err
	}
	defer a.Close()
	if write != nil {
		if err := c.confirm(ctx, write, stderr); err != nil {
			return err
		}
		return a.runWrite(ctx, write)
	}
	if err := c.open(ctx, a); err != nil {
		return err
	}
	err = a.print(ctx, arguments[0])
	if fault, ok := errors.AsType[*explore.SQLError](err); ok {
		return annotated{err, terminal.Point(arguments[0], fault.Start, fault.End)}
	}
	return err
}
