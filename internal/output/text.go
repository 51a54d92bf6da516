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
