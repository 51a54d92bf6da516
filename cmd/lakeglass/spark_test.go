package main

import (
	"context"
	"strings"
	"testing"

	"lakeglass/internal/sharetest"
	"lakeglass/internal/sparktest"
)

func TestQueryOnSpark(t *testing.T) {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	cluster, writes := sparktest.Start(t, map[string]string{"orders": table.Dir}), 0
	cluster.Before(func(_ context.Context, statement sparktest.Statement) error {
		if statement.Command {
			writes++
			table.Replace(1, 1, 2)
		}
		return nil
	})
	t.Setenv("CLUSTER", cluster.URL)
	const deletion = "DELETE FROM spark_catalog.shop.orders WHERE id = 3"
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"query", "--spark", cluster.URL, "--stats", "SELECT 1"}, exitDone, `"ranOn":"spark"`},
		{[]string{"query", "--spark", "env:CLUSTER", "--format", "csv", "SELECT sum(id) AS n FROM spark.spark_catalog.shop.orders"}, exitDone, "n\n6\n"},
		{[]string{"query", "--spark", cluster.URL, "--yes", deletion}, exitFailed, "read-only"},
		{[]string{"query", "--spark", cluster.URL, "--spark-allow-writes", deletion}, exitWrongCall, "add --yes"},
		{[]string{"query", "--spark", cluster.URL, "--spark-allow-writes", "--yes", deletion}, exitDone, "is now at version 1"},
		{[]string{"query", "--spark", cluster.URL + ";use_ssl=maybe", "SELECT 1"}, exitWrongCall, "use_ssl must"},
		{[]string{"query", "--spark", "env:UNSET_CLUSTER", "SELECT 1"}, exitWrongCall, "--spark is empty"},
		{[]string{"query", "--memory", cluster.URL, "SELECT 1"}, exitWrongCall, "expected a size"},
		{[]string{"query", "SELECT * FROM spark.spark_catalog.shop.orders"}, exitFailed, "need --spark"},
		{[]string{"serve", "--spark-allow-writes"}, exitWrongCall, "needs --spark"},
		{[]string{"serve", "--spark", "https://" + cluster.URL[len("sc://"):]}, exitWrongCall, "expected sc://"},
	} {
		got := lakeglass(t.Context(), test.args...)
		if all := got.stdout + got.stderr; got.status != test.status || !strings.Contains(all, test.want) || strings.Contains(all, sparktest.Token) {
			t.Errorf("%q: got %+v", test.args, got)
		}
	}
	if writes != 1 {
		t.Errorf("%d writes were sent", writes)
	}
}
