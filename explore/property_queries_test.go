package explore_test

import (
	"fmt"
	"slices"
	"strings"
)

// queryMaker writes queries over a randomTable. None of them can fail.
type queryMaker struct {
	dice
	columns []domain
}

func newQueryMaker(d dice, table randomTable) queryMaker {
	counted := func(k int) (any, string) { return spelled(k) }
	id := domain{name: "id", size: table.rows, number: true, summable: true, value: counted}
	return queryMaker{d, slices.Concat(domains, []domain{
		id, id,
		{name: "p", size: len(table.files), number: true, summable: true, value: counted},
		{name: "q", size: 3, value: func(k int) (any, string) { return quotedString("abc"[k : k+1]) }},
	})}
}

func (m queryMaker) column() domain { return anyOf(m.dice, m.columns...) }

func (m queryMaker) columnWhere(fits func(domain) bool) domain {
	for {
		if c := m.column(); fits(c) {
			return c
		}
	}
}

func (m queryMaker) numberColumn() domain {
	return m.columnWhere(func(c domain) bool { return c.number })
}

// literal is mostly one of the column's values, and sometimes a number of another type.
func (m queryMaker) literal(c domain) string {
	switch {
	case m.oneIn(40):
		return "NULL"
	case c.number && m.oneIn(6):
		c = m.numberColumn()
	}
	_, text := c.value(anyOf(m.dice, 0, c.size-1, m.IntN(c.size), m.IntN(c.size), m.IntN(c.size), m.IntN(c.size)))
	return text
}

// several joins from one to most parts.
func (m queryMaker) several(most int, separator string, part func() string) string {
	parts := make([]string, 1+m.IntN(most))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (m queryMaker) predicate() string {
	c := m.column()
	op, not := anyOf(m.dice, "=", "<>", "<", "<=", ">", ">=", "<=>"), anyOf(m.dice, "", "", "NOT ")
	switch m.IntN(12) {
	case 0:
		return anyOf(m.dice, c.name, c.name, "s") + " IS " + not + "NULL"
	case 1, 2:
		return fmt.Sprintf("%s %sIN (%s)", c.name, not, m.several(anyOf(m.dice, 3, 30), ", ", func() string { return m.literal(c) }))
	case 3:
		return fmt.Sprintf("%s %sBETWEEN %s AND %s", c.name, not, m.literal(c), m.literal(c))
	case 4:
		return fmt.Sprintf("%s %sLIKE '%s'", anyOf(m.dice, "word", "long", "s.w"), not, anyOf(m.dice, "a%", "1é%", "%x", "_", "%b%", "ab"))
	case 5:
		return m.numberColumn().name + " " + op + " " + m.numberColumn().name
	case 6:
		return fmt.Sprintf("%s %s %d", m.computed(), op, m.IntN(12))
	case 7:
		return m.literal(c) + " " + op + " " + c.name
	}
	return c.name + " " + op + " " + m.literal(c)
}

func (m queryMaker) condition(depth int) string {
	if depth == 0 || m.oneIn(2) {
		return m.predicate()
	}
	parts := m.several(3, anyOf(m.dice, " AND ", " OR "), func() string { return m.condition(depth - 1) })
	return anyOf(m.dice, "(", "(", "NOT (") + parts + ")"
}

func (m queryMaker) where() string {
	if m.oneIn(4) {
		return ""
	}
	return " WHERE " + m.several(2, " AND ", func() string { return m.condition(2) })
}

// computed is a number that is safe to sum.
func (m queryMaker) computed() string {
	return anyOf(m.dice, "id % 7", "wide + small", "dec * small", "dec * (1 - dec)", "length(word)", "month(day)", "hour(at)", "size(xs)",
		"coalesce(small, s.n)", "CAST(dec AS int)", "CAST(wide AS double)", "-dbl", "p + small", "CASE WHEN small <> 0 THEN id div small END")
}

func (m queryMaker) value() string {
	switch m.IntN(12) {
	case 0:
		return m.computed()
	case 1:
		return anyOf(m.dice, "s", "xs", "upper(word)", "substring(long, 1, 1) || q", "CAST(at AS date)", "("+m.predicate()+")")
	}
	return m.column().name
}

func (m queryMaker) aggregate() string {
	summable := m.columnWhere(func(c domain) bool { return c.summable }).name
	distinct := anyOf(m.dice, "", "", "", "", "DISTINCT ")
	call := anyOf(m.dice, "count(*)", "count("+distinct+m.value()+")", "min("+m.value()+")", "max("+m.value()+")",
		"sum("+distinct+anyOf(m.dice, summable, summable, m.computed())+")", "avg("+distinct+m.numberColumn().name+")")
	if m.oneIn(10) {
		call += " FILTER (WHERE " + m.predicate() + ")"
	}
	return call
}

func (m queryMaker) direction() string {
	return anyOf(m.dice, "", " DESC", " NULLS LAST", " DESC NULLS FIRST")
}

func (m queryMaker) orderBy() string {
	return " ORDER BY " + m.several(3, ", ", func() string { return m.value() + m.direction() })
}

func (m queryMaker) limit() string {
	limit := anyOf(m.dice, "", fmt.Sprint(" LIMIT ", 1+m.IntN(20)), fmt.Sprint(" LIMIT ", m.IntN(1000)))
	return limit + anyOf(m.dice, "", "", fmt.Sprint(" OFFSET ", m.IntN(anyOf(m.dice, 5, 600))))
}

// query also says whether the rows' order is defined.
func (m queryMaker) query() (statement string, ordered bool) {
	from := " FROM t"
	if m.oneIn(8) {
		from = " FROM (SELECT * FROM t" + m.where() + anyOf(m.dice, "", m.orderBy()) + m.limit() + ")"
	}
	from += m.where()
	switch m.IntN(10) {
	case 0, 1:
		return "SELECT id, " + m.several(3, ", ", m.value) + from + m.limit(), true
	case 2, 3, 4:
		return "SELECT id, " + m.several(2, ", ", m.value) + from + m.orderBy() + m.limit(), true
	case 5: // what footers may answer
		c := m.column().name
		calls := m.several(2, ", ", func() string { return anyOf(m.dice, "count(*)", "count("+c+")", "min("+c+")", "max("+c+")") })
		return "SELECT " + anyOf(m.dice, "", "", "p, ", "q, ") + calls + anyOf(m.dice, from, " FROM t") + " GROUP BY ALL", false
	case 6:
		return "SELECT " + m.several(4, ", ", m.aggregate) + from, true
	case 7:
		statement = "SELECT DISTINCT " + m.several(3, ", ", m.value) + from
	default:
		statement = "SELECT " + m.several(2, ", ", m.aggregate) + ", " + m.several(2, ", ", m.value) + from + " GROUP BY ALL" +
			anyOf(m.dice, "", "", " HAVING count(*) > 1")
	}
	if m.oneIn(2) {
		return statement, false
	}
	return statement + " ORDER BY 1" + m.direction() + m.limit(), true
}
