package zip_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/formattest"
)

// endOfZip64 is the last three records of a zip that start at an offset, as in APPNOTE.TXT 4.3.14 to 4.3.16.
func endOfZip64(offset, members uint64) []byte {
	le := binary.LittleEndian
	end, _ := binary.Append(le.AppendUint64([]byte("PK\x06\x06"), 44), le, []uint32{0, 0, 0})
	end, _ = binary.Append(end, le, []uint64{members, members, 0, 0})
	end = le.AppendUint32(le.AppendUint64(append(end, "PK\x06\x07\x00\x00\x00\x00"...), offset), 1)
	return slices.Concat(end, []byte("PK\x05\x06\x00\x00\x00\x00"), bytes.Repeat([]byte{0xff}, 12), []byte{0, 0})
}

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	stating := func(method uint16, size uint64) []byte {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: method, UncompressedSize64: size})
		_ = archive.Close()
		return data.Bytes()
	}
	var logs []string
	for i := range filelimit.Tables + 1 {
		logs = append(logs, fmt.Sprint(i, "/_delta_log/0.json"), "")
	}
	const hole = 8 << 30
	formattest.Refuses(t, map[string]formattest.Hostile{
		"count of members": {Data: []byte("PK\x03\x04"), Zeros: hole - 4, Tail: endOfZip64(hole, hole/32), Want: "its list of files is over the limit of 32.0 MiB"},
		"tables":           {Data: zipped(t, zip.Store, logs...), Want: "it has 10001 tables, which is over the limit of 10000"},
		"deflated size":    {Data: stating(zip.Deflate, 4<<30), Want: "damaged"},
		"stored size":      {Data: stating(zip.Store, 1<<60), Want: "damaged"},
		"negative size":    {Data: stating(zip.Store, 1<<63+5), Want: "damaged"},
	}, connectors()...)
}

func TestAZeroInANameIsOnlyAPartOfIt(t *testing.T) {
	if err := (formattest.Hostile{Data: zipped(t, zip.Deflate, "a\x00b.csv", "a,b\n1,2\n")}).Read(t.Context(), connectors()...); err != nil {
		t.Error(err)
	}
}
