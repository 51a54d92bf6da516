// Package testenv holds what the engine's tests have in common.
package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"lakeglass/internal/toolchain"
)

// Shared returns a path inside the shared folder beside the project. Without
// that folder the test is skipped, or fails if it runs in CI.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	root, err := toolchain.Root()
	if err != nil {
		t.Fatal(err)
	}
	shared := filepath.Join(root, "..", "shared")
	if _, err := os.Stat(filepath.Join(shared, "corpus")); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs the shared folder beside the project: %v", err)
		}
		t.Skip("the shared folder with the public test files is not beside the project")
	}
	return filepath.Join(append([]string{shared}, parts...)...)
}

// ReadFile fails the test if the file cannot be read.
func ReadFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
