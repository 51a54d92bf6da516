package expr

import (
	"fmt"
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// crossesVariant reports whether a cast makes a variant of something else, or the reverse, at any depth.
func crossesVariant(from, to *vector.Type) bool {
	if (from.Kind == vector.Variant) != (to.Kind == vector.Variant) {
		return from.Kind != vector.Null
	}
	return from.Kind == to.Kind && len(from.Fields) == len(to.Fields) &&
		!slices.EqualFunc(from.Fields, to.Fields, func(a, b vector.Field) bool { return !crossesVariant(a.Type, b.Type) })
}

func castVariant(e *Expr, to *vector.Type, try bool) (*Expr, error) {
	switch {
	case !edition.Full:
		return nil, edition.ErrNeedsFull
	case !canCastVariant(e.Type, to):
		return nil, fmt.Errorf("cannot cast %s to %s", e.Type, to)
	case try:
		return apply("try_variant_cast", to, e), nil
	}
	return apply("variant_cast", to, e), nil
}

func canCastVariant(from, to *vector.Type) bool {
	switch {
	case !crossesVariant(from, to):
		return canCast(from, to)
	case from.Kind == vector.Variant:
		return fitsVariant(to)
	case to.Kind == vector.Variant:
		return fitsVariant(from)
	}
	return slices.EqualFunc(from.Fields, to.Fields, func(a, b vector.Field) bool { return canCastVariant(a.Type, b.Type) })
}

func fitsVariant(t *vector.Type) bool {
	return t.Kind != vector.Interval && t.Kind != vector.Geometry && t.Precision <= maxDigits && hasStringKeys(t) &&
		!slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return !fitsVariant(f.Type) })
}

// variantCaster, with try, makes NULL of just the part that does not fit. A damaged variant is still an error.
type variantCaster struct{ try bool }

func (k variantCaster) row(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
	return k.cast(args[0], t)
}

func (k variantCaster) lenient(s vector.Scalar, err error) (vector.Scalar, error) {
	if err != nil && k.try {
		return vector.Scalar{Null: true}, nil
	}
	return s, err
}

func (k variantCaster) cast(s vector.Scalar, to *vector.Type) (_ vector.Scalar, err error) {
	switch {
	case s.Null || !crossesVariant(s.Type, to):
		return k.lenient(castScalar(s, to))
	case to.Kind == vector.Variant:
		b := variant.NewBuilder()
		err := addToVariant(b, s)
		return k.lenient(vector.Scalar{Bytes: b.AppendTo(nil)}, err)
	case s.Type.Kind == vector.Variant:
		read := variant.Read
		if len(to.Fields) > 0 {
			read = variant.ReadWhole
		}
		v, err := read(s.Bytes)
		if err != nil {
			return s, err
		}
		return k.from(v, to)
	}
	for i := 0; i < len(s.Items) && err == nil; i++ {
		s.Items[i], err = k.cast(s.Items[i], to.Fields[min(i, len(to.Fields)-1)].Type)
	}
	return s, err
}

func (k variantCaster) from(v variant.Value, to *vector.Type) (s vector.Scalar, err error) {
	switch {
	case to.Kind == vector.Variant:
		return vector.Scalar{Bytes: v.AppendTo(nil)}, nil
	case v.IsNull():
		return vector.NullOf(to), nil
	case !v.IsObject() && !v.IsArray():
		if s, err = primitiveOf(v); err != nil {
			return s, err
		}
		if canCast(s.Type, to) {
			return k.lenient(castScalar(s, to))
		}
	case to.Kind == vector.String:
		s.Bytes, err = variant.AppendJSON(nil, v.AppendTo(nil))
		return s, err
	case to.Kind == vector.Struct && v.IsObject():
		s.Items = slices.Repeat([]vector.Scalar{{Null: true}}, len(to.Fields))
		for name, item := range v.Items() {
			if at := vector.FieldIndex(to.Fields, string(name)); at >= 0 && err == nil {
				s.Items[at], err = k.from(item, to.Fields[at].Type)
			}
		}
		return s, err
	case to.Kind == vector.List && v.IsArray(), to.Kind == vector.Map && v.IsObject():
		return k.collection(v, to)
	}
	return k.lenient(s, errSyntax)
}

func (k variantCaster) collection(v variant.Value, to *vector.Type) (s vector.Scalar, err error) {
	element := to.Element()
	if to.Kind == vector.Map {
		element = element.Fields[1].Type
	}
	for name, item := range v.Items() {
		value, err := k.from(item, element)
		if err != nil {
			return s, err
		}
		if to.Kind == vector.Map {
			value = vector.Scalar{Items: []vector.Scalar{{Bytes: name}, value}}
		}
		s.Items = append(s.Items, value)
	}
	return s, nil
}

// primitiveOf drops a decimal's trailing zeros, as Spark does.
func primitiveOf(v variant.Value) (vector.Scalar, error) {
	s, err := v.Scalar()
	if err != nil || s.Type.Kind != vector.Decimal {
		return s, err
	}
	digits, scale := stored(s), s.Type.Scale
	for ; scale > 0; scale-- {
		fewer, last := digits.quoRem(numberOf(10))
		if last.sign() != 0 {
			break
		}
		digits = fewer
	}
	s, _ = snugDecimal(digits, scale)
	return s, nil
}

func addToVariant(b *variant.Builder, s vector.Scalar) (err error) {
	t := s.Type
	switch {
	case s.Null:
	case t.Kind == vector.Variant:
		v, err := variant.ReadWhole(s.Bytes)
		if err != nil {
			return err
		}
		return b.Copy(v)
	case len(t.Fields) > 0:
		return b.Container(t.Kind != vector.List, len(s.Items), func(i int) ([]byte, error) {
			switch item := s.Items[i]; t.Kind {
			case vector.Map:
				return item.Items[0].Bytes, addToVariant(b, item.Items[1])
			case vector.Struct:
				return []byte(t.Fields[i].Name), addToVariant(b, item)
			default:
				return nil, addToVariant(b, item)
			}
		})
	case t.Kind == vector.Timestamp:
		s, err = castScalar(s, vector.TimestampOf(min(max(t.Unit, vector.Micros), vector.Nanos), t.UTC))
	default:
		s, err = castScalar(s, signed(t))
	}
	if err != nil {
		return err
	}
	return b.Primitive(s)
}
