package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/zipfile"
)

// These are Excel's own limits.
const mostRows, mostColumns = 1 << 20, 1 << 14

// row is a sheet's row. Its cells are those with a value, in the order of their columns.
type row struct {
	number int
	cells  []cell
	text   []byte
	// blanks has the columns whose cell is the empty text, which says nothing of a column's type.
	blanks []int
	// uncached counts formulas that have no value, zeros those whose value is 0, and rounded the whole numbers that have lost digits.
	uncached, zeros, rounded int
}

type cell struct {
	column, start, end int
	kind               kind
}

func (r *row) value(c cell) []byte { return r.text[c.start:c.end] }

func cellName(column, row int) string {
	letters := ""
	for column++; column > 0; column = (column - 1) / 26 {
		letters = string(rune('A'+(column-1)%26)) + letters
	}
	return letters + strconv.Itoa(row)
}

func columnOf(reference []byte) int {
	column := 0
	for _, c := range reference {
		if letter := int((c | ' ') - 'a'); letter < 26 && column <= mostColumns {
			column = 26*column + letter + 1
		}
	}
	return column - 1
}

// rowReader is the state of one pass over a sheet.
type rowReader struct {
	*workbook
	row
	column, longest int
	total           int64
	inRow, pastData bool
}

// eachRow visits the rows that the sheet lists. A row is good until the next.
func (w *workbook) eachRow(ctx context.Context, s sheet, visit func(*row) error) error {
	r := &rowReader{workbook: w}
	return inSheet(s.name, w.scan(ctx, s.path, func(s *scanner) error {
		switch {
		case r.pastData || s.endsData():
			r.pastData = true
		case s.opened("c"):
			if !r.inRow {
				return damaged("after row %d, a cell lies outside any row", r.number)
			}
			if err := r.readCell(s); err != nil {
				return fmt.Errorf("cell %s: %w", cellName(r.column, r.number), err)
			}
		case s.opened("row"):
			number, err := strconv.Atoi(s.attribute("r"))
			if err != nil {
				number = r.number + 1
			}
			if number <= r.number {
				return damaged("row %d follows row %d", number, r.number)
			}
			r.inRow = !s.closes
			r.row, r.column = row{number: number, cells: r.cells[:0], text: r.text[:0], blanks: r.blanks[:0]}, -1
		case s.closed("row"):
			if !r.inRow {
				return damaged("after row %d, a row ends that has not started", r.number)
			}
			r.inRow = false
			// Cells can repeat a long shared string for a few bytes each.
			if r.total += int64(len(r.text)); r.total > zipfile.LargestInflated {
				return fmt.Errorf("its values come to more than the limit of %s", memory.Size(zipfile.LargestInflated))
			}
			if len(r.text) > 16<<10 {
				if err := pace.Check(ctx); err != nil {
					return err
				}
			}
			return visit(&r.row)
		}
		return nil
	}))
}

func (r *rowReader) readCell(s *scanner) (err error) {
	var typ byte // the last letter tells the types apart, but for inlineStr and str, which are both text
	var format style
	column := r.column + 1
	for name, value, rest := cutAttribute(s.attributes); len(name) > 0; name, value, rest = cutAttribute(rest) {
		switch {
		case string(name) == "r":
			column = columnOf(value)
		case string(name) == "t" && len(value) > 0:
			typ = value[len(value)-1]
		case string(name) == "s":
			if at, _ := strconv.Atoi(string(value)); at >= 0 && at < len(r.styles) {
				format = r.styles[at]
			}
		}
	}
	if column <= r.column || column >= mostColumns {
		return damaged("the next cell is out of order, or past the last column")
	}
	r.column = column
	c, hasFormula, hasValue := cell{column: column, start: len(r.text), kind: isText}, false, false
	for depth, open := s.depth, !s.closes; open && err == nil && s.next() && s.depth >= depth; {
		switch {
		case s.opened("f"):
			hasFormula = true
		case s.opened("is") && !s.closes && !hasValue:
			r.text, hasValue = s.appendRichText(r.text), true
		case s.closed("v") && len(s.before) > 0 && !hasValue:
			c.kind, err = r.appendValue(s.before, typ, format)
			if hasValue = true; hasFormula && string(s.before) == "0" {
				r.zeros++
			}
		}
	}
	if c.end = len(r.text); c.end > c.start {
		r.cells = append(r.cells, c)
	} else if hasFormula && typ != 'r' {
		r.uncached++
	} else if hasValue && c.kind == isText {
		r.blanks = append(r.blanks, column)
	}
	if err == nil && c.end > r.longest {
		r.longest, err = c.end, cmp.Or(filelimit.CheckSize("its row", int64(c.end), filelimit.Record), r.spend(c.end-r.longest))
	}
	return err
}

func (r *rowReader) appendValue(stored []byte, typ byte, format style) (k kind, err error) {
	if typ == 'r' {
		r.text = appendText(r.text, stored)
		return isText, nil
	}
	if stored = bytes.TrimSpace(stored); len(stored) == 0 {
		return 0, nil
	}
	switch typ {
	case 's':
		at, err := strconv.Atoi(string(stored))
		if err != nil || at < 0 || at >= len(r.ends) {
			return 0, damaged("there is no shared string %.20s", stored)
		}
		start := 0
		if at > 0 {
			start = r.ends[at-1]
		}
		r.text = append(r.text, r.strings[start:r.ends[at]]...)
		return isText, nil
	case 'b':
		r.text = strconv.AppendBool(r.text, string(stored) != "0" && string(stored) != "false")
		return isBoolean, nil
	case 'e':
		r.text = append(r.text, stored...)
		return isError, nil
	case 'd':
		// Strict workbooks write ISO 8601, in which a Z does not make the time an instant.
		r.text = append(r.text, bytes.TrimSuffix(bytes.TrimSuffix(stored, []byte("Z")), []byte("T00:00:00"))...)
		if bytes.IndexByte(stored, '-') < 0 {
			return isClock, nil
		}
		return isMoment, nil
	}
	start := len(r.text)
	r.text, k, err = r.appendNumber(r.text, stored, format)
	// A large whole number that is stored with an exponent, or ends in zeros after 15 digits, has been through a double.
	if digits := bytes.TrimPrefix(r.text[start:], []byte("-")); k == isNumber && len(digits) > excelDigits && isWhole(digits) {
		if significant := len(bytes.TrimRight(digits, "0")); significant > excelDigits-3 && (significant <= excelDigits || !isWhole(stored)) {
			r.rounded++
		}
	}
	return k, err
}
