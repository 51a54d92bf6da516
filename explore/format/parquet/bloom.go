package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	bloomPart      = "parquet bloom filter"
	bloomBlockSize = 32
	// A filter up to this size is read whole. Of a larger one, only the header and the needed blocks are.
	smallBloomSize  = 16 << 10
	bloomHeaderSize = 64
)

// bloomFilter is a split-block filter, as in BloomFilter.md.
type bloomFilter struct {
	offset, blocks int64  // no blocks if the filter is of an unknown kind
	start          []byte // as much of the bit set as came with the header
}

func (f *file) MayContain(ctx context.Context, r *source.Reader, group int, path source.Path, values []vector.Scalar) (bool, error) {
	l := f.root.find(path).leaf
	if l == nil {
		return true, nil
	}
	c := f.chunk(group, l)
	if !c.intact() || len(c.external) > 0 || c.bloom.offset <= 0 {
		return true, nil
	}
	hashes := make([]uint64, 0, len(values))
	for _, value := range values {
		spellings := l.spellings(value)
		if spellings == nil {
			return true, nil
		}
		for _, stored := range spellings {
			hashes = append(hashes, xxhash.Sum64(stored))
		}
	}
	filter, err := c.readBloomFilter(ctx, r)
	if err != nil || filter.blocks == 0 {
		return true, c.explain(err)
	}
	found, err := filter.hasAny(ctx, r, hashes)
	return found, c.explain(err)
}

// spellings returns every way that a value can be stored, or nil if they cannot be listed.
func (l *leaf) spellings(value vector.Scalar) [][]byte {
	little := func(bits uint64) []byte { return binary.LittleEndian.AppendUint64(nil, bits)[:l.width] }
	switch kind := l.typ.Kind; {
	case l.physical == floatType || l.physical == doubleType:
		switch {
		case math.IsNaN(value.Float):
			return nil
		case value.Float == 0:
			return [][]byte{little(0), little(1 << (8*l.width - 1))}
		case l.physical == floatType:
			return [][]byte{little(uint64(math.Float32bits(float32(value.Float))))}
		}
		return [][]byte{little(math.Float64bits(value.Float))}
	case kind == vector.String || kind == vector.Binary || kind == vector.UUID || kind == vector.Geometry:
		return [][]byte{value.Bytes}
	case kind == vector.Decimal && l.physical == fixedByteArray && l.width <= 16 && l.typ.Storage() != vector.Bytes:
		wide := value.Wide
		if l.typ.Storage() == vector.I64 {
			wide = vector.Int128From(value.Int)
		}
		stored := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(wide.Hi)), wide.Lo)
		return [][]byte{stored[16-l.width:]}
	case l.physical != int32Type && l.physical != int64Type, kind == vector.Decimal && l.typ.Storage() != vector.I64:
		return nil
	case kind == vector.Time:
		return [][]byte{little(uint64(value.Int / l.tick))}
	case kind == vector.Uint8:
		return [][]byte{little(uint64(value.Int)), little(uint64(int8(value.Int)))}
	case kind == vector.Uint16:
		return [][]byte{little(uint64(value.Int)), little(uint64(int16(value.Int)))}
	}
	return [][]byte{little(uint64(value.Int))}
}

func (c *chunk) readBloomFilter(ctx context.Context, r *source.Reader) (bloomFilter, error) {
	key := c.key(r, bloomPart)
	filter, found := r.Cache.Get(key).(bloomFilter)
	if found {
		return filter, nil
	}
	first := c.bloom
	if first.length <= 0 || first.length > smallBloomSize {
		first.length = max(1, min(bloomHeaderSize, r.Size-first.offset))
	}
	err := readExtent(ctx, r, first, func(data []byte) error {
		t := thrift{data: data}
		size, understood := 0, 0
		for f := t.fields(); f.next(); {
			if f.id == 1 {
				size = f.int32()
			} else if f.id <= 4 && f.fields().member() == 1 { // split blocks, xxHash, no compression
				understood++
			}
		}
		if t.fault != noFault || understood != 3 || size <= 0 || size%bloomBlockSize != 0 ||
			c.bloom.length > 0 && c.bloom.length != int64(t.at+size) {
			return nil
		}
		filter = bloomFilter{first.offset + int64(t.at), int64(size / bloomBlockSize), bytes.Clone(data[t.at:])}
		return r.CheckRange(filter.offset, int64(size))
	})
	if err == nil {
		r.Cache.Put(key, filter, int64(len(filter.start)))
	}
	return filter, err
}

func (b bloomFilter) hasAny(ctx context.Context, r *source.Reader, hashes []uint64) (bool, error) {
	slices.Sort(hashes) // and so their blocks
	blockAt := func(hash uint64) int64 { return int64(hash>>32*uint64(b.blocks)>>32) * bloomBlockSize }
	var ranges []source.ByteRange
	for _, hash := range hashes {
		if at := blockAt(hash); at+bloomBlockSize > int64(len(b.start)) {
			ranges = append(ranges, source.ByteRange{Start: b.offset + at, End: b.offset + at + bloomBlockSize})
		}
	}
	stream := r.Stream(ranges)
	defer stream.Close()
	for _, hash := range hashes {
		at := blockAt(hash)
		block := b.start[min(at, int64(len(b.start))):]
		if len(block) < bloomBlockSize {
			var err error
			if block, err = stream.Bytes(ctx, b.offset+at, bloomBlockSize); err != nil {
				return true, err
			}
		}
		if blockHas(block, uint32(hash)) {
			return true, nil
		}
	}
	return false, nil
}

var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

func blockHas(block []byte, key uint32) bool {
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(key*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}
