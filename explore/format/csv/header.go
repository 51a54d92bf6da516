package csv

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	mostTitleRecords = 50
	longestExample   = 40
)

func unnamed(column int) string { return "column" + strconv.Itoa(column+1) }

func (r *record) isComment() bool {
	return bytes.HasPrefix(r.values[0], []byte("#")) || bytes.HasPrefix(r.values[0], []byte("```"))
}

// firstOfTable returns the place of the record that follows any titles, notes and names of groups.
func (s *sample) firstOfTable() int {
	var proofNeeded bool
	for at := range min(len(s.records), mostTitleRecords) {
		r := &s.records[at]
		// The header and the rows may differ by a delimiter at the end.
		wide := r.spans(s.width) || len(r.fields) == s.width-1 && s.endsEmpty(s.records[at+1:])
		switch full := 2*r.filled > min(s.width, len(r.fields)); {
		case !wide:
			proofNeeded = proofNeeded || r.filled > 1 && !r.isComment()
		case at == 0 && full:
			return 0
		case full:
			// Above a row of words, a row with few may be a header that names few columns.
			sparse := slices.ContainsFunc(s.records[:at], func(r record) bool { return r.spans(s.width) })
			if proven := r.afterBlank || s.typedBelow(at); !r.hasTyped() && (proven || !proofNeeded && (!sparse || s.width > 2 && len(s.records[0].values[0]) > 0)) {
				return at
			}
			return s.firstWithoutHeader()
		}
	}
	return s.firstWithoutHeader()
}

// firstWithoutHeader passes over only the lines that cannot be a table's.
func (s *sample) firstWithoutHeader() int {
	return max(0, slices.IndexFunc(s.records, func(r record) bool {
		return len(r.fields) == s.width || len(r.fields) > 1 && !r.isComment()
	}))
}

func (s *sample) endsEmpty(records []record) bool {
	return s.width > 1 && s.allFields(records, s.width-1, isPadding)
}

func (s *sample) typedBelow(at int) bool {
	for column := range s.width {
		if typedShare(s.records[at+1:], column) > 0.5 {
			return true
		}
	}
	return false
}

// isHeader is false only for a first record that is typed wherever the rest are. Years make good names, though.
func isHeader(first *record, rest []record) (header, sure bool) {
	if !first.hasTyped() {
		return true, true
	}
	years, others := 0, 0
	for column, value := range first.values {
		year, _ := strconv.Atoi(string(value))
		switch typed := isTyped(value); {
		case !typed && len(value) > 0 && typedShare(rest, column) == 1:
			return true, false
		case year >= 1800 && year <= 2200:
			years++
		case typed:
			others++
		}
	}
	return years > 1 && others == 0, false
}

// layOut finds the header, the columns and the first row.
func (d *detector) layOut(s *sample) error {
	at := 0
	if d.options["skip"] == "" {
		at = s.firstOfTable()
	}
	first, rows := &s.records[at], s.records[at:]
	if at > 0 {
		title := bytes.Join(s.records[0].values, []byte(" "))
		d.remark("the table was taken to start on line %d, below %q; set skip to change that.", d.lines+first.line+1, shorten(bytes.TrimSpace(title)))
	}
	header, sure := isHeader(first, rows[1:])
	if d.header = chosen(d.options, "header", "yes", header); !sure && d.options["header"] == "" {
		role := map[bool]string{true: "the header, though it has values in it", false: "a row, since it looks like the rest"}[header]
		d.remark("line %d was taken to be %s; set header to change that.", d.lines+first.line+1, role)
	}
	d.skipped = d.lines + first.line
	if d.header {
		d.offset, d.lines, rows = d.offset+first.end, d.lines+first.endLine, rows[1:]
	} else {
		d.offset, d.lines = d.offset+first.start, d.skipped
	}

	width := len(first.fields)
	if first.spans(s.width) || width == s.width-1 && s.endsEmpty(rows) {
		width = s.width
	}
	if width > source.MaxColumns {
		return source.ErrTooManyColumns
	}
	spaced := func(field []byte) bool { return len(field) > 0 && field[0] == ' ' || s.isQuoted(field) }
	d.quotesAll = s.allFields(rows, 0, s.isQuoted) && s.allFields(s.records[at:at+1], 0, s.isQuoted)
	d.trim = chosen(d.options, "trim", "yes", s.allFields(s.records[at:], 1, spaced) && !s.allFields(s.records[at:at+1], 1, s.isQuoted))
	// Programs write a row of NULLs just as spreadsheets write an empty row. Only the rest of the file tells them apart.
	byProgram := d.delimiter == ',' && d.skipped == 0 && d.header && !d.trim && !d.quotesAll && !bytes.ContainsRune(s.text[first.start:first.end], '\r')
	d.keepBlanks = chosen(d.options, "empty-rows", "keep", width == 1 || byProgram)
	d.notUTF8 = !utf8.Valid(s.text[first.start:first.end])
	d.nameColumns(s, first, width)
	for i := range d.columns {
		d.columns[i].typed, d.columns[i].example = typedShare(rows, i) >= 0.5, example(rows, i)
	}
	d.remarkOnDisguises(rows)
	return nil
}

func (d *detector) nameColumns(s *sample, header *record, width int) {
	fields := make([]vector.Field, width)
	for i := range fields {
		var name []byte
		if d.header && i < len(header.fields) {
			name = header.values[i]
		}
		if len(name) > 0 && header.sound {
			plain := dialect{punctuation: d.punctuation, encoding: d.encoding, notUTF8: d.notUTF8}
			name, _ = plain.appendString(nil, s.text, header.fields[i])
		}
		if fields[i].Name = strings.TrimSpace(strings.ToValidUTF8(string(name), "?")); fields[i].Name == "" {
			fields[i].Name = unnamed(i)
		}
	}
	vector.RenameDuplicates(fields)
	for _, field := range fields {
		d.columns = append(d.columns, column{name: field.Name})
	}
}

// example prefers a value with the marks that make dates and numbers ambiguous.
func example(rows []record, column int) string {
	for _, r := range rows {
		if column < len(r.values) && bytes.ContainsAny(r.values[column][min(1, len(r.values[column])):], ".,/- ") {
			return shorten(r.values[column])
		}
	}
	return "a later value"
}

func shorten(text []byte) string {
	return strings.ToValidUTF8(string(text[:min(len(text), longestExample)]), "")
}

func (d *detector) wantsText(name string) bool {
	return d.options[typeOf+"*"] != "" || d.options[typeOf+name] != ""
}

// applyTypes only remarks on a name that this file lacks, since another file may have it.
func (d *detector) applyTypes() {
	for i := range d.columns {
		if d.wantsText(d.columns[i].name) {
			d.columns[i].makeText()
		}
	}
	for _, option := range slices.Sorted(maps.Keys(d.options)) {
		if name, ok := strings.CutPrefix(option, typeOf); ok && name != "*" && !slices.ContainsFunc(d.columns, func(c column) bool { return c.name == name }) {
			d.remark("there is no column %q to keep as text.", name)
		}
	}
}
