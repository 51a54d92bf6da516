package delta

import (
	"bytes"
	"math"
	"math/big"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// fileStats reads a file's statistics anew for each column: few are ever asked for.
type fileStats struct {
	file *file
	root *column
}

// stated is what the statistics spell about one column. What they leave out is nil or unknown.
type stated struct {
	min, max *string
	nulls    int64
	tight    bool
}

func (f *fileStats) Column(path source.Path, t *vector.Type) expr.Stats {
	stats := expr.NoStats(f.file.liveRows())
	c, storedPath := f.root, make([]string, len(path))
	for i, name := range path {
		if c = c.member(name); c == nil {
			return stats
		}
		storedPath[i] = c.stored
	}
	// Writers disagree on what the null count of a nested column counts.
	if len(t.Fields) > 0 || t.Kind == vector.Variant {
		return stats
	}
	said, ok := parseStats(f.file.stats, storedPath)
	if !ok {
		return stats
	}
	tight := said.tight && f.file.deletes == nil
	switch {
	case said.nulls < 0 || said.nulls > f.file.rows && said.nulls > 0:
	case said.nulls == f.file.rows && said.min != nil: // it contradicts itself
		return stats
	case said.nulls == f.file.rows:
		stats.Nulls = stats.Rows
	case said.nulls == 0 || tight:
		stats.Nulls = said.nulls
	}
	if !t.IsFloat() {
		stats.NaNs = 0
	}
	if said.min == nil || said.max == nil {
		return stats
	}
	retyped := c.metadata["delta.typeChanges"] != ""
	low, high := parseBound(*said.min, t, down, retyped), parseBound(*said.max, t, up, retyped)
	if low.known && high.known && vector.Compare(low.value, high.value) <= 0 {
		stats.HasBounds, stats.Min, stats.Max = true, low.value, high.value
		stats.MinExact, stats.MaxExact = tight && low.exact, tight && high.exact
	}
	return stats
}

func parseStats(text string, path []string) (said stated, ok bool) {
	said = stated{nulls: unknown, tight: true}
	s := newScanner(text)
	for key := range s.members() {
		switch key {
		case "tightBounds":
			said.tight = s.boolean(true)
		case "minValues", "maxValues", "nullCount":
			switch values := (scanner{text: s.raw()}); {
			case !values.find(path...) || values.peek() == '{' || values.peek() == '[':
			case key == "minValues":
				said.min = new(values.loose())
			case key == "maxValues":
				said.max = new(values.loose())
			default:
				said.nulls = values.integer(unknown)
			}
		}
	}
	return said, s.err == nil
}

// The ways in which a bound is widened.
const down, up = -1, 1

type bound struct {
	value        vector.Scalar
	known, exact bool
}

// Before these moments, a writer's calendar or time zone rules may differ between a file and its statistics.
var (
	firstGregorianDay = vector.DaysFromCivil(1582, 10, 15)
	firstSafeMicros   = vector.DaysFromCivil(1900, 1, 2) * 86400e6
	wholeMinuteZones  = vector.DaysFromCivil(1973, 1, 1) * 86400e6
)

func parseBound(text string, t *vector.Type, outward int64, retyped bool) bound {
	value, err := expr.ParseLiteral(text, t)
	switch {
	case err != nil:
	case t.IsInteger() || t.Kind == vector.Boolean:
		return bound{value, true, true}
	case t.Kind == vector.Date:
		return bound{value, value.Int >= firstGregorianDay, true}
	case t.IsFloat():
		return floatBound(value, outward, retyped)
	case t.Kind == vector.Decimal:
		return decimalBound(value, outward)
	case t.Kind == vector.String:
		// The log does not say at what length strings were cut. Writers mark a cut maximum
		// with U+FFFD, which is not the largest character, or leave "?" for half of a surrogate pair.
		if outward == up {
			value.Bytes = append(bytes.TrimRight(value.Bytes, "\ufffd?"), 0xff)
		} else {
			value.Bytes = bytes.TrimRight(value.Bytes, "\ufffd")
		}
		return bound{value: value, known: true}
	case t.Kind == vector.Timestamp && value.Int >= firstSafeMicros && value.Int < math.MaxInt64-1e6:
		// A row at .080758 is logged as .080, and an old zone's offset of -00:44:30 as -00:44.
		slack := int64(999)
		if t.UTC && value.Int < wholeMinuteZones && !strings.HasSuffix(text, "Z") {
			slack += 60e6
		} else if outward == down && value.Int > 0 {
			slack = 0
		}
		value.Int += outward * slack
		return bound{value: value, known: true}
	}
	return bound{}
}

func floatBound(value vector.Scalar, outward int64, retyped bool) bound {
	far := math.Inf(int(outward))
	switch {
	case math.IsNaN(value.Float):
		value.Float = far
	case retyped:
		// The 1.1 logged for a float is 1.10000002 once the column is a double.
		value.Float = float64(math.Nextafter32(float32(value.Float), float32(far)))
	default:
		// Writers do not keep the sign of a zero.
		return bound{value, true, value.Float != 0}
	}
	return bound{value: value, known: true}
}

// decimalBound allows for writers that pass decimals through a double, or clamp them to 64 bits.
func decimalBound(value vector.Scalar, outward int64) bound {
	unscaled := value.Big()
	size := new(big.Int).Abs(unscaled)
	slack := new(big.Int).Quo(size, big.NewInt(1e14))
	if slack.Sign() == 0 {
		return bound{value, true, true}
	}
	if whole := size.Quo(size, vector.Pow10(value.Type.Scale)); whole.IsUint64() && whole.Uint64()-math.MaxInt64 <= 1 {
		return bound{}
	}
	widened, fits := vector.DecimalFromBig(value.Type, unscaled.Add(unscaled, slack.Mul(slack, big.NewInt(outward))))
	return bound{value: widened, known: fits}
}
