package plan

import (
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

func arithmeticAggregates() []aggregateFunction {
	try := func(function exec.Function) func(*callBinder) {
		return func(b *callBinder) {
			b.set(function, b.orInterval(b.numeric))
			b.result.options = exec.Options{Name: b.name, Try: true}
		}
	}
	bitwise := func(function exec.Function) func(*callBinder) {
		return func(b *callBinder) {
			arg := b.integer(0)
			b.setTyped(function, arg, arg.Type)
		}
	}
	return []aggregateFunction{
		ofOne("try_sum", "`sum`, but NULL on overflow.", try(exec.Sum)),
		ofOne("try_avg", "`avg`, but NULL on overflow.", try(exec.Avg)),
		ofOne("bit_and", "The bits that are set in every integer.", bitwise(exec.BitAnd)),
		ofOne("bit_or", "The bits that are set in any integer.", bitwise(exec.BitOr)),
		ofOne("bit_xor", "The bits that are set in an odd number of the integers.", bitwise(exec.BitXor)),
	}
}

func statisticalAggregates() []aggregateFunction {
	// The first name is that of the formula.
	single := func(names, doc string) aggregateFunction {
		return ofOne(names, doc, func(b *callBinder) {
			b.setTyped(exec.Statistic, b.double(0), vector.Of(vector.Float64))
			b.result.options.Name = strings.Fields(names)[0]
		})
	}
	ofPairs := func(name, doc string, bind func(*callBinder)) aggregateFunction {
		return ofOne(name, doc, bind).taking("(y, x)", 2, 2)
	}
	paired := func(name, doc string) aggregateFunction {
		return ofPairs(name, doc, func(b *callBinder) {
			y, x := b.double(0), b.double(1)
			b.setTyped(exec.Statistic, b.ifKnown(b.syntax, b.pack("y x", y, x), y, x), vector.Of(vector.Float64))
		})
	}
	mean := func(of int) func(*callBinder) {
		return func(b *callBinder) { b.set(exec.Avg, b.ifKnown(b.syntax, b.numeric(of), b.numeric(1-of))) }
	}
	return []aggregateFunction{
		single("var_samp variance", "The variance of a sample; NULL for one value."),
		single("var_pop", "The variance of a population."),
		single("stddev_samp stddev std", "The root of `var_samp`."),
		single("stddev_pop", "The root of `var_pop`."),
		single("skewness", "The skewness of a population; NULL if x never varies."),
		single("kurtosis", "The excess kurtosis of a population; NULL if x never varies."),
		paired("covar_samp", "The covariance of a sample; NULL for one pair."),
		paired("covar_pop", "The covariance of a population."),
		paired("corr", "Pearson's correlation; NULL for one pair, and an error if y or x never varies."),
		paired("regr_slope", "The slope of the least-squares line; NULL if x never varies."),
		paired("regr_intercept", "That line's y where x is 0."),
		paired("regr_r2", "The share of y's variance that the line explains; 1 if only y never varies."),
		paired("regr_sxx", "The sum of the squares of x's distances from its mean."),
		paired("regr_syy", "The same for y."),
		paired("regr_sxy", "The sum of the products of the two distances."),
		ofPairs("regr_avgx", "`avg(x)` over the pairs.", mean(1)),
		ofPairs("regr_avgy", "`avg(y)` over the pairs.", mean(0)),
		ofPairs("regr_count", "The number of pairs.", func(b *callBinder) {
			b.operands = []*expr.Expr{b.numeric(0), b.numeric(1)}
			b.count()
		}),
	}
}
