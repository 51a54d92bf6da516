package vortex

import (
	"bytes"
	"fmt"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/vortexwrite"
)

const packedRows = 120_000

func packedValue(row int) int64 { return 5000 + int64(row)*7919%(1<<19) }

// packedFile has the values plainly in "n", and with every seventh NULL in "gaps".
func packedFile(t *testing.T) []byte {
	var file bytes.Buffer
	writer, err := vortexwrite.NewWriter(&file, []vector.Field{{Name: "n", Type: int64Type}, {Name: "gaps", Type: int64Type}})
	check(t, err)
	n, gaps := vector.New(int64Type), vector.New(int64Type)
	for row := range packedRows {
		n.Append(vector.Scalar{Type: int64Type, Int: packedValue(row)})
		gaps.Append(vector.Scalar{Type: int64Type, Int: packedValue(row), Null: row%7 == 0})
	}
	check(t, writer.Write(t.Context(), &vector.Batch{Len: packedRows, Columns: []*vector.Vector{n, gaps}}))
	check(t, writer.Close())
	return file.Bytes()
}

func TestJumpsLeaveOutTheStartOfASegment(t *testing.T) {
	data := packedFile(t)
	l := newLab(t, explore.Options{Workers: 1}, alone(data))
	var first int64
	openAs(t, New(), data).File.(*file).layoutOf([]string{"n"}).eachSegment(0, 1, nil, func(g segment) { first = int64(g.length) })
	// Each query reads one more byte, to check that the file has not changed.
	for _, jump := range []struct {
		row  int
		most int64
	}{{60_000, first / 7}, {63_000, 1}, {58_000, 1}, {5_000, first + 1}, {20_000, 1}, {65_535, first}, {packedRows - 2, first}} {
		l.store.BytesRead.Store(0)
		l.want(fmt.Sprint("SELECT n FROM t LIMIT 2 OFFSET ", jump.row), fmt.Sprintf("%d\n%d", packedValue(jump.row), packedValue(jump.row+1)))
		if read := l.store.BytesRead.Load(); read > jump.most {
			t.Errorf("row %d took %d bytes, want at most %d", jump.row, read, jump.most)
		}
	}
}

func TestAWrongGuessAtASegmentCostsOnlyTime(t *testing.T) {
	for _, column := range []string{"n", "gaps"} {
		opened := openAs(t, New(), packedFile(t))
		planned := source.RowRange{Start: 50_000, End: 50_100}
		d, err := opened.Decoder(t.Context(), opened.Reader, 0, source.Path{column}, []source.RowRange{planned})
		check(t, err)
		defer d.Close()
		d.(*decoder).seeks = true
		for _, rows := range []source.RowRange{planned, {Start: 46_000, End: 48_000}} {
			got, err := d.Read(t.Context(), rows, nil)
			check(t, err)
			for i := range got.Len {
				row := int(rows.Start) + i
				if value, null := got.Get(i), column == "gaps" && row%7 == 0; value.Null != null || !null && value.Int != packedValue(row) {
					t.Fatalf("%s at row %d is %+v", column, row, value)
				}
			}
		}
	}
}
