//go:build !js

package export

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/internal/access"
	"lakeglass/explore/internal/filewrite"
	"lakeglass/explore/internal/vector"
)

func filesIn(t *testing.T, root string) (files []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestAwkwardPartitionsReadBack(t *testing.T) {
	const rows = `SELECT i, k AS "a/b", if(i % 2 = 0, DATE '2024-01-01', NULL) AS day FROM
		(SELECT posexplode(array(NULL, '', 'NULL', '..', 'a/b\\c', '100%25', 'x=y', 'é +', 'a\nb', 'b ', '007')) AS (i, k))`
	for _, format := range []Format{Parquet, Vortex} {
		path := filepath.Join(t.TempDir(), "out")
		_, err := WriteFolder(t.Context(), path, query(t, "", rows), Folder{Format: format, PartitionBy: []string{"a/b", "DAY"}})
		check(t, err)
		sameRows(t, cells(t, query(t, path, `SELECT i, "a/b", day FROM t ORDER BY i`)), cells(t, query(t, "", rows)))
		files := strings.Join(filesIn(t, path), "\n")
		for _, want := range []string{"a%2Fb=__HIVE_DEFAULT_PARTITION__/day=2024-01-01/part-00000." + string(format), "=a%2Fb%5Cc/", "=100%2525/", "=%2E%2E/", "=é %2B/"} {
			if !strings.Contains(files, want) {
				t.Errorf("no %s among\n%s", want, files)
			}
		}
	}
}

func TestAFolderWithoutRowsKeepsItsColumns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	_, err := WriteFolder(t.Context(), path, query(t, "", "SELECT 1 AS a, 2 AS b LIMIT 0"), Folder{Format: Parquet, PartitionBy: []string{"b"}})
	check(t, err)
	sameRows(t, cells(t, query(t, path, "SELECT count(a), count(b) FROM t")), []string{"|0|0"})
}

func TestInterleavedPartitionsStayWithinTheBounds(t *testing.T) {
	const rows = "SELECT i, if(i % 2 = 0, 0, i % 23) AS k FROM " + ids
	whole := access.RowsOf(t.Context(), query(t, "", rows))
	root := t.TempDir()
	p := newPartitioner(root, ".parquet", filewrite.Formats["parquet"], whole.Fields, []int{1})
	p.mostHeld, p.mostOpen = 7000, 2
	check(t, p.writeAll(t.Context(), vector.Rows{Batches: func(yield func(*vector.Batch, error) bool) {
		for batch, err := range whole.Batches {
			check(t, err)
			for from := 0; from < batch.Len; from += 100 {
				piece := vector.NewBatch(batch.Types())
				if piece.AppendRange(batch, from, min(from+100, batch.Len)); !yield(piece, nil) {
					return
				}
				if p.held > p.mostHeld || len(p.open) > p.mostOpen {
					t.Fatalf("%d bytes are held and %d files open", p.held, len(p.open))
				}
			}
		}
	}}))
	if files := len(filesIn(t, root)); files <= 23 {
		t.Errorf("%d files: no partition was written twice", files)
	}
	sameRows(t, cells(t, query(t, root, "SELECT i, k FROM t ORDER BY i")), cells(t, query(t, "", rows)))
}

func TestAFolderIsReplacedWholeOrNotAtAll(t *testing.T) {
	parent := t.TempDir()
	write := func(ctx context.Context, key string, overwrite bool, by ...string) error {
		_, err := WriteFolder(ctx, filepath.Join(parent, "out")+"/", query(t, "", "SELECT i, "+key+" AS k FROM "+ids), Folder{Parquet, by, overwrite})
		return err
	}
	check(t, write(t.Context(), "1", false, "k"))
	if err := write(t.Context(), "2", false, "k"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without Overwrite: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, err := range map[string]error{
		"canceled":                 write(cancelled, "2", true, "k"),
		"by zero":                  write(t.Context(), "1 div (2499 - i)", true, "k"),
		"read back as NULL":        write(t.Context(), "'__HIVE_DEFAULT_PARTITION__'", true, "k"),
		"longer than 255 bytes":    write(t.Context(), "repeat('/', 90)", true, "k"),
		"the type array<int>":      write(t.Context(), "array(1)", true, "k"),
		`"x": the result has no`:   write(t.Context(), "2", true, "x"),
		"named twice":              write(t.Context(), "2", true, "k", "K"),
		"the files need at least ": write(t.Context(), "2", true, "k", "i"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	sameRows(t, filesIn(t, parent), []string{"out/k=1/part-00000.parquet"})

	check(t, os.WriteFile(filepath.Join(parent, "out", "_SUCCESS"), nil, 0o666))
	check(t, write(t.Context(), "2", true, "k"))
	sameRows(t, filesIn(t, parent), []string{"out/k=2/part-00000.parquet"})

	check(t, os.Mkdir(filepath.Join(parent, "out", "_delta_log"), 0o777))
	if err := write(t.Context(), "3", true, "k"); err == nil || !strings.Contains(err.Error(), "_delta_log") {
		t.Errorf("over a table: %v", err)
	}
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("drafts are left: %v", entries)
	}
}
