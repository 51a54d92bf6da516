package delta

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// longestPredicate keeps a question within a URL.
const longestPredicate = 4000

var (
	hintTypes = map[vector.Kind]string{
		vector.Boolean: "bool", vector.Int8: "int", vector.Int16: "int", vector.Int32: "int", vector.Int64: "long",
		vector.String: "string", vector.Date: "date",
	}
	hintOperators = map[string]string{
		"=": "equal", "in": "equal", "<": "lessThan", "<=": "lessThanOrEqual", ">": "greaterThan", ">=": "greaterThanOrEqual",
	}
)

// predicateOf returns Delta Sharing's JSON for the part of a filter that no provider can take
// differently, or "". A file that a provider wrongly leaves out would be a wrong answer. So there are
// only partition columns under their own names, and no NULL tests, floats, timestamps or order of strings.
func (m *metadata) predicateOf(hint source.Hint) string {
	if m.isMapped() {
		return ""
	}
	if predicate := m.junction("and", hint.Filter, hint.Columns); len(predicate) <= longestPredicate {
		return predicate
	}
	return ""
}

func node(op string, children ...string) string {
	if len(children) < 2 {
		return strings.Join(children, "")
	}
	return `{"op":"` + op + `","children":[` + strings.Join(children, ",") + `]}`
}

func leaf(op, key string, value []byte, valueType string) string {
	return `{"op":"` + op + `","` + key + `":` + string(text.AppendJSONString(nil, value)) + `,"valueType":"` + valueType + `"}`
}

func (m *metadata) junction(op string, parts []*expr.Expr, columns []source.Path) string {
	var children []string
	for _, part := range parts {
		if child := m.condition(part, columns); child != "" {
			children = append(children, child)
		} else if op == "or" {
			return ""
		}
	}
	return node(op, children...)
}

func (m *metadata) condition(e *expr.Expr, columns []source.Path) string {
	if e.Op == expr.OpCall && (e.Name == "and" || e.Name == "or") {
		return m.junction(e.Name, e.Args, columns)
	}
	op := hintOperators[e.Name]
	if e.Op != expr.OpCall || op == "" || e.Args[0].Op != expr.OpColumn {
		return ""
	}
	path, kind := columns[e.Args[0].Column], e.Args[0].Type.Kind
	if len(path) != 1 || !slices.Contains(m.partitionNames, path[0]) || hintTypes[kind] == "" || op != "equal" && (kind == vector.String || kind == vector.Boolean) {
		return ""
	}
	var tests []string
	for _, operand := range e.Args[1:] {
		if operand.Op != expr.OpLiteral || operand.Value.Null || operand.Type.Kind != kind {
			return ""
		}
		value, err := text.AppendText(nil, vector.NewConstant(operand.Value, 1), 0)
		// Text escapes what is not UTF-8, and calendars differ on early and far dates.
		if err != nil || kind == vector.String && string(value) != string(operand.Value.Bytes) ||
			kind == vector.Date && (operand.Value.Int < firstGregorianDay || len(value) != len("2026-01-31")) {
			return ""
		}
		tests = append(tests, node(op, leaf("column", "name", []byte(path[0]), hintTypes[kind]), leaf("literal", "value", value, hintTypes[kind])))
	}
	return node("or", tests...)
}
