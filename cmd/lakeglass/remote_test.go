package main

import (
	"os"
	"strings"
	"testing"

	"lakeglass/internal/remotetest"
)

func TestRemoteSources(t *testing.T) {
	enterData(t)
	content, err := os.ReadFile("orders.parquet")
	if err != nil {
		t.Fatal(err)
	}
	web, whole, bucket := remotetest.NewWeb(t, content), remotetest.NewWeb(t, content), remotetest.NewBucket(t, ".")
	whole.Misbehave(remotetest.IgnoreRange)
	// The flag has to win.
	t.Setenv("AWS_ENDPOINT_URL", web.URL)
	const sql, answer = "SELECT sum(id) AS s FROM orders", "s\n9007199254740998\n"
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"query", "--table", web.Signed, sql}, exitDone, answer},
		{[]string{"query", "--table", "orders=" + whole.Signed, sql}, exitFailed, "pass --download"},
		{[]string{"query", "--table", "orders=" + whole.Signed, "--download", sql}, exitDone, answer},
		{[]string{"query", "--table", "orders=s3://lake/shop", "--s3-endpoint", bucket.URL, sql}, exitDone, answer},
		{[]string{"history", web.Signed}, exitFailed, "/data/orders.parquet: plain files have no versions"},
		{[]string{"history", web.Signed, web.Signed}, exitWrongCall, "expected one SOURCE"},
		{[]string{"query", "--table", "t=" + web.Signed, "--table=t=" + whole.Signed, sql}, exitWrongCall, "used twice"},
		{[]string{web.Signed}, exitWrongCall, "unknown command"},
	} {
		got := lakeglass(t.Context(), append(test.args, "--format=csv", "--state-dir", t.TempDir())...)
		if printed := got.stdout + got.stderr; got.status != test.status || !strings.Contains(printed, test.want) || strings.Contains(printed, "s3cr3t") {
			t.Errorf("%q: got %+v, want %q", test.args, got, test.want)
		}
	}
}
