package csv

import (
	"bytes"
	"math/bits"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// punctuation is what divides text into records and fields. A delimiter or quote that a file does without equals its newline.
type punctuation struct {
	delimiter, quote, newline byte
	// backslash says that one escapes a quote within quotes. Doubling it always does.
	backslash bool
}

type fault uint8

const (
	sound fault = iota
	unfinished
	afterQuote
)

// splitter goes through text by the places of its punctuation alone.
type splitter struct {
	punctuation
	text []byte
	// marks has -1, and then the place of all punctuation. Breaks leaves out the delimiters.
	marks, breaks []int32
	// ends are those of the fields of the record last walked. Past source.MaxColumns, the rest is one field.
	ends []int32

	memory *memory.Account
	buffer []byte
}

// newSplitter ends the last line of a file, in the text's spare capacity.
func newSplitter(p punctuation, text []byte, last bool, account *memory.Account) (*splitter, error) {
	if last && len(text) > 0 && text[len(text)-1] != p.newline {
		text = append(text, p.newline)
	}
	words := (len(text) + 63) / 64
	bitmaps, err := account.Borrow(16 * words)
	if err != nil {
		return nil, err
	}
	defer account.Return(bitmaps)
	all, breaks := vector.View[uint64](bitmaps)[:words], vector.View[uint64](bitmaps)[words:]
	kernel.MarkDelimiters(all, breaks, text, p.delimiter, p.newline, p.quote)
	markCount, breakCount := 1, 0
	for i, word := range all {
		markCount, breakCount = markCount+bits.OnesCount64(word), breakCount+bits.OnesCount64(breaks[i])
	}
	s := &splitter{punctuation: p, text: text, memory: account}
	if s.buffer, err = account.Borrow(4 * (markCount + breakCount + kernel.PlacesOverrun)); err != nil {
		return nil, err
	}
	places := vector.View[int32](s.buffer)
	places[0] = -1
	kernel.ListManyPlaces(places[1:], all)
	kernel.ListPlaces(places[markCount:], breaks)
	s.marks, s.breaks = places[:markCount], places[markCount:][:breakCount]
	return s, nil
}

func (s *splitter) Close() { s.memory.Return(s.buffer) }

// walk reads the record after the mark at an index, and returns the index of the mark that ends it.
// A quote counts only at the start of a field, so that 5" needs none around it.
func (s *splitter) walk(before int) (last, lines int, _ fault) {
	text, marks := s.text, s.marks
	start := marks[before] + 1
	s.ends = s.ends[:0]
	for i := before + 1; i < len(marks); i++ {
		at := marks[i]
		switch c := text[at]; {
		case c == s.newline:
			s.ends = append(s.ends, at)
			return i, lines + 1, sound
		case c == s.delimiter:
			if start = at + 1; len(s.ends) < source.MaxColumns {
				s.ends = append(s.ends, at)
			}
		case at == start || isPadding(text[start:at]):
			for i++; ; i++ {
				if i+1 >= len(marks) {
					return 0, 0, unfinished
				}
				if at = marks[i]; text[at] == s.newline {
					lines++
				} else if text[at] == c && (!s.backslash || !isEscaped(text[:at])) {
					if text[at+1] != c {
						break
					}
					i++
				}
			}
			if next := marks[i+1]; text[next] == c || next > at+1 && !isPadding(text[at+1:next]) {
				return 0, 0, afterQuote
			}
		default:
			start = at // so that the field's padding is not gone through for each later quote
		}
	}
	return 0, 0, unfinished
}

// lineEnd returns the index of the first newline after the mark at an index, or -1.
func (s *splitter) lineEnd(before int) int {
	for i := before + 1; i < len(s.marks); i++ {
		if s.text[s.marks[i]] == s.newline {
			return i
		}
	}
	return -1
}

func isPadding(text []byte) bool {
	for _, c := range text {
		if c != ' ' && c != '\r' {
			return false
		}
	}
	return true
}

func isEscaped(before []byte) bool { return (len(before)-len(bytes.TrimRight(before, `\`)))%2 == 1 }

// unquote narrows a field to what is between its quotes, if it has any.
func (p punctuation) unquote(text []byte, start, end int32) (_, _ int32, quoted bool) {
	first := start
	for first < end && (text[first] == ' ' || text[first] == '\r') {
		first++
	}
	if first == end || text[first] != p.quote {
		return start, end, false
	}
	for end--; text[end] != p.quote; {
		end--
	}
	return first + 1, end, true
}

// appendUnescaped appends what was between a field's quotes.
func (p punctuation) appendUnescaped(dst, value []byte) []byte {
	if !p.backslash && bytes.IndexByte(value, p.quote) < 0 {
		return append(dst, value...)
	}
	for i := 0; i < len(value); i++ {
		if i+1 < len(value) && (value[i] == p.quote || p.backslash && value[i] == '\\' && (value[i+1] == p.quote || value[i+1] == '\\')) {
			i++
		}
		dst = append(dst, value[i])
	}
	return dst
}
