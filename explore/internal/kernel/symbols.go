package kernel

import "unsafe"

// Escape is the FSST code that says that the next byte stands for itself.
const Escape = 255

// Symbols is an FSST table. Each length is at most 8.
type Symbols struct {
	Words   [256]uint64
	Lengths [256]uint8
}

// Expand reports whether the codes spell exactly as many bytes as dst has, and
// writes them there. Dst needs 32 bytes of spare capacity.
func (s *Symbols) Expand(dst, codes []byte) bool {
	out, at := unsafe.Pointer(unsafe.SliceData(dst[:len(dst)+32])), 0
	put := func(code byte) {
		*wordAt(out, at) = s.Words[code]
		at += int(s.Lengths[code])
	}
	for len(codes) > 0 && at <= len(dst) {
		switch {
		case len(codes) >= 4 && codes[0] != Escape && codes[1] != Escape && codes[2] != Escape && codes[3] != Escape:
			put(codes[0])
			put(codes[1])
			put(codes[2])
			put(codes[3])
			codes = codes[4:]
		case codes[0] != Escape:
			put(codes[0])
			codes = codes[1:]
		case len(codes) == 1:
			return false
		default:
			*(*byte)(unsafe.Add(out, at)) = codes[1]
			at, codes = at+1, codes[2:]
		}
	}
	return len(codes) == 0 && at == len(dst)
}

// Spells reports whether the codes stand for the text. It stops at the first symbol that differs.
func (s *Symbols) Spells(codes, text []byte) bool {
	for i := 0; i < len(codes); i++ {
		symbol := (*[8]byte)(unsafe.Pointer(&s.Words[codes[i]]))[:s.Lengths[codes[i]]]
		if codes[i] == Escape && i+1 < len(codes) {
			i++
			symbol = codes[i : i+1]
		}
		if len(symbol) > len(text) || string(symbol) != string(text[:len(symbol)]) {
			return false
		}
		text = text[len(symbol):]
	}
	return len(text) == 0
}

// LongestToken is the most bytes that an OnPair token has.
const LongestToken = 16

// Tokens is an OnPair dictionary: each token padded to two words, and its length, at most LongestToken.
type Tokens struct {
	Padded  []byte
	Lengths []uint8
}

// Expand is Symbols.Expand for tokens. Dst needs 64 bytes of spare capacity.
func (t Tokens) Expand(dst []byte, codes []int32) bool {
	if len(codes) > 0 && int(LargestCode(codes)) >= len(t.Lengths) {
		return false
	}
	out, at := unsafe.Pointer(unsafe.SliceData(dst[:len(dst)+4*LongestToken])), 0
	tokens := unsafe.Pointer(unsafe.SliceData(t.Padded[:LongestToken*len(t.Lengths)]))
	lengths := unsafe.Pointer(unsafe.SliceData(t.Lengths))
	put := func(code int32) {
		*(*[2]uint64)(unsafe.Add(out, at)) = *(*[2]uint64)(unsafe.Add(tokens, LongestToken*int(code)))
		at += int(*(*uint8)(unsafe.Add(lengths, code)))
	}
	for ; len(codes) >= 4 && at <= len(dst); codes = codes[4:] {
		put(codes[0])
		put(codes[1])
		put(codes[2])
		put(codes[3])
	}
	for ; len(codes) > 0 && at <= len(dst); codes = codes[1:] {
		put(codes[0])
	}
	return len(codes) == 0 && at == len(dst)
}
