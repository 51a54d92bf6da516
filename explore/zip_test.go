package explore_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

func zipped(t *testing.T, files map[string][]byte, deflate bool) []byte {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: map[bool]uint16{true: zip.Deflate}[deflate]})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = member.Write(files[name])
	}
	_ = archive.Close()
	return data.Bytes()
}

func filesOf(t *testing.T, folder fs.FS, prefix string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[prefix+path], err = fs.ReadFile(folder, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func unzipped(t *testing.T, data []byte) map[string][]byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return filesOf(t, archive, "")
}

func TestZipOfAFolderOrAFile(t *testing.T) {
	for _, deflate := range []bool{true, false} {
		eachWay(t, zipped(t, map[string][]byte{
			"sales/year=2024/a.parquet": labFile(t, []labID{{1}}), `sales\year=2025\a.parquet`: labFile(t, []labID{{2}, {3}}),
			"sales/README": []byte("words"), "sales/totals.csv": []byte("id\n6\n"), "__MACOSX/sales/._a.parquet": {0},
		}, deflate), func(l *lab) { l.expect("SELECT id, year FROM t", "1 2024", "2 2025", "3 2025") })
	}
	// This one is too large to be decompressed in memory.
	eachWay(t, zipped(t, map[string][]byte{"rows.txt": []byte("n,pad\n" + strings.Repeat("2,"+strings.Repeat("x", 1000)+"\n", 3000))}, true), func(l *lab) {
		l.expect("SELECT sum(n) FROM t", 6000)
	})
}

func TestZipOfLoggedTables(t *testing.T) {
	roots := map[string]string{"delta": testenv.Shared(t, "corpus", "delta", "golden-basic-decimal-table"), "iceberg": testenv.Shared(t, "corpus", "iceberg", "impala-v3_deletion_vectors")}
	files := map[string][]byte{"lake/notes.csv": []byte("a\n1\n")}
	direct := &lab{t: t, Session: explore.NewSession(explore.Options{}, connectors.With(disk.New())...)}
	defer direct.Close()
	for name, root := range roots {
		maps.Copy(files, filesOf(t, os.DirFS(root), "lake/"+name+"/"))
		if _, err := direct.Open(t.Context(), name, root); err != nil {
			t.Fatal(err)
		}
	}
	eachWay(t, zipped(t, files, true), func(l *lab) {
		for inZip, name := range map[string]string{"t": "delta", "iceberg": "iceberg"} {
			want, _, err := direct.try("SELECT * FROM " + name)
			if err != nil || want == "" {
				t.Fatalf("%s: %q, %v", name, want, err)
			}
			l.expect("SELECT * FROM "+inZip, want)
		}
	})
}

func TestBadZips(t *testing.T) {
	stating := func(headers ...zip.FileHeader) []byte {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for _, header := range headers {
			// A last, stored block of Deflate with two bytes in it.
			header.CompressedSize64 = 7
			member, _ := archive.CreateRaw(&header)
			_, _ = member.Write([]byte("\x01\x02\x00\xfd\xffa\n"))
		}
		_ = archive.Close()
		return data.Bytes()
	}
	deflated := func(size uint64) zip.FileHeader {
		return zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: size}
	}
	for _, c := range []struct {
		data []byte
		says string
	}{
		{stating(deflated(5 << 30)), "t/a.csv: it decompresses to more than the limit of 4"},
		{stating(deflated(33 << 30)), "t: it decompresses to more than the limit of 32"},
		{stating(deflated(1)), "damaged"},
		{stating(deflated(2)), "damaged"}, // by its checksum
		{stating(deflated(3)), "damaged"},
		{stating(deflated(2), deflated(2)), "two files called a.csv"},
		{stating(zip.FileHeader{Name: "a.csv", Method: 9, UncompressedSize64: 2}), "zip method 9"},
		{stating(zip.FileHeader{Name: "a.csv", Flags: 1, UncompressedSize64: 2}), "encrypted"},
		{stating(), "the zip is empty"},
		{zipped(t, map[string][]byte{"inner.zip": stating(deflated(2))}, true), "t/inner.zip: not a table"},
	} {
		labExpectError(t, failureOf(t, c.data), c.says)
	}
}

func TestFolderHasOneFormat(t *testing.T) {
	one, csv, json := labFile(t, []labID{{1}}), []byte("id\n20\n"), []byte(`{"id":300}`)
	arrow := fixtureOf(t, "arrow", "polars.arrow")
	for _, c := range []struct {
		files map[string][]byte
		sum   int
	}{
		{map[string][]byte{"t/a.parquet": one, "t/b.csv": csv, "t/c.csv": csv, "t/LICENSE": csv, "t/notes": csv}, 1},
		{map[string][]byte{"t/000000_0": one, "t/000001_0": one, "t/b.csv": csv, "t/README.md": csv}, 2},
		{map[string][]byte{"t/a.arrow": arrow, "t/b.feather": arrow, "t/c.arrow": arrow, "t/d.parquet": one}, 3},
		{map[string][]byte{"t/a.csv": csv, "t/b.tsv": csv, "t/schema.json": json, "t/notes.txt": csv, "t/done": csv}, 40},
		{map[string][]byte{"t/a.jsonl": json, "t/b.json": json, "t/part-2.json": nil, "t/summary.csv": csv}, 600},
		{map[string][]byte{"t/part-00000": json, "t/README": csv}, 300},
	} {
		l, err := labOfAll(t, explore.Options{}, c.files)
		if err != nil {
			t.Errorf("%v: %v", slices.Sorted(maps.Keys(c.files)), err)
			continue
		}
		l.expect("SELECT sum(id) FROM t", c.sum)
	}
}
