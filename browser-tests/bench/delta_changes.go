package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-rod/rod"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
)

// A diff asks what commit 1 did. In each table it changed one row.
type diff struct {
	name, options string
	// before and after are the change types of the row's two forms.
	before, after string
}

var (
	keyless = diff{"no key", "", "delete", "insert"}
	keyed   = diff{"key", ", key = 'id'", "update_preimage", "update_postimage"}
)

func (d diff) sql(table string) string {
	return fmt.Sprintf(`SELECT id, customer, status, amount, placed_on, reference, shop, _change_type
		FROM %s CHANGES FROM VERSION 1 TO VERSION 1 WITH (computeUpdates = 'true'%s)
		ORDER BY _metadata.update_version, _metadata.update_id, _change_type DESC`, table, d.options)
}

// check takes the changed row as deltalake reads it at versions 0 and 1.
func (d diff) check(got, changed rows) error {
	if len(changed) != 2 {
		return fmt.Errorf("deltalake finds the changed row %d times in two versions", len(changed))
	}
	return compareRows(got, rows{append(slices.Clone(changed[0]), d.before), append(slices.Clone(changed[1]), d.after)}, nil)
}

// replaySQL reads no row, but pays for all of the log that a diff needs.
const replaySQL = "SELECT * FROM %s CHANGES FROM VERSION 1 TO VERSION 1 LIMIT 0"

var oneFileTables = [2]string{"update_small", "update_large"}

func (l lab) diffOneFile() error {
	fmt.Printf("\nThe diff of a commit that rewrote one file, in tables of 100 and 1,000 files, after log replay. Median of %d.\n", *rounds)
	fmt.Printf("%-18s %9s %9s %6s %12s %12s\n", "", "small, ms", "large, ms", "ratio", "small, bytes", "large, bytes")
	// Both tables have the same row.
	var changed run
	var rewritten [2]int64
	for i, table := range oneFileTables {
		var err error
		if changed, err = askDeltalake(table, "changed-row"); err != nil {
			return err
		}
		if rewritten[i], err = rewrittenBytes(table); err != nil {
			return err
		}
	}
	fmt.Printf("%-45s %12d %12d\n", "the file, before and after", rewritten[0], rewritten[1])
	for _, place := range []struct {
		name string
		time func(table string, d diff) (run, error)
	}{{"native", diffNatively}, {"browser", l.diffInNewTab}} {
		for _, d := range []diff{keyless, keyed} {
			label := place.name + ", " + d.name
			if !only.MatchString(label) {
				continue
			}
			var times [2][]float64
			var bytesRead [2]int64
			for round := range 2 * (1 + *rounds) {
				i := round % 2
				outcome, err := place.time(oneFileTables[i], d)
				if err == nil {
					err = d.check(outcome.Rows, changed.Rows)
				}
				if err != nil {
					return fmt.Errorf("%s, %s: %w", oneFileTables[i], label, err)
				}
				times[i], bytesRead[i] = append(times[i], outcome.Milliseconds), outcome.BytesRead
			}
			small, large := median(times[0][1:]), median(times[1][1:])
			fmt.Printf("%-18s %9.1f %9.1f %6.2f %12d %12d\n", label, small, large, large/small, bytesRead[0], bytesRead[1])
			// deltalake's rewrite of the same rows differs by a few bytes from run to run.
			if bytesRead[1]-rewritten[1] > bytesRead[0]-rewritten[0] {
				return fmt.Errorf("%s: the larger table's diff read more", label)
			}
		}
	}
	return nil
}

// rewrittenBytes adds up the files that commit 1 added and removed.
func rewrittenBytes(table string) (total int64, err error) {
	commit, err := os.ReadFile(filepath.Join(dataFolder, table, "_delta_log", fmt.Sprintf("%020d.json", 1)))
	if err != nil {
		return 0, err
	}
	for line := range bytes.Lines(commit) {
		var action struct{ Add, Remove struct{ Size int64 } }
		if err := json.Unmarshal(line, &action); err != nil {
			return 0, err
		}
		total += action.Add.Size + action.Remove.Size
	}
	return total, nil
}

