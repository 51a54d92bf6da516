package sql

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"lakeglass/explore/internal/testenv"
)

// dump spells a tree without its positions and empty fields.
func dump(v reflect.Value) string {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch node := v.Interface().(type) {
	case Identifier:
		return node.Text
	case *Name:
		return "<" + strings.Trim(dump(reflect.ValueOf(node.Parts)), "[]") + ">"
	case *Literal:
		return [...]string{
			Null: "null", Boolean: node.Text, Number: node.Text + node.Type, String: fmt.Sprintf("%q", node.Text),
			Binary: fmt.Sprintf("x%q", node.Text), Typed: fmt.Sprintf("%s%q", node.Type, node.Text),
		}[node.Kind]
	case *Operation:
		op := node.Op
		if node.Negated {
			op = "not-" + op
		}
		return "(" + op + " " + strings.Trim(dump(reflect.ValueOf(node.Args)), "[]") + ")"
	case Item:
		if !node.Alias.Given() && node.Columns == nil {
			return dump(reflect.ValueOf(node.Expr))
		}
	}
	var parts []string
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Type != reflect.TypeFor[Span]() && !value.IsZero() {
				parts = append(parts, strings.TrimSuffix(field.Name+":"+dump(value), ":true"))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v.Interface())
}

func parsed(text string, part func(Statement) any) string {
	statement, err := Parse(text)
	if fault, ok := errors.AsType[*Error](err); ok {
		return fmt.Sprintf("%v\nat %q", fault, text[fault.Start:fault.End])
	}
	return dump(reflect.ValueOf(part(statement)))
}

func TestStatements(t *testing.T) {
	testenv.Snapshots(t, "testdata/statements/*.txt", func(text string) string {
		return parsed(text, func(s Statement) any { return s })
	})
}

func TestExpressions(t *testing.T) {
	testenv.Snapshots(t, "testdata/expressions.txt", func(text string) string {
		return parsed("SELECT "+text, func(s Statement) any { return s.(*Query).Body.(*Select).Items })
	})
}

func TestKeywordsAsColumns(t *testing.T) {
	const statement = `SELECT @, t.@, @ + 1 AS @, max(@), count(DISTINCT @), CASE WHEN @ THEN @ ELSE @ END, CAST(@ AS int), @
		FROM t WHERE @ = 1 AND @ IS NULL OR @ IN (@, 2) AND 1 < @ GROUP BY @, @ HAVING @ > 0 ORDER BY @ DESC, @ LIMIT 1`
	others := ` ALL ANY BY CASE CAST CHANGES CUBE CURRENT DATE DISTINCT ESCAPE EXISTS EXTRACT FILTER FIRST FOR GROUPING INTERVAL
		LAST OVER PARTITION RANGE ROLLUP ROW ROWS TABLE TIME TIMESTAMP TO TOP VALUES VERSION WITH YEAR`
	tree := func(name string) string {
		text := statement
		if oneOf(strings.Trim(name, "`"), "NOT CASE") { // keywords wherever an operand could follow
			text = strings.NewReplacer("+", "/", "ELSE @", "ELSE (@)", "@ DESC", "@").Replace(text)
		}
		return parsed(strings.ReplaceAll(text, "@", name), func(s Statement) any { return s })
	}
	for word := range strings.FieldsSeq(structureWords + others) {
		if bare, quoted := tree(word), tree("`"+word+"`"); bare != quoted || !strings.HasPrefix(quoted, "Query{") {
			t.Errorf("%s as a column:\ngot  %s\nwant %s", word, bare, quoted)
		}
	}
}

func TestExtremeNestingIsRefused(t *testing.T) {
	const n = 200_000
	repeat := func(text string) string { return strings.Repeat(text, n) }
	chains := "SELECT " + strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat("+1", 100)+")", 100)
	for _, text := range []string{
		"SELECT " + repeat("("), "SELECT " + repeat("- ") + "a", "SELECT " + repeat("NOT ") + "a", "SELECT " + repeat("f("),
		"SELECT " + repeat("CASE WHEN "+"a + "), "SELECT a" + repeat("+a"), "SELECT a" + repeat("||a"), "SELECT a" + repeat("[0]"),
		"SELECT a" + repeat(".a"), "SELECT a" + repeat("::int"), "SELECT a" + repeat(" IS NULL"), "SELECT a" + repeat(" OR a"),
		"SELECT a::" + repeat("array<"), repeat("("), repeat("SELECT * FROM ("), "SELECT * FROM " + repeat("("),
		"SELECT 1" + repeat(" UNION SELECT 1"), "SELECT 1" + repeat(" INTERSECT SELECT 1"), "SELECT * FROM t" + repeat(", t"),
		"SELECT * FROM t" + repeat(" JOIN t"), "SELECT * FROM " + repeat("LATERAL "), "WITH a AS (SELECT 1)" + repeat(", a AS (SELECT 1)"),
		"SELECT 1 GROUP BY " + repeat("ROLLUP("), repeat("EXPLAIN "), chains,
	} {
		_, err := Parse(text)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Start > 60_000 || strings.HasPrefix(fault.Message, "expected") {
			t.Errorf("%.40s...: got %v, want an early refusal", text, err)
		}
	}
}

func TestTheLengthOfTheTextIsLimited(t *testing.T) {
	longest := "SELECT 1 --" + strings.Repeat("x", maxLength-len("SELECT 1 --"))
	if _, err := Parse(longest); err != nil {
		t.Error(err)
	}
	_, alone := Parse(longest + "x")
	_, script := Split(longest + "x")
	for _, err := range []error{alone, script} {
		if err == nil || !strings.Contains(err.Error(), "the SQL is longer than 8 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func TestWideStatements(t *testing.T) {
	for _, text := range []string{
		"SELECT a" + strings.Repeat(", t.a + 1 AS b", 3000) + " FROM t",
		"SELECT a IN (0" + strings.Repeat(", -1", 10_000) + ")",
		"SELECT a = 0" + strings.Repeat(" OR a = 1 AND b = 2", 3000),
		"SELECT a" + strings.Repeat(" + t.a", 500),
		"SELECT CASE" + strings.Repeat(" WHEN a THEN b", 3000) + " END",
		"VALUES (0, 0)" + strings.Repeat(", (1, 1)", 10_000),
	} {
		if _, err := Parse(text); err != nil {
			t.Errorf("%.40s...: %v", text, err)
		}
	}
}

// The SQL box parses whatever has been typed so far, so every prefix must give a tree or a place.
func TestEveryPrefix(t *testing.T) {
	for _, c := range append(testenv.Cases(t, "testdata/statements/language.txt"), testenv.Cases(t, "testdata/expressions.txt")...) {
		for _, text := range []string{c.Input, "SELECT " + c.Input} {
			for end := range len(text) {
				_, err := Parse(text[:end])
				if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Start > fault.End || fault.End > end) {
					t.Errorf("%q: %#v", text[:end], err)
				}
			}
		}
	}
}
