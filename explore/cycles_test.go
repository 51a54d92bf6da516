package explore_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"lakeglass/explore"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/delta"
)

// cycleTables are in labFiles.
var cycleTables = []string{"orders.parquet", "delta", "text.csv", "events"}

// cycleQueries go through each kind of cursor and job. Their number shares no factor with that of the tables.
var cycleQueries = []string{
	"SELECT * FROM t",
	"SELECT * FROM t ORDER BY 1 DESC",
	"SELECT count(*) FROM t JOIN range(3) r ON t._metadata.row_index % 3 = r.id",
	"SELECT _metadata.row_index % 50, count(*) FROM t GROUP BY 1",
	"SELECT rank() OVER (PARTITION BY _metadata.file_path ORDER BY _metadata.row_index) FROM t",
}

const failingQuery = "SELECT 1 / (a._metadata.row_index * b.id) FROM t a CROSS JOIN range(2) b"

// expectFlat runs 500 cycles. Each must leave nothing reserved or cached, and the later ones nothing on the heap.
func expectFlat(t *testing.T, sessions []*explore.Session, cycle func(number int)) {
	const warm, all = 100, 500
	// The runtime keeps a little for goroutines that have ended. This is about 300 bytes a cycle.
	const mostGrowth = 128 << 10
	live := func() (bytes int64, goroutines int) {
		// The second collection empties every sync.Pool.
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		bytes = int64(stats.HeapAlloc)
		for _, session := range sessions {
			_, pooled := session.Idle()
			bytes -= pooled
		}
		return bytes, runtime.NumGoroutine()
	}
	var bytesBefore int64
	var goroutinesBefore int
	for number := range all {
		if number == warm {
			bytesBefore, goroutinesBefore = live()
		}
		cycle(number)
		synctest.Wait()
		for node, session := range sessions {
			if cached, _ := session.Idle(); cached != 0 || session.Reserved() != 0 {
				t.Fatalf("after cycle %d, node %d has %d bytes cached and %d reserved", number, node, cached, session.Reserved())
			}
		}
	}
	bytes, goroutines := live()
	t.Logf("the heap grew by %d bytes", bytes-bytesBefore)
	if bytes-bytesBefore > mostGrowth || goroutines > goroutinesBefore {
		t.Errorf("%d cycles added %d bytes and %d goroutines", all-warm, bytes-bytesBefore, goroutines-goroutinesBefore)
	}
}

func TestSessionCyclesLeaveMemoryFlat(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("in a browser, sessions are reached only through instances")
	}
	store := &testenv.Store{Files: labFiles(t)}
	synctest.Test(t, func(t *testing.T) {
		session, disk := setup{options: explore.Options{Workers: 2}, knobs: explore.Knobs{Spill: true}}.session(t, store, delta.New(), csv.New()), &faultyDisk{}
		disk.plan(diskFault{}, 0, 0)
		session.SetScratch(disk)
		expectFlat(t, []*explore.Session{session}, func(number int) {
			name := fmt.Sprint("table", number)
			if _, err := session.Open(t.Context(), name, cycleTables[number%len(cycleTables)]); err != nil {
				t.Fatal(err)
			}
			statement := strings.Replace(cycleQueries[number%len(cycleQueries)], "FROM t", "FROM "+name+" t", 1)
			result, err := session.Query(t.Context(), statement)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			switch number % 3 {
			case 0:
				go cancel()
			case 1:
				_, _, err := queryText(ctx, session, strings.Replace(failingQuery, "FROM t", "FROM "+name, 1))
				labExpectError(t, err, "division by zero")
			case 2:
				_, err := session.Open(ctx, "", "damaged.parquet")
				labExpectError(t, err, "damaged.parquet")
			}
			if _, err := result.Rows(ctx, 2, 10); err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			cancel()
			result.Close()
			if err := session.CloseTable(name); err != nil || disk.open.Load() != 0 {
				t.Fatalf("%v, with %d temporary files", err, disk.open.Load())
			}
		})
	})
}

func TestInstanceCyclesLeaveMemoryFlat(t *testing.T) {
	files := labFiles(t)
	synctest.Test(t, func(t *testing.T) {
		l := newPageLab(t, files)
		expectFlat(t, l.sessions, func(number int) {
			if table := cycleTables[number%len(cycleTables)]; table == "delta" {
				l.expect(`"versioned":true`, explore.PageOpenLogged, "t", table, table)
			} else {
				l.expect(`"name":"t"`, explore.PageOpen, append([]any{"t"}, listingOf(files, table)...)...)
			}
			cursor := l.query(cycleQueries[number%len(cycleQueries)])
			switch number % 3 {
			case 0:
				rows := l.start(explore.PageRows, cursor, 0, 10, 0, -1)
				l.post(pageMessage(rows, explore.PageCancel))
				if reply := l.reply(rows); reply.Error != nil && !reply.Error.Cancelled {
					t.Fatal(reply.Error.Message)
				}
			case 1:
				failing := l.query(failingQuery)
				l.expectError("division by zero", l.start(explore.PageRows, failing, 0, 10, 0, -1))
				l.expect("null", explore.PageCloseQuery, failing)
			case 2:
				l.expectError("damaged.parquet", l.start(explore.PageOpen, append([]any{""}, listingOf(files, "damaged.parquet")...)...))
				l.expect(`"written"`, explore.PageStream, cursor, 0, 10, 0, -1, "csv", true, false)
				l.pieces = nil
			}
			// A result may outlive its table, and read on.
			l.expect("null", explore.PageCloseTable, "t")
			l.expect(`"rows":[[`, explore.PageRows, cursor, 0, 10, 0, -1)
			l.expect("null", explore.PageCloseQuery, cursor)
		})
	})
}

// listingOf is the arguments with which the page opens a file or a folder.
func listingOf(files map[string][]byte, name string) []any {
	if _, isFile := files[name]; isFile {
		return []any{name, false, 1, name, name}
	}
	var entries []any
	for file := range files {
		if inner, inside := strings.CutPrefix(file, name+"/"); inside {
			entries = append(entries, inner, file)
		}
	}
	return append([]any{name, true, len(entries) / 2}, entries...)
}
