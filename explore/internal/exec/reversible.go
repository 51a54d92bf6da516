package exec

import "math/big"

// reversible is an accumulator whose state is a sum, so that rows can be taken out of it again.
type reversible interface {
	accumulator
	// negate changes the sign of every state.
	negate()
	// cumulate adds to each group's state those of the groups before it.
	cumulate()
}

func (c *counter) negate() {
	for id, count := range c.counts {
		c.counts[id] = -count
	}
}

func (c *counter) cumulate() {
	for id := 1; id < len(c.counts); id++ {
		c.counts[id] += c.counts[id-1]
	}
}

func (s *exactSum) negate() {
	s.counter.negate()
	for id, sum := range s.sums {
		s.sums[id] = sum.Neg()
	}
	for _, excess := range s.excess {
		excess.Neg(excess)
	}
}

func (s *exactSum) cumulate() {
	s.counter.cumulate()
	for id := int32(1); int(id) < len(s.sums); id++ {
		s.addWide([]int32{id}, s.sums[id-1:id])
		if excess := s.excess[id-1]; excess != nil && excess.Sign() != 0 {
			s.addExcess(id, new(big.Int).Set(excess))
		}
	}
}

func (s *floatSum) negate() {
	s.counter.negate()
	for id := range s.high {
		// Unlike a change of sign, this makes no -0.
		s.high[id], s.low[id] = 0-s.high[id], 0-s.low[id]
	}
	for _, sum := range s.long {
		sum.negate()
	}
}

func (s *floatSum) cumulate() {
	s.counter.cumulate()
	for id := int32(1); int(id) < len(s.high); id++ {
		s.addAll([]int32{id, id}, []float64{s.high[id-1], s.low[id-1]})
		if sum := s.long[id-1]; sum != nil && !sum.isBlank() {
			s.longSumOf(id).addSum(sum)
		}
	}
}

func (m *moments) negate() {
	m.counter.negate()
	for i := range m.sums {
		m.sums[i].negate()
	}
}

func (m *moments) cumulate() {
	m.counter.cumulate()
	for i := len(m.terms); i < len(m.sums); i++ {
		m.sums[i].addSum(&m.sums[i-len(m.terms)])
	}
	m.bytes = 0
	for i := range m.sums {
		m.bytes += m.sums[i].memory()
	}
}

func (s *longSum) negate() {
	for i, limb := range s.limbs {
		s.limbs[i] = -limb
	}
	if s.special != nil {
		for kind, count := range s.special {
			s.special[kind] = -count
		}
	}
}

func (s *longSum) addSum(other *longSum) {
	s.addLimbs(other.base, other.limbs)
	if other.special != nil {
		for kind, count := range other.special {
			s.addSpecial(kind, count)
		}
	}
}

// isBlank reports whether all the terms have plainly cancelled.
func (s *longSum) isBlank() bool {
	for _, limb := range s.limbs {
		if limb != 0 {
			return false
		}
	}
	return s.notFinite() == 0
}
