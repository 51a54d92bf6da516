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

// validation has one query for each constraint, so that each reads only its own columns and is pruned by its own condition.
type validation struct {
	*source.Call
	queries, names []string
}

// A constraint goes by its name or, lacking one, by its definition.
type constraint struct{ kind, name string }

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
	notice := "Checked: " + strings.Join(v.names, "; ") + "."
	if v.queries == nil {
		notice = "Nothing was checked: no constraint was given, and none is taken from " + call.Name + ". Try primary_key => 'column'."
		v.addRows(constraint{}, "''", "false", nil)
	}
	return &source.Answer{Query: unionAll(v.queries), Notices: []string{notice}}, nil
}

// unionAll keeps the tree shallow, since a wide table may have thousands of NOT NULL columns.
func unionAll(queries []string) string {
	if len(queries) == 1 {
		return queries[0]
	}
	half := len(queries) / 2
	return "(" + unionAll(queries[:half]) + ") UNION ALL (" + unionAll(queries[half:]) + ")"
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
		v.addRows(c, "'the key has a NULL'", spell(given.Columns, "%[2]s IS NULL", " OR "), given.Columns)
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

// spell fills a format with each column's place and quoted name.
func spell(columns []string, format, separator string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf(format, i, sqltext.QuoteName(column))
	}
	return strings.Join(parts, separator)
}

// add takes SQL for the problem and for the rows, which have the columns that rows gives.
func (v *validation) add(c constraint, problem string, columns []string, from string) {
	values := "'{}'"
	if len(columns) > 0 {
		members := make([]string, len(columns))
		for i, column := range columns {
			members[i] = fmt.Sprintf("%s, t.k%d", sqltext.QuoteText(column), i)
		}
		values = "to_json(named_struct(" + strings.Join(members, ", ") + "))"
	}
	query := fmt.Sprintf("SELECT %s AS `constraint`, %s AS kind, %s AS problem, t.file_path, t.row_index, %s AS row_values FROM %s",
		sqltext.QuoteText(c.name), sqltext.QuoteText(c.kind), problem, values, from)
	if !slices.Contains(v.queries, query) {
		v.queries = append(v.queries, query)
	}
	if !slices.Contains(v.names, c.name) {
		v.names = append(v.names, c.name)
	}
}

// rows is a subquery t of the rows that meet a condition. Its names are its own, so no name in the table can clash with them.
func (v *validation) rows(condition, problem string, columns []string) string {
	return fmt.Sprintf("(SELECT %[1]s.file_path, %[1]s.row_index, %s%s FROM %s WHERE %s) AS t(file_path, row_index, problem%s)",
		sqltext.QuoteName(v.Metadata), problem, spell(columns, ", %[2]s", ""), v.From, condition, spell(columns, ", k%[1]d", ""))
}

func (v *validation) addRows(c constraint, problem, condition string, columns []string) {
	v.add(c, "t.problem", columns, v.rows(condition, problem, columns))
}

// addNotNull passes over a member of a struct that is itself NULL.
func (v *validation) addNotNull(path source.Path) {
	condition := spell(path, "%[2]s", ".") + " IS NULL"
	if len(path) > 1 {
		condition += " AND " + spell(path[:len(path)-1], "%[2]s", ".") + " IS NOT NULL"
	}
	v.addRows(constraint{"NOT NULL", strings.Join(path, ".") + " NOT NULL"}, "'the value is NULL'", condition, path[:1])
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
	v.addRows(constraint{"CHECK", definition}, problem, "NOT "+condition+" OR "+condition+" IS NULL", columns)
	return nil
}

const (
	allKnown  = "%[2]s IS NOT NULL"
	keysEqual = "t.k%[1]d = other.k%[1]d"
)

// addDuplicates lists every row of a repeated key, since none has a better right to it. A key with a NULL equals no other.
func (v *validation) addDuplicates(c constraint, key []string) {
	known, columns := spell(key, allKnown, " AND "), spell(key, "%[2]s", ", ")
	repeated := fmt.Sprintf("(SELECT count(*), %[1]s FROM %s WHERE %s GROUP BY %[1]s HAVING count(*) > 1) AS other(n%[4]s)",
		columns, v.From, known, spell(key, ", k%[1]d", ""))
	v.add(c, "CAST(other.n AS string) || ' rows have this key'", key, v.rows(known, "''", key)+" JOIN "+repeated+" ON "+spell(key, keysEqual, " AND "))
}

// addOrphans passes over a key with a NULL, as SQL's MATCH SIMPLE does.
func (v *validation) addOrphans(key []string, parent *source.Argument) {
	wanted := parent.Columns
	if wanted == nil {
		wanted = key
	}
	c := keyConstraint("FOREIGN KEY", key)
	c.name += " REFERENCES " + string(parent.Value.Bytes)
	keys := fmt.Sprintf("(SELECT %s FROM %s) AS other(%s)", spell(wanted, "%[2]s", ", "), parent.From, spell(wanted, "k%[1]d", ", "))
	v.add(c, "'no referenced row has this key'", key, v.rows(spell(key, allKnown, " AND "), "''", key)+" LEFT ANTI JOIN "+keys+" ON "+spell(key, keysEqual, " AND "))
}
