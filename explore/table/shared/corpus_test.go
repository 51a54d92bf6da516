//go:build !js

package shared_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/internal/testenv"
	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

// The local reader is held to Spark's answers for these tables. Through a provider, in either format and in pages, they must read the same.
func TestSharedTablesEqualLocalOnes(t *testing.T) {
	corpus, _ := filepath.Glob(testenv.Shared(t, "corpus", "delta", "*", "_delta_log"))
	spark, _ := filepath.Glob("../delta/testdata/spark/*/_delta_log")
	var dirs []string
	for _, log := range append(corpus, spark...) {
		dir, _ := filepath.Abs(filepath.Dir(log))
		dirs = append(dirs, dir)
	}
	p := sharetest.Provide(t, dirs...)
	compared := map[bool]int{}
	for _, dir := range dirs {
		local := newReader(t, share.Options{})
		table, err := local.Open(t.Context(), "t", dir)
		if err != nil || table.Fault != nil {
			continue
		}
		remotes := map[bool]*reader{}
		for _, old := range []bool{false, true} {
			r := newReader(t, share.Options{ParquetFormat: old, PageSize: max(table.Files/2, 3)})
			if _, err := r.Open(t.Context(), "t", p.Profile+"#local.default."+sharetest.NameOf(dir)); err == nil {
				remotes[old] = r
			} else if !old || !strings.Contains(err.Error(), "needs a client that asks for responseformat=delta") {
				t.Errorf("%s: %v", filepath.Base(dir), err)
			}
		}
		for _, statement := range statementsFor(table.Version, table.Rows) {
			want, wantErr := local.try(statement)
			for old, remote := range remotes {
				// The Parquet format has no row ids, by which changes are matched.
				if tracks, _ := local.try("SELECT tracksRows FROM (DESCRIBE DETAIL t)"); old && tracks == "true" && strings.Contains(statement, "CHANGES") {
					continue
				}
				got, err := remote.try(statement)
				if old && err != nil && strings.Contains(err.Error(), "needs a client that asks for") {
					continue
				}
				if compared[old]++; got != want || (err == nil) != (wantErr == nil) {
					t.Errorf("%s, old format %v: %s\n got %.300q, %v\nwant %.300q, %v", filepath.Base(dir), old, statement, got, err, want, wantErr)
				}
			}
		}
		for _, r := range remotes {
			r.Close()
		}
		local.Close()
	}
	if compared[false] < 1400 || compared[true] < 900 {
		t.Errorf("compared only %d answers in the Delta format and %d in the Parquet format", compared[false], compared[true])
	}
}

func statementsFor(latest, rows int64) []string {
	columns := "*"
	if rows > 20_000 {
		columns = "count(*)"
	}
	statements := []string{"SELECT count(*) FROM t", "DESCRIBE t", "SELECT " + columns + " FROM t", fmt.Sprintf("SELECT %s FROM t VERSION AS OF %d", columns, latest/2)}
	for _, options := range []string{"deduplicationMode = 'none'", "computeUpdates = true", "deduplicationMode = 'netChanges', computeUpdates = true"} {
		for _, first := range []int64{max(latest-12, 0), (max(latest-12, 0) + latest + 1) / 2} {
			statements = append(statements, fmt.Sprintf("SELECT %s FROM t CHANGES FROM VERSION %d WITH (%s)", columns, first, options))
		}
	}
	return statements
}
