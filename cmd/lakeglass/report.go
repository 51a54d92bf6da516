package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"lakeglass/internal/terminal"
)

// The last two are how shells report a process that SIGINT or SIGPIPE ended.
const (
	exitDone        = 0
	exitFailed      = 1
	exitWrongCall   = 2
	exitInterrupted = 130
	exitReaderLeft  = 141
)

// say writes a notice, on one line whatever it quotes.
func say(stderr io.Writer, format string, args ...any) {
	fmt.Fprintln(stderr, "lakeglass:", terminal.Escape(fmt.Sprintf(format, args...)))
}

// An annotated error has lines to show below its message. They are safe for a terminal as they are.
type annotated struct {
	error
	below string
}

func (a annotated) Unwrap() error { return a.error }

// report says how a command ended, and returns the exit status.
func report(ctx context.Context, stderr io.Writer, err error, command string, args []string) int {
	status := exitFailed
	note, _ := errors.AsType[annotated](err)
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, new(wrongCall)):
		status, note.below = exitWrongCall, fmt.Sprintf(`See "lakeglass %s --help".`, command)
	case readerLeft(err):
		return exitReaderLeft
	case ctx.Err() != nil:
		say(stderr, "interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "lakeglass:", terminal.EscapeLines(withoutSecrets(err.Error(), args)))
	if note.below != "" {
		fmt.Fprintln(stderr, withoutSecrets(note.below, args))
	}
	return status
}

// readerLeft reports whether standard output was closed, as head does once it has enough.
func readerLeft(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}
