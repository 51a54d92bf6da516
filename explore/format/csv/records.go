package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/memory"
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
	// cells are each column's, from one Read to the next.
	cells [][]infer.Cell
}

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
	marks, starts := r.marks[column:], r.rows
	for i, row := range rows {
		pair := (*[2]int32)(marks[starts[row]:])
		cells[i] = infer.Cell{Start: pair[0] + 1, End: pair[1]}
	}
	if column == len(r.dialect.columns)-1 {
		for i := range cells {
			for cell := &cells[i]; cell.End > cell.Start && r.text[cell.End-1] == '\r'; {
				cell.End--
			}
		}
	}
	return cells
}

// values finds a column's values, for any type but string.
func (r *records) values(cells []infer.Cell, column int, rows []int32) []infer.Cell {
	cells = r.fields(cells, column, rows)
	text, quote, nulls := r.text, r.quote, r.dialect.nulls
	for i, cell := range cells {
		if first := text[cell.Start]; first != quote && first != ' ' && first != '\r' && len(nulls) == 0 {
			continue
		}
		cell.Start, cell.End, _ = r.unquote(text, cell.Start, cell.End)
		if cell = trimmed(text, cell); r.dialect.isNull(text[cell.Start:cell.End]) {
			cell.End = cell.Start
		}
		cells[i] = cell
	}
	return cells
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
	r.cells = make([][]infer.Cell, len(d.columns))
	return r, nil
}

func (r *records) Read(_ context.Context, into *vector.Vector, column int, rows []int32) error {
	reading := &r.dialect.readings()[column]
	if reading.Type.Kind == vector.String {
		r.cells[column] = r.fields(r.cells[column], column, rows)
		r.readStrings(into, r.cells[column])
		return nil
	}
	r.cells[column] = r.values(r.cells[column], column, rows)
	if reading.Fill(into, r.text, r.cells[column]) >= 0 {
		return textfile.ErrChanged
	}
	return nil
}

func (r *records) readStrings(into *vector.Vector, cells []infer.Cell) {
	const short = 16
	d, text, size := r.dialect, r.text, short
	for _, cell := range cells {
		size += int(cell.End - cell.Start)
	}
	plain := !d.trim && len(d.nulls) == 0 && !d.transcodes()
	into.Len, into.Offsets = len(cells), vector.Resized(into.Offsets, len(cells)+1)
	data, offsets := slices.Grow(into.Data, size), into.Offsets
	offsets[0] = 0
	for row, cell := range cells {
		length := int(cell.End - cell.Start)
		switch first := text[cell.Start]; {
		case !plain || first <= ' ' || first == r.quote || length == 0:
			var null bool
			if data, null = d.appendString(data, text, cell); null {
				into.SetNull(row)
			}
		case length <= short:
			*(*[short]byte)(data[len(data):][:short]) = [short]byte(text[cell.Start : cell.Start+short])
			data = data[:len(data)+length]
		default:
			data = append(data, text[cell.Start:cell.End]...)
		}
		offsets[row+1] = int32(len(data))
	}
	into.Data = data
}

// appendString tells NULL, an empty field, from the empty string, which is in quotes.
func (d *dialect) appendString(dst, text []byte, field infer.Cell) (_ []byte, null bool) {
	start, end, quoted := d.unquote(text, field.Start, field.End)
	cell := infer.Cell{Start: start, End: end}
	if d.trim && !quoted {
		cell = trimmed(text, cell)
	}
	value, at := text[cell.Start:cell.End], len(dst)
	switch {
	case (!quoted || d.quotesAll) && (len(value) == 0 || d.isNull(value)):
		return dst, true
	case quoted:
		dst = d.appendUnescaped(dst, value)
	default:
		dst = append(dst, value...)
	}
	if d.transcodes() && (d.encoding == windows1252 || !utf8.Valid(dst[at:])) {
		dst = append(dst[:at], d.transcode(dst[at:])...)
	}
	return dst, false
}

func (d *dialect) transcodes() bool { return d.notUTF8 || d.encoding == windows1252 }

func (d *dialect) transcode(value []byte) []byte {
	if d.encoding == utf8Name {
		return bytes.ToValidUTF8(value, []byte("\ufffd"))
	}
	decoded := make([]byte, 0, 2*len(value))
	for _, c := range value {
		decoded = utf8.AppendRune(decoded, charmap.Windows1252.DecodeByte(c))
	}
	return decoded
}
