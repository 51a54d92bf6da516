package explore_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/internal/connectors"
)

func (l *lab) notices(sql string) string {
	result := l.result(sql)
	defer result.Close()
	return strings.Join(result.Notices(), "\n")
}

func TestJSONValues(t *testing.T) {
	for _, c := range []struct{ text, schema, rows, notice string }{
		{`{"a":9007199254740993,"b":0.10,"c":12E3,"d":123456789012345678901234567890} {"a":-9223372036854775808,"b":2,"c":NaN}`,
			"a bigint, b decimal(3,2), c double, d decimal(30,0)", "9007199254740993 0.10 12000 123456789012345678901234567890\n-9223372036854775808 2.00 NaN NULL", ""},
		{`{"a":1e400}`, "a string", "1e400", "no numeric type holds every digit: a"},
		{`{"zip":"01234","n":"5","day":"2024-02-29","at":"2024-01-01T01:00:00+01:00","odd":"03/04/2026"}`,
			"zip string, n string, day date, at timestamp, odd string", "01234 5 2024-02-29 2024-01-01T00:00:00Z 03/04/2026", "booleans: n (5), odd (03/04/2026)."},
		{`{"order":{"total":"$1,234.50"},"shippedOn":46085}`, "order struct<total:string>, shippedOn bigint", `{"total":"$1,234.50"} 46085`,
			"a unit: order.total ($1,234.50).\nt: read as numbers, though they may be a spreadsheet's serial numbers of dates"},
		{`{"userId":"17","version":"1.0","salary":46085,"name":"7"} {"name":"Ann"}`, "userId string, version string, salary bigint, name string", "17 1.0 46085 7\nNULL NULL NULL Ann", ""},
		{`{"\u0061":"\ud83d\ude00\t\"\/é","b":"\ud83d"}`, "a string, b string", "😀\t\"/é \\xed\\xa0\\xbd", ""},
		{"{\"caf\xe9\":\"\x80\"}", "café string", "€", "Windows-1252"},
		{`[{"p":{"x":1},"l":[[1],[]]},null,{"l":null,"p":{"y":[{"z":true}],"x":null}}]`,
			"p struct<x:bigint,y:array<struct<z:boolean>>>, l array<array<bigint>>", `{"x":1,"y":null} [[1],[]]` + "\nNULL NULL\n" + `{"x":null,"y":[{"z":true}]} NULL`, ""},
		{`[{"v":1.0},{"v":"x"},{"v":{ "k" : [1, "\u00e9"] }}]`, "v string", "1.0\nx\n" + `{"k":[1,"é"]}`, "several kinds: v"},
		{`{"a":1,"a":2,"s":{"b":3,"b":4},"e":{}}`, "a bigint, s struct<b:bigint>, e string", `2 {"b":4} {}`, "a key twice"},
		{"[1, null, 2.5]", "value decimal(2,1)", "1.0\nNULL\n2.5", ""},
		{"[1,2]\n[3]\n", "value array<bigint>", "[1,2]\n[3]", ""},
		{"```json\n// made by hand\n[{\"a\":1},]\n```", "a bigint", "1", ""},
		{`{"data":[{"a":1}]}`, "data array<struct<a:bigint>>", `[{"a":1}]`, "inline(`data`)"},
		{"[id],[name]\n1,x\n", "[id] bigint, [name] string", "1 x", ""},
	} {
		eachWay(t, []byte(c.text), func(l *lab) {
			if got := labSchema(l.table); got != c.schema {
				t.Errorf("%s: schema %s, want %s", c.text, got, c.schema)
			}
			l.expect("SELECT * FROM t", c.rows)
			if got := l.notices("SELECT * FROM t"); !strings.Contains(got, c.notice) || c.notice == "" && got != "" {
				t.Errorf("%s: notices %q, want %q", c.text, got, c.notice)
			}
		})
	}
}

