package zip_test

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/format/csv"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	layer "lakeglass/explore/table/zip"
)

func connectors() []source.Connector {
	return []source.Connector{parquet.New(), csv.New(), delta.New(), folder.New(), layer.New()}
}

// zipped takes each member's name and then its content.
func zipped(t testing.TB, method uint16, members ...string) []byte {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(members, 2) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = member.Write([]byte(pair[1]))
	}
	_ = archive.Close()
	return data.Bytes()
}

func FuzzArchive(f *testing.F) {
	const log = `{"protocol":{"minReaderVersion":1,"minWriterVersion":1}}` + "\n" +
		`{"metaData":{"id":"t","format":{"provider":"parquet"},"partitionColumns":[],` +
		`"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"a\",\"type\":\"long\"}]}"}}`
	table := string(testenv.ReadFile(f, "../../format/parquet/testdata/duckdb.parquet"))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		for _, members := range [][]string{
			{"rows.csv", "a,b\n1,2\n"},
			{"rows.parquet", table},
			{"sales/year=2024/a.csv", "a\n1\n", `sales\year=2025\a.csv`, "a\n2\n", "__MACOSX/._a.csv", "\x00"},
			{"a/t/_delta_log/00000000000000000000.json", log, "b/t/_delta_log/00000000000000000000.json", log},
		} {
			data := zipped(f, method, members...)
			if err := (formattest.Hostile{Data: data}).Read(f.Context(), connectors()...); err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const budget = 16 << 20
		var err error
		size := testenv.Allocated(func() { err = formattest.Hostile{Data: data, Budget: budget}.Read(t.Context(), connectors()...) })
		// The session turns a panic into such an error.
		if err != nil && strings.Contains(err.Error(), "internal error") || size > 8*budget {
			t.Errorf("allocated %s: %v", memory.Size(size), err)
		}
	})
}
