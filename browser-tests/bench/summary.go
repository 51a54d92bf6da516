package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The columns of DuckDB's SUMMARIZE.
const (
	summaryName = iota
	summaryType
	summaryMin
	summaryMax
	summaryDistinct
	summaryMean
	summaryDeviation
	summaryQuartiles
	summaryCount = iota + 2
	summaryNullShare
)

// A summary is the answer to SUMMARIZE: a row for each column.
type summary rows

func isNumeric(column []string) bool { return column[summaryMean] != "" }

// sql asks for the same figures in one row.
func (s summary) sql() string {
	items := []string{"count(*)"}
	for _, column := range s {
		item := "min(#), max(#), approx_count_distinct(#), count(#)"
		if isNumeric(column) {
			item += ", avg(#), stddev(#), approx_percentile(#, array(0.25, 0.5, 0.75))"
		}
		items = append(items, strings.ReplaceAll(item, "#", "`"+column[summaryName]+"`"))
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM t"
}

// check compares the answer to sql. Distinct counts and quartiles are estimates on both sides.
func (s summary) check(answer rows) error {
	cells := answer[0]
	next := func() (cell string) {
		cell, cells = cells[0], cells[1:]
		return cell
	}
	count := next()
	for _, want := range s {
		rest := cells
		near := func(got float64, figure int, share, margin float64) bool {
			expected := number(want[figure])
			return math.Abs(got-expected) <= share*math.Abs(expected)+margin
		}
		same := count == want[summaryCount] && sameCell(next(), want[summaryMin]) && sameCell(next(), want[summaryMax]) &&
			near(number(next()), summaryDistinct, 0.2, 1) && near(100-100*number(next())/number(count), summaryNullShare, 0, 0.01)
		if same && isNumeric(want) {
			same = near(number(next()), summaryMean, 1e-9, 1e-6) && near(number(next()), summaryDeviation, 1e-6, 0)
			span := number(want[summaryMax]) - number(want[summaryMin])
			// DuckDB's quartile may lie between two neighbouring values, and it rounds to a whole number.
			margin := span*max(0.01, 1/max(1, number(want[summaryDistinct])-1)) + 0.5
			quartiles := strings.Split(strings.Trim(next(), "[]"), ",")
			for i := range 3 {
				same = same && len(quartiles) == 3 && near(number(quartiles[i]), summaryQuartiles+i, 0, margin)
			}
		}
		if !same {
			return fmt.Errorf("of %s rows, our figures start %q, and the peer has %q", count, rest[:min(7, len(rest))], want)
		}
	}
	return nil
}

// number gives NaN, which is near nothing, for what is no number.
func number(text string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}
