package explore_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

type cursorRow struct {
	ID     int64   `parquet:"id"`
	Few    *int32  `parquet:"few,optional,dict"`
	Name   string  `parquet:"name,plain"`
	Amount float64 `parquet:"amount"`
}

func cursorRows(n int) []cursorRow {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]cursorRow, n)
	for i := range rows {
		rows[i] = cursorRow{
			ID: int64(i), Name: strings.Repeat("prefix ", random.IntN(4)) + strconv.Itoa(random.IntN(n/3)),
			Amount: math.Ldexp(random.NormFloat64(), random.IntN(400)-200),
		}
		if few := random.Int32N(5); few > 0 {
			rows[i].Few = &few
		}
	}
	return rows
}

func (r cursorRow) few(null int32) int32 {
	if r.Few == nil {
		return null
	}
	return *r.Few
}

// Every way to reach a row (from the start, the end, a neighbour or a sample) must agree with a plain stable sort.
func TestAnyStretchOfAnOrder(t *testing.T) {
	rows := cursorRows(20_000)
	files := map[string][]byte{"t": labFile(t, rows, writer.MaxRowsPerRowGroup(3000), writer.PageBufferSize(2<<10))}
	for clause, compare := range map[string]func(a, b cursorRow) int{
		"":                  func(_, _ cursorRow) int { return 0 },
		"ORDER BY id DESC":  func(a, b cursorRow) int { return cmp.Compare(b.ID, a.ID) },
		"ORDER BY few":      func(a, b cursorRow) int { return cmp.Compare(a.few(-1), b.few(-1)) },
		"ORDER BY few DESC": func(a, b cursorRow) int { return cmp.Compare(b.few(-1), a.few(-1)) },
		"ORDER BY amount":   func(a, b cursorRow) int { return cmp.Compare(a.Amount, b.Amount) },
		"ORDER BY few NULLS LAST, name DESC": func(a, b cursorRow) int {
			return cmp.Or(cmp.Compare(a.few(9), b.few(9)), cmp.Compare(b.Name, a.Name))
		},
	} {
		for filter, passes := range map[string]func(cursorRow) bool{
			"true":                     func(cursorRow) bool { return true },
			"id % 3 > 0 AND id > 4000": func(r cursorRow) bool { return r.ID%3 > 0 && r.ID > 4000 },
		} {
			sorted := slices.DeleteFunc(slices.Clone(rows), func(r cursorRow) bool { return !passes(r) })
			slices.SortStableFunc(sorted, compare)
			want := make([]string, len(sorted))
			for i, row := range sorted {
				want[i] = fmt.Sprint(row.ID, " ", row.Name)
			}
			l := labOpen(t, explore.Options{Workers: 3}, explore.Knobs{Wire: true, Tiny: true}, files)
			sql := "SELECT id, name FROM t WHERE " + filter + " " + clause
			result, n := l.result(sql), len(want)
			for _, at := range [][2]int{{n / 2, 5}, {0, 8}, {n - 3, 8}, {n/2 + 6, 8}, {n/2 - 90, 3}, {n / 5, 700}, {n, 4}, {n + 999, 4}, {n - 500, 8}} {
				batch, err := result.Rows(t.Context(), int64(at[0]), int64(at[1]))
				if err != nil {
					t.Fatal(err)
				}
				if got := labText(t, batch, 2); !slices.Equal(got, want[min(at[0], n):min(at[0]+at[1], n)]) {
					t.Errorf("%s: wrong rows at %v: %.200s", sql, at, fmt.Sprint(got))
				}
			}
			if count, err := result.Count(t.Context()); err != nil || count != int64(n) {
				t.Errorf("%s: counted %d (%v), want %d", sql, count, err, n)
			}
			result.Close()
			if held := l.Reserved(); held != 0 {
				t.Errorf("%s: %d bytes are still reserved", sql, held)
			}
		}
	}
}

func TestASortLargerThanTheBudget(t *testing.T) {
	rows := cursorRows(150_000)
	l := labOpen(t, explore.Options{Workers: 1, Memory: 8 << 20}, explore.Knobs{},
		map[string][]byte{"t": labFile(t, rows, writer.MaxRowsPerRowGroup(20_000), writer.PageBufferSize(16<<10))})
	slices.SortStableFunc(rows, func(a, b cursorRow) int { return cmp.Compare(a.Name, b.Name) })
	want := make([]any, len(rows))
	for i, row := range rows {
		want[i] = row.ID
	}
	l.expect("SELECT id FROM t ORDER BY name", want...)
}

