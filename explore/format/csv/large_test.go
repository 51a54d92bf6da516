package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"lakeglass/explore"
)

func openTiny(t *testing.T, content string, chosen options) *lab {
	t.Helper()
	return openFiles(t, explore.Options{Workers: 3}, tiny, chosen, map[string]string{"t.csv": content})
}

func counted(rows int) string {
	var text strings.Builder
	text.WriteString("id,value\n")
	for id := 1; id <= rows; id++ {
		fmt.Fprintf(&text, "%d,%d\n", id, id%10)
	}
	return text.String()
}

// The standard library writes the file. Some values hold what looks like many rows, so that workers guess wrong where theirs start.
func TestRowsSurviveAnyCutIntoPieces(t *testing.T) {
	parts := []string{"x", "é", ",", `"`, "\n", " ", strings.Repeat("\n7,fake,8", 30)}
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 1))
		var content bytes.Buffer
		w, want := stdcsv.NewWriter(&content), "id bigint|note string|n bigint"
		_ = w.Write([]string{"id", "note", "n"})
		for id := range 300 {
			note := "a"
			for range min(id/10, random.IntN(5)) {
				note += parts[random.IntN(len(parts))]
			}
			_ = w.Write([]string{fmt.Sprint(id), note, fmt.Sprint(-id)})
			want += fmt.Sprintf("\n%d|%s|%d", id, note, -id)
		}
		w.Flush()
		text := content.String()
		for _, saved := range []string{text, []string{gzipped(text), zstandard(text), encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text)}[seed%3]} {
			settings := explore.Options{Workers: 1 + int(seed), NoPushdown: seed%2 == 1}
			l := openFiles(t, settings, tiny, nil, map[string]string{"t.csv": saved})
			l.expect(all, want, "")
			l.expect("SELECT id, _metadata.row_index AS at FROM t ORDER BY n LIMIT 1 OFFSET 100", "id bigint|at bigint\n199|199", "")
		}
	}
}

func TestLateValuesWiden(t *testing.T) {
	const query = "SELECT value FROM t WHERE id IN (1, 2001)"
	openTiny(t, counted(2000)+"2001,0.25\n", nil).expect(query, "value decimal(3,2)\n1.00\n0.25", "")
	openTiny(t, counted(2000)+"2001,007\n", nil).expect(query, "value string\n1\n007", "")
	openTiny(t, counted(2000)+"2001,caf\xe9\n", nil).expect(query, "value string\n1\ncafé", "Windows-1252")

	l := openTiny(t, counted(2000)+"2001,n/a\n", nil)
	l.expect("SELECT value FROM t LIMIT 1", "value bigint\n1", "Only the start of the file was read")
	l.expect("SELECT value FROM t LIMIT 1 OFFSET 2000", "value string\nn/a", `"n/a" is not like`)
	// What the first query cached was of another type.
	l.expect("SELECT value FROM t LIMIT 1", "value string\n1", `"n/a" is not like`)
}

func TestFirstRowsReadOnlyTheHead(t *testing.T) {
	l := openTiny(t, counted(20_000), nil)
	result, err := l.Query(t.Context(), "SELECT * FROM t LIMIT 5")
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	if first, err := result.Rows(t.Context(), 0, 5); err != nil || first.Len() != 5 || result.Stats().BytesRead > 3*int64(tiny.Head) {
		t.Errorf("got %v after %+v", err, result.Stats())
	}
}

func TestMalformedRowsAreNumberedAcrossPieces(t *testing.T) {
	content := strings.NewReplacer("\n700,0\n", "\n700\n", "\n1500,0\n", "\n1500,\"0\"x\n", "\n1999,9\n", "\n1999,\"9\n").Replace(counted(2000))
	for _, saved := range []string{content, gzipped(content)} {
		openTiny(t, saved, nil).expectFailure("line 701 has 1 field where the table has 2")
		l := openTiny(t, saved, options{"malformed": "skip"})
		l.expect("SELECT count(value) AS n, sum(id) AS s FROM t", fmt.Sprint("n bigint|s bigint\n1997|", 2000*2001/2-700-1500-1999), "left out, 3 in all")
		reading, err := l.Reading(t.Context(), "t")
		var listed []string
		for _, row := range reading.Malformed {
			listed = append(listed, fmt.Sprint(row.Line, " ", row.Text))
		}
		if got := strings.Join(listed, "|"); got != `701 700|1501 1500,"0"x|2000 1999,"9` || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestLimitsAreStated(t *testing.T) {
	openTiny(t, counted(200)+"201,\"open\n"+counted(2000), nil).expectFailure("line 202 starts a record that is over the limit of 4 KiB")
	openTiny(t, gzipped(counted(100)+strings.Repeat("1,2\n", 300_000)), nil).expectFailure("more than the limit of 1.0 MiB")
}
