package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"lakeglass/explore"
	"lakeglass/internal/output"
	"lakeglass/internal/sqltext"
)

const historyUsage = `Usage: lakeglass history SOURCE [flags]

Lists the commits of a Delta or Iceberg table, newest first. The table format has
the columns that fit a screen, and the others have all of DESCRIBE HISTORY.

Flags:
` + answerFlagsUsage + `
Examples:
  lakeglass history orders/
  lakeglass history orders/ --format jsonl
`

// briefHistory leaves out the parameters and metrics, which take hundreds of characters a row.
const briefHistory = `SELECT version, timestamp, operation, userName, rowsAdded, rowsRemoved, numRows,
	nullif(concat_ws('; ', nullif(array_join(map_keys(refs), ', '), ''), CASE WHEN NOT isCurrentAncestor THEN 'not in the latest' END,
		unreadable, CASE WHEN schemaChanged THEN 'schema changed' END, userMetadata), '') AS remarks
	FROM (%s)`

func defineHistory(flags *flag.FlagSet) action {
	call := &answerFlags{}
	call.define(flags)
	return func(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
		source, err := oneSource(arguments)
		if err != nil {
			return err
		}
		a, err := call.start(stdout, stderr)
		if err != nil {
			return err
		}
		defer a.Close()
		table, err := a.openVersioned(ctx, source)
		if err != nil {
			return err
		}
		sql := "DESCRIBE HISTORY " + sqltext.QuoteName(table.Name)
		if call.format == output.Table {
			sql = fmt.Sprintf(briefHistory, sql)
		}
		return withoutPlace(a.print(ctx, sql))
	}
}

func oneSource(arguments []string) (string, error) {
	switch {
	case len(arguments) == 0 || arguments[0] == "":
		return "", wrongCall("the SOURCE is missing")
	case len(arguments) > 1:
		return "", wrongCallf("expected one SOURCE, got %q; put a value with a space in quotes", arguments)
	}
	return arguments[0], nil
}

func (a *answerer) openVersioned(ctx context.Context, source string) (explore.Table, error) {
	table, err := a.Open(ctx, "", source)
	if err == nil && table.Format == "" && table.Fault == nil {
		err = fmt.Errorf("%s: plain files have no versions; name a Delta table's folder, the one that holds _delta_log, or an Iceberg table's, which holds metadata", source)
	}
	return table, err
}

// branches reports whether a table's versions are ids, which have no order and may have names.
func (a *answerer) branches(ctx context.Context, table explore.Table) bool {
	if table.Fault == nil {
		return table.Format == "iceberg"
	}
	// If the history fails too, the statement that needs it says why.
	unordered, _ := a.value(ctx, "SELECT bool_or(position <> version) FROM (DESCRIBE HISTORY "+sqltext.QuoteName(table.Name)+")")
	return unordered == "true"
}

// withoutPlace drops the line and column from a fault in SQL that the user did not write.
func withoutPlace(err error) error {
	if fault, ok := errors.AsType[*explore.SQLError](err); ok {
		return errors.New(fault.Message)
	}
	return err
}
