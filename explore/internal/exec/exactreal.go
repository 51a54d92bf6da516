package exec

import (
	"math"
	"math/big"
)

// exactReal is a number that only division and roots round. Without a value it is NaN.
type exactReal struct {
	value *big.Float
	pool  *realPool
}

// exactBits is more than any formula needs. A big.Float takes memory only for the bits it uses.
const exactBits = 1 << 16

// realPool lets one group's formula reuse the buffers of the last one's.
type realPool struct {
	floats []*big.Float
	used   int
	whole  big.Int
}

func (p *realPool) next(precision uint) exactReal {
	if p.used == len(p.floats) {
		p.floats = append(p.floats, new(big.Float))
	}
	p.used++
	return exactReal{p.floats[p.used-1].SetPrec(0).SetPrec(precision), p}
}

func (p *realPool) integer(n int64) exactReal {
	result := p.next(64)
	result.value.SetInt64(n)
	return result
}

func (p *realPool) sum(s *longSum) exactReal {
	if s.notFinite() != 0 {
		return exactReal{}
	}
	result := p.next(exactBits)
	s.exact(result.value, &p.whole)
	return result
}

func (a exactReal) isZero() bool { return a.value != nil && a.value.Sign() == 0 }

func (a exactReal) apply(operation func(z, x, y *big.Float) *big.Float, b exactReal, precision uint) exactReal {
	if a.value == nil || b.value == nil {
		return exactReal{}
	}
	result := a.pool.next(precision)
	operation(result.value, a.value, b.value)
	return result
}

func (a exactReal) minus(b exactReal) exactReal { return a.apply((*big.Float).Sub, b, exactBits) }
func (a exactReal) times(b exactReal) exactReal { return a.apply((*big.Float).Mul, b, exactBits) }

func (a exactReal) over(b exactReal) exactReal {
	if b.isZero() {
		return exactReal{}
	}
	return a.apply((*big.Float).Quo, b, 53)
}

// root works on the mantissa, because a square can be out of a double's range when its root is not.
func (a exactReal) root() exactReal {
	if a.value == nil {
		return a
	}
	result, half := a.pool.next(53), a.value.MantExp(nil)>>1
	near, _ := result.value.SetMantExp(a.value, -2*half).Float64()
	result.value.SetMantExp(result.value.SetFloat64(math.Sqrt(near)), half)
	return result
}

// overRoot is a / √b. It goes by way of the square, so that a perfect correlation is exactly 1.
func (a exactReal) overRoot(b exactReal) exactReal {
	result := a.times(a).over(b).root()
	if result.value != nil && a.value.Sign() < 0 {
		result.value.Neg(result.value)
	}
	return result
}

func (a exactReal) round() float64 {
	switch {
	case a.value == nil:
		return math.NaN()
	case a.isZero():
		return 0 // never -0
	}
	value, _ := a.value.Float64()
	return value
}
