package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lakeglass/internal/sharetest"
)

// enterShare moves into the folder of acme.share, whose table has the ids 1 to 3.
func enterShare(t *testing.T) (*sharetest.Table, *sharetest.Provider) {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	p := sharetest.Provide(t, table.Dir)
	t.Chdir(filepath.Dir(p.Profile))
	return table, p
}

const sharedOrders = "acme.share#local.default.orders"

func TestProfileIsASourceAndACatalog(t *testing.T) {
	_, p := enterShare(t)
	text, _ := os.ReadFile(p.Profile)
	t.Setenv("ACME", string(text))
	expectOutcome(t, lakeglass(t.Context(), "tables", "env:ACME"), exitDone, "local.default.orders\n")
	expectOutcome(t, lakeglass(t.Context(), "tables", "acme.share", "--format", "csv"), exitDone, "name,share,schema,table\nlocal.default.orders,local,default,orders\n")
	for flag, name := range map[string]string{
		"--table=t=" + sharedOrders: "t", "--table=" + sharedOrders: "local.default.orders", "--table=t=env:ACME#local.default.orders": "t",
		"--profile=acme.share": "local.default.orders", "--profile=env:ACME": "acme.local.default.orders", "--table=c=acme.share": "c.local.default.orders",
	} {
		expectOutcome(t, lakeglass(t.Context(), "query", "--cache=off", "--format=csv", flag, "SELECT sum(id) AS s FROM "+name), exitDone, "s\n6\n")
	}
	for source, want := range map[string]string{
		"acme.share#local.default.absent": "has no such share, schema or table", "acme.share#orders": "expected share.schema.table",
		"absent.share#a.b.c": "absent.share: no such file", "acme.share": "name one as acme.share#share.schema.table",
	} {
		expectOutcome(t, lakeglass(t.Context(), "history", source), exitFailed, "", want)
	}
}

func TestCacheModes(t *testing.T) {
	enterShare(t)
	for _, test := range []struct {
		flags     string
		downloads bool
		kept      int
	}{
		{"--cache=off", true, 0}, {"--cache=temporary", true, 0}, {"--cache-size=1", true, 0}, {"--no-pushdown", true, 0},
		{"--cache=keep", true, 1}, {"--cache-size=1MB", false, 1}, {"--no-pushdown", true, 1},
	} {
		got := lakeglass(t.Context(), "query", "--state-dir=state", "--stats", test.flags, "--table=t="+sharedOrders, "SELECT sum(id) FROM t")
		kept, _ := os.ReadDir("state/cache")
		if got.status != exitDone || strings.Contains(got.stderr, `"bytesDownloaded":0,`) == test.downloads || len(kept) != test.kept {
			t.Errorf("%s: got %+v, and kept %v", test.flags, got, kept)
		}
	}
	got := lakeglass(t.Context(), "query", "--state-dir=acme.share", "--format=csv", "--table=t="+sharedOrders, "SELECT sum(id) AS s FROM t")
	expectOutcome(t, got, exitDone, "s\n6\n", "cannot keep what is downloaded")
}

func TestFollowASharedTable(t *testing.T) {
	table, p := enterShare(t)
	call := strings.Fields("changes " + sharedOrders + " --cache off --follow --from 1 --to 2 --format jsonl")
	ctx, interrupt := context.WithTimeout(t.Context(), patience)
	f := &following{t: t, interrupt: interrupt}
	f.status = sync.OnceValue(func() int { return run(ctx, call, &f.stdout, &f.stderr) })
	go f.status()
	f.await(&f.stderr, "waiting for version 1")
	table.Append(2, 4, 4)
	f.await(&f.stdout, `"_commit_version":1`)
	table.Replace(2, 5, 5)
	got := f.end()
	if got.status != exitDone || strings.Count(got.stdout, "\n") != 3 || !strings.Contains(got.stdout, `"day":2,"_change_type":"delete","_commit_version":2`) {
		t.Errorf("got %+v", got)
	}
	p.Misbehave(sharetest.WithoutHistory)
	expectOutcome(t, lakeglass(ctx, call...), exitFailed, "", "its history is not shared")
}
