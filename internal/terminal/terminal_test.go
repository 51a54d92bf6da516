package terminal

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 湖 \ufffd":   "plain é 湖 \ufffd",
		"\x1b[2Jgone":        `\x1b[2Jgone`,
		"a\r\nb\tc\a\x7f":    `a\r\nb\tc\a\x7f`,
		"\u009b31m":          `\u009b31m`,
		"\x9b31m":            `\x9b31m`,
		"abc\u202edef\u2028": `abc\u202edef\u2028`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPoint(t *testing.T) {
	long := strings.Repeat("x", 50)
	for _, test := range []struct {
		name, source string
		start, end   int
		line, carets string
	}{
		{"word", "SELECT emial FROM t", 7, 12, "SELECT emial FROM t", "       ^^^^^"},
		{"second line", "SELECT\r\n\ta, b\r\nFROM t", 12, 13, "  a, b", "     ^"},
		{"wide characters", "'湖' + x", 8, 9, "'湖' + x", "       ^"},
		{"end of input", "SELECT 1 +\n", 11, 11, "SELECT 1 +", "          ^"},
		{"several lines", "f(a,\nb)", 0, 7, "f(a,", "^^^^"},
		{"long line", long + "?" + long, 50, 51, "…" + long[:36] + "?" + long[:36] + "…", strings.Repeat(" ", 37) + "^"},
	} {
		if got, want := Point(test.source, test.start, test.end), "  "+test.line+"\n  "+test.carets; got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", test.name, got, want)
		}
	}
}

func TestProgress(t *testing.T) {
	const line = "██████░░░░░░░░░░░░░░░░░░  25%  0.3 s"
	for work, want := range map[time.Duration]string{
		200 * time.Millisecond: "rows",
		350 * time.Millisecond: "\r" + line + "\r" + strings.Repeat(" ", 38) + "\rrows",
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			bar := ShowProgress(&screen, func() float64 { return 0.25 })
			time.Sleep(work)
			fmt.Fprint(bar.YieldTo(&screen), "rows")
			time.Sleep(time.Second)
			bar.Erase()
			if screen.String() != want {
				t.Errorf("after %v the screen got %q, want %q", work, screen.String(), want)
			}
		})
	}
}
