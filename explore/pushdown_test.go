package explore_test

import (
	"fmt"
	"sync"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
)

const (
	pushdownRows  = 160_000
	pushdownGroup = 40_000
)

type pushdownRow struct {
	ID int64 `parquet:"id,plain"`
	// Scattered is even and spans the same range in every row group and page.
	Scattered int64 `parquet:"scattered,plain"`
	// Tag has the same bounds everywhere, and "m-2" only in row group 2.
	Tag    string `parquet:"tag,dict"`
	Nested struct {
		Small int32  `parquet:"small,plain"`
		Large string `parquet:"large,plain"`
	} `parquet:"nested"`
	Sparse *int64 `parquet:"sparse,optional,plain"`
}

func scattered(id int64) int64 { return id * 7919 % pushdownRows * 2 }

var (
	pushdownOnce sync.Once
	pushdownData []byte
)

func pushdownFile(t *testing.T) []byte {
	pushdownOnce.Do(func() {
		rows := make([]pushdownRow, pushdownRows)
		for i := range rows {
			row, id := &rows[i], int64(i)
			row.ID, row.Scattered = id, scattered(id)
			row.Tag = fmt.Sprintf("%c%d", "az"[i%2], i*31%101)
			if i%1000 == 1 {
				row.Tag = fmt.Sprintf("m-%d", i/pushdownGroup)
			}
			row.Nested.Small, row.Nested.Large = int32(i%10), fmt.Sprintf("%040d", scattered(id))
			if i%4 == 0 {
				row.Sparse = &id
			}
		}
		pushdownData = labFile(t, rows, writer.MaxRowsPerRowGroup(pushdownGroup), writer.PageBufferSize(8<<10),
			writer.BloomFilters(writer.SplitBlockFilter(16, "scattered")))
	})
	return pushdownData
}

// bytesFor runs a query in a new session and returns what it read at the store, footers aside.
func bytesFor(t *testing.T, files map[string][]byte, options explore.Options, sql string) (string, int64, explore.Stats) {
	t.Helper()
	options.Workers = 1
	l := labOpen(t, options, explore.Knobs{}, files)
	footers := l.store.BytesRead.Load()
	rows, stats, err := l.try(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if total := l.store.BytesRead.Load(); stats.BytesRead != total {
		t.Errorf("%s: reports %d bytes, but the store gave %d", sql, stats.BytesRead, total)
	}
	return rows, l.store.BytesRead.Load() - footers, stats
}

// Each case is set against a query that reads the same way but gives that one shortcut nothing to work with.
func TestEachPushdownReadsLess(t *testing.T) {
	file := pushdownFile(t)
	single := map[string][]byte{"t": file}
	partitioned := map[string][]byte{"t/day=1/0.parquet": file, "t/day=2/0.parquet": file, "t/day=3/0.parquet": file}
	for _, c := range []struct {
		name, sql, want, unaided string
		files                    map[string][]byte
		factor                   float64
	}{
		{"columns", "SELECT sum(id) FROM t", "12799920000", "SELECT sum(id), max(length(nested.large)) FROM t", single, 5},
		{"nested fields", "SELECT sum(nested.small) FROM t", "720000", "SELECT max(length(to_json(nested))) FROM t", single, 8},
		{"partitions", "SELECT sum(id) FROM t WHERE day % 3 = 0", "12799920000", "SELECT sum(id) FROM t WHERE day > 0", partitioned, 2.9},
		{"row groups", "SELECT sum(id) FROM t WHERE id < 40000", "799980000", "SELECT sum(id) FROM t", single, 3.9},
		{"page index", "SELECT sum(id) FROM t WHERE id BETWEEN 20000 AND 20009", "200045", "SELECT sum(id) FROM t WHERE id < 40000", single, 10},
		{"Bloom filter", "SELECT count(*) FROM t WHERE scattered = 150001", "0", "SELECT count(*) FROM t WHERE scattered % 2 = 1", single, 10},
		{"dictionary", "SELECT count(*) FROM t WHERE tag LIKE '%-2'", "40", "SELECT count(*) FROM t WHERE tag LIKE '%-%'", single, 3},
		{
			"late materialisation", "SELECT length(nested.large) FROM t WHERE id % 1000000 = 5", "40",
			"SELECT length(nested.large) FROM t WHERE id % 1000 = 5", single, 4,
		},
		{"LIMIT", "SELECT id FROM t LIMIT 1", "0", "SELECT id FROM t WHERE id < 40000", single, 2},
		{"OFFSET", "SELECT id FROM t LIMIT 1 OFFSET 150000", "150000", "SELECT id FROM t WHERE id % 1000000 >= 0 LIMIT 1 OFFSET 150000", single, 8},
		{"top-N", "SELECT id FROM t ORDER BY id DESC LIMIT 1", "159999", "SELECT id FROM t ORDER BY -id LIMIT 1", single, 3},
		{"chunks wholly inside", "SELECT count(*) FROM t WHERE id >= 20000", "140000", "SELECT sum(id) FROM t WHERE id >= 20000", single, 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			rows, read, _ := bytesFor(t, c.files, explore.Options{}, c.sql)
			plain, _, _ := bytesFor(t, c.files, explore.Options{NoPushdown: true}, c.sql)
			if rows != c.want || plain != c.want {
				t.Errorf("got %q, and %q without shortcuts; want %q", rows, plain, c.want)
			}
			if _, unaided, _ := bytesFor(t, c.files, explore.Options{}, c.unaided); float64(read)*c.factor > float64(unaided) {
				t.Errorf("read %d bytes, against %d unaided; want %v times fewer", read, unaided, c.factor)
			}
		})
	}
}

