// Package reader streams the rows of a Delta Sharing table, as Arrow record batches or as records that marshal to JSON.
//
// It reads several files at once and holds only a bounded part of the table, so the table may be larger than memory.
// For changes, aggregates or several tables, use package explore with explore/table/shared.
package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/records"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/resolver"
	"lakeglass/internal/sqltext"
	"lakeglass/share"
)

// Options say what to read. The zero value is all of the latest version.
type Options struct {
	// Version, or else Time if it is not zero, picks an earlier version.
	Version *int64
	Time    time.Time
	// Columns are the only ones to download. The default is all.
	Columns []string
	// Where is a condition in SQL. Files and row groups that cannot meet it are not downloaded.
	Where string
	// Limit is the most rows to read, or 0 for all.
	Limit int64
	// Workers is how many parts are read at once. The default is 4.
	Workers int
	// Memory is the budget in bytes. The default is 1 GiB. Less for each worker means smaller pieces,
	// and a page that two pieces share is downloaded twice unless the client has a cache.
	Memory int64
}

// Reader is one version of a table, whatever commits follow. One goroutine uses it.
type Reader struct {
	ctx     context.Context
	session *explore.Session
	result  *explore.Result
	rows    *records.Rows
}

// Open finds the table's files and downloads none of them. The context also governs the reading.
func Open(ctx context.Context, table *share.Table, options Options) (*Reader, error) {
	name := table.Name().String()
	settings := explore.Options{Workers: cmp.Or(options.Workers, 4), Memory: cmp.Or(options.Memory, 1<<30)}
	r := &Reader{ctx: ctx, session: explore.NewSession(settings, shared.Only(name, resolver.New(table)), parquet.New(), delta.New())}
	_, err := r.session.Open(ctx, name, name)
	if err == nil {
		r.result, err = r.session.Query(ctx, options.statement(name))
	}
	if fault, ok := errors.AsType[*explore.SQLError](err); ok {
		err = errors.New(fault.Message) // its place is in a statement that the caller has not seen
	}
	if err != nil {
		r.session.Close()
		return nil, err
	}
	r.rows = records.NewRows(ctx, r.result)
	return r, nil
}

func (o Options) statement(table string) string {
	var columns []string
	for _, column := range o.Columns {
		columns = append(columns, sqltext.QuoteName(column))
	}
	text := "SELECT " + cmp.Or(strings.Join(columns, ", "), "*") + " FROM " + sqltext.QuoteName(table)
	if o.Version != nil {
		text += fmt.Sprint(" VERSION AS OF ", *o.Version)
	} else if !o.Time.IsZero() {
		text += " TIMESTAMP AS OF " + sqltext.QuoteText(o.Time.UTC().Format("2006-01-02 15:04:05.999999"))
	}
	if o.Where != "" {
		text += " WHERE (" + o.Where + "\n)"
	}
	if o.Limit > 0 {
		text += fmt.Sprint(" LIMIT ", o.Limit)
	}
	return text
}

// Columns describes the rows.
func (r *Reader) Columns() []explore.Column { return r.result.Columns() }

// Read returns the next record, or io.EOF after the last.
func (r *Reader) Read() (records.Record, error) { return r.rows.Read() }

// ReadN returns the next n records, or the last fewer, or io.EOF if none is left.
func (r *Reader) ReadN(n int) ([]records.Record, error) { return r.rows.ReadN(n) }

// Batches returns all the rows from the start, whatever Read has taken. Release it before Close.
func (r *Reader) Batches() (array.RecordReader, error) { return records.NewReader(r.ctx, r.result) }

// Stats is the cost so far.
func (r *Reader) Stats() explore.Stats { return r.result.Stats() }

// Close stops any downloads and frees the memory.
func (r *Reader) Close() {
	r.rows.Close()
	r.session.Close()
}
