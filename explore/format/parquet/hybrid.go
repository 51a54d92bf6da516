package parquet

import (
	"encoding/binary"

	"lakeglass/explore/internal/kernel"
)

var (
	errShortPage = damaged("a page has fewer values than it should")
	errBadRun    = damaged("a page has a run of values that cannot be parsed")
)

// hybrid reads the mix of repeated and bit-packed runs that holds levels, dictionary codes and booleans.
type hybrid struct {
	data  []byte // from the next run on
	width int

	left int // in the current run
	// packed starts at the current run and goes on to the page's end. It is nil in a repeated run.
	packed []byte
	at     int // values passed in packed
	value  int32
	// highBitFirst is the order of the deprecated BIT_PACKED encoding.
	highBitFirst bool
}

func (h *hybrid) reset(data []byte, width int) { *h = hybrid{data: data, width: width} }

// resetPacked reads data as one bit-packed run without a header.
func (h *hybrid) resetPacked(data []byte, width int, highBitFirst bool) {
	*h = hybrid{width: width, packed: data, left: 8 * len(data) / width, highBitFirst: highBitFirst}
}

// nextRun moves on to a run that is not empty.
func (h *hybrid) nextRun() error {
	for h.left == 0 {
		header, size := binary.Uvarint(h.data)
		if size == 0 {
			return errShortPage
		}
		if size < 0 || header >= 1<<33 {
			return errBadRun
		}
		rest, count := h.data[size:], int(header>>1)
		h.left, h.packed, h.at, h.value = count, nil, 0, 0
		switch {
		case header&1 == 0:
			size = (h.width + 7) >> 3
			if size > len(rest) {
				return errShortPage
			}
			var value uint64
			for i, b := range rest[:size] {
				value |= uint64(b) << (8 * i)
			}
			if value>>h.width != 0 {
				return errBadRun
			}
			h.value = int32(value)
		case h.width == 0:
			h.left, size = 8*count, 0
		default:
			// Some writers do not pad the last run.
			size = min(count*h.width, len(rest))
			h.left, h.packed = 8*size/h.width, rest
		}
		h.data = rest[size:]
	}
	return nil
}

// skipIfAll passes n values and returns true if one repeated run shows them all to be value.
func (h *hybrid) skipIfAll(value int32, n int) (bool, error) {
	if err := h.nextRun(); err != nil {
		return false, err
	}
	if h.packed != nil || h.value != value || h.left < n {
		return false, nil
	}
	h.left -= n
	return true, nil
}

func (h *hybrid) skip(n int) error {
	for n > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		step := min(n, h.left)
		h.left, h.at, n = h.left-step, h.at+step, n-step
	}
	return nil
}

func (h *hybrid) read(dst []int32) error {
	for len(dst) > 0 {
		if h.left == 0 {
			n, size := kernel.UnpackRuns(dst, h.data, h.width)
			dst, h.data = dst[n:], h.data[size:]
			if len(dst) == 0 {
				break
			}
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		part := dst[:min(len(dst), h.left)]
		if h.packed == nil {
			kernel.FillCodes(part, h.value)
		} else {
			kernel.Unpack32(part, h.packed, h.at, h.width)
		}
		dst, h.left, h.at = dst[len(part):], h.left-len(part), h.at+len(part)
	}
	return nil
}

// pick reads only the values at ascending positions, and passes the last of them.
func (h *hybrid) pick(dst, positions []int32) error {
	passed := 0
	for len(positions) > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		n := 0
		for n < len(positions) && int(positions[n]) < passed+h.left {
			n++
		}
		step := h.left
		if n == len(positions) {
			step = int(positions[n-1]) + 1 - passed
		}
		if n > 0 && h.packed == nil {
			kernel.FillCodes(dst[:n], h.value)
		} else if n > 0 {
			kernel.UnpackAt(dst, h.packed, positions[:n], h.at-passed, h.width)
		}
		dst, positions = dst[n:], positions[n:]
		passed, h.left, h.at = passed+step, h.left-step, h.at+step
	}
	return nil
}

// readBytes fills dst with values of at most seven bits.
func (h *hybrid) readBytes(dst []byte) error {
	for len(dst) > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		part := dst[:min(len(dst), h.left)]
		switch {
		case h.packed == nil:
			kernel.FillLevels(part, byte(h.value))
		case h.highBitFirst:
			clear(part)
			for i := range len(part) * h.width {
				bit := h.at*h.width + i
				part[i/h.width] = part[i/h.width]<<1 | h.packed[bit>>3]>>(7-bit&7)&1
			}
		default:
			kernel.Unpack8(part, h.packed, h.at, h.width)
		}
		dst, h.left, h.at = dst[len(part):], h.left-len(part), h.at+len(part)
	}
	return nil
}

// cutPrefixed splits off as many bytes as a leading 32-bit length says.
func cutPrefixed(data []byte) (part, rest []byte, err error) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
