package expr_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func field(name string, t *vector.Type) vector.Field { return vector.Field{Name: name, Type: t} }

var (
	of      = vector.Of
	decimal = vector.DecimalOf
	schema  = []vector.Field{
		field("i8", of(vector.Int8)), field("i32", of(vector.Int32)), field("i64", of(vector.Int64)),
		field("u8", of(vector.Uint8)), field("u32", of(vector.Uint32)), field("u64", of(vector.Uint64)),
		field("price", decimal(15, 2)), field("discount", decimal(15, 2)), field("tax", decimal(15, 2)),
		field("fine", decimal(18, 17)), field("wide", decimal(38, 10)), field("huge", decimal(50, 3)),
		field("f32", of(vector.Float32)), field("f64", of(vector.Float64)),
		field("day", of(vector.Date)), field("millis", vector.TimestampOf(vector.Millis, true)),
		field("nanos", vector.TimestampOf(vector.Nanos, true)), field("int96", vector.TimestampOf(vector.WideNanos, true)),
		field("s", of(vector.String)), field("s2", of(vector.String)), field("b", of(vector.Boolean)),
		field("list", vector.ListOf(of(vector.Int32))), field("tags", vector.MapOf(of(vector.String), of(vector.Int64))),
		field("point", vector.StructOf(field("x", of(vector.Int32)), field("name", of(vector.String)))),
	}
	exactColumns  = strings.Fields("i8 i32 i64 u8 u32 u64 price fine wide huge")
	momentColumns = strings.Fields("day millis nanos int96")
)

type catalog struct{ plan.Catalog }

func (catalog) Views() []plan.View { return nil }

func (catalog) Versioned(string) source.Versioned { return nil }

func (catalog) Tables() []string { return []string{"t"} }

func (catalog) Snapshot(context.Context, string) (*source.Snapshot, error) {
	return &source.Snapshot{Schema: schema}, nil
}

func columnOf(name string) *expr.Expr {
	at := vector.FieldIndex(schema, name)
	return expr.Column(at, name, schema[at].Type)
}

