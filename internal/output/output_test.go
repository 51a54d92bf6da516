package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// rows is a batch in which nil is NULL and an error is a cell that cannot be shown.
type rows [][]any

func (r rows) Len() int                    { return len(r) }
func (r rows) IsNull(row, column int) bool { return r[row][column] == nil }

func (r rows) AppendText(dst []byte, row, column int) ([]byte, error) {
	err, _ := r[row][column].(error)
	return fmt.Append(dst, r[row][column]), err
}

func (r rows) AppendJSON(dst []byte, row, column int) ([]byte, error) {
	if err, failed := r[row][column].(error); failed {
		return dst, err
	}
	encoded, err := json.Marshal(r[row][column])
	return append(dst, encoded...), err
}

type constructor func(io.Writer, []column) writer

var idAndName = []column{{"id", "int", true}, {"name", "string", false}}

func written(t *testing.T, newWriter constructor, columns []column, batches ...rows) string {
	t.Helper()
	var out strings.Builder
	writer := newWriter(&out, columns)
	for _, batch := range batches {
		if err := writer.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Finish(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, got string, want ...string) {
	t.Helper()
	if joined := strings.Join(want, "\n") + "\n"; got != joined {
		t.Errorf("got\n%s\nwant\n%s", got, joined)
	}
}

func TestCSV(t *testing.T) {
	got := written(t, newCSV, idAndName, rows{{1, nil}, {nil, ""}}, rows{{3, `a,"b"`}, {4, "c\r\nd"}})
	expect(t, got, "id,name", "1,", `,""`, `3,"a,""b"""`, "4,\"c\r\nd\"")
	expect(t, written(t, newCSV, []column{{Name: "round(x, 2)"}}), `"round(x, 2)"`)
}

func TestJSONLines(t *testing.T) {
	expect(t, written(t, newJSONLines, idAndName, rows{{1, nil}, {2, ""}}), `{"id":1,"name":null}`, `{"id":2,"name":""}`)
	repeats := []column{{Name: "a"}, {Name: "a"}, {Name: "a_2"}, {Name: "a"}, {Name: `b<"`}}
	expect(t, written(t, newJSONLines, repeats, rows{{1, 2, 3, 4, 5}}), `{"a":1,"a_3":2,"a_2":3,"a_4":4,"b<\"":5}`)
}

func TestTable(t *testing.T) {
	columns := []column{{"name", "string", false}, {"id", "int", true}}
	expect(t, written(t, newTable, columns, rows{{"琵琶湖", 1}, {nil, nil}, {"NULL", 3}, {"", 4}, {"a ", 5}, {"\x1b[2J\n", 60000}}),
		`name      │    id`,
		`string    │   int`,
		`──────────┼──────`,
		`琵琶湖    │     1`,
		`NULL      │  NULL`,
		`"NULL"    │     3`,
		`""        │     4`,
		`"a "      │     5`,
		`\x1b[2J\n │ 60000`,
		`(6 rows)`)
	expect(t, written(t, newTable, []column{{"a\x1b", "int", false}}), `a\x1b`, "int", "─────", "(0 rows)")
}

func TestTableCutsNothingAndRealignsWhenItMust(t *testing.T) {
	long := strings.Repeat("x", 5*widestColumn)
	got := written(t, newTable, idAndName, slices.Repeat(rows{{1, "a"}}, 2*blockRows), rows{{12345, long}})
	if rules := strings.Count(got, "┼"); rules != 2 {
		t.Errorf("%d headers, want one at the start and one before the wide row", rules)
	}
	if short := strings.Count(got, "  1 │ a\n"); short != 2*blockRows || !strings.HasSuffix(got, "12345 │ "+long+"\n(2001 rows)\n") {
		t.Errorf("%d short rows, then %q", short, got[len(got)-600:])
	}
}

func TestFailureInTheFirstRowsLeavesNoOutput(t *testing.T) {
	damaged := errors.New("damaged cell")
	for _, newWriter := range []constructor{newTable, newCSV, newJSONLines} {
		var out strings.Builder
		if err := newWriter(&out, idAndName).Write(rows{{1, damaged}}); !errors.Is(err, damaged) || out.Len() > 0 {
			t.Errorf("got %v after %q", err, out.String())
		}
	}
}
