package main

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sys/unix"

	"lakeglass/internal/sharetest"
	"lakeglass/internal/sqltext"
)

// hostile has a formula, quotes, HTML, a colour, a title, C1 controls, a return, a forged message and a change of direction.
const hostile = "=1+1,\"'`<b>&\x1b[31m\x1b]0;x\a\u009b2J\u009d\x7f\r\nlakeglass: forged\u202e\u2066end"

var hostileValues = []string{hostile, "+1", "-2+3", "@SUM(A1)", "<script>alert(1)</script>", "../../up", `..\..\up`, "/root", "..", "a\x00b"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quoteJSON(text string) string { return string(must(json.Marshal(text))) }

// enterHostile makes a Delta table and a plain folder, in which all that can hold text is hostile.
func enterHostile(t *testing.T) (table, folder string) {
	t.Chdir(t.TempDir())
	table, folder = "./t"+hostile, "./f"+hostile+"\x9b"
	var file strings.Builder
	writer := parquet.NewGenericWriter[any](&file, parquet.NewSchema("", parquet.Group{hostile: parquet.String()}))
	for _, value := range hostileValues {
		must(writer.WriteRows([]parquet.Row{{parquet.ValueOf(value).Level(0, 0, 0)}}))
	}
	must(0, writer.Close())
	h := quoteJSON(hostile)
	schema := `{"type":"struct","fields":[{"name":` + h + `,"type":"string","nullable":true,"metadata":{"comment":` + h + `}},` +
		`{"name":"k","type":"string","nullable":true,"metadata":{}}]}`
	for path, content := range map[string]string{
		table + "/part.parquet": file.String(),
		table + "/_delta_log/00000000000000000000.json": `{"commitInfo":{"timestamp":1,"operation":` + h + `,"userName":` + h + `,"userMetadata":` + h + "}}\n" +
			`{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}` + "\n" +
			`{"metaData":{"id":"1","description":` + h + `,"format":{"provider":"parquet"},"schemaString":` + quoteJSON(schema) + `,"partitionColumns":["k"],"configuration":{` + h + ":" + h + "}}}\n" +
			fmt.Sprintf(`{"add":{"path":"part.parquet","partitionValues":{"k":%s},"size":%d,"modificationTime":0,"dataChange":true}}`+"\n", h, file.Len()),
		table + "/_delta_log/00000000000000000001.json": `{"commitInfo":`,
		folder + "/k\x9b=%1B%5B2J%9B/\x9b\a.parquet":    file.String(),
		folder + "/" + hostile + ".txt":                 "no table",
		hostile + ".parquet":                            "PAR1",
		"rows.csv":                                      "a,b\n1,2\n3,4\n5,6,\x1b[2J\u202e\n",
	} {
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, []byte(content), 0o666))
	}
	return table, folder
}

// openTerminal returns a pseudo-terminal, and a function that closes it and gives what it was sent.
func openTerminal(t *testing.T) (*os.File, func() string) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	must(0, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	tty := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
	// Without output processing, a line feed gains no return.
	must(0, unix.IoctlSetTermios(int(tty.Fd()), unix.TCSETS, &unix.Termios{}))
	shown := make(chan string)
	go func() {
		defer master.Close()
		text, _ := io.ReadAll(master) // it ends with EIO
		shown <- string(text)
	}()
	return tty, func() string {
		must(0, tty.Close())
		return <-shown
	}
}

func expectInert(t *testing.T, where, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\a\x1b\r\x7f\u009b\u009d\u202e\u2066") {
		t.Errorf("%s would obey %q", where, text)
	}
}

