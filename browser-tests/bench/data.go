package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const dataFolder = ".cache/bench"

// dataFile returns the path of one of data.py's tables, and has it written if need be.
func dataFile(table string) (string, error) {
	path := filepath.Join(dataFolder, table+".parquet")
	_, err := runDataScript(path)
	return path, err
}

// askDuckDB answers a query with native DuckDB, for files too large for DuckDB-Wasm's memory.
func askDuckDB(path, sql string) (answer rows, err error) {
	printed, err := runDataScript(path, sql)
	if err == nil {
		err = json.Unmarshal(printed, &answer)
	}
	return answer, err
}

func runDataScript(args ...string) ([]byte, error) {
	script := exec.Command(*python, append([]string{"browser-tests/bench/data.py"}, args...)...)
	script.Stderr = os.Stderr
	printed, err := script.Output()
	if err != nil {
		return nil, fmt.Errorf("data.py: %w", err)
	}
	return printed, nil
}
