package explore_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/scratch"
)

var errDiskFull = errors.New("no space left on device")

// diskFault is how one kind of operation fails: it moves half of its bytes and returns err.
type diskFault struct {
	name, operation string
	err             error
	panics          bool
	// message is a part of the query's error.
	message string
}

var diskFaults = []diskFault{
	{name: "no new file", operation: "create", err: errDiskFull, message: "no space left"},
	{name: "failed write", operation: "write", err: errDiskFull, message: "no space left"},
	{name: "short write", operation: "write", message: "disk may be full"},
	{name: "failed read", operation: "read", err: errors.New("input/output error"), message: "temporary storage: input/output error"},
	{name: "early end", operation: "read", err: io.EOF, message: "disk may be full"},
	{name: "short read", operation: "read", message: "disk may be full"},
	{name: "panic in a write", operation: "write", panics: true, message: "internal error: a bug"},
	{name: "panic in a read", operation: "read", panics: true, message: "internal error: a bug"},
}

// faultyDisk keeps temporary files in memory. It numbers each kind of operation from 0.
type faultyDisk struct {
	open atomic.Int64

	mu          sync.Mutex
	counts      map[string]int
	fault       diskFault
	first, last int
}

// plan starts the count anew, and has the operations from first to last fail.
func (d *faultyDisk) plan(fault diskFault, first, last int) (before map[string]int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	before, d.counts, d.fault, d.first, d.last = d.counts, map[string]int{}, fault, first, last
	return before
}

// admit returns how many bytes an operation moves, and its error.
func (d *faultyDisk) admit(operation string, size int) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	number := d.counts[operation]
	if d.counts[operation]++; operation != d.fault.operation || number < d.first || number > d.last {
		return size, nil
	} else if d.fault.panics {
		panic("a bug")
	}
	return size / 2, d.fault.err
}

func (d *faultyDisk) Create(context.Context) (scratch.File, error) {
	if _, err := d.admit("create", 0); err != nil {
		return nil, err
	}
	d.open.Add(1)
	return &faultyFile{disk: d}, nil
}

type faultyFile struct {
	disk *faultyDisk
	mu   sync.Mutex
	data []byte
}

func (f *faultyFile) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.disk.admit("write", len(data))
	f.mu.Lock()
	defer f.mu.Unlock()
	f.data = append(f.data, make([]byte, max(int(offset)+len(data)-len(f.data), 0))...)
	return copy(f.data[offset:], data[:n]), err
}

func (f *faultyFile) ReadAt(into []byte, offset int64) (int, error) {
	n, err := f.disk.admit("read", len(into))
	f.mu.Lock()
	defer f.mu.Unlock()
	return copy(into[:n], f.data[offset:]), err
}

func (f *faultyFile) Close() error {
	f.disk.open.Add(-1)
	return nil
}

// spillingQuery has the one right answer, with a line for each row, worked out without the engine.
type spillingQuery struct {
	name, sql string
	rows      int
	row       func(i int) string
	// tight, if set, is a budget under which the query takes a further path. Such runs take longer, and so are fewer.
	tight explore.Options
}

func spillingQueries() []spillingQuery {
	line := func(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }
	return []spillingQuery{
		{name: "group", sql: "SELECT id % 100 AS k, count(*), sum(id) FROM range(300) GROUP BY k ORDER BY k",
			rows: 100, row: func(k int) string { return line(k, 3, 3*k+300) }},
		{name: "distinct", sql: "SELECT count(DISTINCT id % 90), sum(DISTINCT id % 7) FROM range(300)",
			rows: 1, row: func(int) string { return line(90, 21) }},
		{name: "broadcast join", sql: "SELECT a.id, b.id FROM range(300) a JOIN range(30) b ON a.id % 30 = b.id ORDER BY 1",
			rows: 300, row: func(i int) string { return line(i, i%30) }},
		{name: "divided join", sql: "SELECT count(*), count(a.id), sum(b.id) FROM range(200) a FULL JOIN range(100, 400) b ON a.id = b.id",
			rows: 1, row: func(int) string { return line(400, 200, (100+399)*300/2) }},
		{name: "window", sql: "SELECT id, row_number() OVER (PARTITION BY id % 5 ORDER BY id) FROM range(300) ORDER BY id",
			rows: 300, row: func(i int) string { return line(i, i/5+1) }},
		{name: "kept result", sql: "SELECT id FROM range(300) UNION ALL SELECT id + 300 FROM range(300)",
			rows: 600, row: func(i int) string { return line(i) }},
		{name: "stored subquery", sql: "SELECT id FROM (SELECT id FROM range(600) LIMIT 500) WHERE id % 2 = 0",
			rows: 250, row: func(i int) string { return line(2 * i) }},
		{name: "shared rows", sql: "WITH s AS (SELECT DISTINCT id % 50 AS k FROM range(99) LIMIT 20) SELECT count(*) FROM s a JOIN s b USING (k)",
			rows: 1, row: func(int) string { return line(20) }},
		{name: "recursion", sql: "WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 5) SELECT n FROM r",
			rows: 6, row: func(i int) string { return line(i) }},
		{name: "sort by ranges", sql: "SELECT id * 7 % 1000 AS mixed FROM range(1000) ORDER BY repeat(CAST(1000 + mixed AS string), 25)",
			rows: 1000, row: func(i int) string { return line(i) }, tight: explore.Options{Workers: 1, Memory: 400 << 10}},
		{name: "groups divided again", sql: "SELECT count(*), sum(n) FROM (SELECT repeat(CAST(1000 + id AS string), 120), sum(id) AS n FROM range(256) GROUP BY 1)",
			rows: 1, row: func(int) string { return line(256, 255*256/2) }, tight: explore.Options{Workers: 64, Memory: 1 << 20}},
	}
}