func diffNatively(table string, d diff) (run, error) {
	ctx := context.Background()
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), delta.New())
	defer session.Close()
	if _, err := session.Open(ctx, table, filepath.Join(dataFolder, table)); err != nil {
		return run{}, err
	}
	if _, err := timeQuery(ctx, session, fmt.Sprintf(replaySQL, table)); err != nil {
		return run{}, err
	}
	return timeQuery(ctx, session, d.sql(table))
}

func timeQuery(ctx context.Context, session *explore.Session, sql string) (outcome run, err error) {
	start := time.Now()
	result, err := session.Query(ctx, sql)
	if err != nil {
		return run{}, err
	}
	defer result.Close()
	batch, err := result.Rows(ctx, 0, 1000)
	if err != nil {
		return run{}, err
	}
	for row := range batch.Len() {
		var cells []string
		for column := range result.Columns() {
			text, err := batch.AppendText(nil, row, column)
			if err != nil {
				return run{}, err
			}
			cells = append(cells, string(text))
		}
		outcome.Rows = append(outcome.Rows, cells)
	}
	outcome.Milliseconds, outcome.BytesRead = milliseconds(time.Since(start)), result.Stats().BytesRead
	return outcome, nil
}

func (l lab) diffInNewTab(table string, d diff) (outcome run, err error) {
	err = l.inNewTab("", func(t tab) error {
		if _, err := t.dropTable(table); err != nil {
			return err
		}
		if err := t.call(nil, "query", fmt.Sprintf(replaySQL, table)); err != nil {
			return err
		}
		return t.call(&outcome, "query", d.sql(table))
	})
	return outcome, err
}

const rewriteTable = "rewrite"

// diffRewrite gives each stage a new tab, so that none finds another's work in a cache.
func (l lab) diffRewrite() error {
	changed, err := askDeltalake(rewriteTable, "changed-row")
	if err != nil {
		return err
	}
	query := func(d diff) func(tab) error {
		return func(t tab) error {
			var outcome run
			if err := t.call(&outcome, "query", d.sql(rewriteTable)); err != nil {
				return err
			}
			return d.check(outcome.Rows, changed.Rows)
		}
	}
	fmt.Printf("\nThe diff of a rewrite of 10 million rows, one of them changed, with %d workers.\n", largeWorkers)
	fmt.Printf("%-28s %8s %11s\n", "", "seconds", "memory, MiB")
	for _, stage := range []struct {
		name    string
		perform func(tab) error
	}{
		{"query, no key", query(keyless)},
		{"query, key", query(keyed)},
		{"Changes tab, then a key", func(t tab) error { return t.viewChanges(changed.Rows) }},
	} {
		if !only.MatchString(stage.name) {
			continue
		}
		err := l.inNewTab(fmt.Sprint("?workers=", largeWorkers), func(t tab) error {
			return l.watchMemory(t, stage.name, stage.perform)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
	}
	return nil
}

// watchMemory prints one line of the table.
func (l lab) watchMemory(t tab, name string, perform func(tab) error) error {
	if _, err := t.dropTable(rewriteTable); err != nil {
		return err
	}
	measure := func() error {
		start := time.Now()
		if err := perform(t); err != nil {
			return err
		}
		elapsed := time.Since(start)
		engine, err := t.diagnostics()
		if err != nil {
			return err
		}
		fmt.Printf("%-28s %8.2f %11d\n", name, elapsed.Seconds(), engine.MemoryBytes>>20)
		return engine.checkLimit()
	}
	if *profile != "" {
		return l.profileWorkers(t, name, measure)
	}
	return measure()
}

// viewChanges opens the Changes tab, and takes the key that it suggests.
func (t tab) viewChanges(changed rows) error {
	const status = 2
	for _, step := range []struct {
		selector, label string
		// want has the inserted, updated and deleted rows, and the old and new value of each changed cell.
		want rows
	}{
		{"[role=tab]", "^Changes$", rows{{"1", "0", "1"}, {}}},
		{".lake-view a", "^Match rows by id", rows{{"0", "1", "0"}, {changed[0][status], changed[1][status]}}},
	} {
		if err := rod.Try(func() { t.Timeout(*patience).MustElementR(step.selector, step.label).MustClick() }); err != nil {
			return err
		}
		var shown rows
		if err := t.call(&shown, "changesShowing"); err != nil {
			return err
		}
		if err := compareRows(shown, step.want, nil); err != nil {
			return err
		}
	}
	return nil
}
