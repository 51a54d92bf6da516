package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/share"
	"lakeglass/share/reader"
)

const (
	streamBudget = 256 << 20
	// Go lets its heap grow to twice what is in use.
	streamLimit = 2 * streamBudget
)

// A stream is what one pass over a table found and cost.
type stream struct {
	Rows, KeySum, PeakMemory int64
	Seconds                  float64
}

func (s *sharing) streamLarger() error {
	_, size, err := filesBySize(largerShared)
	if err != nil {
		return err
	}
	want, err := askDuckDB(s.source, fmt.Sprintf("SELECT count(*) * %[1]d, sum(l_orderkey) * %[1]d FROM lineitem_snappy", largerCopies))
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.CommandContext(s.ctx, self, "-stream", s.address(largerShared))
	command.Stderr = os.Stderr
	var got stream
	before := s.dataBytes.Load()
	printed, err := command.Output()
	if err == nil {
		err = json.Unmarshal(printed, &got)
	}
	if err == nil {
		err = compareRows(rows{{fmt.Sprint(got.Rows), fmt.Sprint(got.KeySum)}}, want, nil)
	}
	if err != nil {
		return fmt.Errorf("streaming: %w", err)
	}
	fmt.Printf("\nEvery column of a table of %.0f MB through share/reader, as Arrow batches, with a budget of %d MiB.\n", megabytes(size), streamBudget>>20)
	fmt.Printf("%d rows in %.1f seconds: %.2f million a second. %.0f MB downloaded. Peak RSS %d MiB.\n",
		got.Rows, got.Seconds, float64(got.Rows)/got.Seconds/1e6, megabytes(s.dataBytes.Load()-before), got.PeakMemory>>20)
	if got.PeakMemory > streamLimit || size <= streamLimit {
		return fmt.Errorf("streaming: want at most %d MiB, on a table larger than that", streamLimit>>20)
	}
	return nil
}

// printStreamed is all that its process does, so the peak memory is the reader's.
func printStreamed(ctx context.Context, address string) error {
	start := time.Now()
	outcome, err := streamTable(ctx, address)
	if outcome.Seconds = time.Since(start).Seconds(); err == nil {
		outcome.PeakMemory, err = peakMemory(os.Getpid())
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(outcome)
}

func streamTable(ctx context.Context, address string) (outcome stream, err error) {
	location, table, _ := strings.Cut(address, "#")
	profile, err := share.LoadProfile(location)
	if err != nil {
		return outcome, err
	}
	name, err := share.ParseName(table)
	if err != nil {
		return outcome, err
	}
	opened, err := reader.Open(ctx, share.NewClient(profile, share.Options{}).Table(name), reader.Options{Memory: streamBudget})
	if err != nil {
		return outcome, err
	}
	defer opened.Close()
	batches, err := opened.Batches()
	if err != nil {
		return outcome, err
	}
	defer batches.Release()
	for batches.Next() {
		keys, isLineitem := batches.RecordBatch().Column(0).(*array.Int64)
		if !isLineitem {
			return outcome, fmt.Errorf("the first column of %s is not l_orderkey", name)
		}
		for _, key := range keys.Int64Values() {
			outcome.Rows, outcome.KeySum = outcome.Rows+1, outcome.KeySum+key
		}
	}
	return outcome, batches.Err()
}
