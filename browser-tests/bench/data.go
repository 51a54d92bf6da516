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
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	_, err := runScript("data.py", path)
	return path, err
}

// askDuckDB answers a query with native DuckDB, for files too large for DuckDB-Wasm's memory.
func askDuckDB(path, sql string) (answer rows, err error) {
	printed, err := runScript("data.py", path, sql)
	if err == nil {
		err = json.Unmarshal(printed, &answer)
	}
	return answer, err
}

// askDeltalake puts one of delta_data.py's questions, and has the table written if need be.
func askDeltalake(table, question string) (answer run, err error) {
	printed, err := runScript("delta_data.py", filepath.Join(dataFolder, table), question)
	if err == nil {
		err = json.Unmarshal(printed, &answer)
	}
	return answer, err
}

func runScript(name string, args ...string) ([]byte, error) {
	return runScriptWith(*python, name, args...)
}

func runScriptWith(interpreter, name string, args ...string) ([]byte, error) {
	return runPython(interpreter, "browser-tests/bench/"+name, args...)
}

func runPython(interpreter, path string, args ...string) ([]byte, error) {
	script := exec.Command(interpreter, append([]string{path}, args...)...)
	script.Stderr = os.Stderr
	printed, err := script.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return printed, nil
}
