package expr

import (
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

var variantType = vector.Of(vector.Variant)

func variantFunctions() []function {
	v, s := variantType, stringType
	parse := define("parse_json(json)", "The variant that JSON spells.", typed(v, s), bindParseJSON).failing()
	get := func(name, doc string, try bool) function {
		return define(name+"(variant, path[, type])", doc, checking(1, compileVariantPath, resolveVariantGet(try)), bindVariantGet).failing()
	}
	return []function{
		parse, triedAs(parse),
		get("variant_get", "The part at a path such as `'$.a[0]'`, cast to a type such as `'int'`; NULL if absent. Also written `variant:a[0]::int`.", false),
		get("try_variant_get", "`variant_get`, but NULL for what cannot be cast.", true),
		define("is_variant_null(variant)", "Whether it is JSON's `null`; false for NULL.", onVariant(booleanType), stateless(eachAnyScalar(isVariantNull))).failing(),
		define("to_variant_object(x)", "An array, a struct or a map with strings for keys, as a variant.", resolveToVariant, nil),
		define("schema_of_variant(variant)", "The type of its value.", onVariant(s), stateless(eachTextOrError(schemaOfVariant))).failing(),
		{name: "variant_cast", bind: stateless(eachScalar(variantCaster{}.row)), fails: always},
		{name: "try_variant_cast", bind: stateless(eachScalar(variantCaster{try: true}.row)), fails: always},
	}
}

func onVariant(result *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if args[0].Type.Kind == vector.String {
			return nil, fmt.Errorf("%s is a string and not a variant; parse_json makes one of it", args[0].sql(maxShown))
		}
		return typed(result, variantType, stringType)(name, args)
	}
}

func isVariantNull(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
	if args[0].Null {
		return vector.BooleanOf(false), nil
	}
	v, err := variant.Read(args[0].Bytes)
	return vector.BooleanOf(err == nil && v.IsNull()), err
}

func compileVariantPath(path string) ([]pathStep, error) {
	steps, err := compilePath(path)
	if slices.ContainsFunc(steps, pathStep.isEvery) {
		return nil, errors.New("a variant's path cannot hold [*]; cast the array to array<variant> instead")
	}
	return steps, err
}

// resolveVariantGet takes the type from a NULL, which the planner makes of its text.
func resolveVariantGet(try bool) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		part, err := onVariant(variantType)(name, args[:2])
		switch {
		case err != nil || len(args) == 2:
			return part, err
		case !args[2].isNull():
			return nil, fmt.Errorf("the type of %s must be a constant string, such as 'int'", name)
		}
		return Cast(part, args[2].Type, try)
	}
}

func bindVariantGet(*Expr) evaluator {
	paths := lastCompiled[[]pathStep]{compile: compileVariantPath}
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		steps, err := paths.of(c.bytes(1, row))
		if err != nil {
			return dst, err
		}
		v, err := variant.Read(c.bytes(0, row))
		found := true
		for i := 0; i < len(steps) && found && err == nil; i++ {
			if steps[i].key != nil {
				v, found, err = v.Field(steps[i].key)
			} else {
				v, found, err = v.Element(steps[i].index)
			}
		}
		if err == nil && !found {
			c.setNull(row)
			return dst, nil
		}
		return v.AppendTo(dst), err
	})
}

func bindParseJSON(*Expr) evaluator {
	parser := jsonParser{strict: true}
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		v, err := parser.parse(c.bytes(0, row))
		if err != nil {
			return dst, err
		}
		return variantOfJSON(dst, v)
	})
}

func variantOfJSON(dst []byte, v jsonValue) ([]byte, error) {
	b := variant.NewBuilder()
	var add func(v jsonValue) error
	add = func(v jsonValue) error {
		if v.kind < jsonArray {
			return b.Primitive(v.primitive())
		}
		return b.Container(v.kind == jsonObject, len(v.items), func(i int) ([]byte, error) { return v.items[i].key, add(v.items[i]) })
	}
	err := add(v)
	return b.AppendTo(dst), err
}

// primitive keeps a number exact if it has no exponent and at most 38 digits.
func (v jsonValue) primitive() vector.Scalar {
	switch v.kind {
	case jsonNull:
		return vector.NullOf(voidType)
	case jsonBoolean:
		return vector.BooleanOf(v.text[0] == 't')
	case jsonString:
		return vector.Scalar{Type: stringType, Bytes: v.text}
	}
	if !slices.ContainsFunc(v.text, isLetter) {
		n, scale, ok := parseNumber(v.text)
		if s, err := n.as(bigintType); ok && err == nil && scale == 0 {
			return s
		}
		if s, ok := snugDecimal(n, scale); ok && len(v.text) < maxExponent {
			return s
		}
	}
	f, _ := parseFloat(v.text, 64)
	return vector.Scalar{Type: doubleType, Float: f}
}

func snugDecimal(v number, scale int) (vector.Scalar, bool) {
	t := vector.DecimalOf(max(digitCount(v), scale), scale)
	s, _ := v.as(t)
	return s, t.Precision <= maxDigits
}

func resolveToVariant(name string, args []*Expr) (*Expr, error) {
	if len(args[0].Type.Fields) == 0 {
		return nil, mismatch(name, args...)
	}
	return Cast(args[0], variantType, false)
}
