package infer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

var totalLabels = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "somme", "suma"}

// TotalLabel returns a row's first value if that marks the row as the sum of the others, and otherwise "".
func TotalLabel(value []byte) string {
	label := bytes.TrimSuffix(trim(value), []byte(":"))
	if slices.ContainsFunc(totalLabels, func(total string) bool { return strings.EqualFold(total, string(label)) }) {
		return string(label)
	}
	return ""
}

// TotalNotice is for a table whose last row has such a label.
func TotalNotice(label string) string {
	return fmt.Sprintf("the last row is labelled %q. It counts as a row, so a sum includes it unless a filter leaves it out.", label)
}
