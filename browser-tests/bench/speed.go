package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A race holds the contenders' tabs. They stay open throughout, so their code stays compiled.
type race struct {
	lab
	duckDB, allWorkers, oneWorker tab
	peerURL                       string
	aliasFolder                   string
	aliases                       int
}

func (l lab) compareSpeed() (err error) {
	r := race{lab: l}
	peer := serveDuckDB()
	defer peer.Close()
	r.peerURL = peer.URL
	if r.duckDB, err = l.openTab(peer.URL, "duckdb.ts"); err != nil {
		return err
	}
	defer r.duckDB.Close()
	if r.allWorkers, err = l.openLakeglass(""); err != nil {
		return err
	}
	defer r.allWorkers.Close()
	if r.oneWorker, err = l.openLakeglass("?workers=1"); err != nil {
		return err
	}
	defer r.oneWorker.Close()
	if err := os.MkdirAll(dataFolder, 0o777); err != nil {
		return err
	}
	if r.aliasFolder, err = os.MkdirTemp(dataFolder, "aliases-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.aliasFolder)
	engine, err := r.allWorkers.diagnostics()
	if err != nil {
		return err
	}

	fmt.Printf("\nTPC-H lineitem, scale factor 1. Milliseconds, median of %d; a ratio is our time over DuckDB's.\n", *rounds)
	fmt.Printf("%-30s %11s %10s %6s %10s %6s %8s\n", "", "DuckDB-Wasm", fmt.Sprint(engine.Workers, " workers"), "ratio", "1 worker", "ratio", "MB read")
	for _, file := range []struct{ codec, table string }{{"Snappy", "lineitem_snappy"}, {"Zstandard", "lineitem_zstd"}} {
		for _, step := range []step{firstRowsLoaded, firstRows, firstRowsAlone, query1, query6} {
			label := file.codec + " " + step.name
			if !only.MatchString(label) {
				continue
			}
			if err := r.runStep(label, file.table, step); err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
		}
	}
	return nil
}

// runStep prints one line of the table.
func (r *race) runStep(label, table string, step step) error {
	path, err := dataFile(table)
	if err != nil {
		return err
	}
	peerSQL := fmt.Sprintf(step.sql, "'"+filepath.Base(path)+"'")
	want, err := r.preparePeer(path, peerSQL)
	if err != nil {
		return err
	}
	var bytesRead int64
	ours := func(t tab) (run, error) {
		outcome, err := r.timeOurs(t, path, step)
		if err != nil {
			return outcome, err
		}
		bytesRead = outcome.BytesRead
		return outcome, compareRows(outcome.Rows, want, step.averages)
	}
	contenders := []func() (run, error){
		func() (outcome run, err error) {
			err = r.duckDB.call(&outcome, "time", peerSQL)
			return outcome, err
		},
		func() (run, error) { return ours(r.allWorkers) },
		func() (run, error) { return ours(r.oneWorker) },
	}
	if step.withLoading {
		inNewTab := func(parameters string) func() (run, error) {
			return func() (run, error) {
				t, err := r.openLakeglass(parameters)
				return afterLoading(t, err, ours)
			}
		}
		contenders = []func() (run, error){func() (run, error) { return r.timeNewPeer(path, peerSQL) }, inNewTab(""), inNewTab("?workers=1")}
	}

	// The first round is not counted: it is when the browser optimises the code.
	times := make([][]float64, len(contenders))
	for range 1 + *rounds {
		for i, contender := range contenders {
			outcome, err := contender()
			if err != nil {
				return err
			}
			times[i] = append(times[i], outcome.Milliseconds)
		}
	}
	peer, all, one := median(times[0][1:]), median(times[1][1:]), median(times[2][1:])
	fmt.Printf("%-30s %11.0f %10.0f %6.2f %10.0f %6.2f %8.1f\n", label, peer, all, all/peer, one, one/peer, float64(bytesRead)/1e6)

	if *profile == "" || step.withLoading {
		return nil
	}
	return r.profileWorkers(r.oneWorker, label, func() error {
		_, err := ours(r.oneWorker)
		return err
	})
}

// preparePeer puts the file into DuckDB's memory and returns DuckDB's answer.
func (r *race) preparePeer(path, sql string) (answer rows, err error) {
	if err := r.duckDB.hand(path); err != nil {
		return nil, err
	}
	if err := r.duckDB.call(nil, "load"); err != nil {
		return nil, err
	}
	err = r.duckDB.call(&answer, "answer", sql)
	return answer, err
}

// afterLoading times work in a tab that has just been opened, plus its loading, and closes it.
func afterLoading(t tab, opening error, work func(tab) (run, error)) (run, error) {
	if opening != nil {
		return run{}, opening
	}
	defer t.Close()
	var loading float64
	if err := t.call(&loading, "loadingTime"); err != nil {
		return run{}, err
	}
	outcome, err := work(t)
	outcome.Milliseconds += loading
	return outcome, err
}

// timeNewPeer does not charge DuckDB for copying the file into its memory.
func (r *race) timeNewPeer(path, sql string) (run, error) {
	t, err := r.openTab(r.peerURL, "duckdb.ts")
	return afterLoading(t, err, func(t tab) (outcome run, err error) {
		if err := t.hand(path); err != nil {
			return run{}, err
		}
		if err := t.call(nil, "load"); err != nil {
			return run{}, err
		}
		err = t.call(&outcome, "time", sql)
		return outcome, err
	})
}

// timeOurs drops the file under a name that the engine has never seen, so nothing of it is cached.
func (r *race) timeOurs(t tab, path string, step step) (outcome run, err error) {
	r.aliases++
	table := fmt.Sprint("lineitem_", r.aliases)
	alias := filepath.Join(r.aliasFolder, table+filepath.Ext(path))
	if err := os.Link(path, alias); err != nil {
		return run{}, err
	}
	if err := t.hand(alias); err != nil {
		return run{}, err
	}
	if step.jump > 0 {
		err = t.call(&outcome, "timeJump", fmt.Sprintf(step.sql, table), step.jump)
	} else if step.engineAlone {
		err = t.call(&outcome, "timeEngine", fmt.Sprintf(step.sql, table))
	} else {
		err = t.call(&outcome, "time", fmt.Sprintf(step.sql, table), step.withOpening)
	}
	return outcome, err
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
