package procedure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/sqltext"
)

// notNullsAtOnce bounds the scans of a wide table. Delta keeps statistics of as many columns, so the first scan often reads nothing.
const notNullsAtOnce = 32

// validation has several queries, so that each reads only its own columns and is pruned by its own condition.
type validation struct {
	*source.Call
	queries, names []string
	notNulls       []rowRule
}

// A constraint goes by its name or, lacking one, by its definition.
type constraint struct{ kind, name string }

// rowRule is a constraint that a row breaks by itself. Breach and problem are SQL.
type rowRule struct {
	constraint
	breach, problem string
	columns         []string
}

func validateConstraints(_ context.Context, call *source.Call) (*source.Answer, error) {
	v := &validation{Call: call}
	if own := call.Arguments["table_constraints"]; call.Snapshot.Detail != nil && (own == nil || own.Value.Int != 0) {
		if err := v.addStated(call.Snapshot.Detail); err != nil {
			return nil, err
		}
	}
	if err := v.addGiven(); err != nil {
		return nil, err
	}
	for rules := range slices.Chunk(v.notNulls, notNullsAtOnce) {
		v.addRules(rules...)
	}
	notice := "Checked: " + strings.Join(v.names, "; ") + "."
	if v.queries == nil {
		notice = "Nothing was checked: no constraint was given, and none is taken from " + call.Name + ". Try primary_key => 'column'."
		v.addRules(rowRule{breach: "false", problem: "''"})
	}
	return &source.Answer{Query: strings.Join(v.queries, "\nUNION ALL\n"), Notices: []string{notice}}, nil
}

func (v *validation) addStated(detail *source.Detail) error {
	for i, column := range detail.Columns {
		if column.NotNull {
			v.addNotNull(source.Path{v.Snapshot.Schema[i].Name})
		}
	}
	for _, path := range detail.NotNullMembers {
		v.addNotNull(path)
	}
	for _, check := range slices.Concat(detail.Constraints, detail.Invariants) {
		if err := v.addCheck(check.Name, check.Value); err != nil {
			return err
		}
	}
	return nil
}

func (v *validation) addGiven() error {
	if given := v.Arguments["not_null"]; given != nil {
		for _, column := range given.Columns {
			v.addNotNull(source.Path{column})
		}
	}
	if given := v.Arguments["check"]; given != nil {
		if err := v.addCheck("", string(given.Value.Bytes)); err != nil {
			return err
		}
	}
	if given := v.Arguments["primary_key"]; given != nil {
		c := keyConstraint("PRIMARY KEY", given.Columns)
		v.addRules(rowRule{c, spell(given.Columns, "%[2]s IS NULL", " OR "), "'the key has a NULL'", given.Columns})
		v.addDuplicates(c, given.Columns)
	}
	if given := v.Arguments["unique"]; given != nil {
		v.addDuplicates(keyConstraint("UNIQUE", given.Columns), given.Columns)
	}
	key, parent := v.Arguments["foreign_key"], v.Arguments["references"]
	switch {
	case key == nil && parent == nil:
	case key == nil || parent == nil:
		return errors.New("foreign_key and references go together, as in foreign_key => 'customer_id', references => 'customers(id)'")
	case parent.Columns != nil && len(parent.Columns) != len(key.Columns):
		return fmt.Errorf("foreign_key and references list different numbers of columns: %d and %d", len(key.Columns), len(parent.Columns))
	default:
		v.addOrphans(key.Columns, parent)
	}
	return nil
}

func keyConstraint(kind string, key []string) constraint {
	return constraint{kind, kind + " (" + strings.Join(key, ", ") + ")"}
}

// spell fills a format with each column's place, its quoted name, and its name as a string.
func spell(columns []string, format, separator string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf(format, i, sqltext.QuoteName(column), sqltext.QuoteText(column))
	}
	return strings.Join(parts, separator)
}

// describe notes that a constraint is checked, and returns a struct that tells of a breach. Value is a format for spell.
func (v *validation) describe(c constraint, problem string, columns []string, value string) string {
	if !slices.Contains(v.names, c.name) {
		v.names = append(v.names, c.name)
	}
	values := "'{}'"
	if len(columns) > 0 {
		values = "to_json(named_struct(" + spell(columns, "%[3]s, "+value, ", ") + "))"
	}
	return fmt.Sprintf("named_struct('name', %s, 'kind', %s, 'problem', %s, 'cells', %s)", sqltext.QuoteText(c.name), sqltext.QuoteText(c.kind), problem, values)
}

