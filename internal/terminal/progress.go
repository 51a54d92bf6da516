package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	barCells = 24
	// Work that ends sooner than barDelay shows no bar.
	barDelay    = 300 * time.Millisecond
	barInterval = 100 * time.Millisecond
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A Progress is a bar on the screen's last line.
type Progress struct {
	// Erase removes the bar for good. It may be called more than once.
	Erase func()
}

// ShowProgress starts a bar that follows a fraction between 0 and 1.
func ShowProgress(screen io.Writer, fraction func() float64) Progress {
	started := time.Now()
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		width := 0
		for wait := barDelay; ; wait = barInterval {
			select {
			case <-time.After(wait):
				line := bar(fraction(), time.Since(started))
				width = Width(line)
				fmt.Fprint(screen, "\r", line)
			case <-stop:
				// Spaces work on consoles that know no escape sequences.
				if width > 0 {
					fmt.Fprint(screen, "\r", strings.Repeat(" ", width+len("^C")), "\r")
				}
				return
			}
		}
	})
	return Progress{Erase: sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})}
}

// YieldTo wraps w so that the first write erases the bar. Only a file leaves
// the bar up: what goes into a pipe often ends on the same screen.
func (p Progress) YieldTo(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return w
		}
	}
	return erasingWriter{w, p}
}

type erasingWriter struct {
	w   io.Writer
	bar Progress
}

func (e erasingWriter) Write(data []byte) (int, error) {
	e.bar.Erase()
	return e.w.Write(data)
}

func bar(fraction float64, elapsed time.Duration) string {
	percent := min(max(int(fraction*100), 0), 100)
	filled := percent * barCells / 100
	return fmt.Sprintf("%s%s %3d%%  %.1f s",
		strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), percent, elapsed.Seconds())
}
