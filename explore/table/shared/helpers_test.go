//go:build !js

package shared_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

const orders = "#local.default.orders"

type reader struct {
	*explore.Session
	t *testing.T
	// stats and notices are of the last statement.
	stats   explore.Stats
	notices string
}

func newReader(t *testing.T, options share.Options) *reader {
	options.Backoff = time.Millisecond
	session := explore.NewSession(explore.Options{Workers: 2}, disk.Confined(), shared.New(shared.Options{Client: options}), parquet.New(), delta.New())
	t.Cleanup(session.Close)
	return &reader{Session: session, t: t}
}

// openOrders opens the provider's table as t.
func openOrders(t *testing.T, p *sharetest.Provider, options share.Options) *reader {
	t.Helper()
	r := newReader(t, options)
	if _, err := r.Open(t.Context(), "t", p.Profile+orders); err != nil {
		t.Fatal(err)
	}
	return r
}

// try gives the rows in sorted order, between semicolons.
func (r *reader) try(statement string) (string, error) {
	result, err := r.Query(r.t.Context(), statement)
	if err != nil {
		return "", err
	}
	defer result.Close()
	var rows []string
	for batch, err := range result.Batches(r.t.Context()) {
		if err != nil {
			return "", err
		}
		for row := range batch.Len() {
			var text []byte
			for column := range result.Columns() {
				if text, err = batch.AppendText(append(text, ' '), row, column); err != nil {
					return "", err
				}
			}
			rows = append(rows, strings.TrimPrefix(string(text), " "))
		}
	}
	slices.Sort(rows)
	r.stats, r.notices = result.Stats(), strings.Join(result.Notices(), " ")
	return strings.Join(rows, "; "), nil
}

func (r *reader) gives(statement, want string) {
	r.t.Helper()
	if got, err := r.try(statement); got != want || err != nil {
		r.t.Errorf("%s: got %q, %v; want %q", statement, got, err, want)
	}
}

func (r *reader) refuses(statement string, parts ...string) {
	r.t.Helper()
	got, err := r.try(statement)
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) || strings.Contains(err.Error(), "signature") {
		r.t.Errorf("%s: got %q, %v; want an error with %q", statement, got, err, parts)
	}
}

// threeDays has the ids 1 to 12,000, a third on each day, in versions 0 to 2.
func threeDays(t *testing.T) (*sharetest.Table, *sharetest.Provider) {
	table := sharetest.NewTable(t)
	for day := range int64(3) {
		table.Append(int(day+1), day*4000+1, day*4000+4000)
	}
	return table, sharetest.Provide(t, table.Dir)
}

const (
	scan      = "SELECT sum(id), sum(length(note)) FROM t"
	scanGives = "72006000 624000"
)
