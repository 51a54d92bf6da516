package main

import (
	"errors"
	"fmt"
)

// A growth is a step on lineitem at scale factors 1 and 10. bound is the most that the second time over the first should be.
type growth struct {
	name  string
	bound float64
	// on prepares the step for one of the files, with native DuckDB's answer.
	on func(data dataset, path string) (func(tab) (run, error), error)
}

func growthOf(name string, bound float64, sql func(dataset) string, averages []int) growth {
	return growth{name, bound, func(data dataset, path string) (func(tab) (run, error), error) {
		want, err := data.askDuckDB(path, sql(data))
		return func(t tab) (run, error) {
			outcomes, err := t.sit([]string{path}, []statement{{name: name, ours: sql(data), check: func(got rows) error { return compareRows(got, want, averages) }}})
			if err != nil {
				return run{}, err
			}
			return outcomes[0], nil
		}, err
	}}
}

func firstRowsOf(data dataset, path string) (func(tab) (run, error), error) {
	want, err := data.askDuckDB(path, "SELECT * FROM t LIMIT 50")
	return func(t tab) (run, error) {
		var shown showing
		err := t.dropOnGrid(path, &shown)
		return shown.run, errors.Join(err, compareRows(shown.Rows, want, nil))
	}, err
}

func (d dataset) askDuckDB(path, sql string) (rows, error) {
	return askDuckDB(path, "WITH t AS (SELECT * EXCLUDE (file_row_number) FROM "+d.table+") "+sql)
}

func (l lab) compareTenfold() error {
	tenfold := lineitem("", "lineitem_tenfold")
	tenfold.rows = 59_986_052
	sizes := [2]dataset{lineitem("", "lineitem_once"), tenfold}
	l.windowHeight = fiftyRowsHigh
	return l.inNewTab("", func(t tab) error {
		printHead("Ten times the rows", "6 million", "60 million", "Ratio", "At most")
		for _, step := range []growth{
			{"first rows", 2, firstRowsOf},
			growthOf("rows at 90%", 2, dataset.jump, nil),
			growthOf("query 6", 11, func(d dataset) string { return d.sum }, nil),
			growthOf("query 1", 11, func(d dataset) string { return d.groups }, query1.averages),
		} {
			if !only.MatchString(step.name) {
				continue
			}
			if err := l.timeGrowth(t, step, sizes); err != nil {
				return fmt.Errorf("%s: %w", step.name, err)
			}
		}
		var memory struct{ Used, Budget float64 }
		if err := t.call(&memory, "memoryAlone"); err != nil {
			return err
		}
		printRow("Memory, MiB", "", figure(memory.Used/(1<<20)), "", verdict(memory.Budget/(1<<20), memory.Used <= memory.Budget))
		return nil
	})
}

func (l lab) timeGrowth(t tab, step growth, sizes [2]dataset) error {
	var runs [2]func(tab) (run, error)
	for i, data := range sizes {
		path, err := dataFile(data.table)
		if err == nil {
			runs[i], err = step.on(data, path)
		}
		if err != nil {
			return err
		}
	}
	var times [2][]float64
	for range 1 + *rounds {
		for i, once := range runs {
			outcome, err := once(t)
			if err != nil {
				return err
			}
			times[i] = append(times[i], outcome.Milliseconds)
		}
	}
	small, large := median(times[0][1:]), median(times[1][1:])
	printRow(capitalised(step.name), figure(small), figure(large), figure(large/small), verdict(step.bound, large/small <= step.bound))
	if *profile == "" {
		return nil
	}
	return l.profileWorkers(t, "tenfold "+step.name, func() error {
		_, err := runs[1](t)
		return err
	})
}
