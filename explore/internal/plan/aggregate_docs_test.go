package plan

import (
	"flag"
	"os"
	"strings"
	"testing"

	_ "lakeglass/explore/internal/testenv" // defines -update
)

func aggregateReference() string {
	var page strings.Builder
	for _, section := range aggregateSections {
		page.WriteString("\n## " + section.title + "\n\n| Call | Result |\n|---|---|\n")
		for _, f := range section.functions {
			page.WriteString("| `" + f.signature(f.names[0]) + "` | " + f.doc)
			if len(f.names) > 1 {
				page.WriteString(" Also called `" + strings.Join(f.names[1:], "` or `") + "`.")
			}
			page.WriteString(" |\n")
		}
	}
	return page.String()
}

func TestAggregateDocsAreCurrent(t *testing.T) {
	const (
		path   = "../../../docs/aggregates.md"
		marker = "<!-- The rest is generated: go test ./explore/internal/plan -run AggregateDocs -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, tables, found := strings.Cut(string(page), marker)
	switch {
	case !found:
		t.Fatalf("%s lacks the line %s", path, marker)
	case flag.Lookup("update").Value.String() == "true":
		if err := os.WriteFile(path, []byte(prose+marker+aggregateReference()), 0o600); err != nil {
			t.Fatal(err)
		}
	case tables != aggregateReference():
		t.Errorf("%s is stale; run this test with -update", path)
	}
}
