package csv

import (
	"bytes"
	"slices"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// A sample ends with either. Only a head that has grown for its wide lines can have so many fields.
const sampledRecords, sampledFields = 200, 4 * source.MaxColumns

// sample is a file's first records under one guess at its punctuation, less the blank ones.
type sample struct {
	punctuation
	text    []byte
	records []record
	// width is the commonest number of fields, which the fitting records have.
	width, fitting, faults int
}

type record struct {
	// It takes the text from start up to end, and the lines from line up to endLine.
	start, end, line, endLine int
	afterBlank, sound         bool
	fields                    []infer.Cell
	// values are the fields without quotes and padding.
	values [][]byte
	filled int
}

func takeSample(p punctuation, text []byte, whole bool, account *memory.Account) (*sample, error) {
	split, err := newSplitter(p, text, whole, account)
	if err != nil {
		return nil, err
	}
	defer split.Close()
	s, counts := &sample{punctuation: p, text: split.text}, map[int]int{}
	for before, line, fields, blank := 0, 0, 0, false; before < len(split.marks)-1 && len(s.records) < sampledRecords && fields < sampledFields; {
		last, lines, fault := split.walk(before)
		if fault != sound {
			if last = split.lineEnd(before); last < 0 || fault == unfinished && !whole {
				break
			}
			// The whole line stands for its one field, so that it can still be a title or a header.
			s.faults, lines, split.ends = s.faults+1, 1, append(split.ends[:0], split.marks[last])
		}
		r := record{start: int(split.marks[before]) + 1, end: min(int(split.marks[last])+1, len(text)), line: line, endLine: line + lines, afterBlank: blank, sound: fault == sound}
		r.read(split)
		if blank = r.filled == 0; !blank {
			s.records, fields = append(s.records, r), fields+len(r.fields)
			if counts[len(r.fields)]++; counts[len(r.fields)] > s.fitting || counts[len(r.fields)] == s.fitting && s.width == 1 {
				s.width, s.fitting = len(r.fields), counts[len(r.fields)]
			}
		}
		before, line = last, line+lines
	}
	return s, nil
}

func (r *record) read(split *splitter) {
	start := int32(r.start)
	r.fields, r.values = make([]infer.Cell, 0, len(split.ends)), make([][]byte, 0, len(split.ends))
	for _, end := range split.ends {
		field := infer.Cell{Start: start, End: start + int32(len(bytes.TrimRight(split.text[start:end], "\r")))}
		from, to := field.Start, field.End
		if r.sound {
			from, to, _ = split.unquote(split.text, from, to)
		}
		value := bytes.TrimSpace(split.text[from:to])
		if r.fields, r.values, start = append(r.fields, field), append(r.values, value), end+1; len(value) > 0 {
			r.filled++
		}
	}
}

// fit is the share of records that are as wide as most.
func (s *sample) fit() float64 { return float64(s.fitting) / float64(max(len(s.records), 1)) }

// isTyped reports whether a value is a number, a date or the like, rather than words.
func isTyped(value []byte) bool {
	var c infer.Column
	c.See(value)
	return len(value) > 0 && (!c.IsText() || c.HasCodes())
}

func (r *record) hasTyped() bool { return slices.ContainsFunc(r.values, isTyped) }

// spans reports whether the record has so many fields, give or take empty ones at its end.
func (r *record) spans(width int) bool {
	return len(r.values) >= width && !slices.ContainsFunc(r.values[width:], func(value []byte) bool { return len(value) > 0 })
}

// typedShare is how many of a column's values are typed, from 0 to 1.
func typedShare(records []record, column int) float64 {
	typed, filled := 0, 0
	for _, r := range records {
		if column < len(r.values) && len(r.values[column]) > 0 {
			if filled++; isTyped(r.values[column]) {
				typed++
			}
		}
	}
	return float64(typed) / float64(max(filled, 1))
}

// typedness is the share of columns that are typed.
func (s *sample) typedness() (share float64) {
	for column := range s.width {
		share += typedShare(s.records, column) / float64(s.width)
	}
	return share
}

// allFields reports whether something holds of every field from a column on.
func (s *sample) allFields(records []record, from int, holds func(field []byte) bool) bool {
	for _, r := range records {
		for _, field := range r.fields[min(from, len(r.fields)):] {
			if !holds(s.text[field.Start:field.End]) {
				return false
			}
		}
	}
	return len(records) > 0
}

func (s *sample) isQuoted(field []byte) bool { return len(field) > 1 && field[0] == s.quote }
