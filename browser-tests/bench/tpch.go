package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lakeglass/internal/tpch"
)

const (
	tpchScale  = "1"
	tpchScript = "internal/tpch/reference.py"
)

// A contender answers one query. The peers' runs have no rows.
type contender func(sql string) (run, error)

func (l lab) compareTPCH() error {
	if _, err := runPython(*python, tpchScript, tpchScale); err != nil {
		return err
	}
	suite, err := tpch.Load(tpchScale)
	if err != nil {
		return err
	}
	peer := serveDuckDB()
	defer peer.Close()
	duckDB, err := l.openTab(peer.URL, "duckdb.ts")
	if err != nil {
		return err
	}
	defer duckDB.Close()
	if err := errors.Join(duckDB.hand(suite.Tables...), duckDB.call(nil, "loadAsViews")); err != nil {
		return err
	}
	page, err := l.openLakeglass("")
	if err != nil {
		return err
	}
	defer page.Close()

	pairs := [][2]contender{
		{timeNativeDuckDB, func(sql string) (run, error) { return timeCommand(sql, suite.Tables...) }},
		{
			func(sql string) (outcome run, err error) {
				err = duckDB.call(&outcome, "time", sql)
				return outcome, err
			},
			func(sql string) (outcome run, err error) {
				if err = page.hand(suite.Tables...); err == nil {
					err = page.call(&outcome, "timeEngine", sql)
				}
				return outcome, err
			},
		},
	}
	fmt.Printf("\nTPC-H, scale factor %s. Milliseconds, median of %d; a ratio is our time over DuckDB's.\n", tpchScale, *rounds)
	fmt.Printf("%-5s %11s %9s %6s %11s %9s %6s\n", "", "DuckDB", "native", "ratio", "DuckDB-Wasm", "browser", "ratio")
	totals := make([][2]float64, len(pairs))
	var failures []error
	for _, query := range suite.Queries {
		if !only.MatchString(query.Name) {
			continue
		}
		fmt.Printf("%-5s", query.Name)
		for i, pair := range pairs {
			times, err := takeTurns(query, pair[0], pair[1])
			if err != nil {
				failures = append(failures, fmt.Errorf("%s %s: %w", query.Name, []string{"natively", "in the browser"}[i], err))
				fmt.Printf(" %28s", "failed")
				continue
			}
			printTimes(times)
			totals[i] = [2]float64{totals[i][0] + times[0], totals[i][1] + times[1]}
		}
		fmt.Println()
	}
	fmt.Printf("%-5s", "total")
	for _, total := range totals {
		printTimes(total)
	}
	engine, err := page.diagnostics()
	fmt.Printf("\n%d workers in the browser\n", engine.Workers)
	return errors.Join(append(failures, err)...)
}

func printTimes(times [2]float64) {
	fmt.Printf(" %11.0f %9.0f %6.2f", times[0], times[1], times[1]/times[0])
}

// takeTurns checks each of our answers, and gives the peer's median and ours. The first round only warms up.
func takeTurns(query tpch.Query, peer, ours contender) (medians [2]float64, err error) {
	var peerTimes, ourTimes []float64
	for range 1 + *rounds {
		outcome, err := ours(query.SQL)
		if err == nil {
			err = query.Check(outcome.Rows)
		}
		if err != nil {
			return medians, err
		}
		theirs, err := peer(query.SQL)
		if err != nil {
			return medians, fmt.Errorf("DuckDB: %w", err)
		}
		peerTimes, ourTimes = append(peerTimes, theirs.Milliseconds), append(ourTimes, outcome.Milliseconds)
	}
	return [2]float64{median(peerTimes[1:]), median(ourTimes[1:])}, nil
}

func timeNativeDuckDB(sql string) (outcome run, err error) {
	printed, err := runPython(*python, tpchScript, tpchScale, "--time", sql)
	if err == nil {
		outcome.Milliseconds, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	}
	return outcome, err
}
