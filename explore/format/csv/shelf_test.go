package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/textfile"
)

// ledger has 4,000 rows and then a last one. Row i has i, i hundredths, one of three flags, and 1 March.
func ledger(last string) string {
	text := []byte("id,amount,flag,day\n")
	for i := range 4000 {
		text = fmt.Appendf(text, "%d,%d.%02d,%c,2024-03-01\n", i, i/100, i%100, "xyz"[i%3])
	}
	return string(text) + last + "\n"
}

var small = textfile.Sizes{Head: 600, Chunk: 4096, Stretch: 16384, Record: 8192, Decompressed: 1 << 20}

func TestTheFirstQueryReadsTheTextOnce(t *testing.T) {
	text := ledger("4000,123456.50,x,2024-03-02")
	// Guessing where a stretch starts would read more than this whole file.
	sizes := small
	sizes.Stretch = 8 * int64(len(text))
	l := openFiles(t, explore.Options{Workers: 2}, sizes, nil, map[string]string{"t.csv": text})
	const sql = "SELECT flag, sum(amount) AS s, max(amount) AS m FROM t WHERE day >= DATE '2024-03-01' GROUP BY 1 ORDER BY 1"
	result, err := l.Query(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	for _, err := range result.Batches(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if read := result.Stats().BytesRead; read > int64(len(text)+2*small.Head) {
		t.Errorf("it read %d bytes of %d", read, len(text))
	}
	l.expect(sql, "flag string|s decimal(18,2)|m decimal(8,2)\nx|150129.83|123456.50\ny|26646.67|39.97\nz|26660.00|39.98", "")
}

func TestColumnsDecodedDuringTheSurveyStillWiden(t *testing.T) {
	for _, c := range []struct{ last, sql, want string }{
		{"4000,0.125,x,2024-03-01", "SELECT sum(amount) AS s FROM t", "79980.125"},
		{"4000,1e2,x,2024-03-01", "SELECT max(amount) AS m, count_if(amount = 39.99) AS n FROM t", "100|1"},
		{"4000.5,0,x,2024-03-01", "SELECT sum(id) AS s FROM t", "8002000.5"},
		{"0999,0,x,2024-03-01", "SELECT max(id) AS m FROM t", "999"},
		{"4000,0,x,2024-03-01 10:00:00", "SELECT min(day) AS m FROM t", "2024-03-01T00:00:00"},
		{"4000,0,\xe9,2024-03-01", "SELECT max(flag) AS m, count_if(flag = 'y') AS n FROM t", "é|1333"},
	} {
		for _, text := range []string{ledger(c.last), gzipped(ledger(c.last))} {
			answer, _ := openFiles(t, explore.Options{Workers: 2}, small, nil, map[string]string{"t.csv": text}).ask(c.sql)
			if _, rows, _ := strings.Cut(answer, "\n"); rows != c.want {
				t.Errorf("after %q: got %q, want %q", c.last, answer, c.want)
			}
		}
	}
}
