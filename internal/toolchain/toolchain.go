// Package toolchain runs the go command the way that the WebAssembly engine is built.
package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// version is newer than go.mod asks for, because WebAssembly SIMD needs Go 1.27.
const version = "go1.27.3"

// Go returns a go command that targets WebAssembly with SIMD. It fetches the toolchain on first use.
func Go(args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOTOOLCHAIN="+version, "GOEXPERIMENT=simd", "GOOS=js", "GOARCH=wasm")
	command.Stderr = os.Stderr
	return command
}

// SupportFile returns the path of one of the toolchain's JavaScript files, such as wasm_exec.js.
// They work only with modules built by the same toolchain.
func SupportFile(name string) (string, error) {
	root, err := Go("env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("find %s: %w", version, err)
	}
	return filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", name), nil
}

// startedIn is taken before any test changes the working directory.
var startedIn, _ = os.Getwd()

// Root is the project's folder: the nearest one that holds go.mod, at or above where the program started.
func Root() (string, error) {
	for dir := startedIn; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		} else if dir == filepath.Dir(dir) {
			return "", errors.New("found no go.mod at or above the working directory")
		}
	}
}
