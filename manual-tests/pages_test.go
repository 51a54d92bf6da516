package manual_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lakeglass/internal/manual"
)

func TestLinksLeadSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.+)`), regexp.MustCompile(`[^\w -]`)
	link, code := regexp.MustCompile(`\]\(([^):#]*)(#[^)]+)?\)`), regexp.MustCompile("`[^`\n]*`")
	pages, anchors := manual.Pages(t), map[string]bool{}
	for _, page := range pages {
		for _, found := range heading.FindAllStringSubmatch(page.Prose(), -1) {
			anchors[page.Path+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")] = true
		}
		if page != pages[0] && !strings.Contains(pages[0].Text, "("+page.Path+")") {
			t.Errorf("the README does not list %s", page.Path)
		}
	}
	for _, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(page.Prose(), ""), -1) {
			target, anchor := page.Path, found[2]
			if found[1] != "" {
				target = path.Join(path.Dir(page.Path), found[1])
			}
			if _, err := os.Stat(filepath.Join(project, target)); err != nil || anchor != "" && !anchors[target+anchor] {
				t.Errorf("%s links to %s%s, which does not exist", page.Path, target, anchor)
			}
		}
	}
}

func TestJSONExamplesAreJSON(t *testing.T) {
	for _, example := range manual.Examples(t, "json") {
		if !json.Valid([]byte(example.Text)) {
			t.Errorf("%s is not JSON", example.Name())
		}
	}
}

// The browser's tests run "js". Syntax, messages and the types in "ts" are nothing to run.
func TestNoExampleIsInALanguageThatNoTestRuns(t *testing.T) {
	for _, page := range manual.Pages(t) {
		for _, example := range page.Examples() {
			if !slices.Contains([]string{"sh", "sql", "go", "json", "js", "ts", ""}, example.Language) {
				t.Errorf("%s is in %q", example.Name(), example.Language)
			}
			if example.Language == "" && strings.HasPrefix(example.Text, "lakeglass ") && !strings.Contains(example.Text, "[flags]") {
				t.Errorf("%s is a command; mark it as sh", example.Name())
			}
		}
	}
}
