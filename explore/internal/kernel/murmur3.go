package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Murmur3 is the 32-bit x86 variant of the hash.
func Murmur3(data []byte, seed uint32) uint32 {
	h, rest := murmurWords(data, seed)
	var tail [4]byte
	copy(tail[:], rest)
	return murmurFinish(h^murmurScramble(binary.LittleEndian.Uint32(tail[:])), len(data))
}

// SparkMurmur3 departs from the standard as Spark does: each byte after the last whole word is mixed in as a signed word.
func SparkMurmur3(data []byte, seed uint32) uint32 {
	h, rest := murmurWords(data, seed)
	for _, b := range rest {
		h = murmurMix(h, uint32(int8(b)))
	}
	return murmurFinish(h, len(data))
}

func murmurWords(data []byte, h uint32) (uint32, []byte) {
	for ; len(data) >= 4; data = data[4:] {
		h = murmurMix(h, binary.LittleEndian.Uint32(data))
	}
	return h, data
}

func murmurScramble(word uint32) uint32 { return bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593 }

func murmurMix(h, word uint32) uint32 {
	return bits.RotateLeft32(h^murmurScramble(word), 13)*5 + 0xe6546b64
}

func murmurFinish(h uint32, length int) uint32 {
	h ^= uint32(length)
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
