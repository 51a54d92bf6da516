package expr

import "strings"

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
