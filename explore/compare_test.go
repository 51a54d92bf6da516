package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
)

// comparing makes the views a and b. interop/compare.py checks random tables against DuckDB.
func comparing(t *testing.T, a, b string) *lab {
	l := labSession(t, explore.Options{Workers: 2}, explore.Knobs{Wire: true}, nil)
	l.expect("CREATE VIEW a AS "+a, "Created the view a.")
	l.expect("CREATE VIEW b AS "+b, "Created the view b.")
	return l
}

func TestCompareByKey(t *testing.T) {
	l := comparing(t,
		"SELECT * FROM VALUES (1, 'same', 0), (2, 'was', 0), (3, 'gone', 0), (NULL, 'null', 0), (5, 'x', 0), (5, 'x', 0), (5, 'y', 0), (6, NULL, 0) t(id, note, dropped)",
		"SELECT * FROM VALUES ('same', 1), ('now', 2), ('come', 4), ('NULL', NULL), ('x', 5), ('z', 5), ('', 6) t(Note, id)")
	l.expect("SELECT concat_ws(',', _change, _changed_columns, _duplicate_key::string, nvl(id::string, '-'), nvl(old_note, '-'), nvl(new_note, '-')) FROM (CALL compare_rows('a', 'b', 'id')) ORDER BY id, old_note",
		"changed,note,false,-,null,NULL", "changed,note,false,2,was,now", "removed,false,3,gone,-", "added,false,4,-,come",
		"added,true,5,-,z", "removed,true,5,x,-", "removed,true,5,y,-", "changed,note,false,6,-,")
	l.expect("CALL compare_summary('a', 'b', key => 'id')", `2 3 3 2 8 7 3 2 1 1 {"note":3}`)
	l.expect("SELECT added, removed, changed, unchanged FROM (CALL compare_summary('a', 'b'))", "5 6 0 2")
	l.expect("SELECT added, removed, changed, unchanged FROM (CALL compare_summary('a', 'b', 'id, note'))", "5 6 0 2")
	l.expect("SELECT column_name, role FROM (CALL compare_columns('a', 'b', 'id'))", "id key", "note compared", "dropped only_old")

	for call, want := range map[string]string{
		"'a'": "needs a second table", "'a', 'b', 'dropped'": `the key column "dropped" is not in`, "'a', 'b', 'idd'": `did you mean "id"`, "'a', 'c'": `no table "c"`,
	} {
		_, err := l.Query(t.Context(), "CALL compare_rows("+call+")")
		labExpectError(t, err, want)
	}
}

func TestCompareAcrossTypes(t *testing.T) {
	for _, c := range []struct{ old, same, other string }{
		{"1", "1L", "2L"},
		{"-1", "-1.00", "-1.01"},
		{"CAST(18446744073709551615 AS ubigint)", "18446744073709551615.0", "-1L"},
		{"CAST(1 AS decimal(38,0))", "CAST(1 AS decimal(38,30))", "CAST('1.000000000000000000000000000001' AS decimal(38,30))"},
		{"9007199254740991L", "9007199254740991D", "9007199254740990D"},
		{"9007199254740993L", "'9007199254740993'", "9007199254740992D"},
		{"CAST(0.1 AS float)", "0.1D", "0.1000001D"},
		{"1.50", "1.5D", "double('NaN')"},
		{"double('NaN')", "float('NaN')", "NULL"},
		{"0D", "-0D", "'zero'"},
		{"DATE '9999-12-31'", "TIMESTAMP '9999-12-31 00:00:00'", "CAST('2024-01-01 00:00:00.000000001' AS timestamp(9))"},
		{"TIMESTAMP_NTZ '2024-01-01 09:00:00.5'", "CAST('2024-01-01 09:00:00.5' AS timestamp(9))", "DATE '2024-01-01'"},
		{"map('a', 1)", "map('a', 1)", "map('a', 2)"},
		{"array(1, NULL)", "array(1L, NULL)", "array(1L)"},
		{`parse_json('{"a":1}')`, `parse_json('{"a":1}')`, `parse_json('{"a":"1"}')`},
		{"NULL", "CAST(NULL AS map<string,int>)", "false"},
		{"X'ff'", "X'ff'", "X'fe'"},
	} {
		for value, want := range map[string]string{c.same: "0 0 1", c.other: "1 1 0"} {
			t.Run(c.old+" to "+value, func(t *testing.T) {
				l := comparing(t, "SELECT 1 AS id, "+c.old+" AS x", "SELECT 1 AS id, "+value+" AS x")
				l.expect("SELECT (SELECT count(*) FROM (CALL compare_rows('a', 'b', 'x'))) DIV 2, changed, unchanged FROM (CALL compare_summary('a', 'b', 'id'))", want)
			})
		}
	}
}

func TestCompareAwkwardAndManyColumns(t *testing.T) {
	columns := func(last int) string {
		items := []string{"id AS _change", "1 AS `a,``b'%d#`", "2 AS old_x", "3 AS x"}
		for i := range 1000 {
			items = append(items, fmt.Sprintf("id + %d AS c%d", i/999*last, i))
		}
		return "SELECT " + strings.Join(items, ", ") + " FROM range(2)"
	}
	l := comparing(t, columns(0), columns(7))
	l.expect("SELECT _change, _changed_columns, __change, old_x, _old_x, new_c999 FROM (CALL compare_rows('a', 'b', '_change, old_x'))", `changed ["c999"] 0 2 3 7`, `changed ["c999"] 1 2 3 8`)
	l.expect("SELECT changed_by_column FROM (CALL compare_summary('a', 'b', '_change'))", `{"c999":2}`)
}