// readAll fails the test for any row that is not the right one, even if an error follows it.
func (q spillingQuery) readAll(t *testing.T, result *explore.Result) error {
	t.Helper()
	next := 0
	for batch, err := range result.Batches(t.Context()) {
		if err != nil {
			return err
		}
		for _, row := range labText(t, batch, len(result.Columns())) {
			if next >= q.rows || row != q.row(next) {
				t.Fatalf("row %d is %s", next, row)
			}
			next++
		}
	}
	if next != q.rows {
		t.Fatalf("%d rows and no error, want %d", next, q.rows)
	}
	return nil
}

func TestAFailingDiskGivesTheAnswerOrItsCauseAndLeavesNothing(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("the native run covers the same code")
	}
	for _, q := range spillingQueries() {
		if q.tight.Memory > 0 {
			t.Run(q.name, func(t *testing.T) { q.meetEachFault(t, q.tight, false, 3) })
			continue
		}
		t.Run(q.name, func(t *testing.T) { q.meetEachFault(t, explore.Options{Workers: 2}, false, 8) })
		t.Run(q.name+" by wire", func(t *testing.T) { q.meetEachFault(t, explore.Options{Workers: 2}, true, 4) })
	}
}

// meetEachFault has each fault come at some points, from a sound run's first operation of that kind to its last.
func (q spillingQuery) meetEachFault(t *testing.T, options explore.Options, wire bool, points int) {
	l, disk := labSession(t, options, explore.Knobs{Tiny: true, Spill: true, Wire: wire}, nil), &faultyDisk{}
	l.SetScratch(disk)
	disk.plan(diskFault{}, 0, 0)
	sound := l.result(q.sql)
	if err := q.readAll(t, sound); err != nil {
		t.Fatal(err)
	}
	sound.Close()
	operations := disk.plan(diskFault{}, 0, 0)
	for _, fault := range diskFaults {
		count, failures := operations[fault.operation], 0
		for i := range min(points, count) {
			point := i * (count - 1) / max(min(points, count)-1, 1)
			// A disk stays full, or else fails only once.
			disk.plan(fault, point, []int{2 * count, point}[i%2])
			result := l.result(q.sql)
			if err := q.readAll(t, result); err != nil {
				if failures++; !strings.Contains(err.Error(), fault.message) {
					t.Errorf("%s at %d of %d: %v", fault.name, point, count, err)
				}
			}
			if disk.plan(diskFault{}, 0, 0); i == 1 {
				if err := q.readAll(t, result); err != nil {
					t.Errorf("the same result, after %s at %d: %v", fault.name, point, err)
				}
			}
			if result.Close(); disk.open.Load() != 0 || l.Reserved() != 0 {
				t.Fatalf("%s at %d of %d left %d files and %d bytes", fault.name, point, count, disk.open.Load(), l.Reserved())
			}
		}
		// Without a file, work goes on in memory.
		if failures == 0 && fault.operation != "create" {
			t.Errorf("%s never failed the query, in %d operations", fault.name, count)
		}
	}
	last := l.result(q.sql)
	if err := q.readAll(t, last); err != nil {
		t.Errorf("after all the faults: %v", err)
	}
}

// The rows that could not spill fill the budget, and some other work is then the first to find no room.
func TestAnyLackOfMemoryNamesTheDiskThatCausedIt(t *testing.T) {
	l, disk := labSession(t, explore.Options{Workers: 1, Memory: 1 << 20}, explore.Knobs{Tiny: true}, nil), &faultyDisk{}
	l.SetScratch(disk)
	disk.plan(diskFaults[0], 0, 1<<30)
	const wide = "SELECT repeat('x', 100) || id AS text FROM range(2500)"
	kept := l.result(wide + " UNION ALL " + wide)
	if _, err := kept.Count(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, err := kept.Rows(t.Context(), 0, 5000)
	labExpectError(t, err, "memory budget", "cannot spill", "no space left")

	kept.Close()
	_, err = l.result("SELECT repeat('x', 1000) || id FROM range(9000)").Rows(t.Context(), 0, 9000)
	if labExpectError(t, err, "memory budget"); errors.Is(err, errDiskFull) {
		t.Errorf("the disk is still blamed: %v", err)
	}
}
