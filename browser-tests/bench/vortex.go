package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/vortex"
	"lakeglass/explore/records"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

const (
	lineitemRows = 6_001_215
	// A jump takes a few milliseconds, and each lands elsewhere, so it is timed more often.
	jumpsPerRound = 5
)

// compareVortex sets Vortex against Zstandard Parquet in the page, and against the official reader natively.
func (l lab) compareVortex() error {
	parquetPath, err := dataFile("lineitem_zstd")
	if err != nil {
		return err
	}
	vortexPath := filepath.Join(dataFolder, "lineitem.vortex")
	if _, err := runScript("vortex_data.py", parquetPath, vortexPath); err != nil {
		return err
	}
	fmt.Printf("\nTPC-H lineitem as Vortex. Milliseconds, median of %d; a ratio is our time on Vortex over the other.\n", *rounds)
	fmt.Printf("%-42s %8s %8s %6s\n", "", "other", "Vortex", "ratio")
	return errors.Join(l.compareFormats(parquetPath, vortexPath), l.compareFullScans(parquetPath, vortexPath))
}

func (l lab) compareFormats(paths ...string) (err error) {
	r := race{lab: l}
	if r.page, err = l.openLakeglass(""); err != nil {
		return err
	}
	defer r.page.Close()
	if r.aliasFolder, err = os.MkdirTemp(dataFolder, "aliases-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.aliasFolder)
	random := rand.New(rand.NewPCG(6, 6))
	jump := func() step { return step{sql: "SELECT * FROM %s", jump: 1 + random.IntN(lineitemRows-50)} }
	return errors.Join(
		r.compareOnEach("query 6, against Zstandard Parquet", paths, 1, 0.5, func() step { return query6 }),
		r.compareOnEach("jump to a row, against Zstandard Parquet", paths, jumpsPerRound, 0.5, jump))
}

// compareOnEach times the same steps on two files, whose answers must agree.
func (r *race) compareOnEach(label string, paths []string, perRound int, most float64, next func() step) error {
	if !only.MatchString(label) {
		return nil
	}
	var times [2][]float64
	var bareTimes []float64
	for range perRound * (1 + *rounds) {
		var outcomes [2]run
		step := next()
		for i, path := range paths {
			var err error
			if outcomes[i], err = r.timeOurs(path, step); err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			times[i] = append(times[i], outcomes[i].Milliseconds)
		}
		if err := compareRows(outcomes[1].Rows, outcomes[0].Rows, nil); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
		if step.jump > 0 {
			// A jump reads each column from a place of its own, and the browser charges for each.
			var bare run
			if err := r.page.call(&bare, "timeBareReads", len(outcomes[1].Rows[0]), outcomes[1].BytesRead); err != nil {
				return err
			}
			bareTimes = append(bareTimes, bare.Milliseconds)
		}
	}
	missed := printRatio(label, times[0][perRound:], times[1][perRound:], most)
	if bareTimes != nil {
		_ = printRatio("  its reads alone, with no engine", times[0][perRound:], bareTimes[perRound:], most) // Only the whole jump has a bound.
	}
	if *profile == "" {
		return missed
	}
	return errors.Join(missed, r.profileWorkers(r.page, label, func() (err error) {
		for i := 0; i < 4*perRound && err == nil; i++ {
			_, err = r.timeOurs(paths[1], next())
		}
		return err
	}))
}

func printRatio(label string, others, ours []float64, most float64) error {
	ratio := median(ours) / median(others)
	fmt.Printf("%-42s %8.1f %8.1f %6.2f\n", label, median(others), median(ours), ratio)
	if ratio > most {
		return fmt.Errorf("%s: the ratio is %.2f, and should be at most %.2f", label, ratio, most)
	}
	return nil
}

func (l lab) compareFullScans(parquetPath, vortexPath string) error {
	const label = "native full scan, against vortex-data"
	if !only.MatchString(label) {
		return nil
	}
	var official, ours []float64
	for range 1 + *rounds {
		var peer run
		printed, err := runScript("vortex_data.py", parquetPath, vortexPath, "--scan")
		if err == nil {
			err = json.Unmarshal(printed, &peer)
		}
		if err != nil {
			return err
		}
		start := time.Now()
		if err := l.scanToArrow(vortexPath); err != nil {
			return err
		}
		official, ours = append(official, peer.Milliseconds), append(ours, milliseconds(time.Since(start)))
	}
	return printRatio(label, official[1:], ours[1:], 2)
}

// scanToArrow has a session of its own, so that nothing is cached.
func (l lab) scanToArrow(path string) error {
	session := explore.NewSession(explore.Options{}, disk.New(), vortex.New(), folder.New())
	defer session.Close()
	if _, err := session.Open(l.ctx, "t", path); err != nil {
		return err
	}
	result, err := session.Query(l.ctx, "SELECT * FROM t")
	if err != nil {
		return err
	}
	defer result.Close()
	reader, err := records.NewReader(l.ctx, result)
	if err != nil {
		return err
	}
	defer reader.Release()
	var rows int64
	for reader.Next() {
		rows += reader.RecordBatch().NumRows()
	}
	if reader.Err() == nil && rows != lineitemRows {
		return fmt.Errorf("the scan gave %d rows", rows)
	}
	return reader.Err()
}
