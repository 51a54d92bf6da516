package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func lakeglass(ctx context.Context, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// enterData moves into a folder with orders.parquet, broken.parquet, and a table in shop/.
func enterData(t *testing.T) {
	t.Helper()
	type order struct {
		ID   int64   `parquet:"id"`
		Note *string `parquet:"note"`
	}
	orders := []order{{9007199254740993, new("a,b")}, {2, new("")}, {3, nil}}
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.MkdirAll("shop/day=1", 0o777),
		parquet.WriteFile("orders.parquet", orders),
		parquet.WriteFile("shop/day=1/part.parquet", orders),
		os.WriteFile("shop/notes.txt", []byte("not a table"), 0o666),
		os.WriteFile("shop/_SUCCESS", nil, 0o666),
		os.WriteFile("broken.parquet", []byte("PAR1 and then nothing"), 0o666),
	); err != nil {
		t.Fatal(err)
	}
}

func TestQueryPrints(t *testing.T) {
	enterData(t)
	const all = "SELECT * FROM orders"
	for _, test := range []struct {
		args []string
		want string
	}{
		{[]string{"SELECT id FROM orders LIMIT 1"}, "              id\n          bigint\n────────────────\n9007199254740993\n(1 row)\n"},
		{[]string{all, "--format", "csv"}, "id,note\n9007199254740993,\"a,b\"\n2,\"\"\n3,\n"},
		{[]string{"--format=jsonl", all}, `{"id":9007199254740993,"note":"a,b"}` + "\n" + `{"id":2,"note":""}` + "\n" + `{"id":3,"note":null}` + "\n"},
		{[]string{"--format=csv", "-- a comment\n" + all + " WHERE id = 0"}, "id,note\n"},
		{[]string{"--format=csv", "--table", "t=shop/*/*.parquet", "SELECT day FROM t LIMIT 1"}, "day\n1\n"},
		{[]string{"--format=csv", "--table", "shop/day=1/part.parquet", "SELECT max(id) AS m FROM part"}, "m\n9007199254740993\n"},
	} {
		got := lakeglass(t.Context(), append([]string{"query", "--table", "orders.parquet"}, test.args...)...)
		if got != (outcome{exitDone, test.want, ""}) {
			t.Errorf("%q: got %+v, want %q", test.args, got, test.want)
		}
	}
}

func TestArrowOutputIsAStreamEvenWithoutRows(t *testing.T) {
	enterData(t)
	for sql, want := range map[string]string{
		"SELECT note FROM t":              `["a,b" "" (null)]`,
		"SELECT note FROM t WHERE id = 0": "",
	} {
		got := lakeglass(t.Context(), "query", "--table", "t=orders.parquet", "--format", "arrow", sql)
		reader, err := ipc.NewReader(strings.NewReader(got.stdout))
		if err != nil {
			t.Fatal(err, got.stderr)
		}
		values := ""
		for reader.Next() {
			values += reader.RecordBatch().Column(0).String()
		}
		if reader.Err() != nil || reader.Schema().Field(0).Name != "note" || values != want {
			t.Errorf("%s: got %s, %v", sql, values, reader.Err())
		}
	}
}

func TestStatsAreTheLastLineAfterSkippedFiles(t *testing.T) {
	enterData(t)
	for pushdown, fromMetadata := range map[string]bool{"--no-pushdown=false": true, "--no-pushdown": false} {
		got := lakeglass(t.Context(), "query", "--table", "shop", "--stats", pushdown, "SELECT max(id) FROM shop")
		skipped, last, _ := strings.Cut(got.stderr, "\n")
		var stats map[string]any
		if err := json.Unmarshal([]byte(last), &stats); err != nil || !strings.HasPrefix(skipped, "lakeglass: shop: skipped notes.txt: ") {
			t.Fatalf("got %+v", got)
		}
		for _, key := range []string{"bytesRead", "filesRead", "filesSkipped", "elapsedMs"} {
			if stats[key] == nil {
				t.Errorf("no %s in %s", key, last)
			}
		}
		if stats["rows"] != 1.0 || stats["fromMetadata"] != fromMetadata {
			t.Errorf("%s gave %s", pushdown, last)
		}
	}
}

