package explore_test

import (
	"fmt"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
)

// keyedRow has integers of each width that the cache narrows to, flat and with small and large dictionaries.
type keyedRow struct {
	ID     int64  `parquet:"id,plain"`
	Spread int64  `parquet:"spread,dict"`
	Wide   int64  `parquet:"wide,plain"`
	Small  *int32 `parquet:"small,dict"`
	Holed  *int32 `parquet:"holed,plain"`
	Word   string `parquet:"word,dict"`
}

func keyedRows() []keyedRow {
	rows := make([]keyedRow, 40_000)
	for i := range rows {
		id := int64(i)
		rows[i] = keyedRow{ID: id - 5, Spread: id*7919%30_011*9 - 1<<40, Wide: id << 24, Word: fmt.Sprint("w", i%300)}
		if i%7 != 0 {
			rows[i].Small, rows[i].Holed = new(int32(i%11-5)), new(int32(i%200-100))
		}
	}
	return rows
}

// keyedLabs has the rows as "t", with and without the encoding between workers.
func keyedLabs(t *testing.T, rows []keyedRow, test func(l *lab)) {
	files := map[string][]byte{"t": labFile(t, rows, writer.MaxRowsPerRowGroup(20_000))}
	for _, wire := range []bool{false, true} {
		l := labOpen(t, explore.Options{Workers: 2}, explore.Knobs{Wire: wire}, files)
		test(l)
		if held := l.Reserved(); held != 0 {
			t.Errorf("closed results still hold %d bytes", held)
		}
	}
}

func TestCachedBlocksGiveTheSameRows(t *testing.T) {
	rows := keyedRows()
	keyedLabs(t, rows, func(l *lab) {
		for _, below := range []int32{9, 9, 0, -4} {
			var count, ids, spreads, wides, holed, lengths int64
			for _, row := range rows {
				if row.Small != nil && *row.Small < below {
					count, ids, spreads, wides = count+1, ids+row.ID, spreads+row.Spread, wides+row.Wide
					holed, lengths = holed+int64(*row.Holed), lengths+int64(len(row.Word))
				}
			}
			l.expect(fmt.Sprint("SELECT count(holed), sum(id), sum(spread), sum(wide), sum(holed), sum(length(word)) FROM t WHERE small < ", below),
				fmt.Sprint(count, ids, spreads, wides, holed, lengths))
		}
	})
}

func TestAggregatesOverCodes(t *testing.T) {
	rows := keyedRows()
	var present, positive, sum int
	for _, row := range rows {
		if row.Small != nil {
			present, sum = present+1, sum+int(*row.Small)
			positive += min(max(int(*row.Small), 0), 1)
		}
	}
	keyedLabs(t, rows, func(l *lab) {
		l.expect("SELECT count(small), count_if(small > 0), sum(small), min(small), max(-small), median(small), min(word), max(word), approx_count_distinct(small) FROM t",
			fmt.Sprint(present, positive, sum, " -5 5 0 w0 w99 11"))
	})
}

func TestManyKeysFilterTheOtherSide(t *testing.T) {
	rows := keyedRows()
	var pairs, ids int64
	matches := map[int64]int64{}
	for _, row := range rows {
		if row.Holed != nil && *row.Holed > 80 {
			matches[row.Spread]++
		}
	}
	for _, row := range rows {
		pairs, ids = pairs+matches[row.Spread], ids+matches[row.Spread]*row.ID
	}
	keyedLabs(t, rows, func(l *lab) {
		for _, sql := range []string{
			"SELECT count(*), sum(a.id) FROM t a JOIN t b USING (spread) WHERE b.holed > 80",
			"SELECT count(*), sum(a.id) FROM t a JOIN t b ON a.spread = b.spread AND (a.id > -9) = (b.id > -9) WHERE b.holed > 80",
			"SELECT sum(n), sum(ids) FROM t JOIN (SELECT spread, count(*) n, sum(id) ids FROM t GROUP BY 1) USING (spread) WHERE holed > 80",
		} {
			l.expect(sql, fmt.Sprint(pairs, ids))
			if plan, _, _ := l.try("EXPLAIN ANALYZE " + sql); !strings.Contains(plan, fmt.Sprintf("spread IN (%d values)", len(matches))) {
				t.Errorf("%s was not filtered by its keys:\n%s", sql, plan)
			}
		}
	})
}

func TestEqualitiesConnectThroughAThirdTable(t *testing.T) {
	keyedLabs(t, keyedRows(), func(l *lab) {
		const sql = "SELECT count(*), sum(c.id) FROM t a, range(200000) b, range(7) c WHERE a.id = b.id AND b.id = c.id"
		l.expect(sql, "7 21")
		if plan, _, _ := l.try("EXPLAIN ANALYZE " + sql); strings.Count(plan, "broadcast 7 rows") != 2 {
			t.Errorf("the small table was not joined first:\n%s", plan)
		}
		// Two columns of one table are in the set.
		l.expect("SELECT count(*) FROM (SELECT id x, id % 9 y FROM range(99)) a, range(99) b, range(99) c WHERE x = b.id AND b.id = c.id AND c.id = y", 9)
	})
}

func TestGroupsOfRunsAndOfManyTasks(t *testing.T) {
	files := map[string][]byte{"t": labFile(t, keyedRows(), writer.MaxRowsPerRowGroup(5000))}
	for _, knobs := range []explore.Knobs{{Small: true}, {Small: true, Wire: true}, {}} {
		l := labOpen(t, explore.Options{Workers: 2}, knobs, files)
		for key, want := range map[string]string{
			"(id + 5) div 3":                 "13334 1 3",
			"id":                             "40000 1 1",
			"(id + 5) div 4 % 2500":          "2500 16 16",
			"(id + 5) div 8, (id + 5) div 4": "10000 4 4",
			"(id + 5) div 4, word":           "40000 1 1",
			"(id + 5) * 7919 % 2000":         "2000 20 20",
		} {
			l.expect("SELECT count(*), min(n), max(n), sum(ids) FROM (SELECT count(*) n, sum(id + 5) ids FROM t GROUP BY "+key+")", want+" 799980000")
		}
		if held := l.Reserved(); held != 0 {
			t.Errorf("closed results still hold %d bytes", held)
		}
	}
}

// The keys fill the second row group, and touch only the edges of the fourth and the last.
func TestManyKeysPruneRowGroups(t *testing.T) {
	files := map[string][]byte{"t": labFile(t, keyedRows(), writer.MaxRowsPerRowGroup(5000))}
	for _, wire := range []bool{false, true} {
		l := labOpen(t, explore.Options{Workers: 2}, explore.Knobs{Wire: wire}, files)
		stats := l.expect("SELECT count(*), sum(wide div 16777216) FROM t WHERE id IN (SELECT id + 4995 FROM range(5000) UNION ALL VALUES (19994), (34995))",
			fmt.Sprint(5002, (5000+9999)*5000/2+19_999+35_000))
		if stats.RowGroupsRead != 3 {
			t.Errorf("read %d row groups", stats.RowGroupsRead)
		}
	}
}
