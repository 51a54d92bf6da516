package plan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

// maxPrecision is that of Arrow's widest decimal. Spark stops at 38.
const maxPrecision = 76

var clockNames = []string{"current_date", "current_timestamp", "now", "curdate", "current_time", "localtimestamp"}

// clock is a literal, so that all rows and all workers see one time.
func (p *planner) clock(name string) *expr.Expr {
	const microsPerDay = 24 * 60 * 60 * 1_000_000
	micros := p.started.UnixMicro()
	switch name {
	case "current_date", "curdate":
		return expr.Literal(vector.Scalar{Type: vector.Of(vector.Date), Int: micros / microsPerDay})
	case "current_time":
		return expr.Literal(vector.Scalar{Type: vector.Of(vector.Time), Int: micros % microsPerDay * 1000})
	}
	return expr.Literal(vector.Scalar{Type: vector.TimestampOf(vector.Micros, name != "localtimestamp"), Int: micros})
}

// clockAt also keeps the time for a cluster, where each page of a result would otherwise see another.
func (p *planner) clockAt(at sql.Node, name string) *expr.Expr {
	e := p.clock(name)
	note(&p.distant.values, at, e)
	return e
}

func (p *planner) literal(n *sql.Literal) (value vector.Scalar) {
	var err error
	switch {
	case n.Kind == sql.Null:
		return vector.NullOf(vector.Of(vector.Null))
	case n.Kind == sql.Boolean:
		return vector.BooleanOf(n.Text == "true")
	case n.Kind == sql.Number:
		return p.numberLiteral(n)
	case n.Kind == sql.String:
		return vector.StringOf(n.Text)
	case n.Kind == sql.Binary:
		return vector.Scalar{Type: vector.Of(vector.Binary), Bytes: []byte(n.Text)}
	case n.Type == "INTERVAL":
		value, err = expr.ParseInterval(n.Text)
	case strings.HasPrefix(n.Type, "TIMESTAMP"):
		value, err = expr.ParseTimestampLiteral(n.Text, n.Type != "TIMESTAMP_NTZ")
	default:
		value, err = expr.ParseLiteral(n.Text, plainType(strings.ToLower(n.Type)))
	}
	p.check(n, err)
	return value
}

func (p *planner) numberLiteral(n *sql.Literal) vector.Scalar {
	digits, exponent, scientific := strings.Cut(strings.ToLower(n.Text), "e")
	outOfRange := func(t *vector.Type) { p.fail(n, "%.40s is out of range for %s", p.written(n), t) }
	if n.Type == "D" || n.Type == "F" || n.Type == "" && scientific {
		t, bits := vector.Of(vector.Float64), 64
		if n.Type == "F" {
			t, bits = vector.Of(vector.Float32), 32
		}
		value, err := strconv.ParseFloat(n.Text, bits)
		if err != nil {
			outOfRange(t)
		}
		return vector.Scalar{Type: t, Float: value}
	}
	if i := slices.Index([]string{"Y", "S", "", "L"}, n.Type); i >= 0 {
		t := vector.Of(vector.Int8 + vector.Kind(i))
		value, err := strconv.ParseInt(n.Text, 10, 8<<i)
		if err == nil {
			return vector.Scalar{Type: t, Int: value}
		}
		if n.Type != "" {
			outOfRange(t)
		}
		if value, err = strconv.ParseInt(n.Text, 10, 64); err == nil {
			return vector.Int64Of(value)
		}
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	shift := 0
	if scientific {
		shift, _ = strconv.Atoi(exponent) // an overflow gives an extreme
		shift = max(min(shift, math.MaxInt16), math.MinInt16)
	}
	scale := max(len(fraction)-shift, 0)
	precision := max(len(strings.TrimLeft(whole+fraction, "0"))+max(shift-len(fraction), 0), scale, 1)
	if precision > maxPrecision {
		p.fail(n, "a decimal has at most %d digits", maxPrecision)
	}
	value, err := expr.ParseLiteral(n.Text, vector.DecimalOf(precision, scale))
	p.check(n, err)
	return value
}
