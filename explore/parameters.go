package explore

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/vector"
)

// Typed is a parameter of a type that Go lacks, such as date or decimal(10,2). Its value is that of CAST(Text AS Type).
type Typed struct{ Type, Text string }

func bindParameters(values map[string]any) (parameters []*plan.Parameter, err error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, ok := values[name], false
		if t, isTime := value.(time.Time); isTime {
			value = typedTime(t)
		}
		parameter := &plan.Parameter{Name: name}
		if typed, isTyped := value.(Typed); isTyped {
			parameter.Type, value = typed.Type, typed.Text
		}
		if parameter.Value, ok = scalarOf(value); !ok {
			return nil, fmt.Errorf("the parameter :%s is a Go %T, which SQL has no type for; pass a number, a string or an explore.Typed", name, value)
		}
		parameters = append(parameters, parameter)
	}
	return parameters, nil
}

func typedTime(t time.Time) Typed {
	typed := Typed{"timestamp", t.UTC().Format(time.RFC3339Nano)}
	if t.Nanosecond()%1000 != 0 {
		typed.Type = "timestamp(9)"
	}
	return typed
}

func scalarOf(value any) (vector.Scalar, bool) {
	whole := func(kind vector.Kind, n int64) (vector.Scalar, bool) {
		return vector.Scalar{Type: vector.Of(kind), Int: n}, true
	}
	switch v := value.(type) {
	case nil:
		return vector.NullOf(vector.Of(vector.Null)), true
	case bool:
		return vector.BooleanOf(v), true
	case string:
		return vector.StringOf(v), true
	case []byte:
		return vector.Scalar{Type: vector.Of(vector.Binary), Null: v == nil, Bytes: bytes.Clone(v)}, true
	case int:
		return whole(vector.Int64, int64(v))
	case int64:
		return whole(vector.Int64, v)
	case int32:
		return whole(vector.Int32, int64(v))
	case uint64:
		return whole(vector.Uint64, int64(v))
	case float64:
		return vector.Scalar{Type: vector.Of(vector.Float64), Float: v}, true
	case float32:
		return vector.Scalar{Type: vector.Of(vector.Float32), Float: float64(v)}, true
	}
	return vector.Scalar{}, false
}

func checkUsed(parameters []*plan.Parameter) error {
	for _, parameter := range parameters {
		if !parameter.Used {
			return fmt.Errorf("a value was given for the parameter %q, but the SQL has no :%s", parameter.Name, parameter.Name)
		}
	}
	return nil
}
