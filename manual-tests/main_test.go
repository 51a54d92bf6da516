// These tests run the examples of the manual and of --help, as a reader would.
package manual_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// programs is a folder that holds lakeglass, and project the checkout.
var programs, project string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if project, err = filepath.Abs(".."); err != nil {
		return err
	}
	if programs, err = os.MkdirTemp("", "lakeglass-manual-"); err != nil {
		return err
	}
	defer os.RemoveAll(programs)
	if printed, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "../cmd/lakeglass").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, printed)
	}
	m.Run()
	return nil
}

// output runs a program in a folder, and fails unless it succeeds.
func output(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", filepath.Base(program), arguments, err, printed)
	}
	return string(printed)
}

func lakeglass(t *testing.T, dir string, arguments ...string) string {
	t.Helper()
	return output(t, dir, filepath.Join(programs, "lakeglass"), arguments...)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
