package explore_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

// buggyStore panics in one of its calls, on whichever goroutine makes it.
type buggyStore struct {
	*testenv.Store
	callsLeft atomic.Int64
}

func (s *buggyStore) call() {
	if s.callsLeft.Add(-1) == 0 {
		panic("a bug")
	}
}

func (s *buggyStore) List(ctx context.Context, location string) (source.Listing, error) {
	s.call()
	return s.Store.List(ctx, location)
}

func (s *buggyStore) Size(ctx context.Context, object source.Object) (int64, error) {
	s.call()
	return s.Store.Size(ctx, object)
}

func (s *buggyStore) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	s.call()
	return s.Store.Read(ctx, object, offset, into)
}

type numberRow struct {
	N int64 `parquet:"n"`
}

func numbersFile(t *testing.T, first, end int64) []byte {
	var rows []numberRow
	for n := first; n < end; n++ {
		rows = append(rows, numberRow{n})
	}
	return labFile(t, rows)
}

func TestAPanicFailsOnlyItsOwnCall(t *testing.T) {
	// Files past 32 KiB are read in parts.
	files := map[string][]byte{"one": numbersFile(t, 0, 9000), "two/a": numbersFile(t, 0, 4500), "two/b": numbersFile(t, 4500, 9000)}
	answers := map[string]string{
		"SELECT n FROM t WHERE n % 5000 = 1":                             "1,5001",
		"SELECT n FROM t ORDER BY -n LIMIT 2":                            "8999,8998",
		"SELECT sum(a.n) FROM t a JOIN t b ON a.n = b.n AND b.n % 9 = 0": "4495500",
	}
	for _, s := range []setup{{"plain", explore.Options{Workers: 1}, explore.Knobs{}}, {"wire", explore.Options{Workers: 2}, explore.Knobs{Small: true, Wire: true}}} {
		for _, location := range []string{"one", "two"} {
			store := &buggyStore{Store: &testenv.Store{Files: files}}
			session := s.session(t, store)
			for statement, want := range answers {
				for call := int64(1); ; call++ {
					store.callsLeft.Store(call)
					var rows textRows
					_, err := session.Open(t.Context(), "t", location)
					if err == nil {
						_, rows, err = queryText(t.Context(), session, statement)
						_ = session.CloseTable("t")
					}
					if held := session.Reserved(); held != 0 {
						t.Fatalf("%s, %s, call %d: %d bytes are still held after %v", s.name, statement, call, held, err)
					}
					if store.callsLeft.Load() <= 0 {
						labExpectError(t, err, "internal error: a bug")
						continue
					}
					if got := strings.Join(spaced(rows), ","); err != nil || got != want {
						t.Errorf("%s, %s: got %s and %v, want %s", s.name, statement, got, err, want)
					}
					break
				}
			}
		}
	}
}

func TestAPanicInTheCallersLoopIsTheCallers(t *testing.T) {
	l := labSession(t, explore.Options{Workers: 2, Memory: 3 << 20}, explore.Knobs{Tiny: true}, nil)
	result := l.result("SELECT repeat('x', 500) || id AS text FROM range(3000) ORDER BY text")
	defer func() {
		if fault := recover(); fault != "mine" {
			t.Errorf("recovered %v", fault)
		}
		if result.Close(); l.Reserved() != 0 {
			t.Errorf("%d bytes are still held", l.Reserved())
		}
	}()
	rows := 0
	for batch, err := range result.Batches(t.Context()) {
		if err != nil {
			t.Fatal(err)
		} else if rows += batch.Len(); rows > 2000 {
			panic("mine")
		}
	}
}
