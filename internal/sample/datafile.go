package sample

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"
)

// A dataFile is a Parquet file with one deletion vector. It never changes, so versions share it.
type dataFile struct {
	path                string
	size                int
	written             time.Time
	rows                []reading
	firstRowID, version int64

	deleted *roaring64.Bitmap
	vector  object // how the log refers to deleted; nil if that is empty
}

// live yields the rows that are left, by their places, with their ids and versions filled in.
func (f *dataFile) live() iter.Seq2[uint64, reading] {
	return func(yield func(uint64, reading) bool) {
		for i, row := range f.rows {
			if row.RowID == nil {
				row.RowID = new(f.firstRowID + int64(i))
			}
			if row.RowVersion == nil {
				row.RowVersion = &f.version
			}
			if !f.deleted.Contains(uint64(i)) && !yield(uint64(i), row) {
				return
			}
		}
	}
}

// action gives the file's "add", or its "remove" at a time.
func (f *dataFile) action(kind string, at time.Time, dataChange bool) object {
	bounds := newStats(f.rows)
	bounds.Tight = f.vector == nil
	fields := object{
		"path": f.path, "size": f.size, "partitionValues": object{}, "dataChange": dataChange, "stats": asJSON(bounds),
		"baseRowId": f.firstRowID, "defaultRowCommitVersion": f.version,
	}
	if f.vector != nil {
		fields["deletionVector"] = f.vector
	}
	if kind == "add" {
		fields["modificationTime"] = f.written.UnixMilli()
	} else {
		fields["deletionTimestamp"], fields["extendedFileMetadata"] = at.UnixMilli(), true
	}
	return object{kind: fields}
}

// encodeRows leaves out the columns that a real writer would not have had.
func encodeRows(rows []reading, withOxygen bool) ([]byte, error) {
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Zstd),
		parquet.PageBufferSize(64 << 10),
		parquet.CreatedBy("lakeglass sample", "1", "1"),
	}
	const omitted = `parquet:"-"`
	if !withOxygen {
		options = append(options, parquet.StructTag(omitted, "Oxygen"))
	}
	if !slices.ContainsFunc(rows, func(row reading) bool { return row.RowID != nil }) {
		options = append(options, parquet.StructTag(omitted, "RowID"), parquet.StructTag(omitted, "RowVersion"))
	}
	var file bytes.Buffer
	writer := parquet.NewGenericWriter[reading](&file, options...)
	_, err := writer.Write(rows)
	err = errors.Join(err, writer.Close())
	return file.Bytes(), err
}

// encodeVector gives a file of one deletion vector, and the log's reference to it.
func encodeVector(deleted *roaring64.Bitmap, id uuid) (file []byte, reference object, err error) {
	const formatVersion, magic = 1, 1681511377
	bitmap, err := deleted.ToBytes()
	if err != nil {
		return nil, nil, err
	}
	vector := append(binary.LittleEndian.AppendUint32(nil, magic), bitmap...)
	file = binary.BigEndian.AppendUint32([]byte{formatVersion}, uint32(len(vector)))
	file = binary.BigEndian.AppendUint32(append(file, vector...), crc32.ChecksumIEEE(vector))
	return file, object{
		"storageType": "u", "pathOrInlineDv": id.z85(), "offset": 1, "sizeInBytes": len(vector), "cardinality": deleted.GetCardinality(),
	}, nil
}

type uuid [16]byte

func (u uuid) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
}

func (u uuid) z85() string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	var text [20]byte
	for group := range 4 {
		value := binary.BigEndian.Uint32(u[4*group:])
		for place := 4; place >= 0; place-- {
			text[5*group+place], value = digits[value%85], value/85
		}
	}
	return string(text[:])
}
