package vortex

import (
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

const newest = "0.97.0"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func openAs(t testing.TB, format source.Format, data []byte) formattest.Opened {
	t.Helper()
	r := testenv.Reader(data)
	f, err := format.Open(t.Context(), r)
	check(t, err)
	return formattest.Opened{File: f, Reader: r}
}

// fixtures returns the paths of the files that testdata/generate.py wrote.
func fixtures(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/*.vortex")
	if check(t, err); len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	return paths
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	return testenv.ReadFile(t, "testdata", newest, name+".vortex")
}

func twinOf(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return filepath.Join("testdata", "twins", name+".parquet")
}
