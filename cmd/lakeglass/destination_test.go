package main

import (
	"strings"
	"testing"
)

func TestDestinations(t *testing.T) {
	enterData(t)
	const all = "SELECT * FROM t"
	for _, step := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"--table=t=orders.parquet", "--output=copy.PARQUET", all}, exitDone, ""},
		{[]string{"--table=t=copy.PARQUET", "--output=by", "--partition-by=id", all}, exitDone, ""},
		{[]string{"--table=t=by", "--output=by", "--partition-by=note", all}, exitFailed, "by exists already; --overwrite replaces it"},
		{[]string{"--table=t=by", "--output=by", "--partition-by=note", "--overwrite", all}, exitDone, ""},
		{[]string{"--table=t=by", "--format=csv", "SELECT id, note FROM t ORDER BY id"}, exitDone, "id,note\n2,\"\"\n3,\n9007199254740993,\"a,b\"\n"},
		{[]string{"--table=t=by", "--output=.", "--partition-by=note", "--overwrite", all}, exitFailed, "no part of a partitioned folder"},
		{[]string{"--table=t=by", "--output=book.xlsx", all}, exitDone, `written as text: 1 in "id"`},
		{[]string{"--table=t=by", "--output=x.csv.GZ", all}, exitWrongCall, "writes no .gz files"},
		{[]string{"--table=t=by", "--output=x.json", "--format=jsonl", all}, exitDone, ""},
		{[]string{"--partition-by=a", all}, exitWrongCall, "needs --output"},
		{[]string{"--partition-by=a", "--output=x.csv", all}, exitWrongCall, "parquet or vortex, not csv"},
		{[]string{"--overwrite", "--output=x.csv", all}, exitWrongCall, "goes with --partition-by"},
	} {
		got := lakeglass(t.Context(), append([]string{"query"}, step.args...)...)
		if got.status != step.status || !strings.Contains(got.stdout+got.stderr, step.says) {
			t.Fatalf("%q: got %+v, want %q", step.args, got, step.says)
		}
	}
	if got := lakeglass(t.Context(), "changes", "shop", "--from=0", "--follow", "--format=parquet"); got.status != exitWrongCall {
		t.Errorf("--follow as parquet: got %+v", got)
	}
}
