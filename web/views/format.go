package views

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// grouped writes 1234567 as 1,234,567.
func grouped(n int64) string {
	if n == unknown {
		return "unknown"
	}
	text := digits(n)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func counted(n int64, noun string) string {
	if n == unknown {
		return "an unknown number of " + noun + "s"
	}
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func byteSize(n int64) string {
	if n < 1000 {
		return counted(n, "byte")
	}
	size, unit := float64(n)/1000, 0
	for ; size >= 999.95; unit++ {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %cB", size, "kMGTPE"[unit])
}

// readableTime keeps the fraction, since a time without it would name the version before.
func readableTime(instant string) string {
	return strings.Replace(strings.TrimSuffix(instant, "Z"), "T", " ", 1)
}

// visible swaps control characters for their pictures, so that a change in one can be seen.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return '␀' + r
		} else if r == 0x7f {
			return '␡'
		}
		return r
	}, text)
}

// cut returns the first limit characters, and how many more there are.
func cut(text string, limit int) (head string, more int64) {
	for at := range text {
		if limit == 0 {
			return text[:at], int64(utf8.RuneCountInString(text[at:]))
		}
		limit--
	}
	return text, 0
}

func abridged(text string, limit int) string {
	if head, more := cut(text, limit); more > 0 {
		return head + "…"
	}
	return text
}

// nearDifference is where to start showing two texts, so that the first place where they differ is in sight.
func nearDifference(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < briefText/2 {
		return 0
	}
	start := same - briefText/4
	for start > 0 && !utf8.RuneStart(a[start]) {
		start--
	}
	return start
}

// either is the conditional expression that a template's attribute needs.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