func TestGroupsThroughTheExchange(t *testing.T) {
	rows := cursorRows(30_000)
	files := map[string][]byte{"t": labFile(t, rows, writer.MaxRowsPerRowGroup(4000))}
	type group struct {
		count, last int64
		sum         *big.Float
	}
	groups, total := map[string]*group{}, new(big.Float).SetPrec(4096)
	for _, row := range rows {
		if groups[row.Name] == nil {
			groups[row.Name] = &group{sum: new(big.Float).SetPrec(4096)}
		}
		g := groups[row.Name]
		g.count, g.last = g.count+1, row.ID
		g.sum.Add(g.sum, big.NewFloat(row.Amount))
		total.Add(total, big.NewFloat(row.Amount))
	}
	for _, knobs := range []explore.Knobs{{}, {Wire: true, Tiny: true}} {
		l := labOpen(t, explore.Options{Workers: 3}, knobs, files)
		text, _, err := l.try("SELECT name, '|', count(*), max(id), sum(amount) FROM t GROUP BY name")
		if lines := strings.Count(text, "\n") + 1; err != nil || lines != len(groups) {
			t.Fatalf("%d groups (%v), want %d", lines, err, len(groups))
		}
		for line := range strings.SplitSeq(text, "\n") {
			var got group
			var sum float64
			name, rest, _ := strings.Cut(line, " | ")
			_, err := fmt.Sscan(rest, &got.count, &got.last, &sum)
			want := groups[name]
			if exact, _ := want.sum.Float64(); err != nil || got.count != want.count || got.last != want.last || sum != exact {
				t.Fatalf("group %s, want %d %d %v", line, want.count, want.last, exact)
			}
		}
		text, _, err = l.try("SELECT sum(amount) FROM t")
		exact, _ := total.Float64()
		if sum, _ := strconv.ParseFloat(text, 64); err != nil || sum != exact {
			t.Errorf("sum %s (%v), want %v", text, err, exact)
		}
		if held := l.Reserved(); held != 0 {
			t.Errorf("%d bytes are still reserved", held)
		}
	}
}

func TestGroupingPastTheBudgetFailsCleanlyWithoutTemporaryStorage(t *testing.T) {
	l := labOpen(t, explore.Options{Workers: 2, Memory: 8 << 20}, explore.Knobs{Wire: true},
		map[string][]byte{"t": labFile(t, cursorRows(150_000), writer.MaxRowsPerRowGroup(20_000), writer.PageBufferSize(16<<10))})
	l.SetScratch(nil)
	_, _, err := l.try("SELECT id, name, sum(amount), avg(id) FROM t GROUP BY id, name")
	labExpectError(t, err, "memory budget")
	if held := l.Reserved(); held != 0 {
		t.Errorf("%d bytes are still reserved", held)
	}
	l.expect("SELECT sum(id) FROM t", 150_000*149_999/2)
}

// cancellingStore cancels a context at a chosen read.
type cancellingStore struct {
	*testenv.Store
	readsLeft atomic.Int64
	cancel    context.CancelFunc
}

func (s *cancellingStore) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	if s.readsLeft.Add(-1) == 0 {
		s.cancel()
	}
	return s.Store.Read(ctx, object, offset, into)
}

func TestCancellingLeavesTheResultUsable(t *testing.T) {
	files := map[string][]byte{"t": labFile(t, cursorRows(20_000), writer.MaxRowsPerRowGroup(1000))}
	for sql, want := range map[string]string{
		"SELECT id FROM t WHERE id % 20000 = 19999":                          "19999",
		"SELECT id FROM t ORDER BY -id":                                      "19999",
		"SELECT id % 7000 AS k, count(*) FROM t GROUP BY k ORDER BY 2, 1":    "6000",
		"SELECT * FROM (SELECT id FROM t ORDER BY -id LIMIT 9) WHERE id > 5": "19999",
	} {
		for reads := int64(1); reads < 20; reads += 4 {
			store := &cancellingStore{Store: &testenv.Store{Files: files}}
			session := explore.NewTestSession(explore.Options{Workers: 2}, explore.Knobs{Wire: true, Tiny: true}, store, parquet.New(), folder.New())
			if _, err := session.Open(t.Context(), "t", "t"); err != nil {
				t.Fatal(err)
			}
			result := (&lab{t: t, Session: session}).result(sql)
			ctx, cancel := context.WithCancel(t.Context())
			store.cancel = cancel
			store.readsLeft.Store(reads)
			if _, err := result.Rows(ctx, 0, 1); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: cancelled at read %d, got %v", sql, reads, err)
			}
			if batch, err := result.Rows(t.Context(), 0, 1); err != nil || !slices.Equal(labText(t, batch, 1), []string{want}) {
				t.Errorf("%s: wrong after cancelling at read %d: %v", sql, reads, err)
			}
			session.Close()
			if held := session.Reserved(); held != 0 {
				t.Errorf("%s: %d bytes are still reserved", sql, held)
			}
		}
	}
}
