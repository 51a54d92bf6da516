package csv

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"unicode/utf8"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/wire"
)

// dialect is how a file is written, and what its rows have shown so far.
type dialect struct {
	punctuation
	// offset and lines say where the rows start. Of those lines, skipped ones are above the header.
	offset, lines, skipped int
	header                 bool
	// trim drops the spaces around strings that are not in quotes.
	trim bool
	// quotesAll says that every field is in quotes, so that "" stands for NULL.
	quotesAll  bool
	keepBlanks bool
	// These three are the user's alone.
	encoding string
	nulls    []string
	style    infer.Style
	// remarks are the notices of detection.
	remarks []string

	columns []column
	notUTF8 bool
	blanks  bool
	// total is the label of a last row that looks like a sum of the others.
	total string

	readings func() []infer.Reading
}

type column struct {
	infer.Column
	name, example string
	// typed says that most of the first values are not text, and asText that the user wants them so.
	typed, asText bool
	// quotedNull says that it has a field such as "", which is a value if the column is text.
	quotedNull bool
}

func (d *dialect) clone() *dialect {
	cloned := *d
	cloned.columns = slices.Clone(d.columns)
	cloned.readings = sync.OnceValue(cloned.resolve)
	return &cloned
}

func (d *dialect) Start() (offset, lines int) { return d.offset, d.lines }

// surveyedCells is about how many fields of a survey stay in the processor's cache together.
const surveyedCells = 16 << 10

func (d *dialect) Survey(ctx context.Context, p *textfile.Piece) (textfile.Dialect, error) {
	r, err := d.split(p)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	next := d.clone()
	next.notUTF8, next.blanks = d.notUTF8 || !utf8.Valid(p.Text[:p.Used]), d.blanks || r.blanks
	var cells []infer.Cell
	rows := make([]int32, 0, max(surveyedCells/len(d.columns), 16))
	for first := 0; first < len(r.rows); first += len(rows) {
		rows = rows[:min(cap(rows), len(r.rows)-first)]
		for i := range rows {
			rows[i] = int32(first + i)
		}
		for i := range next.columns {
			if c := &next.columns[i]; !c.IsText() {
				cells = r.fields(cells, i, rows)
				if c.SeeAll(r.text, r.values(c.SkipKnown(r.text, cells))); c.IsEmpty() && !d.quotesAll {
					cells = r.fields(cells, i, rows)
					c.quotedNull = c.quotedNull || slices.ContainsFunc(cells, func(field infer.Cell) bool { return r.text[field.Start] == d.quote && field.End > field.Start })
				}
			}
		}
		if err := pace.Check(ctx); err != nil {
			return nil, err
		}
	}
	if len(r.rows) > 0 {
		next.total = r.totalLabel(int32(len(r.rows) - 1))
		if r.dialect = next; p.Use != nil {
			p.Use(next, r)
		}
	}
	return next, nil
}

func (r *records) totalLabel(row int32) string {
	for column := range r.dialect.columns {
		if cell := r.values(r.fields(nil, column, []int32{row}))[0]; cell.End > cell.Start && len(r.dialect.columns) > 1 {
			return infer.TotalLabel(r.text[cell.Start:cell.End])
		}
	}
	return ""
}

func (d *dialect) Merge(later textfile.Dialect) textfile.Dialect {
	merged, other := d.clone(), later.(*dialect)
	for i := range merged.columns {
		merged.columns[i].Merge(other.columns[i].Column)
		merged.columns[i].quotedNull = d.columns[i].quotedNull || other.columns[i].quotedNull
	}
	merged.notUTF8, merged.blanks, merged.total = d.notUTF8 || other.notUTF8, d.blanks || other.blanks, other.total
	return merged
}

func (d *dialect) AsText(name string) textfile.Dialect {
	retyped := d.clone()
	retyped.columns[slices.IndexFunc(d.columns, func(c column) bool { return c.name == name })].makeText()
	return retyped
}

func (c *column) makeText() {
	c.asText = true
	c.SeeText()
}

// Guess takes the first line that a few good rows follow. One inside quotes seldom has them.
func (d *dialect) Guess(text []byte) int {
	const goodRows, tries = 8, 256
	s, err := newSplitter(d.punctuation, text, false, memory.NewBudget(64*int64(len(text))+1<<20, 0).NewAccount())
	if err != nil {
		return -1
	}
	for line, tried := s.lineEnd(0), 0; line >= 0 && tried < tries; line, tried = s.lineEnd(line), tried+1 {
		for before, good := line, 0; ; good++ {
			last, _, fault := s.walk(before)
			if good == goodRows || good > 0 && fault == unfinished {
				return int(s.marks[line]) + 1
			} else if before = last; fault != sound || len(s.ends) != len(d.columns) {
				break
			}
		}
	}
	return bytes.IndexByte(text, d.newline) + 1
}

func (d *dialect) switches() []*bool {
	return []*bool{&d.backslash, &d.header, &d.trim, &d.quotesAll, &d.keepBlanks, &d.notUTF8, &d.blanks, &d.style.FixedMark, &d.style.FixedOrder}
}

func (d *dialect) Encode(w *wire.Writer) {
	for _, v := range []int{int(d.delimiter), int(d.quote), int(d.newline), d.offset, d.lines, d.skipped, int(d.style.Mark)} {
		w.Int(v)
	}
	for _, v := range []string{string(d.style.Order), d.encoding, d.total} {
		w.String(v)
	}
	w.Strings(d.nulls)
	w.Strings(d.remarks)
	for _, on := range d.switches() {
		w.Bool(*on)
	}
	w.Int(len(d.columns))
	for _, c := range d.columns {
		c.Encode(w)
		w.String(c.name)
		w.String(c.example)
		w.Bool(c.typed)
		w.Bool(c.asText)
		w.Bool(c.quotedNull)
	}
}

func (syntax) DecodeDialect(r *wire.Reader) textfile.Dialect {
	d := &dialect{
		punctuation: punctuation{delimiter: byte(r.Int()), quote: byte(r.Int()), newline: byte(r.Int())},
		offset:      r.Int(), lines: r.Int(), skipped: r.Int(), style: infer.Style{Mark: byte(r.Int()), Order: infer.Order(r.Text())},
		encoding: r.Text(), total: r.Text(), nulls: r.Strings(), remarks: r.Strings(),
	}
	for _, on := range d.switches() {
		*on = r.Bool()
	}
	for range r.Count() {
		d.columns = append(d.columns, column{infer.DecodeColumn(r), r.Text(), r.Text(), r.Bool(), r.Bool(), r.Bool()})
	}
	return d.clone()
}
