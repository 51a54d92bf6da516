package output

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"lakeglass/internal/terminal"
)

const (
	// Rows are held back and aligned a block at a time, so a result of any length needs little memory.
	blockRows  = 1000
	blockBytes = 16 << 20
	// A cell longer than widestColumn is written whole, but does not widen every other row.
	widestColumn = 100
)

// A tableWriter writes nothing before its first rows or Finish, so a query that fails early leaves no output.
type tableWriter struct {
	lines
	columns []column
	widths  []int
	// headerDue is set at the start, and again when a block needs wider columns than the last header had.
	headerDue bool

	held      [][]string
	heldBytes int
	rows      int64
	cell      []byte
}

// newTable writes aligned columns under their names and types. It leaves out no row and cuts no cell.
func newTable(w io.Writer, columns []column) *tableWriter {
	t := &tableWriter{lines: lines{w: w}, columns: columns, widths: make([]int, len(columns)), headerDue: true}
	for _, row := range t.header() {
		t.widen(row)
	}
	return t
}

func (t *tableWriter) Write(source batch) (err error) {
	for row := range source.Len() {
		cells := make([]string, len(t.columns))
		for column := range cells {
			if cells[column], err = t.show(source, row, column); err != nil {
				return err
			}
			t.heldBytes += len(cells[column])
		}
		t.widen(cells)
		t.held = append(t.held, cells)
		t.rows++
		if len(t.held) == blockRows || t.heldBytes > blockBytes {
			if err := t.writeBlock(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableWriter) Flush() error {
	if len(t.held) == 0 {
		return nil
	}
	return t.writeBlock()
}

func (t *tableWriter) Finish() error {
	if err := t.writeBlock(); err != nil {
		return err
	}
	noun := "rows"
	if t.rows == 1 {
		noun = "row"
	}
	_, err := fmt.Fprintf(t.w, "(%d %s)\n", t.rows, noun)
	return err
}

// show quotes the texts that could be taken for NULL or would not be seen.
func (t *tableWriter) show(source batch, row, column int) (shown string, err error) {
	if source.IsNull(row, column) {
		return "NULL", nil
	}
	if t.cell, err = source.AppendText(t.cell[:0], row, column); err != nil {
		return "", err
	}
	text := string(t.cell)
	if text == "" || text == "NULL" || strings.HasSuffix(text, " ") {
		return strconv.Quote(text), nil
	}
	return terminal.Escape(text), nil
}

func (t *tableWriter) header() [][]string {
	var names, types []string
	for _, column := range t.columns {
		names, types = append(names, terminal.Escape(column.Name)), append(types, terminal.Escape(column.Type))
	}
	return [][]string{names, types}
}

func (t *tableWriter) widen(cells []string) {
	for i, cell := range cells {
		if width := min(terminal.Width(cell), widestColumn); width > t.widths[i] {
			t.widths[i], t.headerDue = width, true
		}
	}
}

func (t *tableWriter) writeBlock() error {
	if t.headerDue {
		if t.rows > int64(len(t.held)) {
			t.buffer = append(t.buffer, '\n')
		}
		if err := t.writeRows(t.header()); err != nil {
			return err
		}
		rules := make([]string, len(t.widths))
		for i, width := range t.widths {
			rules[i] = strings.Repeat("─", width)
		}
		t.buffer = fmt.Appendln(t.buffer, strings.Join(rules, "─┼─"))
	}
	if err := t.writeRows(t.held); err != nil {
		return err
	}
	t.held, t.heldBytes, t.headerDue = t.held[:0], 0, false
	return t.lines.Flush()
}

func (t *tableWriter) writeRows(rows [][]string) error {
	for _, cells := range rows {
		for i, cell := range cells {
			if i > 0 {
				t.buffer = append(t.buffer, " │ "...)
			}
			padding := strings.Repeat(" ", max(t.widths[i]-terminal.Width(cell), 0))
			if t.columns[i].Numeric {
				t.buffer = append(append(t.buffer, padding...), cell...)
			} else {
				t.buffer = append(append(t.buffer, cell...), padding...)
			}
		}
		t.buffer = bytes.TrimRight(t.buffer, " ")
		if err := t.endLine(); err != nil {
			return err
		}
	}
	return nil
}
