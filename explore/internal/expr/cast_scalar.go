package expr

import (
	"math"
	"math/big"
	"strconv"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// castScalar does every cast that canCast allows.
func castScalar(s vector.Scalar, to *vector.Type) (vector.Scalar, error) {
	from := s.Type
	switch {
	case s.Null:
		return vector.NullOf(to), nil
	case from.Equal(to):
		return s, nil
	case from.Kind == vector.String:
		return parse(s.Bytes, to)
	case to.Kind == vector.UUID && len(s.Bytes) != 16:
		return s, errSyntax
	case to.Kind == vector.Binary || from.Kind == vector.Binary:
		return vector.Scalar{Type: to, Bytes: s.Bytes}, nil
	case to.Kind == vector.String:
		formatted, err := text.AppendText(nil, vector.NewConstant(s, 1).Dict, 0)
		return vector.Scalar{Type: to, Bytes: formatted}, err
	case len(to.Fields) > 0:
		return castItems(s, to)
	case from.IsFloat():
		return castFloat(s, to)
	}
	v, scale := stored(s), from.Scale
	switch {
	case isMoment(from) && isMoment(to):
		return convertExact(v, from, to, downward).as(to)
	case to.Kind == vector.Time:
		_, nanos := splitMoment(s)
		return vector.Scalar{Type: to, Int: nanos}, nil
	case from.Kind == vector.Timestamp: // as seconds
		if v, scale = v.mul(numberOf(tick(from))), 9; to.IsInteger() {
			return v.shift(-scale, downward).as(to)
		}
	}
	return castNumber(v, scale, to)
}

// castNumber converts v / 10^scale.
func castNumber(v number, scale int, to *vector.Type) (vector.Scalar, error) {
	switch to.Kind {
	case vector.Boolean:
		return vector.BooleanOf(v.sign() != 0), nil
	case vector.Float32:
		f, _ := new(big.Rat).SetFrac(v.toBig(), vector.Pow10(scale)).Float32()
		return vector.Scalar{Type: to, Float: float64(f)}, nil
	case vector.Float64:
		if v.size() < 53 && scale <= exactDoubleScale {
			return vector.Scalar{Type: to, Float: float64(int64(v.small.Lo)) / math.Pow10(scale)}, nil
		}
		f, _ := new(big.Rat).SetFrac(v.toBig(), vector.Pow10(scale)).Float64()
		return vector.Scalar{Type: to, Float: f}, nil
	case vector.Timestamp:
		return v.shift(9-scale, towardZero).div(numberOf(tick(to)), towardZero).as(to)
	}
	return v.shift(to.Scale-scale, castRounding(to)).as(to)
}

func castFloat(s vector.Scalar, to *vector.Type) (vector.Scalar, error) {
	f := s.Float
	switch {
	case to.Kind == vector.Boolean:
		return vector.BooleanOf(f != 0), nil
	case to.Kind == vector.Float32:
		return vector.Scalar{Type: to, Float: float64(float32(f))}, nil
	case to.Kind == vector.Float64:
		return vector.Scalar{Type: to, Float: f}, nil
	case !isFinite(f) && to.Kind == vector.Decimal:
		return vector.NullOf(to), nil
	case !isFinite(f):
		return s, errOverflow
	case to.IsInteger() && math.Abs(f) < 1<<63:
		return numberOf(int64(f)).as(to)
	case to.IsInteger():
		whole, _ := big.NewFloat(f).Int(nil)
		return numberFromBig(whole).as(to)
	}
	v, scale := shortestDecimal(f)
	return castNumber(v, scale, to)
}

// shortestDecimal returns a finite double as it prints, which is what Spark rounds: 0.285 and not 0.28499999999999998.
func shortestDecimal(f float64) (v number, scale int) {
	var buffer [32]byte
	v, scale, _ = parseNumber(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64))
	return v, scale
}

func castItems(s vector.Scalar, to *vector.Type) (vector.Scalar, error) {
	result := vector.Scalar{Type: to, Items: make([]vector.Scalar, len(s.Items))}
	for i, item := range s.Items {
		var err error
		if result.Items[i], err = castScalar(item, to.Fields[min(i, len(to.Fields)-1)].Type); err != nil {
			return result, err
		}
	}
	return result, nil
}
