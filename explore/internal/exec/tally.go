package exec

import (
	"math/big"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

// meanDigits is how many more digits a mean has after the point than its sum, as for AVG of decimals.
const meanDigits = 4

// A Tally counts and adds up the cells of any columns, as a spreadsheet does for a selection.
// Nothing overflows, and nothing is rounded before the end.
type Tally struct {
	// Values counts the cells that are not NULL, and Numbers those of them that are numbers.
	Values, Numbers int64

	// byScale has the sums of integers and decimals, by their digits after the point.
	byScale  []exactSum
	floats   *longSum
	rows     []int32
	some, in vector.Vector
}

// Add takes in every cell of a batch.
func (t *Tally) Add(batch *vector.Batch) {
	for _, column := range batch.Columns {
		for from := 0; from < batch.Len && column.Type.Kind != vector.Null; from += len(oneGroup) {
			t.addRows(column, from, min(from+len(oneGroup), batch.Len))
		}
	}
}

func (t *Tally) addRows(column *vector.Vector, from, to int) {
	t.rows = t.rows[:0]
	nullable := column.MayHaveNulls()
	for row := from; row < to; row++ {
		if !nullable || !column.IsNull(row) {
			t.rows = append(t.rows, int32(row))
		}
	}
	t.Values += int64(len(t.rows))
	if !column.Type.IsNumeric() || len(t.rows) == 0 {
		return
	}
	t.Numbers += int64(len(t.rows))
	values := column.Take(&t.some, t.rows).Flatten(&t.in)
	if values.Type.IsFloat() {
		t.addFloats(values)
		return
	}
	t.byScale = lengthened(t.byScale, max(len(t.byScale), values.Type.Scale+1))
	sum := &t.byScale[values.Type.Scale]
	sum.grow(1)
	sum.add(&groupedRows{ids: oneGroup[:values.Len], groups: 1}, values)
}

func (t *Tally) addFloats(values *vector.Vector) {
	if t.floats == nil {
		t.floats = &longSum{}
	}
	if values.Type.Kind == vector.Float32 {
		for _, value := range vector.Values[float32](values) {
			t.floats.add(float64(value))
		}
		return
	}
	for _, value := range vector.Values[float64](values) {
		t.floats.add(value)
	}
}

// SumAndMean spells both, or neither if there are no numbers. They are doubles if one of the numbers is a float.
func (t *Tally) SumAndMean() (sum, mean string) {
	if t.Numbers == 0 {
		return "", ""
	}
	scale, units := max(len(t.byScale)-1, 0), new(big.Int)
	for digits, part := range t.byScale {
		if part.sums == nil {
			continue
		}
		term := part.sums[0].Big()
		if excess := part.excess[0]; excess != nil {
			term.Add(term, excess)
		}
		units.Add(units, term.Mul(term, vector.Pow10(scale-digits)))
	}
	if t.floats == nil {
		sum = spellUnits(units, scale)
		return sum, spellUnits(roundedQuotient(units.Mul(units, vector.Pow10(meanDigits)), t.Numbers), scale+meanDigits)
	}
	if special := t.floats.notFinite(); special != 0 {
		return spellDouble(special), spellDouble(special)
	}
	// Doubles span about 2,100 bits, so at this precision the product and the sum are exact.
	const precision = 4096
	unit := new(big.Float).SetInt(vector.Pow10(scale))
	total := t.floats.exact(new(big.Float).SetPrec(precision), new(big.Int))
	total.SetPrec(precision).Mul(total, unit).Add(total, new(big.Float).SetInt(units)).Quo(total, unit)
	rounded, _ := total.Float64()
	each, _ := total.Quo(total, new(big.Float).SetInt64(t.Numbers)).Float64()
	return spellDouble(rounded), spellDouble(each)
}

func spellUnits(units *big.Int, scale int) string {
	return string(spell.BigDecimal(nil, new(big.Int).Set(units), scale))
}

func spellDouble(value float64) string { return string(spell.Float(nil, value, 64)) }
