package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
)

// detector works out a dialect from the head of a file.
type detector struct {
	*dialect
	textfile.Head
	options source.Options
	// stated is the delimiter that a first line of "sep=;" gives, or 0.
	stated byte
}

func (d *detector) remark(format string, args ...any) {
	d.remarks = append(d.remarks, fmt.Sprintf(format, args...))
}

func (syntax) Detect(head textfile.Head, options source.Options) (textfile.Dialect, error) {
	if err := CheckOptions(options); err != nil {
		return nil, err
	}
	// An option for its delimiter says that a file is CSV, whatever its name.
	head.Claimed = head.Claimed || options["delimiter"] != ""
	if reason := whyForeign(head); reason != "" {
		return nil, &source.ForeignError{Reason: "not a CSV file: " + reason}
	}
	d := &detector{dialect: &dialect{}, Head: head, options: options}
	d.newline = newlineOf(head.Text)
	d.adopt(options)
	if err := d.skipLines(); err != nil {
		return nil, err
	}
	s, err := d.choosePunctuation()
	switch {
	case err != nil:
		return nil, err
	case len(s.records) == 0 && !head.Whole:
		return nil, fmt.Errorf("its first line is over the limit of %s; a quote may have been left open", memory.Size(int64(len(head.Text))))
	case len(s.records) == 0:
		return nil, &source.ForeignError{Reason: "the file has only empty lines"}
	case !head.Claimed && !s.isPlainlyTable():
		return nil, &source.ForeignError{Reason: "not a CSV file: its lines do not divide into the same columns"}
	}
	d.punctuation = s.punctuation
	if err := d.layOut(s); err != nil {
		return nil, err
	}
	d.applyTypes()
	return d.clone(), nil
}

func whyForeign(head textfile.Head) string {
	start, controls := head.Text[:min(len(head.Text), 4096)], 0
	for _, c := range start {
		if c < '\t' || c > '\r' && c < 0x1a {
			controls++
		}
	}
	opening := bytes.ToLower(bytes.TrimSpace(start))
	switch {
	case controls > 1 && controls > len(start)/25 && (!head.Claimed || bytes.IndexByte(start, 0) >= 0):
		return "it is not text"
	case bytes.HasPrefix(opening, []byte("<!doctype")) || bytes.HasPrefix(opening, []byte("<html")) || bytes.HasPrefix(opening, []byte("<?xml")):
		return "it is HTML or XML"
	case !head.Claimed && bytes.HasPrefix(opening, []byte("{")):
		return "it looks like JSON"
	}
	return ""
}

// newlineOf is a carriage return only where those alone end lines.
func newlineOf(text []byte) byte {
	quoted := false
	for _, c := range text {
		if quoted = quoted != (c == '"'); !quoted && c == '\n' {
			return '\n'
		} else if !quoted && c == '\r' {
			break
		}
	}
	if bytes.IndexByte(text, '\r') < 0 || bytes.Contains(text, []byte("\r\n")) {
		return '\n'
	}
	return '\r'
}

// skipLines passes over the lines that the user has counted, or the one in which Excel is told the delimiter.
func (d *detector) skipLines() error {
	lines, _ := strconv.Atoi(d.options["skip"])
	first, _, ended := bytes.Cut(d.Text, []byte{d.newline})
	if stated, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep=")); ok && len(stated) == 1 && ended {
		d.stated, lines = stated[0], max(lines, 1)
	}
	for ; d.lines < lines; d.lines++ {
		length := bytes.IndexByte(d.Text[d.offset:], d.newline)
		if length < 0 {
			return fmt.Errorf("skip is %d, but the start of the file has only %s", lines, plural(d.lines, "line"))
		}
		d.offset += length + 1
	}
	return nil
}

