package main

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
)

// A step is one question, in SQL that both engines accept, with %s for the table.
type step struct {
	name, sql string
	// jump, if set, is a row: only moving the statement's open cursor there is timed.
	jump int
	// averages are the columns that DuckDB computes as doubles, and we as decimals with six places.
	averages []int
}

var (
	query1 = step{name: "query 1", averages: []int{6, 7, 8}, sql: `
		SELECT l_returnflag, l_linestatus,
			sum(l_quantity) AS sum_qty,
			sum(l_extendedprice) AS sum_base_price,
			sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
			sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
			avg(l_quantity) AS avg_qty,
			avg(l_extendedprice) AS avg_price,
			avg(l_discount) AS avg_disc,
			count(*) AS count_order
		FROM %s
		WHERE l_shipdate <= DATE '1998-09-02'
		GROUP BY l_returnflag, l_linestatus
		ORDER BY l_returnflag, l_linestatus`}

	query6 = step{name: "query 6", sql: `
		SELECT sum(l_extendedprice * l_discount) AS revenue
		FROM %s
		WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
			AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`}
)

// rows is an answer as text. NULL is empty, which no string in the benchmark's data is.
type rows [][]string

// compareRows demands equal text, except that averages may differ in their sixth decimal place.
func compareRows(got, want rows, averages []int) error {
	if len(got) != len(want) || len(want) == 0 {
		return fmt.Errorf("%d rows, and the peer has %d", len(got), len(want))
	}
	for row := range want {
		same := len(got[row]) == len(want[row])
		for column := 0; same && column < len(want[row]); column++ {
			ours, theirs := got[row][column], want[row][column]
			same = sameCell(ours, theirs) || slices.Contains(averages, column) && withinAMillionth(ours, theirs)
		}
		if !same {
			return fmt.Errorf("row %d is %q, and the peer has %q", row+1, got[row], want[row])
		}
	}
	return nil
}

// DuckDB has a space in a timestamp where we have a T.
var spacedTimestamp = regexp.MustCompile(`^(\d{4}-\d\d-\d\d) (\d\d:)`)

func sameCell(ours, theirs string) bool {
	return ours == theirs || ours == spacedTimestamp.ReplaceAllString(theirs, "${1}T$2")
}

func withinAMillionth(a, b string) bool {
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	return okX && okY && x.Abs(x.Sub(x, y)).Cmp(big.NewRat(1, 1e6)) < 0
}
