package localfiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	root := filepath.Join(t.TempDir(), "data")
	for _, name := range []string{"a.parquet", "b[1].parquet", "y=1/a.parquet", "y=1/m=2/c.parquet", "y=2/notes.txt"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// A link back to the top must not list anything twice. Where links cannot be made, there is none to follow.
	_ = os.Symlink(root, filepath.Join(root, "y=2", "loop"))

	for pattern, want := range map[string]string{
		"":             "data: a.parquet b[1].parquet y=1/a.parquet y=1/m=2/c.parquet y=2/notes.txt",
		"b[1].parquet": "b[1].parquet: b[1].parquet",
		"*.parquet":    "data: a.parquet b[1].parquet",
		"*/*.parquet":  "data: y=1/a.parquet",
		"**/[ac].*":    "data: a.parquet y=1/a.parquet y=1/m=2/c.parquet",
		"y=?":          "data: y=1/a.parquet y=1/m=2/c.parquet y=2/notes.txt",
		"y=1/**":       "y=1: a.parquet m=2/c.parquet",
		"*.csv":        "no file matches",
		"missing":      "no such file or folder",
		"missing/*":    "no such file or folder",
		"[":            "no such file or folder, and not a valid pattern",
	} {
		listing, err := List(filepath.Join(root, pattern))
		got := []string{listing.Name + ":"}
		for _, file := range listing.Files {
			got = append(got, file.Path)
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s, want %s", pattern, strings.Join(got, " "), want)
		}
	}
}
