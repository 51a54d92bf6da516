package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lakeglass/browser-tests/internal/harness"
)

// A period is the days of shipping that a read is filtered to, all in one year.
type period struct{ label, first, last string }

var (
	oneQuarter = period{"one quarter", "1995-01-01", "1995-03-31"}
	// oneYear is a whole partition, so it shows what the choice of columns saves by itself.
	oneYear = period{"one year", "1995-01-01", "1995-12-31"}
)

func (p period) sql() string {
	return fmt.Sprintf("SELECT l_shipdate, l_extendedprice FROM t WHERE year = %s AND l_shipdate BETWEEN DATE '%s' AND DATE '%s'",
		p.first[:4], p.first, p.last)
}

func (s *sharing) compareDownloads() error {
	_, size, err := filesBySize(smallerShared)
	if err != nil {
		return err
	}
	fmt.Printf("\nTwo columns of a shared table of %.0f MB, from an empty cache. Median of %d; a ratio is ours over that client's.\n", megabytes(size), *rounds)
	fmt.Printf("%-12s %-24s %8s %8s %6s %8s %6s\n", "", "", "rows", "MB", "ratio", "ms", "ratio")
	ratio, err := s.compareDownload(oneQuarter)
	if err == nil {
		_, err = s.compareDownload(oneYear)
	}
	if err == nil && ratio >= 0.2 {
		return fmt.Errorf("%s: we download %.3f of what the Python client does, and want under a fifth", oneQuarter.label, ratio)
	}
	return err
}

// compareDownload returns our bytes over those of the Python client in its thriftier response format. The first round warms up.
func (s *sharing) compareDownload(p period) (worst float64, err error) {
	clients := []struct {
		name         string
		read         func() (run, error)
		bytes, times []float64
	}{
		{name: "Lakeglass", read: func() (run, error) { return s.readPeriod(p, "--cache", "temporary") }},
		{name: "delta-sharing, Parquet", read: func() (run, error) { return s.askPeer(p, "parquet") }},
		{name: "delta-sharing, Delta", read: func() (run, error) { return s.askPeer(p, "delta") }},
	}
	var answer rows
	for range 1 + *rounds {
		for i := range clients {
			c := &clients[i]
			d, err := s.metered(c.read)
			if answer == nil {
				answer = d.Rows
			}
			if err == nil && d.data == 0 {
				err = errors.New("no data passed the proxy")
			} else if err == nil {
				err = compareRows(answer, d.Rows, nil)
			}
			if err != nil {
				return 0, fmt.Errorf("%s, %s: %w", p.label, c.name, err)
			}
			c.bytes, c.times = append(c.bytes, float64(d.total())), append(c.times, d.Milliseconds)
		}
	}
	ourBytes, ourTime := median(clients[0].bytes[1:]), median(clients[0].times[1:])
	fmt.Printf("%-12s %-24s %8s %8.2f %6s %8.0f\n", p.label, clients[0].name, answer[0][0], ourBytes/1e6, "", ourTime)
	for _, peer := range clients[1:] {
		bytes, elapsed := median(peer.bytes[1:]), median(peer.times[1:])
		fmt.Printf("%-12s %-24s %8s %8.2f %6.3f %8.0f %6.2f\n", "", peer.name, "", bytes/1e6, ourBytes/bytes, elapsed, ourTime/elapsed)
		worst = max(worst, ourBytes/bytes)
	}
	return worst, nil
}

func (s *sharing) askPeer(p period, format string) (outcome run, err error) {
	printed, err := runScriptWith(*sharingPython, "sharing_peer.py", s.address(smallerShared), format, p.first, p.last)
	if err == nil {
		err = json.Unmarshal(printed, &outcome)
	}
	return outcome, err
}

// readPeriod sums up its answer as sharing_peer.py does: the count of the rows, and their digest.
func (s *sharing) readPeriod(p period, flags ...string) (run, error) {
	lines, elapsed, err := s.query(p.sql(), flags...)
	slices.Sort(lines)
	digest := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return run{Milliseconds: milliseconds(elapsed), Rows: rows{{fmt.Sprint(len(lines)), fmt.Sprintf("%x", digest)}}}, err
}

// query times the whole process, and returns the lines of CSV after the header.
func (s *sharing) query(sql string, flags ...string) (lines []string, elapsed time.Duration, err error) {
	binary, err := harness.Binary()
	if err != nil {
		return nil, 0, err
	}
	arguments := []string{"query", sql, "--table", "t=" + s.address(smallerShared), "--format", "csv", "--state-dir", filepath.Join(s.scratch, "queries")}
	command := exec.CommandContext(s.ctx, binary, append(arguments, flags...)...)
	command.Stderr = os.Stderr
	start := time.Now()
	printed, err := command.Output()
	elapsed = time.Since(start)
	return strings.Split(strings.TrimSpace(string(printed)), "\n")[1:], elapsed, err
}

// checkRepeats counts first, while the cache is empty.
func (s *sharing) checkRepeats() error {
	count := func() (run, error) {
		lines, elapsed, err := s.query("SELECT count(*) FROM t")
		return run{Milliseconds: milliseconds(elapsed), Rows: rows{lines}}, err
	}
	read := func() (run, error) { return s.readPeriod(oneQuarter) }
	counted, countErr := askDuckDB(s.source, "SELECT count(*) FROM lineitem_snappy")
	peer, err := s.askPeer(oneQuarter, "parquet")
	if err := errors.Join(countErr, err); err != nil {
		return err
	}
	fmt.Printf("\nWith the cache kept between processes. One run each.\n%-20s %12s %12s %8s\n", "", "data bytes", "other bytes", "ms")
	for _, step := range []struct {
		label     string
		perform   func() (run, error)
		want      rows
		needsData bool
	}{
		{"COUNT(*)", count, counted, false},
		{oneQuarter.label, read, peer.Rows, true},
		{"the same again", read, peer.Rows, false},
	} {
		d, err := s.metered(step.perform)
		if err == nil {
			err = compareRows(d.Rows, step.want, nil)
		}
		if err == nil && step.needsData != (d.data > 0) {
			err = fmt.Errorf("%d bytes of data were downloaded", d.data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.label, err)
		}
		fmt.Printf("%-20s %12d %12d %8.0f\n", step.label, d.data, d.other, d.Milliseconds)
	}
	return nil
}
