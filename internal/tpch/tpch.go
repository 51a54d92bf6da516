// Package tpch reads the tables and reference answers that reference.py writes, for tests and the benchmark.
package tpch

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/internal/toolchain"
)

const queryCount = 22

// Suite is the benchmark at one scale.
type Suite struct {
	Tables  []string // paths of Parquet files
	Queries []Query
}

// Query is a statement with DuckDB's answer, which has no NULLs.
type Query struct {
	Name, SQL string
	Rows      [][]string
	// Rounded marks the averages and quotients: doubles in DuckDB, and decimals in Spark SQL.
	Rounded []bool
}

// Load reads a scale factor that reference.py has written.
func Load(scale string) (suite Suite, err error) {
	root, err := toolchain.Root()
	if err != nil {
		return suite, err
	}
	folder := filepath.Join(root, ".cache", "tpch", scale)
	answers, err := os.ReadFile(filepath.Join(folder, "answers.json"))
	if err != nil {
		return suite, err
	}
	if err := json.Unmarshal(answers, &suite.Queries); err != nil {
		return suite, err
	}
	if len(suite.Queries) != queryCount {
		return suite, fmt.Errorf("%s has answers to %d queries", folder, len(suite.Queries))
	}
	for i := range suite.Queries {
		suite.Queries[i].Name = fmt.Sprintf("q%02d", i+1)
	}
	suite.Tables, err = filepath.Glob(filepath.Join(folder, "*.parquet"))
	return suite, err
}

// Small loads the scale for tests. Without it the test is skipped, or fails if it runs in CI.
func Small(t testing.TB) Suite {
	t.Helper()
	suite, err := Load("small")
	if os.IsNotExist(err) && os.Getenv("CI") == "" {
		t.Skip("the task tpch, which needs Python, has not written the tables")
	}
	if err != nil {
		t.Fatalf("run the task tpch first: %v", err)
	}
	return suite
}

// Check demands the reference's rows, in order and as equal text. A rounded cell must be the reference's to six places.
func (q Query) Check(rows [][]string) error {
	if len(rows) != len(q.Rows) {
		return fmt.Errorf("%d rows, and the reference has %d", len(rows), len(q.Rows))
	}
	for i, want := range q.Rows {
		same := len(rows[i]) == len(want)
		for column := 0; same && column < len(want); column++ {
			same = rows[i][column] == q.expected(want, column)
		}
		if !same {
			return fmt.Errorf("row %d is %s, and the reference has %s", i+1, strings.Join(rows[i], "|"), strings.Join(want, "|"))
		}
	}
	return nil
}

func (q Query) expected(row []string, column int) string {
	if !q.Rounded[column] {
		return row[column]
	}
	number, _ := new(big.Rat).SetString(row[column])
	return number.FloatString(6)
}
