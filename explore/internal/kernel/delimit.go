package kernel

import (
	"math/bits"
	"unsafe"
)

// MarkDelimiters sets a bit for each of text's bytes, 64 to a word: in all, if it is any of the
// three given, and in breaks, if it is one of the last two. Text needs capacity for whole words.
func MarkDelimiters(all, breaks []uint64, text []byte, delimiter, newline, quote byte) {
	words := (len(text) + 63) / 64
	all, breaks = all[:words], breaks[:words]
	if SIMD {
		markDelimitersSIMD(all, breaks, text[:64*words], delimiter, newline, quote)
	} else {
		markDelimiters(all, breaks, text[:64*words], delimiter, newline, quote)
	}
	if past := len(text) % 64; past > 0 {
		all[words-1] &= 1<<past - 1
		breaks[words-1] &= 1<<past - 1
	}
}

const (
	eachByte = 0x0101010101010101
	lowSeven = 0x7f * eachByte
)

// differs sets the top bit of each byte that is not zero.
func differs(word uint64) uint64 { return word&lowSeven + lowSeven | word }

// gatherClear makes a bit of each byte whose top bit is clear.
func gatherClear(word uint64) uint64 { return (^word &^ lowSeven) * 0x0002040810204081 >> 56 }

func markDelimiters(all, breaks []uint64, text []byte, delimiter, newline, quote byte) {
	delimiters, newlines, quotes := uint64(delimiter)*eachByte, uint64(newline)*eachByte, uint64(quote)*eachByte
	base := unsafe.Pointer(unsafe.SliceData(text))
	for i := range all {
		var anyBits, breakBits uint64
		for part := 7; part >= 0; part-- {
			word := *wordAt(base, 64*i+8*part)
			noBreak := differs(word^newlines) & differs(word^quotes)
			anyBits, breakBits = anyBits<<8|gatherClear(noBreak&differs(word^delimiters)), breakBits<<8|gatherClear(noBreak)
		}
		all[i], breaks[i] = anyBits, breakBits
	}
}

// PlacesOverrun is how far ListPlaces may write past the places.
const PlacesOverrun = 12

// ListManyPlaces is ListPlaces for words that have several bits each.
func ListManyPlaces(dst []int32, words []uint64) {
	if SIMD {
		listPlacesSIMD(dst, words)
	} else {
		ListPlaces(dst, words)
	}
}

// ListPlaces writes the place of each set bit. It writes several at a time whether
// they are there or not, since a turn of a loop costs more than they do.
func ListPlaces(dst []int32, words []uint64) {
	for i, word := range words {
		count, first := bits.OnesCount64(word), int32(64*i)
		out := (*[PlacesOverrun]int32)(dst)
		out[0], word = takePlace(word, first)
		out[1], word = takePlace(word, first)
		out[2], word = takePlace(word, first)
		if count > 3 {
			out[3], word = takePlace(word, first)
			out[4], word = takePlace(word, first)
			out[5], word = takePlace(word, first)
			out[6], word = takePlace(word, first)
			out[7], word = takePlace(word, first)
			out[8], word = takePlace(word, first)
			out[9], word = takePlace(word, first)
			out[10], word = takePlace(word, first)
			out[11], word = takePlace(word, first)
			for at := PlacesOverrun; word != 0; at++ {
				dst[at], word = takePlace(word, first)
			}
		}
		dst = dst[count:]
	}
}

func takePlace(word uint64, first int32) (place int32, rest uint64) {
	return first + int32(bits.TrailingZeros64(word)), word & (word - 1)
}
