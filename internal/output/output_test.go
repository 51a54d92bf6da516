package output

import (
	"errors"
	"fmt"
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

var idAndName = []column{{"id", "int", true}, {"name", "string", false}}

func written(t *testing.T, columns []column, batches ...rows) string {
	t.Helper()
	var out strings.Builder
	writer := newTable(&out, columns)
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

func TestTable(t *testing.T) {
	columns := []column{{"name", "string", false}, {"id", "int", true}}
	expect(t, written(t, columns, rows{{"琵琶湖", 1}, {nil, nil}, {"NULL", 3}, {"", 4}, {"a ", 5}, {"\x1b[2J\n", 60000}}),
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
	expect(t, written(t, []column{{"a\x1b", "int", false}}), `a\x1b`, "int", "─────", "(0 rows)")
}

func TestTableCutsNothingAndRealignsWhenItMust(t *testing.T) {
	long := strings.Repeat("x", 5*widestColumn)
	got := written(t, idAndName, slices.Repeat(rows{{1, "a"}}, 2*blockRows), rows{{12345, long}})
	if rules := strings.Count(got, "┼"); rules != 2 {
		t.Errorf("%d headers, want one at the start and one before the wide row", rules)
	}
	if short := strings.Count(got, "  1 │ a\n"); short != 2*blockRows || !strings.HasSuffix(got, "12345 │ "+long+"\n(2001 rows)\n") {
		t.Errorf("%d short rows, then %q", short, got[len(got)-600:])
	}
}

func TestFailureInTheFirstRowsLeavesNoOutput(t *testing.T) {
	damaged := errors.New("damaged cell")
	var out strings.Builder
	if err := newTable(&out, idAndName).Write(rows{{1, damaged}}); !errors.Is(err, damaged) || out.Len() > 0 {
		t.Errorf("got %v after %q", err, out.String())
	}
}
