package delta

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// openIn also checks, when the test ends, that closing the table frees all that it reserved.
func openIn(t testing.TB, store source.FolderStore, location string, limit int64) (*table, error) {
	t.Helper()
	env := &scan.Env{Stores: []source.Store{store}, Formats: []source.Format{parquet.New().(source.Format)}, Budget: memory.NewBudget(limit, limit/4)}
	opened, err := kind{}.OpenFolder(t.Context(), must(store.Folder(t.Context(), location))(t), &scan.Opener{Env: env})
	t.Cleanup(func() {
		if opened != nil {
			opened.Close()
		}
		if held := env.Budget.Reserved(); held != 0 {
			t.Errorf("%d bytes stay reserved", held)
		}
	})
	table, _ := opened.(*table)
	return table, err
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v\nwant one with %q", err, part)
		}
	}
}

func only(version int64) source.ChangeRequest {
	return source.ChangeRequest{From: source.Point{Version: version}, To: &source.Point{Version: version}}
}

// spellFile gives a file's name, and after a minus the number of its deleted rows.
func spellFile(f *source.DataFile) string {
	if f.Deletes != nil {
		return fmt.Sprintf("%s-%d", filepath.Base(f.Object.Name), f.Deletes.Count)
	}
	return filepath.Base(f.Object.Name)
}

func spellFiles(files []*source.DataFile) string {
	var names []string
	for _, f := range files {
		names = append(names, spellFile(f))
	}
	return strings.Join(names, " ")
}
