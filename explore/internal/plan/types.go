package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var typeSynonyms = map[string]vector.Kind{
	"byte": vector.Int8, "short": vector.Int16, "integer": vector.Int32, "long": vector.Int64, "real": vector.Float32,
}

// plainType returns the type without parameters that has a name, or nil.
func plainType(name string) *vector.Type {
	if kind, ok := typeSynonyms[name]; ok {
		return vector.Of(kind)
	}
	if i := slices.IndexFunc(plainTypes, func(t *vector.Type) bool { return t.String() == name }); i >= 0 {
		return plainTypes[i]
	}
	return nil
}

var plainTypes = func() (types []*vector.Type) {
	for kind := range vector.List {
		if kind != vector.Decimal && kind != vector.Timestamp {
			types = append(types, vector.Of(kind))
		}
	}
	return types
}()

func (p *planner) explicitCast(n *sql.Cast, e *expr.Expr) *expr.Expr {
	to := p.typeOf(n.Type)
	if edition.Full && to.Kind == vector.String && e.Type.Kind == vector.Timestamp {
		note(&p.distant.stamps, n, e.Type)
	}
	// Nanoseconds in 64 bits are faster but end in 2262, so they serve only where the value is known to fit.
	if to.Kind == vector.Timestamp && to.Unit == vector.WideNanos {
		narrow, err := expr.Cast(e, vector.TimestampOf(vector.Nanos, to.UTC), false)
		if err == nil && !expr.CanFail(narrow) {
			return narrow
		}
	}
	e, err := expr.Cast(e, to, n.Try)
	p.check(n, err)
	return e
}

func (p *planner) typeOf(t *sql.Type) *vector.Type {
	fields := make([]vector.Field, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = vector.Field{Name: field.Name, Type: p.typeOf(field.Type)}
	}
	require := func(ok bool, form string) {
		if !ok {
			p.fail(t, "%s is not a type; write %s", p.written(t), form)
		}
	}
	switch t.Name {
	case "decimal", "dec", "numeric":
		given := []int{10, 0}
		copy(given, t.Parameters)
		require(len(t.Parameters) <= 2 && given[0] >= 1 && given[0] <= maxPrecision && given[1] <= given[0],
			"decimal(precision, scale), with up to 76 digits and no larger a scale")
		return vector.DecimalOf(given[0], given[1])
	case "timestamp", "timestamp_ltz", "timestamp_ntz":
		given := []int{6}
		copy(given, t.Parameters)
		i := slices.Index([]int{3, 6, 9}, given[0])
		require(len(t.Parameters) <= 1 && i >= 0, t.Name+" with 3, 6 or 9 digits")
		return vector.TimestampOf([]vector.Unit{vector.Millis, vector.Micros, vector.WideNanos}[i], t.Name != "timestamp_ntz")
	case "varchar", "char":
		return vector.Of(vector.String) // Spark's casts ignore the length too
	case "array":
		require(len(fields) == 1, "array<element>")
		return vector.ListOf(fields[0].Type)
	case "map":
		require(len(fields) == 2, "map<key, value>")
		return vector.MapOf(fields[0].Type, fields[1].Type)
	case "struct":
		require(len(fields) > 0, "struct<name: type, ...>")
		return vector.StructOf(fields...)
	}
	plain := plainType(t.Name)
	if plain == nil {
		p.fail(t, "no type %q%s", t.Name, typeHint(t.Name))
	}
	require(t.Parameters == nil, t.Name)
	return plain
}

func typeHint(name string) string {
	if spark, ok := map[string]string{"text": "string", "bool": "boolean", "datetime": "timestamp", "blob": "binary"}[name]; ok {
		return sql.DidYouMean(spark, []string{spark})
	}
	known := strings.Fields("decimal timestamp timestamp_ntz integer varchar array map struct")
	for _, t := range plainTypes {
		known = append(known, t.String())
	}
	return sql.DidYouMean(name, known)
}