func TestAnswersFromFooters(t *testing.T) {
	file := pushdownFile(t)
	files := map[string][]byte{"t/day=1/0.parquet": file, "t/day=2/0.parquet": file, "t/day=2/1.parquet": file}
	for sql, want := range map[string]string{
		"SELECT count(*) FROM t":                                 "480000",
		"SELECT day, count(*) FROM t GROUP BY day ORDER BY day":  "1 160000\n2 320000",
		"SELECT count(*) FROM t WHERE day + 1 = 3":               "320000",
		"SELECT DISTINCT day FROM t ORDER BY day":                "1\n2",
		"SELECT count(sparse), min(id), max(sparse) FROM t":      "120000 0 159996",
		"SELECT max(nested.small), max(day) FROM t":              "9 2",
		"SELECT count(*) FROM t WHERE id >= 40000 AND id < 8e4":  "120000",
		"SELECT count(*), min(id) FROM t WHERE id > 99999999999": "0 NULL",
	} {
		rows, read, stats := bytesFor(t, files, explore.Options{}, sql)
		// One byte of each file is read to see that it has not changed.
		if rows != want || read > int64(len(files)) || !stats.FromMetadata || stats.FilesSkipped != len(files) {
			t.Errorf("%s: got %q after %d bytes (%+v); want %q from the footers", sql, rows, read, stats, want)
		}
		if rows, _, stats = bytesFor(t, files, explore.Options{NoPushdown: true}, sql); rows != want {
			t.Errorf("%s: got %q without shortcuts (%+v); want %q", sql, rows, stats, want)
		}
	}
	if _, _, stats := bytesFor(t, files, explore.Options{NoPushdown: true}, "SELECT count(*) FROM t"); stats.FromMetadata {
		t.Error("a count without shortcuts came from the footers")
	}
}

func TestColumnCacheServesASimilarQuery(t *testing.T) {
	l := labOpen(t, explore.Options{Workers: 3}, explore.Knobs{Wire: true}, map[string][]byte{"t": pushdownFile(t)})
	l.expect("SELECT count(*), min(tag) FROM t WHERE id % 2 = 0", "80000 a0")
	before := l.store.BytesRead.Load()
	stats := l.expect("SELECT count(*), min(tag) FROM t WHERE id % 1000 = 1", "160 m-0")
	if read := l.store.BytesRead.Load() - before; read > 1 || stats.FromMetadata || stats.RowGroupsRead != 4 {
		t.Errorf("read %d bytes again: %+v", read, stats)
	}
}

func TestAShortLivedSessionCachesWhatItDecodesTwice(t *testing.T) {
	l := labOpen(t, explore.Options{Workers: 1, ShortLived: true}, explore.Knobs{}, map[string][]byte{"t": pushdownFile(t)})
	for pass, reads := range []bool{true, true, false} {
		before := l.store.BytesRead.Load()
		l.expect("SELECT count(*), min(tag) FROM t WHERE id % 2 = 0", "80000 a0")
		if read := l.store.BytesRead.Load() - before; (read > 1) != reads {
			t.Errorf("pass %d read %d bytes", pass, read)
		}
	}
}
