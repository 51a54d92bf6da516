package main

import (
	"strings"
	"testing"
)

func TestScriptsAndParameters(t *testing.T) {
	enterData(t)
	for _, test := range []struct {
		sql, flags string
		status     int
		stdout     string
		stderr     string
	}{
		{"CREATE VIEW v AS TABLE orders; SELECT id FROM v WHERE note = :note;", "--param note=a,b", exitDone, "id\n9007199254740993\n", ""},
		{"SELECT note FROM orders WHERE id = :id LIMIT :n", "--param id=9007199254740993 --param :n=1", exitDone, "note\n\"a,b\"\n", ""},
		{"SELECT :p * 2 AS x, :s AS s", "--param p:decimal(5,2)=1.5 --param s=007=x", exitDone, "x,s\n3.00,007=x\n", ""},
		{"CREATE VIEW v AS SELECT 1", "--temp-dir shop", exitDone, "result\nCreated the view v.\n", ""},
		{"CREATE VIEW v AS TABLE orders;\nSELECT :id FROM v", "", exitFailed, "", "line 2, column 8: no value was given for the parameter :id\n  SELECT :id FROM v\n         ^^^"},
		{"SELECT 1", "--param id=1", exitFailed, "", "the SQL has no :id"},
		{"SELECT :id", "--param id", exitWrongCall, "", "expected NAME=VALUE"},
		{"SELECT :id", "--param id=1 --param id:int=2", exitWrongCall, "", "used twice"},
		{"SELECT 1", "--temp-dir orders.parquet", exitWrongCall, "", "expected a folder that exists"},
	} {
		got := lakeglass(t.Context(), append([]string{"query", "--table", "orders.parquet", "--format=csv", test.sql}, strings.Fields(test.flags)...)...)
		expectOutcome(t, got, test.status, test.stdout, test.stderr)
	}
}

func TestVersionIsAParameter(t *testing.T) {
	enterModelCase(t)
	for _, flag := range []string{"v=0", "v:int=0"} {
		const count = "SELECT count(*) FROM orders VERSION AS OF "
		want := lakeglass(t.Context(), "query", "--table", "orders", count+"0")
		expectOutcome(t, lakeglass(t.Context(), "query", "--table", "orders", "--param", flag, count+":v"), exitDone, want.stdout)
	}
	expectOutcome(t, lakeglass(t.Context(), "query", "--table", "orders", "--param", "v=99", "TABLE orders VERSION AS OF :v"), exitFailed, "", "99")
}
