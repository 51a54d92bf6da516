package expr

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
)

// integerDigits is the precision of the decimal that Spark counts an integer type as.
var integerDigits = [...]int{
	vector.Int8: 3, vector.Int16: 5, vector.Int32: 10, vector.Int64: 20,
	vector.Uint8: 3, vector.Uint16: 5, vector.Uint32: 10, vector.Uint64: 20,
}

func asDecimal(t *vector.Type) *vector.Type {
	if t.IsInteger() {
		return vector.DecimalOf(integerDigits[t.Kind], 0)
	}
	return t
}

// signed returns the type that Spark reads an unsigned column as.
func signed(t *vector.Type) *vector.Type {
	switch {
	case t.Kind == vector.Uint64:
		return asDecimal(t)
	case t.IsUnsigned():
		return vector.Of(t.Kind - vector.Uint8 + vector.Int16)
	}
	return t
}

// holds reports whether every value of the flat type from is a value of to.
func holds(to, from *vector.Type) bool {
	switch {
	case from.Equal(to):
		return true
	case isExact(from) && isExact(to) || isMoment(from) && isMoment(to):
		if to.Scale < from.Scale || isMoment(to) && tick(to) > tick(from) {
			return false
		}
		lo, hi := extremes(from)
		least, greatest := extremes(to)
		return convertExact(lo, from, to, towardZero).compare(least) >= 0 && convertExact(hi, from, to, towardZero).compare(greatest) <= 0
	case to.Kind == vector.Float32:
		return from.IsInteger() && integerDigits[from.Kind] <= 5
	case to.Kind == vector.Float64:
		return from.Kind == vector.Float32 || from.IsInteger() && integerDigits[from.Kind] <= 10
	}
	return false
}

// Restates reports whether a table's flat type may be stored as from. The cast
// then keeps order, fails on a value that does not fit, and drops no digits but
// those of a timestamp, which writers store finer than their tables say.
func Restates(to, from *vector.Type) bool {
	isBytes := func(t *vector.Type) bool { return t.Kind == vector.String || t.Kind == vector.Binary }
	return from.Kind == vector.Null || holds(to, from) || isBytes(to) && isBytes(from) ||
		isExact(to) && isExact(from) && to.Scale >= from.Scale || to.Kind == vector.Timestamp && isMoment(from)
}

// Widen returns the narrowest type that holds every value of both exactly.
// Structs are united by member name.
func Widen(a, b *vector.Type) (*vector.Type, bool) {
	switch {
	case a.Equal(b) || b.Kind == vector.Null:
		return a, true
	case a.Kind == vector.Null:
		return b, true
	case a.Kind == b.Kind && len(a.Fields)+len(b.Fields) > 0:
		return widenFields(a, b)
	case isMoment(a) && (a.Kind != b.Kind || a.UTC != b.UTC):
		return nil, false
	case holds(a, b):
		return a, true
	case holds(b, a):
		return b, true
	case a.Kind == vector.Timestamp:
		return vector.TimestampOf(vector.WideNanos, a.UTC), true
	case a.IsInteger() && b.IsInteger():
		return Widen(signed(a), signed(b))
	case isExact(a) && isExact(b):
		a, b = asDecimal(a), asDecimal(b)
		scale := max(a.Scale, b.Scale)
		return vector.DecimalOf(max(a.Precision-a.Scale, b.Precision-b.Scale)+scale, scale), true
	case holds(doubleType, a) && holds(doubleType, b):
		return doubleType, true
	}
	return nil, false
}

func widenFields(a, b *vector.Type) (*vector.Type, bool) {
	wide := &vector.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for _, field := range b.Fields {
		var ok bool
		at := 0 // lists and maps have one field
		if a.Kind == vector.Struct {
			at = vector.FieldIndex(a.Fields, field.Name)
		}
		if at < 0 {
			wide.Fields = append(wide.Fields, field)
		} else if wide.Fields[at].Type, ok = Widen(a.Fields[at].Type, field.Type); !ok {
			return nil, false
		}
	}
	return wide, true
}

// CommonType returns SQL's least common type, which unlike Widen's may lose digits.
func CommonType(a, b *vector.Type) (*vector.Type, bool) {
	switch {
	case a.Equal(b) || b.Kind == vector.Null:
		return a, true
	case a.Kind == vector.Null:
		return b, true
	case a.Kind == vector.String:
		return promoteString(b)
	case b.Kind == vector.String:
		return promoteString(a)
	case isExact(a) && isExact(b):
		t, _ := Widen(a, b)
		if t.Precision > maxDigits && max(a.Precision, b.Precision) <= maxDigits {
			t = vector.DecimalOf(maxDigits, max(t.Scale-(t.Precision-maxDigits), 0))
		}
		return t, true
	case a.IsNumeric() && b.IsNumeric():
		return doubleType, true
	case isMoment(a) && isMoment(b):
		unit := max(a.Unit, b.Unit)
		if unit == vector.Nanos && a.Unit != b.Unit { // 64 bits of nanoseconds end in 2262
			unit = vector.WideNanos
		}
		return vector.TimestampOf(unit, a.UTC || b.UTC), true
	case a.Kind != b.Kind || len(a.Fields) != len(b.Fields):
		return nil, false
	}
	common := &vector.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for i, field := range b.Fields {
		var ok bool
		common.Fields[i].Type, ok = CommonType(a.Fields[i].Type, field.Type)
		if !ok || !strings.EqualFold(a.Fields[i].Name, field.Name) {
			return nil, false
		}
	}
	return common, true
}

// promoteString returns the type that a string is read as beside another type.
func promoteString(other *vector.Type) (*vector.Type, bool) {
	switch {
	case other.Kind == vector.Uint64:
		return signed(other), true
	case other.IsInteger():
		return bigintType, true
	case other.IsNumeric():
		return doubleType, true
	}
	return other, canCast(stringType, other)
}

// unify casts the expressions in place to their least common type.
func unify(name string, args []*Expr) (*vector.Type, error) {
	common := voidType
	for _, arg := range args {
		t, ok := CommonType(common, arg.Type)
		if !ok {
			return nil, fmt.Errorf("the values of %s have no common type: %s and %s", strings.ToUpper(name), common, arg.Type)
		}
		common = t
	}
	for i, arg := range args {
		args[i] = coerce(arg, common)
	}
	return common, nil
}
