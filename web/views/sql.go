package views

import (
	"fmt"
	"strconv"
	"strings"

	"lakeglass/internal/sqltext"
)

func digits(n int64) string { return strconv.FormatInt(n, 10) }

func numberList(numbers []int64) string { return strings.Join(each(numbers, digits), ", ") }

// where joins the conditions that are not empty. None may have a bare OR.
func where(conditions ...string) string {
	clause, joint := "", " WHERE "
	for _, condition := range conditions {
		if condition != "" {
			clause, joint = clause+joint+condition, " AND "
		}
	}
	return clause
}

func (r *request) asOf(version int64) string {
	return fmt.Sprintf("%s VERSION AS OF %d", sqltext.QuoteName(r.table), version)
}

// baseType is "decimal" for "decimal(15,2)" and "array" for "array<int>".
func (c Column) baseType() string {
	if end := strings.IndexAny(c.Type, "(<"); end >= 0 {
		return c.Type[:end]
	}
	return c.Type
}

func (c Column) isInteger() bool { return strings.HasSuffix(c.baseType(), "int") }

func (c Column) isNumber() bool {
	base := c.baseType()
	return c.isInteger() || base == "decimal" || base == "float" || base == "double"
}

func (c Column) isNested() bool {
	base := c.baseType()
	return base == "array" || base == "map" || base == "struct" || base == "variant"
}

// equals is the condition that the column reads as the cell does. Where it can, it leaves
// the column bare, so that statistics skip files: a string literal takes the column's type.
func (c Column) equals(cell Cell) string {
	name, text := sqltext.QuoteName(c.Name), sqltext.QuoteText(cell.Text)
	switch base := c.baseType(); {
	case cell.Null:
		return name + " IS NULL"
	case c.isNested():
		return "to_json(" + name + ") = " + text
	case base == "binary":
		return "lower(hex(" + name + ")) = " + text
	case base == "geometry" || base == "geography":
		return "CAST(" + name + " AS string) = " + text
	case strings.Contains(cell.Text, `\x`):
		// This may spell a byte that is not UTF-8, which JSON spells the same way.
		return "to_json(" + name + ") = to_json(" + text + ")"
	default:
		return name + " = " + text
	}
}
