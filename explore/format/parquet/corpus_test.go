package parquet

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
)

// refused lists the public files that must fail, with part of the message.
var refused = map[string]string{
	"uniform_encryption.parquet.encrypted":           "encrypted",
	"datapage_v1-corrupt-checksum.parquet":           "checksum",
	"rle-dict-uncompressed-corrupt-checksum.parquet": "checksum",
	"large_string_map.brotli.parquet":                "over the memory budget",
	"case-040.parquet":                               "invalid variant",
	"case-042.parquet":                               "invalid variant",
	"case-043-INVALID.parquet":                       "invalid variant",
	"case-087.parquet":                               "invalid variant",
	"case-125-INVALID.parquet":                       "invalid variant",
	"case-127.parquet":                               "invalid variant",
	"case-128.parquet":                               "invalid variant",
	"case-137.parquet":                               "invalid variant",
}

func TestShortcutsHoldOnPublicFiles(t *testing.T) {
	for _, folder := range []string{"corpus/parquet", "cases"} {
		must(t, filepath.WalkDir(testenv.Shared(t, folder), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !New().Claims(path) {
				return err
			}
			t.Run(entry.Name(), func(t *testing.T) {
				f, err := tryOpen(testenv.ReadFile(t, path))
				if err == nil {
					err = f.readAll()
				}
				if cause, isRefused := refused[entry.Name()]; isRefused {
					wantError(t, err, cause)
					return
				}
				must(t, err)
				formattest.Check(t, f.Opened)
			})
			return nil
		}))
	}
}

// The values are the microseconds that the file's description lists, in nanoseconds.
func TestInt96FromSparkUndoesItsOverflow(t *testing.T) {
	got, err := open(t, testenv.ReadFile(t, testenv.Shared(t, "corpus/parquet/apache/int96_from_spark.parquet"))).column("a")
	must(t, err)
	want := []string{
		"1704141296123456000", "1704070800000000000", "253402225200000000000", "1735599600000000000", "null", "9089380393200000000000",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
