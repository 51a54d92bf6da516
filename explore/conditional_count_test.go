package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
)

// A condition is packed into bits eight rows at a time, and counted 64 at a time.
func TestConditionalCountsOfAnyLength(t *testing.T) {
	files := map[string][]byte{}
	salesFiles(t, files, "t")
	session := labOpen(t, explore.Options{Workers: 1}, explore.Knobs{}, files).Session
	for _, length := range []int{0, 1, 7, 8, 9, 63, 64, 65, 8191, 8200, 20_001} {
		var small, known int
		for id := range length {
			if id%7 != 3 {
				known++
				if id%7 < 5 {
					small++
				}
			}
		}
		statement := fmt.Sprintf("SELECT count_if(n < 5), count(*) FILTER (WHERE n >= 5), count(n), count_if(false) FROM (SELECT nullif(id %% 7, 3) AS n FROM range(%d))", length)
		_, rows, err := queryText(t.Context(), session, statement)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Join(plainCells(rows)[0], " "), fmt.Sprint(small, known-small, known, 0); got != want {
			t.Errorf("%d rows: got %s, want %s", length, got, want)
		}
	}
}
