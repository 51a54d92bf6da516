// Package sqltext spells names and texts as SQL does, for the code that writes statements.
package sqltext

import "strings"

// QuoteName puts an identifier in backticks.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

var textEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// QuoteText makes a string literal.
func QuoteText(text string) string { return "'" + textEscapes.Replace(text) + "'" }

// SplitNames reads "a, `b, c`" as two names.
func SplitNames(list string) (names []string) {
	start, quoted := 0, false
	for i, c := range list + "," {
		if quoted = quoted != (c == '`'); i < len(list) && (c != ',' || quoted) {
			continue
		}
		name := strings.TrimSpace(list[start:i])
		if start = i + 1; len(name) > 1 && name[0] == '`' && name[len(name)-1] == '`' {
			names = append(names, strings.ReplaceAll(name[1:len(name)-1], "``", "`"))
		} else if name != "" {
			names = append(names, name)
		}
	}
	return names
}
