package plan

import (
	"math"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
)

// aggregateFunction is an aggregate or a window function.
type aggregateFunction struct {
	names []string
	// parameters is what follows the name in a call.
	parameters, doc string
	min, max        int // number of arguments
	// These say which of IGNORE NULLS, WITHIN GROUP and OVER it takes.
	nulls, withinGroup, needsOver bool

	bind       func(*callBinder)
	bindWindow func(*windowBinder) // in place of bind, if it needs OVER
}

func (f aggregateFunction) signature(name string) string { return name + f.parameters }

// aggregateSection is a heading of docs/aggregates.md.
type aggregateSection struct {
	title     string
	functions []aggregateFunction
}

// The lean build knows only the first section. Any other name sends it to the full one.
var (
	aggregateSections []aggregateSection
	aggregatesByName  = map[string]aggregateFunction{}
	aggregateNames    []string
)

// The tables refer to functions that look in them, so they cannot be initializers.
func init() {
	aggregateSections = []aggregateSection{{"Counts, sums and extremes", basicAggregates()}}
	if edition.Full {
		aggregateSections[0].functions = append(aggregateSections[0].functions, arithmeticAggregates()...)
		aggregateSections = append(aggregateSections,
			aggregateSection{"Statistics", statisticalAggregates()},
			aggregateSection{"Percentiles and estimates", percentileAggregates()},
			aggregateSection{"Picking and collecting", orderedAggregates()},
			aggregateSection{"Window functions", windowFunctions()})
	}
	for _, f := range aggregateFunctions() {
		for _, name := range f.names {
			aggregatesByName[name], aggregateNames = f, append(aggregateNames, name)
		}
	}
}

// aggregateFunctions lists the aggregates and the window functions.
func aggregateFunctions() (all []aggregateFunction) {
	for _, section := range aggregateSections {
		all = append(all, section.functions...)
	}
	return all
}

func isAggregate(name string) bool { return aggregatesByName[name].bind != nil }

// isWindowFunction reports whether a function needs OVER.
func isWindowFunction(name string) bool { return aggregatesByName[name].needsOver }

// ofOne is an aggregate of one argument.
func ofOne(names, doc string, bind func(*callBinder)) aggregateFunction {
	return aggregateFunction{names: strings.Fields(names), parameters: "(x)", doc: doc, min: 1, max: 1, bind: bind}
}

// taking gives a function other parameters.
func (f aggregateFunction) taking(parameters string, fewest, most int) aggregateFunction {
	f.parameters, f.min, f.max = parameters, fewest, most
	return f
}

func basicAggregates() []aggregateFunction {
	return []aggregateFunction{
		ofOne("count", "The number of rows where no argument is NULL, a `bigint`. `count(*)` counts all rows.", (*callBinder).count).
			taking("(x, ...)", 1, math.MaxInt),
		ofOne("count_if", "The number of rows where x is true.", (*callBinder).countIf),
		ofOne("sum", "The sum: `bigint` for integers, `decimal(30,0)` for `ubigint`, `double` for floats, 10 more digits for a decimal.",
			func(b *callBinder) { b.set(exec.Sum, b.orInterval(b.numeric)) }),
		ofOne("avg mean", "The mean: `double`, or for a decimal 4 more digits after the point.", func(b *callBinder) { b.set(exec.Avg, b.orInterval(b.numeric)) }),
		ofOne("min", "The least value, of any type that can be sorted.", func(b *callBinder) { b.extreme(exec.Min, b.orInterval(b.comparable)) }),
		ofOne("max", "The greatest value.", func(b *callBinder) { b.extreme(exec.Max, b.orInterval(b.comparable)) }),
		ofOne("bool_and every", "Whether all are true.", func(b *callBinder) { b.extreme(exec.Min, b.boolean(0)) }),
		ofOne("bool_or any some", "Whether one is true.", func(b *callBinder) { b.extreme(exec.Max, b.boolean(0)) }),
	}
}