func TestJSONWidensForItsLastRecord(t *testing.T) {
	const count = 4000 // several heads
	records := make([]map[string]any, count)
	for i := range records {
		records[i] = map[string]any{"n": i, "code": i, "p": map[string]any{"x": i}, "pad": strings.Repeat("},\n{", 30), "ids": map[string]int{fmt.Sprint(i): 1}}
	}
	records[count-1] = map[string]any{"n": 0.5, "code": "A7", "p": map[string]any{"y": "late"}, "late": true}
	array, _ := json.Marshal(records)
	var lines, pretty, zipped bytes.Buffer
	for _, record := range records {
		line, _ := json.Marshal(record)
		lines.Write(append(line, '\r', '\n'))
		_ = json.Indent(&pretty, append(line, '\n'), "", "  ")
	}
	compressor := gzip.NewWriter(&zipped)
	_, _ = compressor.Write(array)
	_ = compressor.Close()
	for _, data := range [][]byte{array, lines.Bytes(), pretty.Bytes(), zipped.Bytes()} {
		l, err := labOfAll(t, explore.Options{Workers: 3}, map[string][]byte{"t": data})
		if err != nil {
			t.Fatal(err)
		}
		l.expect("SELECT count(*), sum(n), max(code), count(p.x), max(p.y), count(late), min(ids) FROM t", `4000 7994001.5 A7 3999 late 1 {"0":1}`)
	}
}

func TestMalformedJSONIsReportedByLine(t *testing.T) {
	const good = `{"a":1}` + "\n"
	for _, c := range []struct {
		text, says string
		rest       int
	}{
		{good + `{"a":2,` + "\n" + good + good, "line 2 starts a value that is cut short", 3},
		{strings.Repeat(good, 40_000) + "\n" + `{"a":01}` + "\n" + good, `line 40002 has "01" where JSON needs a value`, 40_001},
		{good + `{"a":"x` + "\n" + good, "line 2 has a string that is not closed", 2},
		{good + "7\n" + good, "line 2 holds no object", 2},
		{good + `{"a":"C:\dir"}`, "line 2 has a backslash", 1},
		{good + `{"a":` + strings.Repeat("[", 100_000) + "\n" + good, "line 2 is nested deeper than the limit of 100 levels", 2},
		{"{\n\"a\":1\n}\n{\n\"a\" 2,\n\"b\":\n  {\"a\":9}\n}\n{\n\"a\":3\n}", "line 5 has '2' where JSON needs a colon", 2},
		{"[\n{\"a\":1},\n{\"a\":\n[tru, \"]\"]},\n{\"a\":3}]", `line 4 has "tru"`, 2},
		{"[\n{\"a\":1},\n{\"a\":2},\n", "line 3 ends an array that is not closed", 2},
		{"[{\"a\":1}\n{\"a\":2}]", "line 2 lacks a comma", 2},
		{"[{\"a\":1}]\nmore", "line 2 follows the end of the array", 1},
	} {
		labExpectError(t, failureOf(t, []byte(c.text)), c.says)
		store := &testenv.Store{Files: map[string][]byte{"t": []byte(c.text)}}
		l := &lab{t: t, Session: explore.NewSession(explore.Options{}, connectors.With(store)...)}
		if _, err := l.OpenWith(t.Context(), "t", "t", map[string]string{"malformed": "skip"}); err != nil {
			t.Fatal(err)
		}
		l.expect("SELECT count(a) FROM t", c.rest)
		if reading, _ := l.Reading(t.Context(), "t"); reading.MalformedRows != 1 {
			t.Errorf("%s: left out %+v", c.says, reading.Malformed)
		}
		l.Close()
	}
}

func TestJSONThatStandsForTooMuch(t *testing.T) {
	keys := func(n int) string {
		members := make([]string, n)
		for i := range members {
			members[i] = fmt.Sprintf(`"k%d":1`, i)
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	labExpectError(t, failureOf(t, []byte(keys(10_001))), "limit of 10000 columns")
	labExpectError(t, failureOf(t, []byte(`{"l":[`+keys(1000)+strings.Repeat(",{}", 20_000)+"]}")), "memory budget")
}
