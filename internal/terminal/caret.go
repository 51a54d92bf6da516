package terminal

import (
	"strings"

	"github.com/rivo/uniseg"
)

// contextRunes is how much of a long line is shown on each side of the place.
const contextRunes = 36

// Width is how many cells of a terminal the escaped text takes.
func Width(text string) int {
	return uniseg.StringWidth(text)
}

// Point returns the line of source that holds the byte range, and below it carets under that range.
func Point(source string, start, end int) string {
	// A fault at the very end belongs after the last word, not on an empty line.
	source = strings.TrimRight(source, " \t\r\n")
	start = min(max(start, 0), len(source))
	lineStart := strings.LastIndexByte(source[:start], '\n') + 1
	rest, _, _ := strings.Cut(source[start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	length := min(max(end-start, 0), len(rest))

	before, place, after := source[lineStart:start], rest[:length], rest[length:]
	if runes := []rune(before); len(runes) > contextRunes {
		before = "…" + string(runes[len(runes)-contextRunes:])
	}
	if runes := []rune(after); len(runes) > contextRunes {
		after = string(runes[:contextRunes]) + "…"
	}
	show := func(text string) string { return Escape(strings.ReplaceAll(text, "\t", "  ")) }
	before, place, after = show(before), show(place), show(after)
	return "  " + before + place + after + "\n  " + strings.Repeat(" ", Width(before)) + strings.Repeat("^", max(Width(place), 1))
}
