package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

var csvMegabytes = flag.Int("csv-mb", 500, "the size of the csv part's file")

// DuckDB would take these columns for doubles. It is told otherwise only for the answer that ours must equal.
const exactCSV = `read_csv_auto('%s', types = {l_quantity: 'DECIMAL(15,2)', l_extendedprice: 'DECIMAL(15,2)', l_discount: 'DECIMAL(15,2)', l_tax: 'DECIMAL(15,2)'})`

// aggregateCSV times query 1 from the drop of a CSV file to the answer. Each run has a new tab, whose loading is not
// charged. Ours then includes the change to the full engine, the grid's first rows, and the survey of every column.
func (l lab) aggregateCSV() error {
	source, err := dataFile("lineitem_snappy")
	if err != nil {
		return err
	}
	table := fmt.Sprint("lineitem_", *csvMegabytes)
	name := table + ".csv"
	path := filepath.Join(dataFolder, name)
	if _, err := runScript("csv_data.py", source, path, fmt.Sprint(*csvMegabytes)); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	peer := servePeers()
	defer peer.Close()
	askPeer := func(result any, opening, function, from string) error {
		t, err := l.openTab(peer.URL, "duckdb.ts")
		if err != nil {
			return err
		}
		defer t.Close()
		if err := t.hand(path); err != nil {
			return err
		}
		if err := t.call(nil, opening); err != nil {
			return err
		}
		return t.call(result, function, fmt.Sprintf(query1.sql, from))
	}
	var want rows
	if err := askPeer(&want, "attach", "answer", fmt.Sprintf(exactCSV, name)); err != nil {
		return err
	}
	ours := func(t tab, outcome *run) error {
		if err := t.hand(path); err != nil {
			return err
		}
		if err := t.call(outcome, "time", fmt.Sprintf(query1.sql, table), true); err != nil {
			return err
		}
		return compareRows(outcome.Rows, want, query1.averages)
	}
	if *profile != "" {
		return l.inNewTab("", func(t tab) error {
			// The change to the full engine replaces the workers, so it must be over.
			if err := ours(t, new(run)); err != nil {
				return err
			}
			return l.profileWorkers(t, "csv", func() error { return ours(t, new(run)) })
		})
	}
	contenders := []func(*run) error{
		func(outcome *run) error { return l.inNewTab("", func(t tab) error { return ours(t, outcome) }) },
		func(outcome *run) error { return askPeer(outcome, "attach", "time", "'"+name+"'") },
		func(outcome *run) error { return askPeer(outcome, "load", "time", "'"+name+"'") },
	}
	times := make([][]float64, len(contenders))
	for range *rounds {
		for i, contender := range contenders {
			var outcome run
			if err := contender(&outcome); err != nil {
				return err
			}
			times[i] = append(times[i], outcome.Milliseconds)
		}
	}
	own := median(times[0])
	fmt.Printf("\nTPC-H query 1 on %.0f MB of CSV. Milliseconds, median of %d; a ratio is our time over DuckDB's.\n", float64(info.Size())/1e6, *rounds)
	fmt.Printf("%-40s %8.0f\n", "Lakeglass, from the drop", own)
	for i, label := range []string{"DuckDB-Wasm, from the drop", "DuckDB-Wasm, already in its memory"} {
		fmt.Printf("%-40s %8.0f %6.2f\n", label, median(times[i+1]), own/median(times[i+1]))
	}
	if own > min(median(times[1]), median(times[2])) {
		return errors.New("we should be no slower than DuckDB-Wasm")
	}
	return nil
}
