package parquet

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	library "github.com/parquet-go/parquet-go/encoding/thrift"
	stored "github.com/parquet-go/parquet-go/format"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

// BenchmarkLineitem decodes the columns of TPC-H queries 1 and 6, from the files that the bench task makes.
func BenchmarkLineitem(b *testing.B) {
	for _, codec := range []string{"snappy", "zstd"} {
		b.Run(codec, func(b *testing.B) {
			data, err := os.ReadFile(filepath.Join("..", "..", "..", ".cache", "bench", "lineitem_"+codec+".parquet"))
			if err != nil {
				b.Skipf("run the bench task first: %v", err)
			}
			f := open(b, data)
			f.Reader.Cache, f.Reader.ReadAhead = memory.Cache{}, 1<<20
			for _, name := range []string{"quantity", "extendedprice", "discount", "tax", "returnflag", "linestatus", "shipdate", "comment"} {
				path := source.Path{"l_" + name}
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						for chunk := range f.Chunks() {
							must(b, f.Scan(chunk, path, 8192, func(*vector.Vector) {}, source.RowRange{End: f.Rows(chunk)}))
						}
					}
				})
			}
			b.Run("extendedprice-2%", func(b *testing.B) { benchmarkPick(b, f, source.Path{"l_extendedprice"}, 50) })
		})
	}
}

func benchmarkPick(b *testing.B, f opened, path source.Path, step int32) {
	const batch = 8192
	var pick []int32
	for row := step / 2; row < batch; row += step {
		pick = append(pick, row)
	}
	for b.Loop() {
		for chunk := range f.Chunks() {
			d, err := f.Decoder(context.Background(), f.Reader, chunk, path, []source.RowRange{{End: f.Rows(chunk)}})
			must(b, err)
			for row := int64(0); row+batch <= f.Rows(chunk); row += batch {
				if _, err := d.Read(context.Background(), source.RowRange{Start: row, End: row + batch}, pick); err != nil {
					b.Fatal(err)
				}
			}
			d.Close()
		}
	}
}

// wideFile has a footer like that of a real file of so many columns and row groups, and no pages.
func wideFile(b testing.TB, columns, groups int) (data, footer []byte) {
	metadata := stored.FileMetaData{Version: 1, NumRows: int64(1e5 * groups)}
	metadata.Schema = append(metadata.Schema, stored.SchemaElement{Name: "root", NumChildren: library.New(int32(columns))})
	var group stored.RowGroup
	for i := range columns {
		name := "column_" + strconv.Itoa(i)
		metadata.Schema = append(metadata.Schema, stored.SchemaElement{Name: name, Type: library.New(stored.Int64), RepetitionType: library.New(stored.Optional)})
		group.NumRows, group.Columns = 1e5, append(group.Columns, stored.ColumnChunk{MetaData: stored.ColumnMetaData{
			Type: stored.Int64, Encoding: []stored.Encoding{stored.Plain, stored.RLE, stored.RLEDictionary}, PathInSchema: []string{name},
			NumValues: 1e5, TotalUncompressedSize: 8e5, TotalCompressedSize: 4e5, DataPageOffset: 1e9, DictionaryPageOffset: 1e9,
			Statistics: stored.Statistics{NullCount: 1, MinValue: make([]byte, 8), MaxValue: make([]byte, 8)},
			EncodingStats: []stored.PageEncodingStats{
				{PageType: stored.DictionaryPage, Count: 1}, {Encoding: stored.RLEDictionary, Count: 5},
			},
		}})
	}
	metadata.RowGroups = slices.Repeat([]stored.RowGroup{group}, groups)
	footer, err := library.Marshal(new(library.CompactProtocol), &metadata)
	must(b, err)
	return []byte(magic + string(footer) + le32(int32(len(footer))) + magic), footer
}

// BenchmarkOpen sets our footer parser beside parquet-go's, which decodes every entry.
func BenchmarkOpen(b *testing.B) {
	for name, shape := range map[string][2]int{"small": {16, 1}, "wide": {3000, 50}} {
		data, footer := wideFile(b, shape[0], shape[1])
		b.Run(name+"/ours", func(b *testing.B) {
			b.ReportAllocs()
			r := testenv.Reader(data)
			for b.Loop() {
				_, err := New().Open(context.Background(), r)
				must(b, err)
			}
		})
		b.Run(name+"/parquet-go", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(b, library.Unmarshal(new(library.CompactProtocol), footer, new(stored.FileMetaData)))
			}
		})
	}
}
