package output

import (
	"bytes"
	"io"
)

// csvWriter is our own because encoding/csv cannot write NULL apart from the empty string.
type csvWriter struct {
	lines
	columns int
	cell    []byte
}

// newCSV writes a header and a line for each row. NULL is an empty field, and the empty string is "".
func newCSV(w io.Writer, columns []column) writer {
	var header []byte
	for i, column := range columns {
		if i > 0 {
			header = append(header, ',')
		}
		header = appendField(header, []byte(column.Name))
	}
	return &csvWriter{lines: lines{w, append(header, '\n')}, columns: len(columns)}
}

func (c *csvWriter) Write(source batch) (err error) {
	for row := range source.Len() {
		for column := range c.columns {
			if column > 0 {
				c.buffer = append(c.buffer, ',')
			}
			if source.IsNull(row, column) {
				continue
			}
			if c.cell, err = source.AppendText(c.cell[:0], row, column); err != nil {
				return err
			}
			c.buffer = appendField(c.buffer, c.cell)
		}
		if err := c.endLine(); err != nil {
			return err
		}
	}
	return c.Flush()
}

func (c *csvWriter) Finish() error { return c.Flush() }

func appendField(dst, text []byte) []byte {
	if !needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	dst = append(dst, bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...)
	return append(dst, '"')
}

func needsQuotes(text []byte) bool {
	for _, b := range text {
		if b == ',' || b == '"' || b == '\n' || b == '\r' {
			return true
		}
	}
	return len(text) == 0
}