// add takes a query of a file, a row's index, and what describe returns.
func (v *validation) add(breaches, filter string) {
	v.queries = append(v.queries, "SELECT b.name AS `constraint`, b.kind, b.problem, file_path, row_index, b.cells AS row_values FROM ("+
		breaches+") AS found(file_path, row_index, b)"+filter)
}

// scan selects the file, the index and some more of the rows that meet a condition.
func (v *validation) scan(items, condition string) string {
	return fmt.Sprintf("SELECT %[1]s.file_path, %[1]s.row_index, %s FROM %s WHERE %s", sqltext.QuoteName(v.Metadata), items, v.From, condition)
}

func (v *validation) addRules(rules ...rowRule) {
	var breaches, descriptions []string
	for _, r := range rules {
		breaches = append(breaches, "("+r.breach+")")
		descriptions = append(descriptions, "CASE WHEN "+r.breach+" THEN "+v.describe(r.constraint, r.problem, r.columns, "%[2]s")+" END")
	}
	v.add(v.scan("explode(array("+strings.Join(descriptions, ", ")+"))", strings.Join(breaches, " OR ")), " WHERE b IS NOT NULL")
}

// addNotNull passes over a member of a struct that is itself NULL.
func (v *validation) addNotNull(path source.Path) {
	condition := spell(path, "%[2]s", ".") + " IS NULL"
	if len(path) > 1 {
		condition += " AND " + spell(path[:len(path)-1], "%[2]s", ".") + " IS NOT NULL"
	}
	if !slices.ContainsFunc(v.notNulls, func(r rowRule) bool { return r.breach == condition }) {
		v.notNulls = append(v.notNulls, rowRule{constraint{"NOT NULL", strings.Join(path, ".") + " NOT NULL"}, condition, "'the value is NULL'", path[:1]})
	}
}

// addCheck takes a NULL outcome for a breach, as Delta does and standard SQL does not.
func (v *validation) addCheck(name, text string) error {
	definition := "CHECK (" + text + ")"
	condition, columns, err := v.Condition("the constraint "+cmp.Or(name, definition), text)
	if err != nil {
		return err
	}
	if name != "" {
		definition = name + " " + definition
	}
	problem := "CASE WHEN " + condition + " IS NULL THEN 'the condition is NULL' ELSE 'the condition is false' END"
	v.addRules(rowRule{constraint{"CHECK", definition}, "NOT " + condition + " OR " + condition + " IS NULL", problem, columns})
	return nil
}

// addJoin joins the rows whose key has no NULL to a query of a number and a key. Both get names
// of their own, so that none in the table can clash.
func (v *validation) addJoin(c constraint, problem string, key []string, join, other string) {
	names := spell(key, "k%[1]d", ", ")
	v.add(fmt.Sprintf("SELECT t.file_path, t.row_index, %s FROM (%s) AS t(file_path, row_index, %s) %s (%s) AS other(n, %[3]s) ON %[6]s",
		v.describe(c, problem, key, "t.k%[1]d"), v.scan(spell(key, "%[2]s", ", "), allKnown(key)), names, join, other, spell(key, "t.k%[1]d = other.k%[1]d", " AND ")), "")
}

func allKnown(key []string) string { return spell(key, "%[2]s IS NOT NULL", " AND ") }

// addDuplicates lists every row of a repeated key, since none has a better right to it. A key with a NULL equals no other.
func (v *validation) addDuplicates(c constraint, key []string) {
	repeated := fmt.Sprintf("SELECT count(*), %[1]s FROM %s WHERE %s GROUP BY %[1]s HAVING count(*) > 1", spell(key, "%[2]s", ", "), v.From, allKnown(key))
	v.addJoin(c, "CAST(other.n AS string) || ' rows have this key'", key, "JOIN", repeated)
}

// addOrphans passes over a key with a NULL, as SQL's MATCH SIMPLE does.
func (v *validation) addOrphans(key []string, parent *source.Argument) {
	wanted := parent.Columns
	if wanted == nil {
		wanted = key
	}
	c := keyConstraint("FOREIGN KEY", key)
	c.name += " REFERENCES " + string(parent.Value.Bytes)
	v.addJoin(c, "'no referenced row has this key'", key, "LEFT ANTI JOIN", "SELECT 0, "+spell(wanted, "%[2]s", ", ")+" FROM "+parent.From)
}
