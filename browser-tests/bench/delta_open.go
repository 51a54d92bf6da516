package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"lakeglass/browser-tests/internal/harness"
)

const detailSQL = "SELECT version, numFiles, numRows FROM (DESCRIBE DETAIL %s)"

func (l lab) openLongLogs() error {
	fmt.Printf("\nOpening a Delta table of 10,000 commits and 100,000 files. Milliseconds, median of %d; a ratio is our time over deltalake's.\n", *rounds)
	fmt.Printf("%-14s %9s %8s %6s %8s %6s %11s %6s %11s\n", "", "deltalake", "native", "ratio", "browser", "ratio", "first rows", "ratio", "memory, MiB")
	for _, log := range []struct{ label, table string }{{"checkpoints", "log_checkpoints"}, {"only JSON", "log_json"}} {
		if !only.MatchString(log.label) {
			continue
		}
		if err := l.openLongLog(log.label, log.table); err != nil {
			return fmt.Errorf("%s: %w", log.label, err)
		}
	}
	return nil
}

// openLongLog gives each contender a new process or tab in each round. The first round fills the disk cache.
func (l lab) openLongLog(label, table string) error {
	var peerTimes, nativeTimes, openTimes, rowTimes []float64
	var memory int64
	for range 1 + *rounds {
		peer, err := askDeltalake(table, "open")
		if err != nil {
			return err
		}
		native, err := timeCommand(fmt.Sprintf(detailSQL, table), filepath.Join(dataFolder, table))
		if err == nil {
			err = compareRows(native.Rows, peer.Rows, nil)
		}
		if err != nil {
			return fmt.Errorf("natively: %w", err)
		}
		var opening opening
		err = l.inNewTab("", func(t tab) (err error) {
			if opening, err = t.dropTable(table); err != nil {
				return err
			}
			memory, err = t.checkOpened(table, opening, peer.Rows)
			return err
		})
		if err != nil {
			return fmt.Errorf("in the browser: %w", err)
		}
		peerTimes, nativeTimes = append(peerTimes, peer.Milliseconds), append(nativeTimes, native.Milliseconds)
		openTimes, rowTimes = append(openTimes, opening.Opened), append(rowTimes, opening.FirstRows)
	}
	peer, native, opened, firstRows := median(peerTimes[1:]), median(nativeTimes[1:]), median(openTimes[1:]), median(rowTimes[1:])
	fmt.Printf("%-14s %9.0f %8.0f %6.2f %8.0f %6.2f %11.0f %6.2f %11d\n", label, peer, native, native/peer, opened, opened/peer, firstRows, firstRows/peer, memory>>20)
	if *profile == "" {
		return nil
	}
	return l.inNewTab("", func(t tab) error {
		return l.profileWorkers(t, label, func() error {
			_, err := t.dropTable(table)
			return err
		})
	})
}

// timeCommand times the whole process, from its start to its end.
func timeCommand(sql string, tables ...string) (outcome run, err error) {
	binary, err := harness.Binary()
	if err != nil {
		return run{}, err
	}
	command := exec.Command(binary, "query", "--format", "csv", sql)
	for _, table := range tables {
		command.Args = append(command.Args, "--table", table)
	}
	command.Stderr = os.Stderr
	start := time.Now()
	printed, err := command.Output()
	outcome.Milliseconds = milliseconds(time.Since(start))
	if err != nil {
		return run{}, err
	}
	lines, err := csv.NewReader(bytes.NewReader(printed)).ReadAll()
	outcome.Rows = lines[min(1, len(lines)):]
	return outcome, err
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// An opening is the milliseconds from a drop until the page states the table's size and until it shows rows, and the grid's row count.
type opening struct {
	Opened, FirstRows float64
	Total             int64
}

func (t tab) dropTable(table string) (o opening, err error) {
	if err := t.call(nil, "watchDrop"); err != nil {
		return o, err
	}
	if err := harness.Drop(t.Page, filepath.Join(dataFolder, table)); err != nil {
		return o, err
	}
	err = t.call(&o, "opening")
	return o, err
}

// checkOpened compares the table's version, files and rows, and returns the engine's memory.
func (t tab) checkOpened(table string, o opening, want rows) (int64, error) {
	var detail run
	if err := t.call(&detail, "query", fmt.Sprintf(detailSQL, table)); err != nil {
		return 0, err
	}
	if err := compareRows(detail.Rows, want, nil); err != nil {
		return 0, err
	}
	if err := compareRows(rows{{fmt.Sprint(o.Total)}}, rows{want[0][2:]}, nil); err != nil {
		return 0, fmt.Errorf("the grid's count: %w", err)
	}
	engine, err := t.diagnostics()
	return engine.MemoryBytes, err
}
