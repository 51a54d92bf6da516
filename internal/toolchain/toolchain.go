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

// Go returns "go build", "go test" or "go vet" for WebAssembly with SIMD. It fetches the toolchain on first use.
func Go(verb string, args ...string) (*exec.Cmd, error) {
	modFile, err := patchedModFile()
	if err != nil {
		return nil, err
	}
	return command(append([]string{verb, "-modfile=" + modFile}, args...)...), nil
}

// SupportFile returns the path of one of the toolchain's JavaScript files, such as wasm_exec.js.
// They work only with modules built by the same toolchain.
func SupportFile(name string) (string, error) {
	root, err := ask("env", "GOROOT")
	return filepath.Join(root, "lib", "wasm", name), err
}

func command(args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOTOOLCHAIN="+version, "GOEXPERIMENT=simd", "GOOS=js", "GOARCH=wasm")
	command.Stderr = os.Stderr
	return command
}

func ask(args ...string) (string, error) {
	answer, err := command(args...).Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", version, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(answer)), nil
}
