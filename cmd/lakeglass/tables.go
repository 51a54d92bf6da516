package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"strings"

	"lakeglass/internal/output"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/terminal"
	"lakeglass/share"
)

const tablesUsage = `Usage: lakeglass tables PROFILE [flags]

Lists the tables that a Delta Sharing profile may read, one share.schema.table a line.
PROFILE is a .share file, or env:NAME for one in an environment variable.

Flags:
  --format FORMAT         any format of "lakeglass query", with the columns name, share, schema and table

Examples:
  lakeglass tables acme.share
  lakeglass query --table 't=acme.share#sales.default.orders' 'SELECT count(*) FROM t'
`

func defineTables(flags *flag.FlagSet) action {
	var format output.Format
	flags.Var(&format, "format", "")
	return func(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
		if len(arguments) != 1 || arguments[0] == "" {
			return wrongCall("expected one PROFILE")
		}
		profile, err := share.LoadProfile(arguments[0])
		if err != nil {
			return err
		}
		names, err := share.NewClient(profile, share.Options{}).AllTables(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", arguments[0], err)
		}
		if len(names) == 0 {
			say(stderr, "the provider shares no table with this profile")
		}
		if format != "" {
			return printNames(ctx, &answerFlags{destinationFlags: destinationFlags{format: format}}, names, stdout, stderr)
		}
		for _, name := range names {
			if _, err := fmt.Fprintln(stdout, terminal.Escape(name.String())); err != nil {
				return err
			}
		}
		return nil
	}
}

func printNames(ctx context.Context, flags *answerFlags, names []share.Name, stdout, stderr io.Writer) error {
	a, err := flags.start(stdout, stderr)
	if err != nil {
		return err
	}
	defer a.Close()
	// VALUES needs a row, so it starts with one that is then skipped.
	rows := []string{"('', '', '', '')"}
	for _, n := range names {
		rows = append(rows, fmt.Sprintf("(%s, %s, %s, %s)", sqltext.QuoteText(n.String()), sqltext.QuoteText(n.Share), sqltext.QuoteText(n.Schema), sqltext.QuoteText(n.Table)))
	}
	return withoutPlace(a.print(ctx, "SELECT * FROM VALUES "+strings.Join(rows, ", ")+" AS t(name, share, `schema`, `table`) OFFSET 1"))
}
