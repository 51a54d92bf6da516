package scan_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
)

const fileRows, budget = 1 << 20, 8 << 20

// unsized is a store that, like a share's, cannot tell a file's size.
type unsized struct{ *testenv.Store }

func (unsized) Size(context.Context, source.Object) (int64, error) { return source.Unknown, nil }

var deletesFile = source.Object{Store: "memory", Location: "deletes", Name: "deletes"}

// deleted counts the rows that a set deletes from a file of fileRows.
func deleted(t *testing.T, content []byte, sized bool, set *source.RowSet) (int64, error) {
	files := &testenv.Store{Files: map[string][]byte{"deletes": content}}
	var store source.Store = files
	if !sized {
		store = unsized{files}
	}
	opener := &scan.Opener{Env: &scan.Env{Stores: []source.Store{store}, Formats: []source.Format{parquet.New()}, Budget: memory.NewBudget(budget, 0)}}
	data := source.Object{Store: "memory", Name: "data"}
	return opener.Deleted(t.Context(), &source.DataFile{Object: data, Rows: fileRows, ChunkRows: []int64{fileRows}, Deletes: set})
}

func framed(vector []byte) []byte {
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(vector))), vector...), crc32.ChecksumIEEE(vector))
}

// emptyBitmap has the key 1, and a cookie and a count of containers as the Roaring specification spells them.
const emptyBitmap = "\x01\x00\x00\x00\x3a\x30\x00\x00\x00\x00\x00\x00"

func TestAVectorMayEndInAnEmptyBitmap(t *testing.T) {
	vector := append(scan.NewRowSet(roaring64.BitmapOf(1, 70_000)).Inline, emptyBitmap...)
	vector[4]++ // the number of bitmaps
	if got, err := deleted(t, nil, true, &source.RowSet{Count: 2, Inline: vector}); got != 2 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestHostileVectorsAreRefusedWithLittleAllocated(t *testing.T) {
	all := roaring64.New()
	all.AddRange(0, 1<<30)
	all.RunOptimize()
	vast, sound := scan.NewRowSet(all), scan.NewRowSet(roaring64.BitmapOf(1)).Inline
	empties := append(binary.LittleEndian.AppendUint64(slices.Clone(sound[:4]), 100_000), strings.Repeat(emptyBitmap, 100_000)...)
	for want, set := range map[string]*source.RowSet{
		"data: its deletion vector is damaged: it deletes 1073741824 rows, but the file has 1048576": vast,
		"it has 1073741824 rows, but the table's log says 1":                                         {Count: 1, Inline: vast.Inline},
		"it states 100000 bitmaps for a file of 1048576 rows":                                        {Inline: empties},
		"deletes: its deletion vector has more than 256 MiB, which is Lakeglass's limit":             {Object: deletesFile, Size: 1 << 30},
		"deletes: over the memory budget":                                                            {Object: deletesFile, Size: 200 << 20},
		"gives it 20 bytes at offset 9223372036854775797":                                            {Object: deletesFile, Size: 20, Offset: math.MaxInt64 - 10},
		"gives it 20 bytes at offset -99":                                                            {Object: deletesFile, Size: 20, Offset: -99},
	} {
		tabletest.Within(t, 2<<20, func() {
			if _, err := deleted(t, framed(sound), false, set); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestPositionsThatLieFarApartCountAgainstTheBudget(t *testing.T) {
	type position struct {
		Path string `parquet:"file_path,dict"`
		Row  int64  `parquet:"pos,delta"`
	}
	rows := make([]position, 200_000)
	for i := range rows {
		rows[i] = position{"data", int64(i) << 32}
	}
	var content bytes.Buffer
	if err := writer.Write(&content, rows); err != nil {
		t.Fatal(err)
	}
	set := &source.RowSet{Target: "data", Files: []*source.DeleteFile{{Object: deletesFile, Format: "parquet", Size: int64(content.Len())}}}
	tabletest.Within(t, 2*budget, func() {
		if _, err := deleted(t, content.Bytes(), true, set); err == nil || !strings.Contains(err.Error(), "deletes: over the memory budget") {
			t.Errorf("got %v", err)
		}
	})
}

// Delta's files of deletion vectors and Puffin's are read alike: at the offset and size that the table states.
func FuzzDeletionVectorFiles(f *testing.F) {
	const sized, inline, reframed = 1, 2, 4
	for pattern, offset := range map[string]int64{"delta/testdata/spark/tracked_vectors/*.bin": 1, "iceberg/testdata/written/vectors/data/*.puffin": 4} {
		paths, _ := filepath.Glob("../../table/" + pattern)
		if len(paths) == 0 {
			f.Fatalf("nothing matches %s", pattern)
		}
		content, err := os.ReadFile(paths[0])
		if err != nil {
			f.Fatal(err)
		}
		size := int64(binary.BigEndian.Uint32(content[offset:]))
		rows := roaring64.New()
		if _, err := rows.ReadFrom(bytes.NewReader(content[offset+8:])); err != nil {
			f.Fatal(err)
		}
		f.Add(content, offset, size, int64(rows.GetCardinality()), uint8(sized))
		f.Add(content, offset, size, int64(rows.GetCardinality()), uint8(0))
	}
	rows := roaring64.BitmapOf(1, 70_000)
	rows.AddRange(200_000, 200_100)
	rows.RunOptimize()
	portable := scan.NewRowSet(rows).Inline
	native := slices.Concat([]byte("\x64\x39\xd3\xd0\x00\x00\x00\x01"), binary.BigEndian.AppendUint32(nil, uint32(len(portable)-16)), portable[16:])
	for _, vector := range [][]byte{portable, native} {
		f.Add(vector, int64(0), int64(0), int64(102), uint8(inline))
		f.Add(vector, int64(0), int64(0), int64(102), uint8(sized|reframed))
	}
	f.Fuzz(func(t *testing.T, content []byte, offset, size, count int64, how uint8) {
		set, most := &source.RowSet{Count: count, Object: deletesFile, Offset: offset, Size: size}, 2<<20+8*int(min(max(count, 0), fileRows))+32*len(content)
		switch {
		case how&inline != 0:
			set = &source.RowSet{Count: count, Inline: append([]byte{}, content...)}
		case how&reframed != 0:
			// A fuzzer would never get past the checksum.
			set.Offset, set.Size, content = 0, int64(len(content)), framed(content)
		case how&sized == 0:
			most += budget / 2 // only the budget can bound what is read
		}
		tabletest.Within(t, most, func() {
			if got, err := deleted(t, content, how&sized != 0, set); err == nil && got != count {
				t.Errorf("%d rows, but the table says %d", got, count)
			}
		})
	})
}
