package parquet

import (
	"context"
	"strings"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
)

type opened struct{ formattest.Opened }

var show, paths = formattest.Show, formattest.Paths

func (f opened) file() *file { return f.File.(*file) }

func tryOpen(data []byte) (opened, error) {
	r := testenv.Reader(data)
	f, err := New().Open(context.Background(), r)
	return opened{formattest.Opened{File: f, Reader: r}}, err
}

func open(t testing.TB, data []byte) opened {
	t.Helper()
	f, err := tryOpen(data)
	must(t, err)
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	return testenv.ReadFile(t, "testdata", name+".parquet")
}

// column shows all the rows of a column.
func (f opened) column(path ...string) (rows []string, err error) {
	for chunk := range f.Chunks() {
		values, err := f.Values(chunk, path)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			rows = append(rows, show(value))
		}
	}
	return rows, nil
}

func (f opened) readAll() error {
	for _, field := range f.Schema() {
		if _, err := f.column(field.Name); err != nil {
			return err
		}
	}
	return nil
}
