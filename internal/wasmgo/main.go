// Command wasmgo is the go command set up for the WebAssembly engine. Tests run under Node:
//
//	go run ./internal/wasmgo test ./explore/...
//	go run ./internal/wasmgo vet ./wasm/...
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"lakeglass/internal/reloop"
	"lakeglass/internal/toolchain"
)

// nodeMode is the first argument when "go test" calls back to run a test binary.
const nodeMode = "-node"

// trimmed is how the page's modules are built, so that no package is compiled twice.
const trimmed = "-trimpath"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: wasmgo test|vet|build [ARGUMENT]...")
	}
	command, err := commandFor(os.Args[1], os.Args[2:])
	if err != nil {
		log.Fatal(err)
	}
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	err = command.Run()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(failed.ExitCode())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func commandFor(verb string, args []string) (*exec.Cmd, error) {
	switch verb {
	case nodeMode:
		if err := rewriteInPlace(args[1]); err != nil {
			return nil, err
		}
		// V8's default stack is too small for Go; the toolchain's own runner sets the same size.
		node := exec.Command("node", append([]string{"--stack-size=8192"}, args...)...)
		node.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return !testsNeed(variable) })
		return node, nil
	case "test":
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		runner, err := toolchain.SupportFile("wasm_exec_node.js")
		if err != nil {
			return nil, err
		}
		callback := fmt.Sprintf(`-exec="%s" %s "%s"`, self, nodeMode, runner)
		return toolchain.Go(append([]string{verb, trimmed, callback}, args...)...), nil
	default:
		return toolchain.Go(append([]string{verb, trimmed}, args...)...), nil
	}
}

// rewriteInPlace treats a test binary as the build treats the page's modules, so that every test is also one of package reloop.
func rewriteInPlace(path string) error {
	module, err := os.ReadFile(path)
	if err == nil {
		module, err = reloop.Module(module)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, module, 0o666)
}

// testsNeed picks the variables to pass on: a module has only 8 KB for its arguments and environment.
func testsNeed(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	return strings.HasPrefix(name, "LAKEGLASS_") ||
		slices.Contains([]string{"CI", "HOME", "PATH", "PWD", "TMPDIR", "TEMP", "TZ", "GODEBUG", "NODE_OPTIONS"}, name)
}
