package scan

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// The magic numbers of a deletion vector. Early Delta writers used the second layout.
const (
	portableMagic = 1681511377
	nativeMagic   = 1681511376
)

const (
	// largestVector holds a bit for each of two thousand million rows.
	largestVector = 256 << 20
	// spareBitmaps allows for empty ones after those that a file's rows need, which is one for each 2^32.
	spareBitmaps = 8
	// mostRebuilt bounds a copy, which can take two bytes for each row of a run.
	mostRebuilt = 1 << 24
)

var (
	errDamagedRows    = errors.New("its deletion vector is damaged")
	errRowsOutOfOrder = fmt.Errorf("%w: its rows are out of order", errDamagedRows)
)

// NewRowSet returns a reference to some rows that needs no file.
func NewRowSet(rows *roaring64.Bitmap) *source.RowSet {
	data := bytes.NewBuffer(binary.LittleEndian.AppendUint32(nil, portableMagic))
	_, _ = rows.WriteTo(data) // a Buffer takes everything
	return &source.RowSet{Count: int64(rows.GetCardinality()), Inline: data.Bytes()}
}

// loadVector returns a bitmap that is shared, and must not be changed.
func (f *File) loadVector(ctx context.Context, set *source.RowSet) (*roaring64.Bitmap, error) {
	fileRows := f.chunkStart(len(f.chunkRows))
	if set.Count > fileRows {
		return nil, f.fail(fmt.Errorf("%w: it deletes %d rows, but the file has %d", errDamagedRows, set.Count, fileRows))
	}
	if set.Inline != nil {
		rows, err := decodeRows(ctx, set.Inline, set.Count, fileRows)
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
	rows, err := decodeRows(ctx, data, set.Count, fileRows)
	if err == nil {
		r.Cache.Put(key, rows, int64(rows.GetSizeInBytes()))
	}
	return rows, inFile(set.Object, err)
}

func readRows(ctx context.Context, r *source.Reader, set *source.RowSet) (_ []byte, err error) {
	if set.Size > largestVector {
		return nil, source.TooLarge("its deletion vector", largestVector)
	} else if set.Size < 0 || set.Offset < 0 || set.Offset > math.MaxInt64-set.Size-8 {
		return nil, fmt.Errorf("%w: the table's log gives it %d bytes at offset %d", errDamagedRows, set.Size, set.Offset)
	}
	if r.Size, err = r.Store.Size(ctx, set.Object); err != nil {
		return nil, source.FromStore(err)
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

func decodeRows(ctx context.Context, data []byte, count, fileRows int64) (*roaring64.Bitmap, error) {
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
	if len(portable) < 8 {
		return nil, errDamagedRows
	}
	// A bitmap takes many times its stored size, even an empty one.
	if bitmaps := binary.LittleEndian.Uint64(portable); bitmaps > uint64(min(fileRows>>32+1+spareBitmaps, int64(len(portable)/8))) {
		return nil, fmt.Errorf("%w: it states %d bitmaps for a file of %d rows", errDamagedRows, bitmaps, fileRows)
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(portable)); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamagedRows, err)
	}
	if stored := int64(rows.GetCardinality()); stored != count {
		return nil, fmt.Errorf("%w: it has %d rows, but the table's log says %d", errDamagedRows, stored, count)
	}
	if fault := rows.Validate(); fault == nil {
		return rows, nil
	} else if count > mostRebuilt {
		return nil, fmt.Errorf("%w: %w", errDamagedRows, fault)
	}
	return rebuilt(ctx, rows, count)
}

// rebuilt copies a bitmap that lists so many rows in order, but that the library cannot
// safely search. The format allows some of those, such as one with an empty part.
func rebuilt(ctx context.Context, stored *roaring64.Bitmap, count int64) (*roaring64.Bitmap, error) {
	var some [4096]uint64
	var least uint64
	for rows, all := roaring64.New(), stored.ManyIterator(); pace.Check(ctx) == nil; {
		n := all.NextMany(some[:])
		for _, row := range some[:n] {
			if row < least {
				return nil, errRowsOutOfOrder
			}
			least = row + 1
		}
		if count -= int64(n); n == 0 && count == 0 {
			return rows, nil
		} else if n == 0 || count < 0 {
			return nil, errRowsOutOfOrder
		}
		rows.AddMany(some[:n])
	}
	return nil, ctx.Err()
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
