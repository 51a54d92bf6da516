package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/textfile"
)

// Short values that repeat are coded. They must read as they do in a column with too many values for that.
func TestRepeatedValuesKeepTheirMeaning(t *testing.T) {
	fields := []string{"a", `"a"`, "a ", "", `""`, `"a""b"`, "é", `"x,y"`, "abcdefg", "abcdefh", "a\x00"}
	values := []string{"a", "a", "a ", "∅", "", `a"b`, "é", "x,y", "abcdefg", "abcdefh", "a\x00"}
	for _, extra := range []int{0, 53, 54, 200} {
		fields, values := fields[:len(fields):len(fields)], values[:len(values):len(values)]
		for i := range extra {
			fields, values = append(fields, fmt.Sprint("v", i)), append(values, fmt.Sprint("v", i))
		}
		var content, want strings.Builder
		content.WriteString("id,flag\r\n")
		want.WriteString("id bigint|flag string")
		for id := range 3000 {
			// The detector's sample has none of the odd ones.
			at := max(id-1000, 0) % len(fields)
			fmt.Fprintf(&content, "%d,%s\r\n", id, fields[at])
			fmt.Fprintf(&want, "\n%d|%s", id, values[at])
		}
		sizes := textfile.DefaultSizes()
		sizes.Head = 4096
		l := openFiles(t, explore.Options{}, sizes, nil, map[string]string{"t.csv": content.String()})
		for range 2 {
			l.expect("SELECT * FROM t ORDER BY id", want.String(), "")
			l.expect("SELECT count(DISTINCT flag) AS kinds, count(*) - count(flag) AS nulls FROM t",
				fmt.Sprintf("kinds bigint|nulls bigint\n%d|%d", len(values)-2, strings.Count(want.String(), "∅")), "")
		}
	}
}
