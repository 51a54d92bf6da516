package explore_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

// Any text gives rows or a worded error, stops when it is cancelled, and gives its memory back.
func FuzzStatement(f *testing.F) {
	files, _ := filepath.Glob("testdata/queries/*.txt")
	for _, file := range files {
		for i, c := range testenv.Cases(f, file) {
			// TestQueries runs them all.
			if _, statement, _ := strings.Cut(c.Input, "\n"); i%4 == 0 {
				f.Add(statement)
			}
		}
	}
	options := explore.Options{Workers: 2, Memory: 64 << 20, ReadOnly: true, TempDir: f.TempDir()}
	session := explore.NewSession(options, disk.New(), parquet.New(), folder.New())
	f.Cleanup(session.Close)
	tables, _ := filepath.Glob("testdata/queries/tables/*")
	for _, table := range tables {
		if _, err := session.Open(f.Context(), "", table); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, statement string) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, _, err := queryText(ctx, session, statement); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s\n%v", statement, err)
		}
		if held := session.Reserved(); held != 0 {
			t.Errorf("%s\nstill holds %d bytes", statement, held)
		}
	})
}
