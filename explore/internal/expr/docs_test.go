package expr_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	_ "lakeglass/explore/internal/testenv" // defines -update
)

func TestDocsAreCurrent(t *testing.T) {
	const (
		path   = "../../../docs/functions.md"
		marker = "<!-- The rest is generated: go test ./explore/internal/expr -run Docs -update -->\n"
	)
	prose, tables, found := strings.Cut(string(must(os.ReadFile(path))), marker)
	switch {
	case !found:
		t.Fatalf("%s lacks the line %s", path, marker)
	case flag.Lookup("update").Value.String() == "true":
		if err := os.WriteFile(path, []byte(prose+marker+expr.Reference()), 0o600); err != nil {
			t.Fatal(err)
		}
	case tables != expr.Reference():
		t.Errorf("%s is stale; run this test with -update", path)
	}
}
