package procedure

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// The two tables of a comparison, and the index of each in a pair.
const (
	older = iota
	newer
)

var sideNames = [2]string{"old", "new"}

// pairedColumn is a column of either table, with its namesake in the other if there is one.
type pairedColumn struct {
	name   string
	fields [2]*vector.Field
	key    bool
	// outputs name its values in compare_rows. A key has one name for both.
	outputs [2]string
}

func (c *pairedColumn) shared() bool { return c.fields[older] != nil && c.fields[newer] != nil }

func (c *pairedColumn) role() string {
	switch {
	case c.key:
		return "key"
	case c.shared():
		return "compared"
	case c.fields[older] != nil:
		return "only_old"
	}
	return "only_new"
}

// pairColumns matches exact names first, and then those that differ only in case.
func pairColumns(before, after []vector.Field) []*pairedColumn {
	columns := make([]*pairedColumn, len(before))
	for i := range before {
		columns[i] = &pairedColumn{name: before[i].Name, fields: [2]*vector.Field{&before[i]}}
	}
	paired := make([]bool, len(after))
	for _, fold := range []func(string) string{func(name string) string { return name }, strings.ToLower} {
		waiting := map[string]*pairedColumn{}
		for _, c := range slices.Backward(columns) {
			if !c.shared() {
				waiting[fold(c.name)] = c
			}
		}
		for i := range after {
			if c := waiting[fold(after[i].Name)]; c != nil && !paired[i] && !c.shared() {
				c.fields[newer], paired[i] = &after[i], true
			}
		}
	}
	for i := range after {
		if !paired[i] {
			columns = append(columns, &pairedColumn{name: after[i].Name, fields: [2]*vector.Field{newer: &after[i]}})
		}
	}
	return columns
}

// comparedAs says what both sides become before they are compared. It is empty if they stay as they are.
func (c *pairedColumn) comparedAs() string {
	a, b := c.fields[older].Type, c.fields[newer].Type
	exact := func(t *vector.Type) bool { return t.IsInteger() || t.Kind == vector.Decimal }
	dated := func(t *vector.Type) bool { return t.Kind == vector.Date || t.Kind == vector.Timestamp }
	switch {
	case a.Equal(b) && a.Orderable():
		return ""
	case a.IsInteger() && b.IsInteger() && a.Kind != vector.Uint64 && b.Kind != vector.Uint64:
		return "bigint"
	case exact(a) && exact(b):
		scale := max(a.Scale, b.Scale)
		return vector.DecimalOf(max(wholeDigits(a), wholeDigits(b))+scale, scale).String()
	// A double cannot hold every integer, so those two are compared as text.
	case a.IsNumeric() && b.IsNumeric() && !a.IsInteger() && !b.IsInteger():
		return "double"
	case dated(a) && dated(b):
		return asUTC
	}
	return asText
}

const asText, asUTC = "text", "time in UTC"

func wholeDigits(t *vector.Type) int {
	if t.Kind == vector.Decimal {
		return t.Precision - t.Scale
	}
	return len("18446744073709551615")
}

// comparable is the SQL for one side's value, of a type that both sides then have and that can be a key.
func (c *pairedColumn) comparable(side int) string {
	value, t := sqltext.QuoteName(c.fields[side].Name), c.fields[side].Type
	cast := func(to string) { value = fmt.Sprintf("CAST(%s AS %s)", value, to) }
	switch as := c.comparedAs(); {
	case as == "":
	case as == asText && (len(t.Fields) > 0 || t.Kind == vector.Variant):
		return "to_json(" + value + ")"
	case as == asText:
		cast("string")
	case as == asUTC:
		// No one unit holds both the year 9999 and nanoseconds, but their text is the same in all.
		if t.Kind == vector.Date {
			cast("timestamp_ntz")
		}
		cast("string")
		return "replace(" + value + ", 'Z', '')"
	default:
		// The float 0.1 is meant to be the double 0.1.
		if t.Kind == vector.Float32 {
			cast("string")
		}
		cast(as)
	}
	return value
}

// nameOutputs keeps each key's name, unless the result needs that itself.
func nameOutputs(columns []*pairedColumn) {
	taken := map[string]bool{changeColumn: true, changedColumn: true, repeatedColumn: true}
	unique := func(name string) string {
		for taken[strings.ToLower(name)] {
			name = "_" + name
		}
		taken[strings.ToLower(name)] = true
		return name
	}
	for _, c := range columns {
		if c.key {
			name := unique(c.name)
			c.outputs = [2]string{name, name}
		}
	}
	for _, c := range columns {
		for side, field := range c.fields {
			if field != nil && !c.key {
				c.outputs[side] = unique(sideNames[side] + "_" + c.name)
			}
		}
	}
}

func (c *comparison) listColumns() *source.Answer {
	answer := &source.Answer{Fields: fieldsOf("column_name string, role string, old_type string, new_type string, compared_as string, old_output string, new_output string")}
	for _, column := range c.columns {
		values := []any{column.name, column.role(), nil, nil, nil, orNull(column.outputs[older]), orNull(column.outputs[newer])}
		for side, field := range column.fields {
			if field != nil {
				values[2+side] = field.Type.String()
			}
		}
		if column.shared() {
			values[4] = orNull(column.comparedAs())
		}
		row := make([]vector.Scalar, len(values))
		for i, value := range values {
			row[i] = scalarOf(value, text)
		}
		answer.Rows = append(answer.Rows, row)
	}
	return answer
}