func TestOutputFileIsWrittenWholeOrNotAtAll(t *testing.T) {
	enterData(t)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, test := range []struct {
		ctx    context.Context
		sql    string
		status int
	}{
		{t.Context(), "SELECT id FROM t WHERE id = 2", exitDone},
		{t.Context(), "SELECT id * id FROM t", exitFailed},
		{interrupted, "SELECT * FROM t", exitInterrupted},
	} {
		got := lakeglass(test.ctx, "query", "--table", "t=orders.parquet", "--format", "csv", "--output", "out.csv", test.sql)
		content, _ := os.ReadFile("out.csv")
		if got.status != test.status || got.stdout != "" || string(content) != "id\n2\n" {
			t.Errorf("%s: got %+v, and the file holds %q", test.sql, got, content)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	enterData(t)
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"query", "--table", "orders.parquet", "SELECT id,\n nite FROM orders"}, exitFailed, "\n   nite FROM orders\n   ^^^^\n"},
		{[]string{"query", "--table", "broken.parquet", "SELECT 1"}, exitFailed, "broken.parquet: "},
		{[]string{"query", "--table", "absent\x1b.parquet", "SELECT 1"}, exitFailed, `absent\x1b.parquet: no such file`},
		{[]string{"query", "--output", "absent/out.csv", "SELECT 1"}, exitFailed, "absent/out.csv"},
		{[]string{"serve", "--addr", "127.0.0.1:0", "absent"}, exitFailed, "absent: no such file"},
		{nil, exitWrongCall, "Usage:"},
		{[]string{"qeury"}, exitWrongCall, `unknown command "qeury"`},
		{[]string{"query"}, exitWrongCall, "the SQL is missing"},
		{[]string{"query", "SELECT", "1"}, exitWrongCall, "in quotes"},
		{[]string{"query", "--tabel", "a", "SELECT 1"}, exitWrongCall, "unknown flag --tabel"},
		{[]string{"query", "SELECT 1", "--format"}, exitWrongCall, "--format needs a value"},
		{[]string{"query", "--format", "xml", "SELECT 1"}, exitWrongCall, "expected table, csv, jsonl, arrow, parquet, vortex or xlsx"},
		{[]string{"query", "--memory", "lots", "SELECT 1"}, exitWrongCall, "expected a size"},
		{[]string{"query", "--table", "t=", "SELECT 1"}, exitWrongCall, "expected NAME=SOURCE"},
		{[]string{"query", "--table", "t=a", "--table", "t=b", "SELECT 1"}, exitWrongCall, "used twice"},
		{[]string{"serve", "--addr", "7420"}, exitWrongCall, "missing port"},
	} {
		got := lakeglass(t.Context(), test.args...)
		if got.status != test.status || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%q: got %+v, want status %d and %q", test.args, got, test.status, test.want)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"4096": 4096, "500MB": 500_000_000, "1.5GiB": 3 << 29, "64m": 64 << 20, "2 gb": 2_000_000_000,
		"0": 0, "-1GB": 0, "1XB": 0, "GB": 0, "99999999TB": 0,
	} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func TestServePrintsItsURLAndStopsOnRequest(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, stdout, io.Discard)
		_ = stdout.Close()
	}()
	url, _ := bufio.NewReader(printed).ReadString('\n')
	response, err := http.Get(strings.TrimSpace(url) + "healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stop()
	if got := <-status; got != exitDone || response.StatusCode != http.StatusOK {
		t.Errorf("exit status %d, healthz %s", got, response.Status)
	}
}

func TestServeExplainsATakenPort(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	got := lakeglass(t.Context(), "serve", "--no-open", "--addr", taken.Addr().String())
	if got.status != exitFailed || !strings.Contains(got.stderr, "picks a free port") {
		t.Errorf("got %+v", got)
	}
}

func TestEveryFlagIsInTheHelpAndTheManual(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "cli.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name, command := range commands {
		help := lakeglass(t.Context(), name, "--help")
		flags := flag.NewFlagSet(name, flag.ContinueOnError)
		command.define(flags)
		flags.VisitAll(func(defined *flag.Flag) {
			if help.status != exitDone || !strings.Contains(help.stdout, "\n  --"+defined.Name+" ") {
				t.Errorf("%s --help lacks --%s", name, defined.Name)
			}
			if !strings.Contains(string(manual), "| `--"+defined.Name) {
				t.Errorf("docs/cli.md lacks %s --%s", name, defined.Name)
			}
		})
	}
}
