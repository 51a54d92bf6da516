package exec

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"lakeglass/explore/internal/wire"
)

// longSum is a binary number as wide as its terms need, so that adding loses nothing.
// Limb i counts units of 2^(32(base+i)), and has 31 spare bits so that carries can wait.
type longSum struct {
	limbs      []int64
	base, adds int32
	// special counts the terms that are not finite, so that they can be taken out again.
	special *[len(specials)]int64
}

var specials = [...]float64{math.Inf(-1), math.Inf(1), math.NaN()}

// longSumBytes bounds the memory of a sum of doubles, with its entry in a map.
const longSumBytes = 720

// splitFloat writes a finite double as sign × mantissa × 2^exponent, with the least mantissa.
func splitFloat(value float64) (sign int64, mantissa uint64, exponent int) {
	word := math.Float64bits(value)
	exponent, mantissa = int(word>>52&0x7ff), word&(1<<52-1)
	if exponent > 0 {
		mantissa |= 1 << 52
	}
	zeros := bits.TrailingZeros64(mantissa)
	return int64(word)>>63 | 1, mantissa >> zeros, max(exponent, 1) - 1075 + zeros
}

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

func (s *longSum) add(value float64) {
	switch {
	case isFinite(value):
		s.addWord(splitFloat(value))
	case value < 0:
		s.addSpecial(0, 1)
	case value > 0:
		s.addSpecial(1, 1)
	default:
		s.addSpecial(2, 1)
	}
}

func (s *longSum) addSpecial(kind int, count int64) {
	if count == 0 {
		return
	}
	if s.special == nil {
		s.special = new([len(specials)]int64)
	}
	s.special[kind] += count
}

// addWord adds sign × word × 2^exponent.
func (s *longSum) addWord(sign int64, word uint64, exponent int) {
	if word == 0 {
		return
	}
	limb, shift := int32(exponent>>5), uint(exponent&31)
	if limb < s.base || int(limb-s.base)+3 > len(s.limbs) {
		s.cover(limb, limb+3)
	}
	limbs := (*[3]int64)(s.limbs[limb-s.base:])
	limbs[0] += sign * int64(uint32(word<<shift))
	limbs[1] += sign * int64(uint32(word>>(32-shift)))
	limbs[2] += sign * int64(word>>(64-shift))
	if s.adds++; s.adds == 1<<24 {
		s.carry()
	}
}

// cover makes room for the limbs from up to to.
func (s *longSum) cover(from, to int32) {
	if s.limbs == nil {
		// Later terms are mostly of about the same size.
		s.base, to = from-1, to+1
	}
	from, to = min(from, s.base), max(to, s.base+int32(len(s.limbs)))
	limbs := make([]int64, to-from)
	copy(limbs[s.base-from:], s.limbs)
	s.limbs, s.base = limbs, from
}

// carry leaves every limb below 2^32 in size.
func (s *longSum) carry() {
	for i := 0; i < len(s.limbs); i++ {
		if over := s.limbs[i] / (1 << 32); over != 0 {
			if i+1 == len(s.limbs) {
				s.cover(s.base, s.base+int32(i)+2)
			}
			s.limbs[i] -= over << 32
			s.limbs[i+1] += over
		}
	}
	s.adds = 0
}

// addLimbs adds those of another sum.
func (s *longSum) addLimbs(base int32, limbs []int64) {
	for len(limbs) > 0 && limbs[0] == 0 {
		base, limbs = base+1, limbs[1:]
	}
	for len(limbs) > 0 && limbs[len(limbs)-1] == 0 {
		limbs = limbs[:len(limbs)-1]
	}
	if len(limbs) == 0 {
		return
	}
	if base < s.base || int(base-s.base)+len(limbs) > len(s.limbs) {
		s.cover(base, base+int32(len(limbs)))
	}
	for i, limb := range limbs {
		s.limbs[int(base-s.base)+i] += limb
	}
	s.carry()
}

func (s *longSum) memory() int64 {
	if s.special != nil {
		return 8 * int64(cap(s.limbs)+len(specials))
	}
	return 8 * int64(cap(s.limbs))
}

func (s *longSum) encode(w *wire.Writer) {
	w.Bool(s.special != nil)
	if s.special != nil {
		for _, count := range s.special {
			w.Int64(count)
		}
	}
	w.Int(int(s.base))
	w.Int(len(s.limbs))
	for _, limb := range s.limbs {
		w.Int64(limb)
	}
}

// merge adds what encode wrote.
func (s *longSum) merge(r *wire.Reader) {
	if r.Bool() {
		for kind := range specials {
			s.addSpecial(kind, r.Int64())
		}
	}
	base, limbs := int32(r.Int()), make([]int64, 0, 16)
	for range r.Count() {
		limbs = append(limbs, r.Int64())
	}
	s.addLimbs(base, limbs)
}

// notFinite is the sum of the infinities and NaNs, or 0 if there are none.
func (s *longSum) notFinite() (sum float64) {
	for kind, value := range specials {
		if s.special != nil && s.special[kind] != 0 {
			sum += value
		}
	}
	return sum
}

// exact writes the sum of the finite terms to dst, whose precision is 0 or enough.
func (s *longSum) exact(dst *big.Float, scratch *big.Int) *big.Float {
	var buffer [96]byte
	digits := append(buffer[:0], make([]byte, 4*len(s.limbs)+8)...)
	// A negative sum shows in the last carry, and is then done again with the signs changed.
	for sign := int64(1); ; sign = -1 {
		var carry int64
		for i, limb := range s.limbs {
			carry += sign * limb
			binary.BigEndian.PutUint32(digits[len(digits)-4*i-4:], uint32(carry))
			carry >>= 32
		}
		if carry >= 0 {
			binary.BigEndian.PutUint64(digits, uint64(carry))
			if scratch.SetBytes(digits); sign < 0 {
				scratch.Neg(scratch)
			}
			break
		}
	}
	return dst.SetMantExp(dst.SetInt(scratch), 32*int(s.base))
}

func (s *longSum) round() float64 {
	if sum := s.notFinite(); sum != 0 {
		return sum
	}
	sum, _ := s.exact(new(big.Float), new(big.Int)).Float64()
	return sum
}
