package explore_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

var seeds = flag.Int("seeds", 8, "how many random tables TestEqualAnswers tries")

// TestEqualAnswers checks that nothing but the data decides an answer. The
// reference is one worker with scalar kernels and no shortcuts.
func TestEqualAnswers(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
			fileRows, queries := []int{300 + d.IntN(900)}, 50
			if seed%8 == 0 { // room for row groups of several blocks
				fileRows[0], queries = fileRows[0]+2*scan.BlockRows, 20
			}
			for range d.IntN(5) {
				fileRows = append(fileRows, anyOf(d, 0, 1, d.IntN(100), d.IntN(900), d.IntN(900)))
			}
			table := newRandomTable(t, d, fileRows)
			ids := make([]string, table.rows)
			for i := range ids {
				ids[i] = strconv.Itoa(i)
			}
			checkRandomTable(t, d, table, folder.New(), ids, queries)
			t.Run("logged", func(t *testing.T) {
				kind, liveIDs := newAsLogged(d, table.rows)
				checkRandomTable(t, d, table, kind, liveIDs, queries/2)
			})
		})
	}
}

func checkRandomTable(t *testing.T, d dice, table randomTable, kind explore.Connector, ids []string, queries int) {
	open := func(s setup) *explore.Session {
		session := s.session(t, &testenv.Store{Files: table.files}, kind)
		if _, err := session.Open(t.Context(), "t", "t"); err != nil {
			t.Fatal(err)
		}
		return session
	}
	sessions := make([]*explore.Session, len(setups))
	for i, s := range setups {
		sessions[i] = open(s)
	}
	if got, err := reference(t.Context(), sessions[0], "SELECT id FROM t"); err != nil || !slices.Equal(got, ids) {
		t.Fatalf("the table does not read back: %v", errors.Join(err, difference(got, ids)))
	}

	maker, answered := newQueryMaker(d, table), 0
	for range queries {
		statement, ordered := maker.query()
		want, err := reference(t.Context(), sessions[0], statement)
		if err != nil {
			t.Errorf("%s\n%v", statement, err)
			continue
		}
		answered += min(len(want), 1)
		check := func(name string, session *explore.Session) {
			// Its own dice, so that a failure here does not change later queries.
			offsets := dice{rand.New(rand.NewPCG(uint64(len(statement)), uint64(len(name))))}
			if err := checkAnswer(t.Context(), offsets, session, statement, ordered, want); err != nil {
				t.Errorf("%s: %s\n%v", name, statement, err)
			}
		}
		// These sessions have in their caches whatever earlier queries left.
		for i := 1; i < len(setups); i++ {
			check(setups[i].name, sessions[i])
		}
		fresh := open(setup{options: explore.Options{Workers: 2}, knobs: explore.Knobs{Tiny: d.oneIn(2)}})
		check("cold cache", fresh)
		check("warm cache, again", fresh)
		fresh.Close()
	}
	if answered < queries/3 {
		t.Errorf("only %d of %d queries had any rows", answered, queries)
	}
	for i, session := range sessions {
		if held := session.Reserved(); held != 0 {
			t.Errorf("%s: closed results still hold %d bytes", setups[i].name, held)
		}
	}
}

func reference(ctx context.Context, session *explore.Session, statement string) ([]string, error) {
	defer func(simd bool) { kernel.SIMD = simd }(kernel.SIMD)
	kernel.SIMD = false
	_, rows, err := queryText(ctx, session, statement)
	return spaced(rows), err
}

// checkAnswer seeks, counts and streams on one result, as a grid and an export would.
func checkAnswer(ctx context.Context, d dice, session *explore.Session, statement string, ordered bool, want []string) error {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return err
	}
	defer result.Close()
	type window struct {
		offset, limit int
		lines         []string
	}
	var windows []window
	var streamed []string
	seek := func() error {
		w := window{offset: anyOf(d, 0, d.IntN(len(want)+3), d.IntN(len(want)+3), max(len(want)-5, 0)), limit: anyOf(d, 1, 10, 200)}
		batch, err := result.Rows(ctx, int64(w.offset), int64(w.limit))
		if err == nil {
			w.lines, err = appendLines(nil, batch, len(result.Columns()))
			windows = append(windows, w)
		}
		return err
	}
	count := func() error {
		n, err := result.Count(ctx)
		if err == nil && n != int64(len(want)) {
			return fmt.Errorf("counted %d rows, want %d", n, len(want))
		}
		return err
	}
	stream := func() error {
		for batch, err := range result.Batches(ctx) {
			if err == nil {
				streamed, err = appendLines(streamed, batch, len(result.Columns()))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	for _, i := range d.Perm(4) {
		if err := []func() error{seek, seek, count, stream}[i](); err != nil {
			return err
		}
	}
	for _, w := range windows {
		if err := difference(w.lines, streamed[min(w.offset, len(streamed)):min(w.offset+w.limit, len(streamed))]); err != nil {
			return fmt.Errorf("%d rows from %d differ from the stream: %w", w.limit, w.offset, err)
		}
	}
	if !ordered {
		return difference(slices.Sorted(slices.Values(streamed)), slices.Sorted(slices.Values(want)))
	}
	return difference(streamed, want)
}

func appendLines(lines []string, batch *explore.Batch, columns int) ([]string, error) {
	var line []byte
	for row := range batch.Len() {
		line = line[:0]
		for column := range columns {
			start := len(line)
			var err error
			if line, err = batch.AppendText(line, row, column); err != nil {
				return nil, err
			}
			if len(line) == start {
				line = append(line, "''"...)
			}
			line = append(line, ' ')
		}
		lines = append(lines, string(line[:len(line)-1]))
	}
	return lines, nil
}

func difference(got, want []string) error {
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return fmt.Errorf("row %d of %d is %.200q, want %.200q of %d", i, len(got), got[i], want[i], len(want))
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	return nil
}
