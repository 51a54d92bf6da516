// Package manual reads the README and docs/ for the tests that keep them true.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"lakeglass/internal/toolchain"
)

// A Page has its path from the project's folder, with slashes.
type Page struct{ Path, Text string }

// An Example is a fenced block of code.
type Example struct {
	Page     string
	Line     int
	Language string
	Text     string
	// Output is the block of the language "text" that follows at once, if there is one.
	Output string
}

// Name says where the example stands.
func (e Example) Name() string { return fmt.Sprintf("%s:%d", e.Page, e.Line) }

// Pages returns the README and then the manual.
func Pages(t testing.TB) (pages []Page) {
	t.Helper()
	root, err := toolchain.Root()
	if err != nil {
		t.Fatal(err)
	}
	project := os.DirFS(root)
	paths, _ := fs.Glob(project, "docs/*.md") // Only a bad pattern fails.
	for _, path := range append([]string{"README.md"}, paths...) {
		text, err := fs.ReadFile(project, path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, Page{path, strings.ReplaceAll(string(text), "\r\n", "\n")})
	}
	return pages
}

// Examples returns those of one language from all pages, and fails if there is none.
func Examples(t testing.TB, language string) (examples []Example) {
	t.Helper()
	for _, page := range Pages(t) {
		for _, example := range page.Examples() {
			if example.Language == language {
				examples = append(examples, example)
			}
		}
	}
	if len(examples) == 0 {
		t.Fatalf("the manual has no example in %s", language)
	}
	return examples
}

const fence = "```"

// Examples returns the page's blocks in order.
func (p Page) Examples() (examples []Example) {
	// Prose and code take turns.
	parts, line := strings.Split(p.Text, "\n"+fence), 1
	for i, part := range parts {
		if i%2 == 1 {
			language, text, _ := strings.Cut(part, "\n")
			if language == "text" && i > 1 && strings.TrimSpace(parts[i-1]) == "" {
				examples[len(examples)-1].Output = text + "\n"
			} else {
				examples = append(examples, Example{Page: p.Path, Line: line, Language: language, Text: text})
			}
		}
		line += strings.Count(part, "\n") + 1
	}
	return examples
}

// Prose is the page without its blocks of code.
func (p Page) Prose() string {
	var prose strings.Builder
	for i, part := range strings.Split(p.Text, "\n"+fence) {
		if i%2 == 0 {
			prose.WriteString(part)
		}
	}
	return prose.String()
}