func (d *detector) choosePunctuation() (*sample, error) {
	delimiters, fixed := []byte("\t;,|"), true
	if value := d.options["delimiter"]; value != "" {
		delimiters[0], _ = character(delimiterNames, value, d.newline)
	} else if d.stated != 0 {
		delimiters[0] = d.stated
	} else {
		fixed = false
	}
	if fixed {
		return d.chooseQuotes(delimiters[0])
	}
	var best, rival *sample
	for _, delimiter := range delimiters {
		if bytes.IndexByte(d.Text[d.offset:], delimiter) < 0 {
			continue
		}
		s, err := d.chooseQuotes(delimiter)
		switch {
		case err != nil:
			return nil, err
		case !s.divides():
		case best == nil || s.beats(best):
			best, rival = s, best
		case rival == nil || s.beats(rival):
			rival = s
		}
	}
	if best == nil {
		return d.chooseQuotes(d.newline)
	}
	if rival != nil && rival.fit() >= best.fit() {
		d.remark("the delimiter is ambiguous: it was taken to be %s, but %s fits too; set delimiter to change that.",
			nameOf(delimiterNames, best.delimiter), nameOf(delimiterNames, rival.delimiter))
	}
	return best, nil
}

// divides reports whether the delimiter makes columns, rather than occurring in the values of the only one.
func (s *sample) divides() bool {
	at := slices.IndexFunc(s.records, func(r record) bool { return len(r.fields) > 1 })
	if at <= 0 {
		return at == 0
	}
	first := &s.records[at]
	return s.width > 1 && (s.width > 2 || first.afterBlank || s.records[at-1].isComment() || !first.hasTyped() && s.typedness() > 0)
}

func (s *sample) beats(other *sample) bool {
	switch {
	case (s.width > 1) != (other.width > 1):
		return s.width > 1
	case s.fit() != other.fit():
		return s.fit() > other.fit()
	case s.typedness() != other.typedness():
		return s.typedness() > other.typedness()
	}
	return s.width > other.width
}

// isPlainlyTable is the test for a file whose name says nothing. Prose has commas too, but with a space after each.
func (s *sample) isPlainlyTable() bool {
	spaced := s.allFields(s.records, 1, func(field []byte) bool { return len(field) == 0 || field[0] == ' ' })
	return s.width > 1 && s.fitting > 1 && (s.fit() > 0.9 && !spaced || s.fit() > 0.5 && s.typedness() > 0.1)
}

// chooseQuotes takes double quotes, doubled within a value, unless something else plainly reads better.
func (d *detector) chooseQuotes(delimiter byte) (best *sample, err error) {
	text, quotes := d.Text[d.offset:], []byte{'"', '\''}
	if value := d.options["quote"]; value != "" {
		quotes = quotes[:1]
		if quotes[0], _ = character(quoteNames, value, d.newline); quotes[0] == delimiter && delimiter != d.newline {
			return nil, errors.New("the delimiter and the quote are the same")
		}
	} else if delimiter == '\t' || delimiter == d.newline {
		// Programs write these without quoting anything.
		quotes = append(quotes, d.newline)
	}
	for _, quote := range quotes {
		for _, backslash := range []bool{false, true} {
			if escape := d.options["escape"]; escape != "" && backslash != (escape == "backslash") || escape == "" && backslash && !bytes.Contains(text, []byte{'\\', quote}) ||
				best != nil && (quote == '\'' && bytes.IndexByte(text, quote) < 0 || quote == d.newline && best.faults == 0) {
				continue
			}
			s, err := takeSample(punctuation{delimiter, quote, d.newline, backslash}, text, d.Whole, d.Memory)
			if err != nil {
				return nil, err
			}
			if best == nil || s.readsBetter(best) {
				best = s
			}
		}
	}
	return best, nil
}

func (s *sample) readsBetter(other *sample) bool {
	if s.quote != '\'' || other.quote == '\'' {
		return s.faults < other.faults && s.fit() >= other.fit()
	}
	unquoted := func(s *sample) bool {
		return s.allFields(s.records, 0, func(field []byte) bool { return !s.isQuoted(field) })
	}
	return s.faults == 0 && len(s.records) > 0 && !unquoted(s) && unquoted(other) && (s.fit() > other.fit() || s.allFields(s.records[:1], 0, s.isQuoted))
}
