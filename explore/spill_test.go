package explore_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/scratch"
)

const (
	spillBudget = 24 << 20
	// Each row has a text of 256 bytes, so the rows take ten times the budget.
	spillRows = 10 * spillBudget / 256
)

// wideRows has each of the numbers below spillRows once as id and once as mixed, and text sorts as mixed does.
var wideRows = fmt.Sprintf(`(SELECT id, mixed, repeat(CAST(10000000 + mixed AS string), 32) AS text
	FROM (SELECT id, id * 7919 %% %d AS mixed FROM range(%[1]d)))`, spillRows)

// watchedSpace counts open files, and fails once some bytes have been written.
type watchedSpace struct {
	open, room atomic.Int64
	written    func()
}

type watchedFile struct {
	scratch.File
	space *watchedSpace
}

func newWatchedSpace(room int64) *watchedSpace {
	s := &watchedSpace{written: func() {}}
	s.room.Store(room)
	return s
}

func (s *watchedSpace) Create(ctx context.Context) (scratch.File, error) {
	file, err := scratch.Folder("").Create(ctx)
	s.open.Add(1)
	return watchedFile{file, s}, err
}

func (f watchedFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.space.written(); f.space.room.Add(-int64(len(data))) < 0 {
		return 0, errors.New("no space left on device")
	}
	return f.File.WriteAt(data, offset)
}

func (f watchedFile) Close() error {
	f.space.open.Add(-1)
	return f.File.Close()
}

func spillLab(t *testing.T, space scratch.Space) *lab {
	l := labSession(t, explore.Options{Workers: 2, Memory: spillBudget}, explore.Knobs{}, nil)
	l.SetScratch(space)
	return l
}

func expectNothingLeft(t *testing.T, l *lab, space *watchedSpace) {
	t.Helper()
	if files, held := space.open.Load(), l.Reserved(); files != 0 || held != 0 {
		t.Errorf("%d files and %d bytes are still held", files, held)
	}
	l.expect("SELECT count(*) FROM range(3) a JOIN range(2) b USING (id)", 2)
}

var (
	groupedWide = "SELECT count(*), sum(n), sum(least) FROM (SELECT text, count(*) AS n, min(id) AS least FROM " + wideRows + " GROUP BY text)"
	// Half of the left side has the key 0.
	skewedJoin = "SELECT count(*), sum(l.id), count_if(l.text = r.text) FROM " + wideRows + " l JOIN " + wideRows + " r ON l.id % 2 * l.id = r.id"
)

func TestTenTimesTheMemory(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("the browser's tests do this with its own storage")
	}
	const sum = spillRows * (spillRows - 1) / 2
	space := newWatchedSpace(1 << 40)
	l := spillLab(t, space)
	for sql, want := range map[string]string{
		groupedWide: fmt.Sprint(spillRows, " ", spillRows, " ", sum),
		skewedJoin:  fmt.Sprint(spillRows, " ", sum, " ", spillRows/2+1),
	} {
		if stats := l.expect(sql, want); stats.BytesSpilled < 9*spillBudget {
			t.Errorf("%s: spilled %d bytes", sql, stats.BytesSpilled)
		}
	}

	result, next := l.result("SELECT mixed, text FROM "+wideRows+" ORDER BY text"), 0
	for batch, err := range result.Batches(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		for _, mixed := range labText(t, batch, 1) {
			if mixed != fmt.Sprint(next) {
				t.Fatalf("row %d is %s", next, mixed)
			}
			next++
		}
	}
	if spilled := result.Stats().BytesSpilled; next != spillRows || spilled < 9*spillBudget {
		t.Errorf("sorted %d rows and spilled %d bytes", next, spilled)
	}
	result.Close()
	expectNothingLeft(t, l, space)
}

func TestSpillingThatCannotGoOn(t *testing.T) {
	for _, sql := range []string{groupedWide, skewedJoin} {
		l := spillLab(t, scratch.Folder(filepath.Join(t.TempDir(), "absent")))
		_, _, err := l.try(sql)
		labExpectError(t, err, "memory budget", "cannot spill", "absent")
		expectNothingLeft(t, l, newWatchedSpace(0))

		full := newWatchedSpace(1 << 20)
		l = spillLab(t, full)
		_, _, err = l.try(sql)
		labExpectError(t, err, "temporary storage", "no space left")
		expectNothingLeft(t, l, full)

		ctx, cancel := context.WithCancel(t.Context())
		watched := newWatchedSpace(1 << 40)
		watched.written, l = cancel, spillLab(t, watched)
		result := l.result(sql)
		if _, err := result.Rows(ctx, 0, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling: %v", err)
		}
		result.Close()
		expectNothingLeft(t, l, watched)
	}
}
