package procedure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/sqltext"
)

// The columns that compare_rows adds.
const changeColumn, changedColumn, repeatedColumn = "_change", "_changed_columns", "_duplicate_key"

func compareProcedures() []source.Procedure {
	define := func(name, doc string, list func(*comparison) *source.Answer) source.Procedure {
		plan := func(_ context.Context, call *source.Call) (*source.Answer, error) {
			c, err := newComparison(call)
			if err != nil {
				return nil, err
			}
			return list(c), nil
		}
		return source.Procedure{Name: name, Doc: doc, Plan: plan, RowsOnly: true, Parameters: []source.Parameter{
			{Name: "other", Kind: source.TargetParameter}, {Name: "key", Kind: source.ColumnsParameter},
		}}
	}
	return []source.Procedure{
		define("compare_rows", "Lists the rows that another table adds, removes or changes, by key.", (*comparison).listRows),
		define("compare_summary", "Counts those rows, the changes in each column, and duplicate and NULL keys.", (*comparison).summarize),
		define("compare_columns", "Lists the columns of two tables, and how each is compared.", (*comparison).listColumns),
	}
}

// comparison writes the queries that compare two tables. In them, column i is v<i>, and its comparable value is c<i>.
type comparison struct {
	from    [2]string
	columns []*pairedColumn
	// These are places in columns.
	keys, compared []int
}

func newComparison(call *source.Call) (*comparison, error) {
	other := call.Arguments["other"]
	if other == nil || other.Columns != nil {
		return nil, errors.New("a comparison needs a second table, as in CALL compare_rows('before', 'after', key => 'id')")
	}
	c := &comparison{from: [2]string{call.From, other.From}, columns: pairColumns(call.Snapshot.Schema, other.Schema)}
	if key := call.Arguments["key"]; key != nil {
		for _, name := range key.Columns {
			at := slices.IndexFunc(c.columns, func(column *pairedColumn) bool { return column.name == name })
			if !c.columns[at].shared() {
				return nil, fmt.Errorf("the key column %q is not in %s", name, other.From)
			}
			c.columns[at].key, c.keys = true, append(c.keys, at)
		}
	}
	for i, column := range c.columns {
		if column.shared() && !column.key {
			c.compared = append(c.compared, i)
		}
	}
	if len(c.keys)+len(c.compared) == 0 {
		return nil, fmt.Errorf("%s and %s have no column name in common; a view can rename some", call.From, other.From)
	}
	nameOutputs(c.columns)
	return c, nil
}

// each fills a pattern with each of some places.
func each(places []int, pattern string) []string {
	filled := make([]string, len(places))
	for i, place := range places {
		filled[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(place))
	}
	return filled
}

func commas(lists ...[]string) string { return strings.Join(slices.Concat(lists...), ", ") }

// allOf nests by halves, so that thousands of conditions make a shallow tree.
func allOf(conditions []string) string {
	switch n := len(conditions); n {
	case 0:
		return "true"
	case 1:
		return conditions[0]
	default:
		return "(" + allOf(conditions[:n/2]) + " AND " + allOf(conditions[n/2:]) + ")"
	}
}

func (c *comparison) table(side int) string {
	var items []string
	for i, column := range c.columns {
		if column.fields[side] != nil {
			items = append(items, fmt.Sprintf("%s AS v%d", sqltext.QuoteName(column.fields[side].Name), i))
		}
		if column.shared() {
			items = append(items, fmt.Sprintf("%s AS c%d", column.comparable(side), i))
		}
	}
	return fmt.Sprintf("(SELECT %s FROM %s\n)", commas(items), c.from[side])
}

// pairs selects from each pair of rows o and n, of which either may be missing; its "copy" is then NULL.
// Rows pair by key where that is unique in both tables. Otherwise nothing says which row became which,
// so a row pairs only with an equal one: the first copy with the first, and so on.
func (c *comparison) pairs(items, condition string) string {
	whole := slices.Concat(c.keys, c.compared)
	branch := func(join, copy string, on []string) string {
		var sides [2]string
		for side := range sides {
			sides[side] = fmt.Sprintf("(SELECT t.*, %s AS copy FROM %s t%s)", copy, c.table(side), join)
		}
		return fmt.Sprintf("SELECT %s, %t AS repeated\nFROM %s o\nFULL JOIN %s n ON %s\nWHERE %s", items, strings.Contains(join, "SEMI"), sides[older], sides[newer], allOf(on), condition)
	}
	byValue := func(join string) string {
		return branch(join, "row_number() OVER (PARTITION BY "+commas(each(whole, "t.c#"))+" ORDER BY t.c"+fmt.Sprint(whole[0])+")", append(each(whole, "o.c# <=> n.c#"), "o.copy = n.copy"))
	}
	if c.keys == nil {
		return byValue("")
	}
	keys, repeats := commas(each(c.keys, "c#")), " JOIN _repeated_keys r ON "+allOf(each(c.keys, "t.c# <=> r.c#"))
	return fmt.Sprintf("WITH _repeated_keys AS (SELECT %[1]s FROM (SELECT %[1]s, true AS old FROM %s UNION ALL SELECT %[1]s, false FROM %[3]s)\n"+
		"GROUP BY %[1]s HAVING count_if(old) > 1 OR count_if(NOT old) > 1 %[6]s)\n%[4]s\nUNION ALL\n%[5]s",
		keys, c.table(older), c.table(newer), branch(" ANTI"+repeats, "1", each(c.keys, "o.c# <=> n.c#")), byValue(" SEMI"+repeats), computeOnce)
}

