// Package output writes a result as a table for people, or as CSV, JSON Lines or Arrow for programs.
package output

import "io"

// A column describes one column of the result.
type column struct {
	Name, Type string
	Numeric    bool
}

// A batch is some rows of the result.
type batch interface {
	Len() int
	IsNull(row, column int) bool
	AppendText(dst []byte, row, column int) ([]byte, error)
	AppendJSON(dst []byte, row, column int) ([]byte, error)
}

// A writer writes nothing before its first rows, Flush or Finish, so a query that fails early leaves no output.
type writer interface {
	Write(batch) error
	// Flush writes the rows that are held back. More may follow.
	Flush() error
	// Finish ends a complete result.
	Finish() error
}

// lines gathers whole lines into large writes.
type lines struct {
	w      io.Writer
	buffer []byte
}

// endLine bounds the buffer, however long the rows of a batch are.
func (l *lines) endLine() error {
	l.buffer = append(l.buffer, '\n')
	if len(l.buffer) < 64<<10 {
		return nil
	}
	return l.Flush()
}

func (l *lines) Flush() error {
	if len(l.buffer) == 0 {
		return nil
	}
	_, err := l.w.Write(l.buffer)
	l.buffer = l.buffer[:0]
	return err
}
