// Package toolchain runs the go command the way that the WebAssembly engine is built.
package toolchain

import (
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
