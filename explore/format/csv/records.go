package csv

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

// records are the good rows of a piece of text.
type records struct {
	*splitter
	dialect *dialect
	// rows has, for each, the index of the mark before its first field. The ends of its fields follow that mark.
	rows []int32
	// blanks says that a row of empty fields was met.
	blanks bool
}

var spareCells = sync.Pool{New: func() any { return new([]infer.Cell) }}

func (d *dialect) split(p *textfile.Piece) (*records, error) {
	s, err := newSplitter(d.punctuation, p.Text, p.Last, p.Memory)
	if err != nil {
		return nil, err
	}
	// Each row uses up a break, so the rows can take the breaks' place.
	r := &records{splitter: s, dialect: d, rows: s.breaks[:0]}
	text, marks, breaks, width := s.text, s.marks, s.breaks, len(d.columns)
	before := 0
	for next := 0; next < len(breaks); {
		// In a plain row, the next break is a newline, with a delimiter for each field before it.
		end, first := breaks[next], text[marks[before]+1]
		if last := before + width; last < len(marks) && marks[last] == end && text[end] == s.newline && first != s.delimiter && first > ' ' {
			r.rows, before, next = append(r.rows, int32(before)), last, next+1
			p.Lines++
			continue
		}
		last, good := r.irregular(p, before)
		if last < 0 {
			break
		}
		for next < len(breaks) && breaks[next] <= marks[last] {
			next++
		}
		if good {
			r.rows = append(r.rows, int32(before))
		}
		before = last
	}
	p.Used, p.Rows = min(int(marks[before])+1, len(p.Text)), len(r.rows)
	return r, nil
}

// irregular takes a record that is quoted, blank or malformed. It returns the index of its last mark, or -1 if the text ends first.
func (r *records) irregular(p *textfile.Piece, before int) (last int, good bool) {
	last, lines, fault := r.walk(before)
	if fault == unfinished && !p.Last {
		return -1, false
	} else if fault != sound {
		// Where such a record ends cannot be known, so the next line gets its chance.
		if last, lines = r.lineEnd(before), 1; last < 0 {
			return -1, false
		}
	}
	record, width := r.text[r.marks[before]+1:r.marks[last]], len(r.dialect.columns)
	switch blank := fault == sound && r.isBlank(record); {
	case fault == unfinished:
		p.Reject(p.Lines, "has a quote that is never closed", record)
	case fault == afterQuote:
		p.Reject(p.Lines, "has text after a closing quote", record)
	case blank && (len(r.ends) != width || !r.dialect.keepBlanks):
		r.blanks = r.blanks || len(r.ends) == width
	case len(r.ends) > source.MaxColumns:
		p.Reject(p.Lines, fmt.Sprintf("has more than %d fields where the table has %d", source.MaxColumns, width), record)
	case len(r.ends) != width:
		p.Reject(p.Lines, fmt.Sprintf("has %s where the table has %d", plural(len(r.ends), "field"), width), record)
	default:
		good, r.blanks = true, r.blanks || blank
		copy(r.marks[before+1:], r.ends)
	}
	p.Lines += lines
	return last, good
}

func (r *records) isBlank(record []byte) bool {
	for _, c := range record {
		if c != r.delimiter && c != ' ' && c != '\r' && c != '\t' && (c != r.quote || !r.dialect.quotesAll) {
			return false
		}
	}
	return true
}

// fields finds a column's fields, quotes and all.
func (r *records) fields(cells []infer.Cell, column int, rows []int32) []infer.Cell {
	cells = vector.Resized(cells, len(rows))
	findCells(cells, rows, r.rows, r.marks[column:])
	if column == len(r.dialect.columns)-1 {
		for i := range cells {
			for cell := &cells[i]; cell.End > cell.Start && r.text[cell.End-1] == '\r'; {
				cell.End--
			}
		}
	}
	return cells
}

// findCells makes no call, so that WebAssembly keeps its variables in registers.
//
//go:noinline
func findCells(cells []infer.Cell, rows, starts, marks []int32) {
	cells = cells[:len(rows)]
	for i, row := range rows {
		at := int(starts[row])
		cells[i].Start, cells[i].End = marks[at]+1, marks[at+1]
	}
}

// values narrows fields to their values, for any type but string.
func (r *records) values(cells []infer.Cell) []infer.Cell {
	hasNulls := len(r.dialect.nulls) > 0
	for i, cell := range cells {
		if first := r.text[cell.Start]; first == r.quote || first == ' ' || first == '\r' || hasNulls {
			cells[i] = r.valueOf(cell)
		}
	}
	return cells
}

func (r *records) valueOf(cell infer.Cell) infer.Cell {
	cell.Start, cell.End, _ = r.unquote(r.text, cell.Start, cell.End)
	if cell = trimmed(r.text, cell); r.dialect.isNull(r.text[cell.Start:cell.End]) {
		cell.End = cell.Start
	}
	return cell
}

func trimmed(text []byte, cell infer.Cell) infer.Cell {
	for cell.Start < cell.End && text[cell.Start] == ' ' {
		cell.Start++
	}
	for cell.Start < cell.End && text[cell.End-1] == ' ' {
		cell.End--
	}
	return cell
}

func (d *dialect) isNull(value []byte) bool {
	return slices.ContainsFunc(d.nulls, func(null string) bool { return null == string(value) })
}

func (d *dialect) Parse(_ context.Context, text []byte, rows int, account *memory.Account) (textfile.Records, error) {
	r, err := d.split(&textfile.Piece{Text: text, Last: true, Memory: account})
	if err != nil {
		return nil, err
	}
	if len(r.rows) != rows {
		r.Close()
		return nil, textfile.ErrChanged
	}
	return r, nil
}

func (r *records) Read(_ context.Context, into *vector.Vector, column int, rows []int32) error {
	spare := spareCells.Get().(*[]infer.Cell)
	defer spareCells.Put(spare)
	*spare = r.fields(*spare, column, rows)
	reading, cells := &r.dialect.readings()[column], *spare
	if reading.Type.Kind == vector.String {
		if !r.readCoded(into, cells) {
			r.readStrings(into, cells)
		}
		return nil
	}
	// Most fields are their values, and one in quotes does not fit.
	if len(r.dialect.nulls) == 0 && reading.Fill(into, r.text, cells) < 0 {
		return nil
	}
	if reading.Fill(into.Reset(reading.Type), r.text, r.values(cells)) >= 0 {
		return textfile.ErrChanged
	}
	return nil
}
