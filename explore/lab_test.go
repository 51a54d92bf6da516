package explore_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

// lab is a session over files in memory, with the table "t" open.
type lab struct {
	*explore.Session
	t     *testing.T
	store *testenv.Store
	table explore.Table
}

func labSession(t *testing.T, options explore.Options, knobs explore.Knobs, files map[string][]byte) *lab {
	store := &testenv.Store{Files: files}
	l := &lab{t: t, store: store, Session: explore.NewTestSession(options, knobs, store, parquet.New(), folder.New())}
	t.Cleanup(l.Close)
	return l
}

// labOpen opens the file or folder called "t".
func labOpen(t *testing.T, options explore.Options, knobs explore.Knobs, files map[string][]byte) *lab {
	t.Helper()
	l := labSession(t, options, knobs, files)
	var err error
	if l.table, err = l.Open(t.Context(), "t", "t"); err != nil {
		t.Fatal(err)
	}
	return l
}

func labFile[Row any](t *testing.T, rows []Row, options ...writer.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	w := writer.NewGenericWriter[Row](&file, options...)
	if _, err := w.Write(rows); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func labText(t *testing.T, batch *explore.Batch, columns int) (rows []string) {
	t.Helper()
	for row := range batch.Len() {
		var line []byte
		for column := range columns {
			var err error
			if line, err = batch.AppendText(append(line, ' '), row, column); err != nil {
				t.Fatal(err)
			}
		}
		rows = append(rows, string(line[1:]))
	}
	return rows
}

func (l *lab) result(sql string) *explore.Result {
	l.t.Helper()
	result, err := l.Query(l.t.Context(), sql)
	if err != nil {
		l.t.Fatalf("%s: %v", sql, err)
	}
	return result
}

// try returns the rows, one to a line.
func (l *lab) try(sql string) (string, explore.Stats, error) {
	l.t.Helper()
	result := l.result(sql)
	defer result.Close()
	var rows []string
	for batch, err := range result.Batches(l.t.Context()) {
		if err != nil {
			return "", result.Stats(), err
		}
		rows = append(rows, labText(l.t, batch, len(result.Columns()))...)
	}
	return strings.Join(rows, "\n"), result.Stats(), nil
}

func (l *lab) expect(sql string, rows ...any) explore.Stats {
	l.t.Helper()
	got, stats, err := l.try(sql)
	if err != nil {
		l.t.Fatalf("%s: %v", sql, err)
	}
	want := make([]string, len(rows))
	for i, row := range rows {
		want[i] = fmt.Sprint(row)
	}
	if got != strings.Join(want, "\n") {
		l.t.Errorf("%s\ngot:\n%.2000s\nwant:\n%.2000s", sql, got, strings.Join(want, "\n"))
	}
	return stats
}

func labExpectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not mention %q", err, part)
		}
	}
}
