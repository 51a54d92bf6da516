package plan

import (
	"math"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

func percentileAggregates() []aggregateFunction {
	inverse := func(name, doc string, function exec.Function) aggregateFunction {
		f := ofOne(name, doc, func(b *callBinder) {
			at, key := b.soleKey()
			if key.Type.Kind != vector.Interval {
				key = b.cast(at, b.number(at, key), vector.Of(vector.Float64))
			}
			b.setTyped(function, key, b.fractions(0, key.Type))
		}).taking("(p) WITHIN GROUP (ORDER BY x)", 1, 1)
		f.withinGroup = true
		return f
	}
	return []aggregateFunction{
		ofOne("median", "`percentile(x, 0.5)`", func(b *callBinder) {
			arg := b.orInterval(b.double)
			b.setTyped(exec.Percentile, arg, arg.Type)
			b.result.options.Fractions = []float64{0.5}
		}),
		ofOne("percentile", "The `double` at a share p of the way through the sorted values, between two of them if need be. "+
			"An array of shares gives an array. Each row counts `frequency` times.", (*callBinder).percentile).taking("(x, p[, frequency])", 2, 3),
		inverse("percentile_cont", "`percentile(x, p)`, in either direction.", exec.Percentile),
		inverse("percentile_disc", "The first value that a share p of the values reach, as a `double`.", exec.PercentileDisc),
		ofOne("approx_percentile percentile_approx", "`percentile_disc` in bounded memory, for numbers, dates and timestamps, whose type it keeps. "+
			"The accuracy is 10,000 unless given.", (*callBinder).approxPercentile).taking("(x, p[, accuracy])", 2, 3),
		ofOne("approx_count_distinct", "An estimate of `count(DISTINCT x)`. Its relative standard error is 0.05 unless given.",
			(*callBinder).approxDistinct).taking("(x[, error])", 1, 2),
	}
}

// fractions reads the share or shares that an argument asks for, and returns the type of the result.
func (b *callBinder) fractions(i int, each *vector.Type) *vector.Type {
	at, double := b.syntax.Args[i], vector.Of(vector.Float64)
	var shares []vector.Scalar
	if b.operands[i].Type.Kind == vector.List {
		shares, each = b.known(at, b.cast(at, b.operands[i], vector.ListOf(double))).Items, vector.ListOf(each)
	} else {
		shares = append(shares, b.known(at, b.double(i)))
	}
	for _, share := range shares {
		if share.Null || math.IsNaN(share.Float) || share.Float < 0 || share.Float > 1 {
			b.fail(at, "%s needs shares from 0 to 1, such as 0.95, but has %s", b.name, b.written(at))
		}
		b.result.options.Fractions = append(b.result.options.Fractions, share.Float)
	}
	return each
}

func (b *callBinder) percentile() {
	arg := b.orInterval(b.double)
	result := b.fractions(1, arg.Type)
	if len(b.operands) > 2 {
		if arg.Type.Kind == vector.Interval {
			b.refuse(b.syntax.Args[2], "a frequency in a percentile of intervals")
		}
		frequency := b.cast(b.syntax.Args[2], b.numeric(2), vector.Of(vector.Int64))
		arg = b.ifKnown(b.syntax, b.pack("value frequency", arg, frequency), arg, frequency)
	}
	b.setTyped(exec.Percentile, arg, result)
}

func (b *callBinder) approxPercentile() {
	// With this many bins, smooth distributions have no more than 1/accuracy of their rows in one.
	const binsPerAccuracy, fewestBins = 16, 4096
	var at sql.Node = b.syntax.Args[0]
	arg := b.operands[0]
	if arg.Type.Kind != vector.Date && arg.Type.Kind != vector.Timestamp {
		arg = b.orInterval(b.numeric)
	}
	each := arg.Type
	// A bin's value has 64 bits.
	if storage := each.Storage(); storage == vector.I128 && each.Kind == vector.Timestamp {
		arg = b.cast(at, arg, vector.TimestampOf(vector.Micros, each.UTC))
	} else if each.Kind == vector.Decimal && storage != vector.I64 {
		arg = b.cast(at, arg, vector.Of(vector.Float64))
	}
	b.setTyped(exec.PercentileDisc, arg, b.fractions(1, each))
	b.result.options.Size = max(binsPerAccuracy*b.whole(2, 1, 10_000), fewestBins)
}

func (b *callBinder) approxDistinct() {
	deviation := 0.05
	if len(b.operands) > 1 {
		deviation = b.known(b.syntax.Args[1], b.double(1)).Float
	}
	// Spark takes as many registers. The error is 1.04 over the root of their number.
	precision := math.Ceil(2 * math.Log2(1.106/deviation))
	if math.IsNaN(precision) || precision < 4 || deviation == 0 {
		b.fail(b.syntax.Args[1], "%s needs an error above 0 and up to 0.39", b.name)
	}
	b.setTyped(exec.ApproxDistinct, b.operands[0], vector.Of(vector.Int64))
	b.result.distinct, b.result.options.Size = false, int(min(precision, 30))
}
