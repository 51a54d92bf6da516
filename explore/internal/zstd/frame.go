// Package zstd decompresses Zstandard (RFC 8878) into a buffer of known size.
//
// It exists for WebAssembly, where general decoders lose their assembly and
// their word-wide loads, and where every call and turn of a loop is dear.
// Dictionaries are not supported.
package zstd

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/parquet-go/parquet-go/bloom/xxhash"
)

// Slack is how much capacity past its length a destination needs. Copies move whole words and overrun.
const Slack = 64

// MaxBlock is the most bytes that one block stands for.
const MaxBlock = 128 << 10

const (
	frameMagic     = 0xfd2fb528
	skippableMagic = 0x184d2a50
	checksumFlag   = 4
	// Bit streams are read backwards, a word at a time, and so start this far into the input buffer.
	lead = 32
)

// decoder keeps all that the hot loops touch at fixed offsets from one pointer.
type decoder struct {
	tables  [3]fseTable
	repeats [4]int // the last is for one less than the first
	batch   [512]sequence
	huffman [1 << maxCodeBits]uint16
	// hasHuffman says that an earlier block of the frame has left a table.
	hasHuffman bool

	literals [MaxBlock + Slack]byte
	input    [lead + MaxBlock + 8]byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode reports whether the frames in src hold exactly as many bytes as dst, and writes them there.
func Decode(dst, src []byte) bool {
	_ = dst[:len(dst)+Slack]
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	for len(src) > 0 {
		if len(src) < 8 {
			return false
		}
		written, read := 0, 8+int(binary.LittleEndian.Uint32(src[4:]))
		if magic := binary.LittleEndian.Uint32(src); magic == frameMagic {
			written, read = d.frame(dst, src, false)
		} else if magic&^15 != skippableMagic {
			return false
		}
		if written < 0 || read > len(src) {
			return false
		}
		dst, src = dst[written:], src[read:]
	}
	return len(dst) == 0
}

// DecodePrefix writes leading blocks of src while dst has room for the largest
// one, and returns how many bytes that made. It declines, with 0, a frame whose
// checksum would go unverified.
func DecodePrefix(dst, src []byte) int {
	_ = dst[:len(dst)+Slack]
	if len(src) < 8 || binary.LittleEndian.Uint32(src) != frameMagic || src[4]&checksumFlag != 0 {
		return 0
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	written, _ := d.frame(dst, src, true)
	return max(written, 0)
}

// MayHold reports whether the frames in src have enough blocks for size bytes. It reads only their headers.
func MayHold(src []byte, size int) bool {
	for at := 0; size > 0 && len(src)-at >= 8; {
		if little(src, at, 4) != frameMagic {
			at += 8 + int(little(src, at+4, 4))
			continue
		}
		flags := int(src[at+4])
		idAt, idSize, sizeSize := headerFields(flags)
		at += idAt + idSize + sizeSize
		for last := false; !last && at < len(src); {
			header := int(little(src, at, 3))
			kind, stored, plain := header>>1&3, header>>3, min(header>>3, MaxBlock)
			switch kind {
			case repeated:
				stored = 1
			case compressed:
				plain = MaxBlock
			}
			if at, last = at+3+stored, header&1 != 0; at <= len(src) {
				size -= plain
			}
		}
		at += flags & checksumFlag // which is also the checksum's size
	}
	return size <= 0
}

// headerFields places the last two fields of a frame's header: the dictionary's id and the content's size.
// The window's size, before them, does not matter, since all the output stays at hand.
func headerFields(flags int) (idAt, idSize, sizeSize int) {
	singleSegment := flags >> 5 & 1
	return 6 - singleSegment, [4]int{0, 1, 2, 4}[flags&3], [4]int{singleSegment, 2, 4, 8}[flags>>6]
}

// little reads a little-endian number of up to 8 bytes. Those past the end count as 0.
func little(data []byte, at, size int) (value uint64) {
	for i := min(at+size, len(data)) - 1; i >= at; i-- {
		value = value<<8 | uint64(data[i])
	}
	return value
}

// frame decodes the frame at the start of src. It returns -1 bytes written for a bad one.
func (d *decoder) frame(dst, src []byte, prefix bool) (written, at int) {
	flags := int(src[4])
	at, idSize, sizeSize := headerFields(flags)
	if flags&8 != 0 || little(src, at, idSize) != 0 {
		return -1, 0
	}
	statedSize := little(src, at+idSize, sizeSize)
	if sizeSize == 2 {
		statedSize += 256
	}
	at += idSize + sizeSize

	d.repeats, d.hasHuffman = [4]int{1, 4, 8}, false
	for i := range d.tables {
		d.tables[i].ready = false
	}
	for last := false; !last; {
		if prefix && len(dst)-written < MaxBlock {
			return written, at
		}
		header := int(little(src, at, 3))
		last = header&1 != 0
		if written, at = d.block(dst, written, src, at+3, header>>1&3, header>>3); written < 0 {
			return -1, 0
		}
	}
	if sizeSize > 0 && statedSize != uint64(written) {
		return -1, 0
	}
	if flags&checksumFlag != 0 {
		if uint32(little(src, at, 4)) != uint32(xxhash.Sum64(dst[:written])) {
			return -1, 0
		}
		at += 4
	}
	return written, at
}

// How a block, or its literals, is stored.
const (
	raw = iota
	repeated
	compressed
	treeless // only literals: compressed with the table of an earlier block
)

// block returns the positions in dst and src after one block, or -1.
func (d *decoder) block(dst []byte, written int, src []byte, at, kind, size int) (int, int) {
	room, available := len(dst)-written, len(src)-at
	switch {
	case size > MaxBlock:
	case kind == raw && size <= min(room, available):
		return written + copy(dst[written:], src[at:at+size]), at + size
	case kind == repeated && size <= room && available > 0:
		fill(dst[written:written+size], src[at])
		return written + size, at + 1
	case kind == compressed && size <= available:
		end := lead + copy(d.input[lead:], src[at:at+size])
		if literals, next := d.readLiterals(end); literals >= 0 {
			return d.readSequences(dst, written, literals, next, end), at + size
		}
	}
	return -1, 0
}

func fill(dst []byte, value byte) {
	if len(dst) > 0 {
		dst[0] = value
	}
	for filled := 1; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// word is the eight bytes at an offset. Go does not merge byte loads on WebAssembly; all targets are little-endian.
func word(base unsafe.Pointer, at int) *uint64 { return (*uint64)(unsafe.Add(base, at)) }

// above returns at least 57 bits of the input, from a position upwards.
func (d *decoder) above(bit int) uint64 {
	return *word(unsafe.Pointer(&d.input), bit>>3) >> (bit & 7)
}

const wordBits = 56

// below returns, as its highest bits, at least wordBits of the input from a position downwards.
func (d *decoder) below(bit int) uint64 {
	return *word(unsafe.Pointer(&d.input), bit>>3-7) << (8 - bit&7)
}
