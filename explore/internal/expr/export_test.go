package expr

import "strings"

// ShrinkLimits lowers those that take long to reach, until restore is called.
func ShrinkLimits() (restore func()) {
	text, items, values := maxText, maxScalarItems, maxJSONValues
	maxText, maxScalarItems, maxJSONValues = 2<<20, 10_000, 10_000
	return func() { maxText, maxScalarItems, maxJSONValues = text, items, values }
}

// Reference returns the tables of docs/functions.md.
func Reference() string {
	var page strings.Builder
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, s := range sections {
		page.WriteString("\n## " + s.title + "\n\n| Call | Result |\n|---|---|\n")
		for _, f := range s.functions {
			if f.signature != "" {
				page.WriteString("| `" + cell(f.signature) + "` | " + cell(f.doc) + " |\n")
			}
		}
	}
	return page.String()
}
