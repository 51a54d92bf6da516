package exec

import "errors"

var errConstantInCorrelation = errors.New("corr: division by zero, because an argument never varies; regr_r2 allows that")

// statistic is a formula, the sums that it needs, and the fewest rows for which it is not NULL.
type statistic struct {
	terms   []monomial
	fewest  int64
	formula func(s *powerSums) (value exactReal, defined bool)
}

func statisticNamed(name string) statistic {
	x, y, xx, xy, yy := monomial{1, 0}, monomial{0, 1}, monomial{2, 0}, monomial{1, 1}, monomial{0, 2}
	ofX, ofY, ofBoth := []monomial{x, xx}, []monomial{y, yy}, []monomial{x, y, xy}
	line, all := []monomial{x, y, xy, xx}, []monomial{x, y, xy, xx, yy}
	// spread is Σ(a - ā)(b - b̄), divided by n - lost.
	spread := func(terms []monomial, a, b monomial, lost int64) statistic {
		return statistic{terms, lost + 1, func(s *powerSums) (exactReal, bool) {
			return s.central(a, b).over(s.n.times(s.n.minus(s.integer(lost)))), true
		}}
	}
	deviation := func(lost int64) statistic {
		variance := spread(ofX, x, x, lost)
		return statistic{ofX, variance.fewest, func(s *powerSums) (exactReal, bool) {
			value, _ := variance.formula(s)
			return value.root(), true
		}}
	}
	total := func(terms []monomial, a, b monomial) statistic {
		return statistic{terms, 1, func(s *powerSums) (exactReal, bool) { return s.central(a, b).over(s.n), true }}
	}
	switch name {
	case "var_pop":
		return spread(ofX, x, x, 0)
	case "var_samp":
		return spread(ofX, x, x, 1)
	case "stddev_pop":
		return deviation(0)
	case "stddev_samp":
		return deviation(1)
	case "covar_pop":
		return spread(ofBoth, x, y, 0)
	case "covar_samp":
		return spread(ofBoth, x, y, 1)
	case "regr_sxx":
		return total(ofX, x, x)
	case "regr_syy":
		return total(ofY, y, y)
	case "regr_sxy":
		return total(ofBoth, x, y)
	case "skewness":
		return statistic{[]monomial{x, xx, {3, 0}}, 1, (*powerSums).skewness}
	case "kurtosis":
		return statistic{[]monomial{x, xx, {3, 0}, {4, 0}}, 1, (*powerSums).kurtosis}
	case "corr":
		return statistic{all, 2, (*powerSums).correlation}
	case "regr_r2":
		return statistic{all, 1, (*powerSums).determination}
	case "regr_slope":
		return statistic{line, 1, (*powerSums).slope}
	case "regr_intercept":
		return statistic{line, 1, (*powerSums).intercept}
	}
	panic("exec: no statistic " + name)
}

// powerSums is one group's number of rows and, at [i][j], its sum of xⁱyʲ.
type powerSums struct {
	realPool
	n  exactReal
	of [5][3]exactReal
}

// load turns to another group, which ends the life of all numbers so far.
func (s *powerSums) load(count int64, terms []monomial, sums []longSum) {
	s.used = 0
	s.n = s.integer(count)
	for i, term := range terms {
		s.of[term.x][term.y] = s.sum(&sums[i])
	}
}

// central is n Σ(a - ā)(b - b̄).
func (s *powerSums) central(a, b monomial) exactReal {
	return s.n.times(s.of[a.x+b.x][a.y+b.y]).minus(s.of[a.x][a.y].times(s.of[b.x][b.y]))
}

func (s *powerSums) xx() exactReal { return s.central(monomial{x: 1}, monomial{x: 1}) }
func (s *powerSums) xy() exactReal { return s.central(monomial{x: 1}, monomial{y: 1}) }
func (s *powerSums) yy() exactReal { return s.central(monomial{y: 1}, monomial{y: 1}) }

// third is n² Σ(x - x̄)³.
func (s *powerSums) third() exactReal {
	return s.n.times(s.central(monomial{x: 1}, monomial{x: 2})).minus(s.integer(2).times(s.of[1][0]).times(s.xx()))
}

func (s *powerSums) skewness() (exactReal, bool) {
	xx := s.xx()
	return s.third().overRoot(xx.times(xx).times(xx)), !xx.isZero()
}

func (s *powerSums) kurtosis() (exactReal, bool) {
	sum, xx, three := s.of[1][0], s.xx(), s.integer(3)
	// n³ Σ(x - x̄)⁴
	fourth := s.n.times(s.n).times(s.central(monomial{x: 1}, monomial{x: 3})).minus(three.times(sum).times(s.third())).
		minus(three.times(sum).times(sum).times(xx))
	square := xx.times(xx)
	return fourth.minus(three.times(square)).over(square), !xx.isZero()
}

func (s *powerSums) correlation() (exactReal, bool) {
	product := s.xx().times(s.yy())
	return s.xy().overRoot(product), !product.isZero()
}

func (s *powerSums) determination() (exactReal, bool) {
	xx, xy, yy := s.xx(), s.xy(), s.yy()
	if yy.isZero() {
		return s.integer(1), !xx.isZero()
	}
	return xy.times(xy).over(xx.times(yy)), !xx.isZero()
}

func (s *powerSums) slope() (exactReal, bool) {
	xx := s.xx()
	return s.xy().over(xx), !xx.isZero()
}

func (s *powerSums) intercept() (exactReal, bool) {
	xx := s.xx()
	return s.of[0][1].times(xx).minus(s.xy().times(s.of[1][0])).over(s.n.times(xx)), !xx.isZero()
}
