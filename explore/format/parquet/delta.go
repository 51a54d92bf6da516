package parquet

import (
	"encoding/binary"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

var errBadDelta = damaged("a delta-encoded page cannot be parsed")

// deltaIntegers reads DELTA_BINARY_PACKED a few values at a time, so that no size in it decides an allocation.
type deltaIntegers struct {
	deltaBlocks
	width int // of a stored value, in bytes
	last  int64

	ready  []int64 // decoded and not yet read
	buffer [256]int64
}

// deltaBlocks walks the miniblocks of a page.
type deltaBlocks struct {
	data                    []byte // from the next miniblock or block on
	miniblocks, miniblockOf int    // miniblocks in a block, and values in each
	left                    int    // deltas after the current miniblock

	least  int64  // the block's smallest delta
	widths []byte // of the block's remaining miniblocks

	packed  []byte // from the current miniblock's next delta on
	bits    int
	pending int // deltas left in packed
}

func (d *deltaBlocks) unsigned() (uint64, bool) {
	value, size := binary.Uvarint(d.data)
	d.data = d.data[max(size, 0):]
	return value, size > 0
}

func (d *deltaBlocks) signed() (int64, bool) {
	zigzag, ok := d.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1), ok
}

func (d *deltaBlocks) nextMiniblock() error {
	if d.left == 0 {
		return errShortPage
	}
	if len(d.widths) == 0 {
		var ok bool
		if d.least, ok = d.signed(); !ok || d.miniblocks > len(d.data) {
			return errShortPage
		}
		d.widths, d.data = d.data[:d.miniblocks], d.data[d.miniblocks:]
	}
	d.bits, d.widths = int(d.widths[0]), d.widths[1:]
	d.pending = min(d.left, d.miniblockOf)
	if d.bits > 64 {
		return errBadDelta
	}
	if (d.pending*d.bits+7)/8 > len(d.data) {
		return errShortPage
	}
	d.left -= d.pending
	d.packed, d.data = d.data, d.data[min(len(d.data), d.miniblockOf/8*d.bits):]
	return nil
}

