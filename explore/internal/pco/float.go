package pco

import (
	"math"

	"lakeglass/explore/internal/vector"
)

func fractionBits(size uint) uint {
	switch size {
	case 16:
		return 10
	case 32:
		return 23
	}
	return 52
}

// orderFloat maps a float's bits to a latent: it flips a positive number's sign, and all of a negative one.
func orderFloat(float uint64, size uint) uint64 {
	top := (size - 1) & 63
	return float ^ (-(float >> top & 1) | 1<<top)
}

func unorderFloat(latent uint64, size uint) uint64 {
	top := (size - 1) & 63
	return latent ^ (latent>>top&1 - 1 | 1<<top)
}

// multiply replaces latents that count whole floats with the bits of their products with base.
func multiply(latents []uint64, base uint64, size uint) {
	sign, fraction := uint64(1)<<(size-1), fractionBits(size)
	infinity := (sign - 1) &^ lowBits(fraction)
	// Up to exact a latent is the whole number itself. From there it counts the floats that follow.
	exact := uint64(2) << fraction
	exactBits := floatBits(float64(exact), size)
	factor := floatValue(base, size)
	for i, latent := range latents {
		negative := ^latent & sign
		magnitude := unorderFloat(latent, size) & (sign - 1)
		whole := float64(int64(magnitude))
		if magnitude >= exact {
			float := magnitude - exact + exactBits
			if float > infinity {
				// Processors differ in what becomes of a NaN. The writers' keep it, and make it quiet.
				latents[i] = float | 1<<(fraction-1) | negative
				continue
			}
			whole = floatValue(float, size)
		}
		// The product of two narrower floats is exact in 64 bits, so it is rounded once.
		latents[i] = floatBits(whole*factor, size) ^ negative
	}
}

func floatValue(float uint64, size uint) float64 {
	switch size {
	case 64:
		return math.Float64frombits(float)
	case 32:
		return float64(math.Float32frombits(uint32(float)))
	}
	var wide [1]float32
	vector.WidenFloat16(vector.BytesOf(wide[:]), []byte{byte(float), byte(float >> 8)})
	return float64(wide[0])
}

func floatBits(value float64, size uint) uint64 {
	if size == 64 {
		return math.Float64bits(value)
	}
	return narrowBits(value, size)
}

func narrowBits(value float64, size uint) uint64 {
	if size == 32 {
		return uint64(math.Float32bits(float32(value)))
	}
	magnitude := min(math.Abs(value), 0x1p16) // which comes out as infinity
	exponent := max(math.Ilogb(magnitude), -14)
	return math.Float64bits(value)>>63<<15 | (uint64(exponent+14)<<10 + uint64(math.RoundToEven(math.Ldexp(magnitude, 10-exponent))))
}
