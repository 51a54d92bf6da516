package manual_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lakeglass/internal/manual"
)

// program gives the examples the variables that they take for granted.
const program = `package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"lakeglass/explore"
	"lakeglass/explore/export"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/records"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/store/http"
	"lakeglass/explore/store/s3"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/explore/table/spark"
	"lakeglass/share"
	"lakeglass/share/reader"
)

var (
	ctx       = context.Background()
	session   = explore.NewSession(explore.Options{}, disk.New(), parquet.New(), folder.New())
	_         = must(session.Open(ctx, "", "orders.parquet"))
	result    = must(session.Query(ctx, "SELECT * FROM orders"))
	file      = must(os.Create("written"))
	fromVault = must(os.ReadFile("acme.share"))
	dir       = "cache"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func run(name string, example func() error) {
	if err := example(); err != nil {
		log.Fatal(name, ": ", err)
	}
}

func main() {
%s}
`

var declaration = regexp.MustCompile(`(?m)^(\w+)(?:, err)? :=`)

func TestGoExamplesRunInAnotherModuleWithoutThePage(t *testing.T) {
	w := newWorld(t)
	var calls strings.Builder
	for _, example := range manual.Examples(t, "go") {
		text := strings.ReplaceAll(w.localise(t, example.Text), `Share: "sales"`, `Share: "local"`)
		for _, name := range declaration.FindAllStringSubmatch(text, -1) {
			text += "\n_ = " + name[1]
		}
		fmt.Fprintf(&calls, "run(%q, func() error {\n//line %s\n\n%s\nreturn err\n})\n", example.Name(), example.Name(), text)
	}
	dir := w.folderFor(t, "docs/exports.md")
	write(t, filepath.Join(dir, "main.go"), fmt.Sprintf(program, &calls))
	// With the project's checksums, the go command needs no network.
	write(t, filepath.Join(dir, "go.sum"), read(t, filepath.Join(project, "go.sum")))
	output(t, dir, "go", "mod", "init", "reader.test/examples")
	output(t, dir, "go", "mod", "edit", "-require", "lakeglass@v0.0.0", "-replace", "lakeglass="+project)
	printed := output(t, dir, "go", "run", "-mod=mod", ".")
	// The orders' amounts are 1 to 10.
	if !strings.Contains(printed, `["Lima"]`) || !strings.Contains(printed, "[55") {
		t.Errorf("the first example's totals are not in\n%s", printed)
	}
	for imported := range strings.FieldsSeq(output(t, dir, "go", "list", "-deps")) {
		if imported == "lakeglass/assets" || strings.HasPrefix(imported, "lakeglass/web") {
			t.Errorf("the Go API imports %s, and so needs the page", imported)
		}
	}
}
