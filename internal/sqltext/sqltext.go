// Package sqltext spells names and texts as SQL does, for the code that writes statements.
package sqltext

import "strings"

// QuoteName puts an identifier in backticks.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuotePath puts each part of a dotted name in backticks.
func QuotePath(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = QuoteName(part)
	}
	return strings.Join(quoted, ".")
}

var textEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// QuoteText makes a string literal.
func QuoteText(text string) string { return "'" + textEscapes.Replace(text) + "'" }

// SplitNames reads "a, `b, c`" as two names.
func SplitNames(list string) []string { return SplitAt(list, ',') }

// SplitAt reads names, which may be in backticks, with a separator between them.
func SplitAt(list string, separator rune) (names []string) {
	start, quoted := 0, false
	for i, c := range list + "," {
		if quoted = quoted != (c == '`'); i < len(list) && (c != separator || quoted) {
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
