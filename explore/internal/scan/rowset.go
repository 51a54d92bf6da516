package scan

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// The magic numbers of a deletion vector. Early Delta writers used the second layout.
const (
	portableMagic = 1681511377
	nativeMagic   = 1681511376
)

var errDamagedRows = errors.New("its deletion vector is damaged")

// NewRowSet returns a reference to some rows that needs no file.
func NewRowSet(rows *roaring64.Bitmap) *source.RowSet {
	data := bytes.NewBuffer(binary.LittleEndian.AppendUint32(nil, portableMagic))
	_, _ = rows.WriteTo(data) // a Buffer takes everything
	return &source.RowSet{Count: int64(rows.GetCardinality()), Inline: data.Bytes()}
}

// loadVector returns a bitmap that is shared, and must not be changed.
func (f *File) loadVector(ctx context.Context, set *source.RowSet) (*roaring64.Bitmap, error) {
	if set.Inline != nil {
		rows, err := decodeRows(set.Inline, set.Count)
		return rows, f.fail(err)
	}
	r, err := f.env.reader(set.Object, 0, f.pass)
	if err != nil {
		return nil, inFile(set.Object, err)
	}
	defer func() {
		r.Memory.Close()
		f.selectionTraffic.Add(r.Traffic())
	}()
	key := r.Key("rows", set.Offset, set.Count)
	if cached, ok := r.Cache.Get(key).(*roaring64.Bitmap); ok {
		return cached, nil
	}
	data, err := readRows(ctx, r, set)
	if err != nil {
		return nil, inFile(set.Object, err)
	}
	rows, err := decodeRows(data, set.Count)
	if err == nil {
		r.Cache.Put(key, rows, int64(rows.GetSizeInBytes()))
	}
	return rows, inFile(set.Object, err)
}

func readRows(ctx context.Context, r *source.Reader, set *source.RowSet) (_ []byte, err error) {
	if r.Size, err = r.Store.Size(ctx, set.Object); err != nil {
		return nil, err
	}
	if set.Size < 0 {
		return nil, errDamagedRows
	}
	if r.Size == source.Unknown {
		// What is read of the file is then not all of it, and must not be cached as that.
		cache := r.Cache
		defer func() { r.Cache = cache }()
		r.Size, r.Cache = set.Offset+set.Size+8, memory.Cache{}
	}
	if err := r.CheckRange(set.Offset, set.Size+8); err != nil {
		return nil, err
	}
	if err := r.Memory.Reserve(2 * set.Size); err != nil {
		return nil, err
	}
	framed := make([]byte, set.Size+8)
	if err := r.ReadAt(ctx, framed, set.Offset); err != nil {
		return nil, err
	}
	data := framed[4 : 4+set.Size]
	if size := int64(binary.BigEndian.Uint32(framed)); size != set.Size {
		return nil, fmt.Errorf("%w: it has %d bytes, but the table's log says %d", errDamagedRows, size, set.Size)
	}
	if binary.BigEndian.Uint32(framed[4+set.Size:]) != crc32.ChecksumIEEE(data) {
		return nil, fmt.Errorf("%w: its checksum does not match", errDamagedRows)
	}
	return data, nil
}

func decodeRows(data []byte, count int64) (*roaring64.Bitmap, error) {
	if len(data) < 8 {
		return nil, errDamagedRows
	}
	portable := data[4:]
	switch {
	case binary.LittleEndian.Uint32(data) == portableMagic:
	case binary.LittleEndian.Uint32(data) == nativeMagic:
		portable = portableOf(data[4:], binary.LittleEndian)
	case binary.BigEndian.Uint32(data) == nativeMagic:
		portable = portableOf(data[4:], binary.BigEndian)
	default:
		return nil, fmt.Errorf("%w, or of an unknown kind: it starts with %x", errDamagedRows, data[:4])
	}
	// The library allocates for the stated number of bitmaps before it reads any.
	if len(portable) < 8 || binary.LittleEndian.Uint64(portable) > uint64(len(portable)/8) {
		return nil, errDamagedRows
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(portable)); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamagedRows, err)
	}
	if stored := int64(rows.GetCardinality()); stored != count {
		return nil, fmt.Errorf("%w: it has %d rows, but the table's log says %d", errDamagedRows, stored, count)
	}
	if !rises(rows, count) {
		return nil, fmt.Errorf("%w: its rows are out of order", errDamagedRows)
	}
	return rows, nil
}

// rises reports whether a bitmap lists so many rows, in order. The library's
// own check would also refuse a sound bitmap that is larger than it need be.
func rises(rows *roaring64.Bitmap, count int64) bool {
	var some [256]uint64
	var least uint64
	for all := rows.ManyIterator(); ; {
		n := all.NextMany(some[:])
		for _, row := range some[:n] {
			if row < least {
				return false
			}
			least = row + 1
		}
		if count -= int64(n); n == 0 {
			return count == 0
		}
	}
}

// portableOf rewrites the native layout, in which each 32-bit bitmap follows its size rather than its key.
func portableOf(native []byte, order binary.ByteOrder) []byte {
	count, rest := order.Uint32(native), native[4:]
	portable := binary.LittleEndian.AppendUint64(nil, uint64(count))
	for key := range count {
		if len(rest) < 4 || int64(order.Uint32(rest)) > int64(len(rest)-4) {
			return nil
		}
		end := 4 + int(order.Uint32(rest))
		portable, rest = append(binary.LittleEndian.AppendUint32(portable, key), rest[4:end]...), rest[end:]
	}
	return portable
}