// rest returns what follows the integers. It works on a copy of the walk.
func (d deltaBlocks) rest() ([]byte, error) {
	for d.left > 0 {
		if err := d.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return d.data, nil
}

func (d *deltaIntegers) reset(data []byte, width, limit int) error {
	d.deltaBlocks, d.width, d.ready = deltaBlocks{data: data}, width, nil
	blockSize, _ := d.unsigned()
	miniblocks, _ := d.unsigned()
	count, _ := d.unsigned()
	first, ok := d.signed()
	if !ok || miniblocks == 0 || blockSize < miniblocks || blockSize >= 1<<31 || blockSize%(8*miniblocks) != 0 || count > uint64(limit) {
		return errBadDelta
	}
	d.miniblocks, d.miniblockOf = int(miniblocks), int(blockSize/miniblocks)
	if count > 0 {
		d.left, d.last, d.buffer[0], d.ready = int(count)-1, first, first, d.buffer[:1]
	}
	return nil
}

// next returns from 1 to n values, which are good until the next call.
func (d *deltaIntegers) next(n int) ([]int64, error) {
	if len(d.ready) == 0 {
		if d.pending == 0 {
			if err := d.nextMiniblock(); err != nil {
				return nil, err
			}
		}
		d.ready = d.buffer[:min(d.pending, len(d.buffer))]
		d.last = kernel.UnpackDeltas(d.ready, d.packed, d.bits, d.last, d.least)
		d.packed, d.pending = d.packed[len(d.ready)/8*d.bits:], d.pending-len(d.ready)
	}
	values := d.ready[:min(n, len(d.ready))]
	d.ready = d.ready[len(values):]
	return values, nil
}

func (d *deltaIntegers) skip(n int) error {
	for n > 0 {
		values, err := d.next(n)
		if err != nil {
			return err
		}
		n -= len(values)
	}
	return nil
}

func (d *deltaIntegers) decode(dst []byte) error {
	for len(dst) > 0 {
		values, err := d.next(len(dst) / d.width)
		if err != nil {
			return err
		}
		if d.width == 8 {
			copy(dst, vector.BytesOf(values))
		} else {
			narrow := vector.View[int32](dst)[:len(values)]
			for i, value := range values {
				narrow[i] = int32(value)
			}
		}
		dst = dst[len(values)*d.width:]
	}
	return nil
}

// deltaLengths reads DELTA_LENGTH_BYTE_ARRAY: all the lengths, then all the bytes.
type deltaLengths struct {
	lengths deltaIntegers
	data    []byte
}

func (d *deltaLengths) reset(data []byte, limit int) (err error) {
	if err = d.lengths.reset(data, 4, limit); err == nil {
		d.data, err = d.lengths.rest()
	}
	return err
}

// next returns the lengths of from 1 to n values, and their bytes.
func (d *deltaLengths) next(n int) (lengths []int64, data []byte, err error) {
	if lengths, err = d.lengths.next(n); err != nil {
		return nil, nil, err
	}
	var size int64
	for i, length := range lengths {
		lengths[i] = int64(uint32(length))
		size += lengths[i]
	}
	if size > int64(len(d.data)) {
		return nil, nil, errShortPage
	}
	data, d.data = d.data[:size], d.data[size:]
	return lengths, data, nil
}

func (d *deltaLengths) skip(_ *buffers, n int) error {
	for n > 0 {
		lengths, _, err := d.next(n)
		if err != nil {
			return err
		}
		n -= len(lengths)
	}
	return nil
}

func (d *deltaLengths) decode(b *buffers, dst *vector.Vector, n int) error {
	ends, err := b.extendInts(&dst.Offsets, n)
	if err != nil {
		return err
	}
	for len(ends) > 0 {
		lengths, data, err := d.next(len(ends))
		if err == nil {
			err = b.grow(&dst.Data, len(data))
		}
		if err != nil {
			return err
		}
		end := int32(len(dst.Data))
		for i, length := range lengths {
			end += int32(length)
			ends[i] = end
		}
		dst.Data, ends = append(dst.Data, data...), ends[len(lengths):]
	}
	return nil
}

// deltaDecoders reads DELTA_BYTE_ARRAY, where each value starts with some of
// the one before. Its two parts also serve the other delta encodings.
type deltaDecoders struct {
	integers deltaIntegers // the lengths of the shared prefixes
	suffixes deltaLengths
	value    []byte
}

func (d *deltaDecoders) reset(data []byte, limit int) error {
	d.value = d.value[:0]
	if err := d.integers.reset(data, 4, limit); err != nil {
		return err
	}
	rest, err := d.integers.rest()
	if err != nil {
		return err
	}
	return d.suffixes.reset(rest, limit)
}

func (d *deltaDecoders) skip(b *buffers, n int) error { return d.advance(b, nil, n) }

func (d *deltaDecoders) decode(b *buffers, dst *vector.Vector, n int) error {
	if err := b.growInts(&dst.Offsets, n); err != nil {
		return err
	}
	return d.advance(b, dst, n)
}

// advance passes n values, and appends them to dst unless that is nil.
func (d *deltaDecoders) advance(b *buffers, dst *vector.Vector, n int) error {
	var lengths []int64
	var suffixes []byte
	for n > 0 {
		prefixes, err := d.integers.next(n)
		if err != nil {
			return err
		}
		n -= len(prefixes)
		for i, prefix := range prefixes {
			if len(lengths) == 0 {
				if lengths, suffixes, err = d.suffixes.next(len(prefixes) - i); err != nil {
					return err
				}
			}
			if int64(uint32(prefix)) > int64(len(d.value)) {
				return errBadDelta
			}
			d.value = d.value[:uint32(prefix)]
			if err := b.grow(&d.value, int(lengths[0])); err != nil {
				return err
			}
			d.value, suffixes, lengths = append(d.value, suffixes[:lengths[0]]...), suffixes[lengths[0]:], lengths[1:]
			if dst == nil {
				continue
			}
			if err := b.grow(&dst.Data, len(d.value)); err != nil {
				return err
			}
			dst.Data = append(dst.Data, d.value...)
			dst.Offsets = append(dst.Offsets, int32(len(dst.Data)))
		}
	}
	return nil
}
