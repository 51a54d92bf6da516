package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/utils"

	"lakeglass/browser-tests/internal/harness"
)

const (
	largeTable   = "lineitem_large"
	largeWorkers = 8
	memoryLimit  = 1 << 30
	// checkedRows is how many rows at either end of the grid are compared.
	checkedRows = 10
)

// A view is what the grid should hold, in DuckDB's terms.
type view struct{ filter, sortKey string }

// A visit explores the large file through the page's own controls.
type visit struct {
	tab
	path string
}

func (l lab) exploreLarge() error {
	path, err := dataFile(largeTable)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	t, err := l.openLakeglass(fmt.Sprint("?workers=", largeWorkers))
	if err != nil {
		return err
	}
	defer t.Close()
	v := visit{tab{t.Timeout(time.Hour)}, path}

	plain := view{filter: "true"}
	sorted := view{filter: "true", sortKey: "l_extendedprice"}
	filtered := view{filter: "l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1995-12-31'"}
	both := view{filtered.filter, sorted.sortKey}
	fmt.Printf("\nA file of %.2f GiB with %d workers. Every answer is compared with DuckDB's.\n", float64(info.Size())/(1<<30), largeWorkers)
	fmt.Printf("%-28s %8s %11s\n", "", "seconds", "memory, MiB")
	var engine diagnostics
	for _, stage := range []struct {
		name    string
		perform func() (time.Duration, error)
	}{
		{"drop, first rows", v.toStart(plain, func() { utils.E(harness.Drop(v.Page, path)) })},
		{"  last rows", v.toEnd(plain)},
		{"query 1", v.aggregate},
		{"sort", v.toStart(sorted, func() { v.MustElementR("#panel-data [role=columnheader] .name", sorted.sortKey).MustClick() })},
		{"  last rows", v.toEnd(sorted)},
		{"filter and sort", v.toStart(both, v.filterOneYear)},
		{"  last rows", v.toEnd(both)},
		{"filter", v.toStart(filtered, func() { v.MustElement(`[aria-label^="Remove "][aria-label*="` + sorted.sortKey + `"]`).MustClick() })},
		{"  last rows", v.toEnd(filtered)},
	} {
		elapsed, err := stage.perform()
		if err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		if engine, err = v.diagnostics(); err != nil {
			return err
		}
		fmt.Printf("%-28s %8.2f %11d\n", stage.name, elapsed.Seconds(), engine.MemoryBytes>>20)
	}
	return engine.checkLimit()
}

// Memory never shrinks short of a restart, so the last reading is the peak.
func (d diagnostics) checkLimit() error {
	if d.MemoryBytes >= memoryLimit || d.Workers != largeWorkers || d.Restarts > 0 {
		return fmt.Errorf("want %d workers within 1 GiB and no restart, got %+v", largeWorkers, d)
	}
	return nil
}

func (v visit) aggregate() (time.Duration, error) {
	sql := fmt.Sprintf(query1.sql, largeTable)
	var outcome run
	if err := v.call(&outcome, "query", sql); err != nil {
		return 0, err
	}
	want, err := askDuckDB(v.path, sql)
	if err != nil {
		return 0, err
	}
	return time.Duration(outcome.Milliseconds * float64(time.Millisecond)), compareRows(outcome.Rows, want, query1.averages)
}

func (v visit) filterOneYear() {
	v.MustElementR("#panel-data .toolbar button", "^Filter$").MustClick()
	v.MustElementR(".picker button", "^l_shipdate").MustClick()
	v.MustElement(`select[aria-label=Condition]`).MustSelect("is between")
	v.MustElement(`input[aria-label=Value]`).MustInput("1995-01-01")
	v.MustElement(`input[aria-label="Upper bound"]`).MustInput("1995-12-31")
	v.MustElementR(".filter-editor button", "Apply").MustClick()
}

// A screen is the grid's row count and the rows in sight.
type screen struct {
	Total int64
	Rows  rows
}

// toStart returns a stage that changes the view, then checks its row count and first rows.
func (v visit) toStart(expected view, change func()) func() (time.Duration, error) {
	return func() (time.Duration, error) {
		shown, elapsed, err := v.watch(change, 1)
		if err != nil {
			return 0, err
		}
		count, err := askDuckDB(v.path, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", largeTable, expected.filter))
		if err != nil {
			return 0, err
		}
		want, err := v.rowsAtEdge(expected, "ASC")
		if err != nil {
			return 0, err
		}
		return elapsed, errors.Join(
			compareRows(rows{{fmt.Sprint(shown.Total)}}, count, nil),
			compareRows(shown.Rows[:min(checkedRows, len(shown.Rows))], want, nil))
	}
}

// toEnd returns a stage that presses Ctrl+End and checks the last rows.
func (v visit) toEnd(expected view) func() (time.Duration, error) {
	return func() (time.Duration, error) {
		shown, elapsed, err := v.watch(func() {
			v.MustElement("#panel-data [role=grid]").MustFocus()
			v.KeyActions().Press(input.ControlLeft).Type(input.End).MustDo()
		}, -1)
		if err != nil {
			return 0, err
		}
		want, err := v.rowsAtEdge(expected, "DESC")
		if err != nil {
			return 0, err
		}
		slices.Reverse(want)
		return elapsed, compareRows(shown.Rows[max(len(shown.Rows)-checkedRows, 0):], want, nil)
	}
}

// watch times an action until the grid shows the row, counted from 1 or, if negative, from the end.
func (v visit) watch(act func(), row int) (shown screen, elapsed time.Duration, err error) {
	start := time.Now()
	if err = rod.Try(act); err == nil {
		err = v.call(&shown, "gridShowing", row)
	}
	return shown, time.Since(start), err
}

// rowsAtEdge breaks ties by position in the file, as the grid does.
func (v visit) rowsAtEdge(of view, direction string) (rows, error) {
	order := "file_row_number " + direction
	if of.sortKey != "" {
		order = of.sortKey + " " + direction + ", " + order
	}
	return askDuckDB(v.path, fmt.Sprintf("SELECT * EXCLUDE (file_row_number) FROM %s WHERE %s ORDER BY %s LIMIT %d",
		largeTable, of.filter, order, checkedRows))
}
