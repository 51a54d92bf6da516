package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is a fault at a place in a statement. Start and End are byte offsets;
// Line and Column count from 1, and Column counts characters.
type Error struct {
	Message                  string
	Line, Column, Start, End int
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// ErrorAt returns an error about a part of text.
func ErrorAt(text string, at Span, message string) *Error {
	before := text[:at.Start]
	return &Error{
		Message: message,
		Line:    1 + strings.Count(before, "\n"),
		Column:  1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
		Start:   at.Start,
		End:     at.End,
	}
}

// DidYouMean returns an ending for a message that names the candidate closest
// to word, or "" if none is close.
func DidYouMean(word string, candidates []string) string {
	if best := closest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

func closest(word string, candidates []string) string {
	const longest = 128 // the distance is quadratic
	typed := []rune(strings.ToLower(word))
	if len(typed) < 2 || len(typed) > longest {
		return ""
	}
	best, limit := "", min((len(typed)+3)/4, 3)
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) > limit {
			continue
		}
		if distance := editDistance(typed, known); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
