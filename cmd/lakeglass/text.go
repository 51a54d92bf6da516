package main

import (
	"context"
	"flag"
	"strings"

	"lakeglass/explore/format/csv"
)

const textFlagsUsage = `
For CSV and TSV files. Whatever these leave out is detected:
  --delimiter D           comma, semicolon, tab, pipe, space, none or one character
  --quote Q               double, single or none
  --escape E              how a quote is written within quotes: double or backslash
  --skip N                how many lines come before the header
  --header yes|no         whether the first row names the columns
  --encoding E            utf-8, utf-16le, utf-16be or windows-1252
  --decimal point|comma   the decimal mark
  --dates dmy|mdy|ymd     the order in dates such as 03/04/2026
  --null TEXT[,TEXT]      values that mean NULL, besides an empty field
  --trim yes|no           whether to drop spaces around text that is not in quotes
  --empty-rows skip|keep  what becomes of rows in which every field is empty
  --as-text COLUMN        keep a column, or with * all, as it is spelled; may be repeated
  --malformed fail|skip   skip loads the other rows and lists those left out; also for JSON

For Excel workbooks, besides --skip, --header, --empty-rows and --as-text:
  --sheet NAME            read only this sheet, under the table's own name
`

// textFlags are the options for reading text files.
type textFlags map[string]string

func defineTextFlags(flags *flag.FlagSet) textFlags {
	options := textFlags{}
	set := func(name, value string) error {
		options[name] = value
		return csv.CheckOptions(options)
	}
	for name := range strings.FieldsSeq("delimiter quote escape skip header encoding decimal dates null trim empty-rows malformed sheet") {
		flags.Func(name, "", func(value string) error { return set(name, value) })
	}
	flags.Func("as-text", "", func(column string) error { return set("type:"+column, "text") })
	return options
}

// listMalformed says which rows a table has left out.
func (a *answerer) listMalformed(ctx context.Context, table string) error {
	reading, err := a.Reading(ctx, table)
	for _, row := range reading.Malformed {
		a.say("%s: left out line %d, which %s: %s", row.File, row.Line, row.Reason, row.Text)
	}
	if more := reading.MalformedRows - int64(len(reading.Malformed)); more > 0 {
		a.say("%s: left out %d more", table, more)
	}
	return err
}
