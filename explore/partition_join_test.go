package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/iceberg"
)

// Both tables have the rows n = 0 to 199, with id = nullif(n % 61, 7) and one of three days by n % 3.
// Spark partitioned one by bucket(4, id) and days(day), and the other by bucket(2, id) and months(day).
func TestJoinsByCompatibleTransforms(t *testing.T) {
	sameID := func(a, b int) bool { return a%61 == b%61 && a%61 != 7 }
	for _, c := range []struct {
		from, by string
		matches  func(a, b int) bool
	}{
		{"fine a JOIN fine b ON a.id = b.id", "bucket(4, id)", sameID},
		{"fine a JOIN coarse b ON a.id = b.id", "bucket(2, id)", sameID},
		{"coarse a FULL JOIN fine b ON a.id <=> b.id", "bucket(2, id)", func(a, b int) bool { return a%61 == b%61 }},
		{"fine a JOIN coarse b ON a.day = b.day", "month(day)", func(a, b int) bool { return a%3 == b%3 }},
		{"coarse a JOIN fine b ON a.id = b.id AND a.day = b.day", "bucket(2, id), month(day)", func(a, b int) bool { return sameID(a, b) && a%3 == b%3 }},
		{"fine a JOIN coarse b ON a.id = b.n", "", func(a, b int) bool { return a%61 == b && b != 7 }},
		{"fine a JOIN coarse b ON a.id = b.id + 1", "", func(a, b int) bool { return a%61 == b%61+1 && a%61 != 7 && b%61 != 7 }},
	} {
		pairs, total := 0, 0
		for a := range 200 {
			for b := range 200 {
				if c.matches(a, b) {
					pairs, total = pairs+1, total+a*b
				}
			}
		}
		for _, options := range []explore.Options{{Workers: 1}, {Workers: 3}, {NoPushdown: true}} {
			l := &lab{t: t, Session: explore.NewTestSession(options, explore.Knobs{Tiny: true, Wire: true}, disk.New(), parquet.New(), iceberg.New())}
			for _, name := range []string{"fine", "coarse"} {
				if _, err := l.Open(t.Context(), name, "table/iceberg/testdata/written/"+name); err != nil {
					t.Fatal(err)
				}
			}
			sql, want := "SELECT count(*), sum(a.n * b.n) FROM "+c.from, c.by
			l.expect(sql, fmt.Sprint(pairs, total))
			if options.NoPushdown {
				want = ""
			}
			plan, _, err := l.try("EXPLAIN " + sql)
			if _, by, found := strings.Cut(plan, "partition by partition of "); err != nil || found != (want != "") || !strings.HasPrefix(by, want) {
				t.Errorf("%s with %+v is not joined by %q: %v\n%s", c.from, options, want, err, plan)
			}
			l.Close()
		}
	}
}