// bind reads a SQL expression over the columns of schema.
func bind(sql string) (*expr.Expr, error) {
	p, err := plan.Build(context.Background(), "SELECT "+sql+" FROM t", catalog{}, plan.Engine{})
	if err != nil {
		return nil, err
	}
	return expr.Replace(p.Query.Outputs[0], func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpColumn {
			return nil
		}
		name, member, nested := strings.Cut(e.Name, ".")
		column := columnOf(name)
		if nested {
			return expr.Member(column, vector.FieldIndex(column.Type.Fields, member))
		}
		return column
	}), nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func mustBind(t testing.TB, sql string) *expr.Expr {
	t.Helper()
	e, err := bind(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return e
}

type random struct{ *rand.Rand }

func seeded(seed int) random { return random{rand.New(rand.NewPCG(uint64(seed), 1))} }

func oneOf[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

// value makes small values that often collide and, if wild, also ones at the edges of the type.
func (r random) value(t *vector.Type, wild bool) vector.Scalar {
	s := vector.Scalar{Type: t}
	wild = wild && r.IntN(2) == 0
	switch {
	case t.Kind == vector.Boolean:
		s.Int = r.Int64N(2)
	case t.Kind == vector.String:
		for range r.IntN(oneOf(r, 3, 3, 14)) {
			s.Bytes = append(s.Bytes, oneOf(r, "a", "a", "b", "1", "é", "B", "%", " ")...)
		}
	case t.IsFloat():
		if s.Float = float64(r.IntN(21)-10) / 2; wild {
			s.Float = oneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.1, 1<<53, -3e38, 1e-40)
		}
		if t.Kind == vector.Float32 {
			s.Float = float64(float32(s.Float))
		}
	case t.Kind == vector.Struct:
		for _, f := range t.Fields {
			s.Items = append(s.Items, r.maybeNull(f.Type, wild))
		}
	case len(t.Fields) > 0:
		for range r.IntN(4) {
			s.Items = append(s.Items, r.value(t.Element(), wild))
		}
	default:
		return r.integer(t, wild)
	}
	return s
}

func (r random) maybeNull(t *vector.Type, wild bool) vector.Scalar {
	if r.IntN(5) == 0 {
		return vector.NullOf(t)
	}
	return r.value(t, wild)
}

func bounds(t *vector.Type) (lo, hi *big.Int) {
	one := big.NewInt(1)
	if t.Kind == vector.Decimal {
		hi = new(big.Int).Sub(vector.Pow10(t.Precision), one)
		return new(big.Int).Neg(hi), hi
	}
	size := map[vector.Kind]uint{vector.Int8: 7, vector.Int16: 15, vector.Int32: 31, vector.Date: 31, vector.Uint8: 8, vector.Uint16: 16, vector.Uint32: 32, vector.Uint64: 64}[t.Kind]
	if size == 0 {
		size = 63
	}
	if t.Kind == vector.Timestamp && t.Unit == vector.WideNanos {
		size = 76
	}
	past := new(big.Int).Lsh(one, size)
	if lo = new(big.Int); !t.IsUnsigned() {
		lo.Neg(past)
	}
	return lo, past.Sub(past, one)
}

func (r random) integer(t *vector.Type, wild bool) vector.Scalar {
	lo, hi := bounds(t)
	v := big.NewInt(r.Int64N(19) - 9)
	if t.Kind == vector.Timestamp {
		v.Mul(v, big.NewInt(oneOf[int64](r, 1, 43200e9/t.Unit.Nanoseconds())))
	} else {
		v.Mul(v, vector.Pow10(r.IntN(t.Scale+1)))
	}
	if wild {
		v = oneOf(r, lo, hi)
		v = new(big.Int).Rsh(v, oneOf(r, 0, r.UintN(uint(hi.BitLen()))))
	}
	if t.IsUnsigned() {
		v.Abs(v)
	}
	s := vector.Scalar{Type: t, Int: v.Int64()}
	switch {
	case t.Kind == vector.Decimal:
		s, _ = vector.DecimalFromBig(t, v)
	case t.Kind == vector.Uint64:
		s.Int = int64(v.Uint64())
	case t.Storage() == vector.I128:
		s.Int = 0
		s.Wide, _ = vector.Int128FromBig(v)
	}
	return s
}

// flat leaves wild values in the slots of NULLs, and may start its offsets past zero.
func (r random) flat(t *vector.Type, rows int, wild, nulls bool) *vector.Vector {
	v := vector.New(t)
	if t.Kind == vector.String && r.IntN(2) == 0 {
		v.Data, v.Offsets[0] = []byte("ab"), 2
	}
	for row := range rows {
		isNull := nulls && r.IntN(4) == 0
		if v.Append(r.value(t, wild || isNull && r.IntN(8) == 0)); isNull {
			v.SetNull(row)
		}
	}
	return v
}

// batch fills the columns that e reads, in any form. Some keep the dictionary of the batch before.
func (r random) batch(e *expr.Expr, before *vector.Batch) *vector.Batch {
	b := &vector.Batch{Len: oneOf(r, 0, 1, 5, 21, 21, 70), Columns: make([]*vector.Vector, len(schema))}
	wild := r.IntN(3) == 0
	for _, column := range expr.Columns(e) {
		t, nulls := schema[column].Type, r.IntN(2) == 0
		v := &vector.Vector{Type: t, Len: b.Len, Form: oneOf(r, vector.Flat, vector.Flat, vector.Dictionary, vector.Dictionary, vector.Constant)}
		switch {
		case before != nil && before.Columns[column].Form != vector.Flat && r.IntN(2) == 0:
			v.Form, v.Dict = before.Columns[column].Form, before.Columns[column].Dict
		case v.Form == vector.Flat:
			v = r.flat(t, b.Len, wild, nulls)
		case v.Form == vector.Constant:
			v.Dict = r.flat(t, 1, wild, nulls)
		default:
			v.Dict = r.flat(t, oneOf(r, 1, 4, 12, 120), wild, nulls)
		}
		if v.Form == vector.Dictionary {
			v.NoNulls = true
			for used := 1 + r.IntN(v.Dict.Len); len(v.Codes) < b.Len; {
				code := r.IntN(used)
				v.Codes, v.NoNulls = append(v.Codes, int32(code)), v.NoNulls && v.Dict.Valid.Has(code)
			}
		}
		b.Columns[column] = v
	}
	return b
}

// evalRow is the reference for everything that a batch's form or size must not change.
func evalRow(p *expr.Program, b *vector.Batch, row int) (vector.Scalar, error) {
	single := &vector.Batch{Len: 1, Columns: make([]*vector.Vector, len(b.Columns))}
	for i, column := range b.Columns {
		if column != nil {
			single.Columns[i] = vector.NewConstant(column.Get(row), 1).Dict
		}
	}
	results, err := p.Eval(single)
	if err != nil {
		return vector.Scalar{}, err
	}
	return results[0].Get(0).Clone(), nil
}

func describeRow(b *vector.Batch, row int) string {
	var parts []string
	for i, column := range b.Columns {
		if column != nil {
			parts = append(parts, schema[i].Name+"="+text.Scalar(column.Get(row)))
		}
	}
	return strings.Join(parts, " ")
}

func (c catalog) Qualified() []string { return nil }

func (c catalog) Outline(ctx context.Context, name string) (*source.Snapshot, error) {
	return c.Snapshot(ctx, name)
}