func TestHostileTextIsNeverObeyed(t *testing.T) {
	table, folder := enterHostile(t)
	provider := sharetest.Provide(t, sharetest.NewTable(t).Dir)
	provider.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		sharetest.Edit(w, r, next, func(body string) string { return strings.ReplaceAll(body, `"orders"`, quoteJSON(hostile)) })
	})
	query := func(source, sql string, flags ...string) []string {
		return append([]string{"query", "--stats", "--table", source, "--table", "t=" + source, sql}, flags...)
	}
	column := sqltext.QuoteName(hostile)
	for _, call := range []struct {
		status int
		args   []string
	}{
		{exitDone, query(table, "SELECT *, struct("+column+"), _metadata.file_path FROM t")},
		{exitDone, query(folder, "SELECT *, _metadata.file_path FROM t")},
		{exitDone, query(table, "DESCRIBE EXTENDED t")},
		{exitDone, query(table, "DESCRIBE DETAIL t")},
		{exitDone, query(folder, "SHOW TABLES")},
		{exitDone, query(table, "EXPLAIN ANALYZE SELECT * FROM t WHERE "+column+" > '\x1b'")},
		{exitDone, query("rows.csv", "TABLE t", "--malformed=skip")},
		{exitDone, []string{"history", table}},
		{exitDone, []string{"changes", table, "--from=0"}},
		{exitDone, []string{"changes", table, "--from=0", "--to=0", "--follow"}},
		{exitDone, []string{"tables", provider.Profile}},
		{exitFailed, query(table, "SELECT int("+column+") FROM t")},
		{exitFailed, query(table, "SELECT "+column+".x, absent FROM t")},
		{exitFailed, query(table, "SELECT raise_error(k) FROM t")},
		{exitFailed, query("./"+hostile+".parquet", "SELECT 1")},
		{exitFailed, query("rows.csv", "TABLE t", "--output", "absent/"+hostile)},
		{exitFailed, []string{"history", folder}},
		{exitWrongCall, []string{"query", "--memory", hostile}},
	} {
		for _, format := range []string{"table", "csv", "jsonl"} {
			args := append(slices.Clone(call.args), "--format", format)
			where := fmt.Sprintf("after %q, ", args)
			tty, shown := openTerminal(t)
			var stderr strings.Builder
			status := run(t.Context(), args, tty, &stderr)
			screen := shown()
			if all := screen + stderr.String(); status != call.status || !strings.Contains(all, `x1b`) && !strings.Contains(all, `u001b`) {
				t.Errorf("%sgot status %d and %q, which should show the escape", where, status, all)
			}
			expectInert(t, where+"the terminal", screen)
			expectInert(t, where+"standard error", stderr.String())
			if strings.Contains(stderr.String(), "\nlakeglass: forged") {
				t.Errorf("%sa message is forged in %q", where, stderr.String())
			}
			switch piped := lakeglass(t.Context(), args...).stdout; {
			case format == "table":
				expectInert(t, where+"a pipe", piped)
			case format == "jsonl" && !strings.Contains(where, "ANALYZE") && !reflect.DeepEqual(objectsOf(screen), objectsOf(piped)):
				t.Errorf("%sthe terminal got %q and a pipe %q", where, screen, piped)
			}
		}
	}
	expectInert(t, "the list of tables", lakeglass(t.Context(), "tables", provider.Profile).stdout)
	unkept := lakeglass(t.Context(), "query", "--state-dir", hostile+".parquet", "--table", "t="+sharedTable(t), "SELECT sum(id) FROM t")
	expectOutcome(t, outcome{unkept.status, "", unkept.stderr}, exitDone, "", "cannot keep")
	expectInert(t, "the cache's warning", unkept.stderr)
}

func sharedTable(t *testing.T) string {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 30_000)
	return sharetest.Provide(t, table.Dir).Profile + "#local.default.orders"
}

func objectsOf(lines string) (objects []map[string]any) {
	for line := range strings.Lines(lines) {
		var object map[string]any
		must(0, json.Unmarshal([]byte(line), &object))
		objects = append(objects, object)
	}
	return objects
}

func TestATerminalAsTheOutputFileIsGuardedToo(t *testing.T) {
	for format, want := range map[string]string{"csv": "a\n\\u001b\n", "arrow": "", "parquet": "", "vortex": "", "xlsx": ""} {
		tty, shown := openTerminal(t)
		args := []string{"query", "--format", format, "SELECT chr(27) AS a"}
		named, direct := lakeglass(t.Context(), append(args, "--output", tty.Name())...), run(t.Context(), args, tty, io.Discard)
		if screen := shown(); screen != want+want || named.status != direct || (direct == exitWrongCall) != (want == "") {
			t.Errorf("%s: got %+v, status %d and %q", format, named, direct, screen)
		}
	}
}

func TestHostileTextIsExportedExactly(t *testing.T) {
	table, _ := enterHostile(t)
	want := []map[string]any{}
	for _, value := range slices.Sorted(slices.Values(hostileValues)) {
		want = append(want, map[string]any{hostile: value, "k": hostile})
	}
	sorted := "SELECT * FROM t ORDER BY " + sqltext.QuoteName(hostile)
	for _, flags := range [][]string{
		{"out.jsonl"}, {"out.arrows"}, {"out.parquet"}, {"out.vortex"}, {"out.xlsx"}, {"out.csv"},
		{"a/b/parquet", "--partition-by", hostile}, {"a/b/vortex", "--format=vortex", "--partition-by", hostile},
	} {
		must(0, os.MkdirAll("a/b", 0o777))
		expectOutcome(t, lakeglass(t.Context(), append([]string{"query", "--table", "t=" + table, sorted, "--output"}, flags...)...), exitDone, "")
		back := lakeglass(t.Context(), "query", "--format=jsonl", "--trim=no", "--header=yes", "--table", "t="+flags[0], sorted)
		if !reflect.DeepEqual(objectsOf(back.stdout), want) {
			t.Errorf("%s reads back as %+v", flags[0], back)
		}
	}
	if all := must(filepath.Glob("a/*/*/*/*")); len(all) != 2*len(hostileValues) || len(must(filepath.Glob("a/*/*"))) != 2 {
		t.Errorf("the partitions are %q", all)
	}

	piped := lakeglass(t.Context(), "query", "--format=csv", "--table", "t="+table, sorted).stdout
	// Package csv drops a return before a line feed.
	if rows := must(csv.NewReader(strings.NewReader(piped)).ReadAll()); piped != string(must(os.ReadFile("out.csv"))) ||
		len(rows) != len(want)+1 || rows[1][1] != strings.ReplaceAll(hostile, "\r\n", "\n") {
		t.Errorf("a pipe got %q", piped)
	}
	book := must(zip.OpenReader("out.xlsx"))
	defer book.Close()
	if sheet := string(must(io.ReadAll(must(book.Open("xl/worksheets/sheet1.xml"))))); strings.Contains(sheet, "<f") || strings.Contains(sheet, "<script") {
		t.Errorf("the sheet has a formula or a foreign element: %s", sheet)
	}
}
