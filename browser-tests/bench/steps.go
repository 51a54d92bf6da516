package main

import (
	"fmt"
	"strings"
)

// A dataset is one of data.py's tables, with its own form of each question. The statements call it t.
type dataset struct {
	label, table string
	rows         int
	// key and date are the columns whose bounds are asked for.
	key, date string
	lookup    string
	// top is the column that is sorted by, and position gives the order of the file, which breaks our ties.
	top, position string
	like          string
	// sum and groups are TPC-H's queries 6 and 1, or their like.
	sum, groups string
	averages    []int
	// otherConstants turns each of those two into the user's next query.
	otherConstants *strings.Replacer
	// filteredReads are made over HTTP: one by the column that the file is sorted by, and one by another.
	filteredReads []filteredRead
}

func lineitem(label, table string) dataset {
	return dataset{
		label: label, table: table, rows: lineitemRows,
		key: "l_orderkey", date: "l_shipdate", lookup: "l_orderkey = 4500000",
		top: "l_extendedprice", position: "l_orderkey, l_linenumber",
		like: "l_comment LIKE '%special%requests%'",
		sum:  fmt.Sprintf(query6.sql, "t"), groups: fmt.Sprintf(query1.sql, "t"), averages: query1.averages,
		otherConstants: strings.NewReplacer("1994", "1996", "1995", "1997", "0.05", "0.02", "0.07", "0.04", "< 24", "< 25", "1998-09-02", "1998-08-05"),
		filteredReads: []filteredRead{
			{"range of keys", []string{"l_orderkey", "l_shipdate", "l_extendedprice"}, "l_orderkey", [2]int64{4_500_000, 4_510_000}},
			{"scattered rows", []string{"l_partkey", "l_shipdate", "l_extendedprice"}, "l_partkey", [2]int64{70_000, 70_009}},
		},
	}
}

var datasets = []dataset{
	lineitem("Snappy", "lineitem_snappy"),
	lineitem("Zstandard", "lineitem_zstd"),
	{
		label: "Events", table: "events", rows: 1_000_000,
		key: "event_id", date: "event_date", lookup: "event_id = 1000700000",
		top: "amount", position: "event_id",
		like: "message LIKE '%payment%timeout%'",
		sum: `
			SELECT sum(amount * discount) AS revenue
			FROM t
			WHERE country = 'DE' AND discount BETWEEN 0.05 AND 0.07 AND duration_ms < 2000`,
		groups: `
			SELECT event_type, device, sum(items) AS items, sum(amount) AS gross, sum(amount * (1 - discount)) AS net,
				avg(amount) AS mean_amount, avg(duration_ms) AS mean_duration, count(*) AS events
			FROM t
			WHERE event_date <= DATE '2025-12-10'
			GROUP BY event_type, device
			ORDER BY event_type, device`,
		averages:       []int{5, 6},
		otherConstants: strings.NewReplacer("'DE'", "'FR'", "0.05", "0.02", "0.07", "0.04", "2000", "3000", "2025-12-10", "2025-11-20"),
		filteredReads: []filteredRead{
			{"range of keys", []string{"event_id", "url", "amount"}, "event_id", [2]int64{1_000_700_000, 1_000_710_000}},
			{"scattered rows", []string{"duration_ms", "url", "amount"}, "duration_ms", [2]int64{25_000, 25_019}},
		},
	},
}

// A question is a row of the table that is put in SQL.
type question struct {
	name string
	// target is the least that the peer's time over ours should be.
	target float64
	sql    string
	// reference, if set, gives DuckDB's answer in a form that can be compared.
	reference string
	averages  []int
}

// sittings lists the questions. Those of one sitting follow each other on a table that has just been opened.
func (d dataset) sittings() [][]question {
	top := "SELECT * FROM t ORDER BY " + d.top + " DESC"
	return [][]question{
		{{name: "count, min and max", target: 20, sql: fmt.Sprintf("SELECT count(*), min(%[1]s), max(%[1]s), min(%[2]s), max(%[2]s) FROM t", d.date, d.key)}},
		{{name: "rows at 90%", target: 10, sql: d.jump()}},
		{{name: "lookup", target: 1.5, sql: "SELECT * FROM t WHERE " + d.lookup}},
		{{name: "top 50", target: 3, sql: top + " LIMIT 50", reference: top + ", " + d.position + " LIMIT 50"}},
		{{name: "query 6 first", target: 1, sql: d.sum}, {name: "query 6 again", target: 5, sql: d.otherConstants.Replace(d.sum)}},
		{
			{name: "query 1 first", target: 1, sql: d.groups, averages: d.averages},
			{name: "query 1 again", target: 2, sql: d.otherConstants.Replace(d.groups), averages: d.averages},
		},
		{{name: "LIKE", target: 1, sql: "SELECT count(*) FROM t WHERE " + d.like}},
	}
}

func (d dataset) jump() string {
	return fmt.Sprint("SELECT * FROM t LIMIT 50 OFFSET ", d.rows/10*9)
}