// computeOnce cuts nothing off. The planner computes a WITH table anew for each use, unless it has a limit.
const computeOnce = "LIMIT 1000000000000000000"

const bothRows = "o.copy IS NOT NULL AND n.copy IS NOT NULL"

func (c *comparison) same() string { return allOf(each(c.compared, "o.c# <=> n.c#")) }

func (c *comparison) change() string {
	return "CASE WHEN o.copy IS NULL THEN 'added' WHEN n.copy IS NULL THEN 'removed' WHEN NOT " + c.same() + " THEN 'changed' ELSE 'unchanged' END AS change"
}

func (c *comparison) listRows() *source.Answer {
	marks := []string{"CAST(NULL AS string)"}
	for _, i := range c.compared {
		marks = append(marks, fmt.Sprintf("CASE WHEN NOT o.c%d <=> n.c%[1]d THEN %s END", i, sqltext.QuoteText(c.columns[i].name)))
	}
	items := []string{c.change(), "CASE WHEN " + bothRows + " THEN array_compact(array(" + commas(marks) + ")) END AS changed"}
	outputs := []string{"change AS " + changeColumn, "changed AS " + changedColumn, "repeated AS " + repeatedColumn}
	var order []string
	add := func(value, name string) {
		outputs = append(outputs, fmt.Sprintf("x%d AS %s", len(items), sqltext.QuoteName(name)))
		items = append(items, fmt.Sprintf("%s AS x%d", value, len(items)))
	}
	for _, i := range c.keys {
		add(fmt.Sprintf("coalesce(n.c%d, o.c%[1]d)", i), c.columns[i].outputs[newer])
		order = append(order, fmt.Sprint(len(outputs)))
	}
	for i, column := range c.columns {
		for side, field := range column.fields {
			if field != nil && !column.key {
				add(fmt.Sprintf("%c.v%d", sideNames[side][0], i), column.outputs[side])
			}
		}
	}
	pairs := c.pairs(commas(items), "NOT ("+bothRows+" AND "+c.same()+")")
	return &source.Answer{Query: fmt.Sprintf("SELECT %s FROM (%s) ORDER BY %s", commas(outputs), pairs, commas(order, []string{"1 DESC"})), Notices: c.notices()}
}

func (c *comparison) summarize() *source.Answer {
	items := commas([]string{c.change(), "NOT " + allOf(each(c.keys, "coalesce(n.c#, o.c#) IS NOT NULL")) + " AS null_key"}, each(c.compared, "NOT o.c# <=> n.c# AS d#"))
	var counts, byColumn []string
	for _, change := range []string{"added", "removed", "changed", "unchanged"} {
		counts = append(counts, fmt.Sprintf("count_if(change = '%s') AS %[1]s", change))
	}
	for _, measure := range [][2]string{{"rows", "true"}, {"duplicate_key_rows", "repeated"}, {"null_key_rows", "null_key"}} {
		for side, absent := range [2]string{"added", "removed"} {
			counts = append(counts, fmt.Sprintf("count_if(change <> '%s' AND %s) AS %s_%s", absent, measure[1], sideNames[side], measure[0]))
		}
	}
	for _, i := range c.compared {
		byColumn = append(byColumn, fmt.Sprintf("%s, count_if(change = 'changed' AND d%d)", sqltext.QuoteText(c.columns[i].name), i))
	}
	changed := "CAST(map() AS map<string,bigint>)"
	if byColumn != nil {
		changed = "map_filter(map(" + commas(byColumn) + "), (name, changes) -> changes > 0)"
	}
	return &source.Answer{Query: fmt.Sprintf("SELECT %s, %s AS changed_by_column FROM (%s)", commas(counts), changed, c.pairs(items, "true")), Notices: c.notices()}
}

func (c *comparison) notices() (notices []string) {
	var alone, converted int
	for _, column := range c.columns {
		if !column.shared() {
			alone++
		} else if !column.fields[older].Type.Equal(column.fields[newer].Type) {
			converted++
		}
	}
	if c.keys == nil {
		notices = append(notices, "Without a key, rows are matched by all their values, so a changed row is one removed and one added.")
	}
	if alone+converted > 0 {
		notices = append(notices, fmt.Sprintf("Columns that only one table has, and that are not compared: %d. Columns whose types differ: %d. compare_columns lists them.", alone, converted))
	}
	return notices
}
