package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// remarkOnDisguise tells of values that are read as they stand, though they most likely mean something else.
func (d *detector) remarkOnDisguise(name string, rows []record, column int) {
	var values [][]byte
	for _, r := range rows {
		if column < len(r.values) && len(r.values[column]) > 0 {
			values = append(values, r.values[column])
		}
	}
	all := func(are func([]byte) bool) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(value []byte) bool { return !are(value) })
	}
	switch {
	case d.wantsText(name):
	case all(hasUnit):
		d.remark("column %q is text, since its numbers have a unit, as in %s.", name, shorten(values[0]))
	case soundsLikeDate(name) && all(isSerialDate):
		d.remark("column %q was read as numbers, but %s and the rest may be a spreadsheet's serial numbers of dates, which count days from 1899-12-30.", name, shorten(values[0]))
	}
}

func hasUnit(value []byte) bool {
	bare := bytes.Map(func(r rune) rune {
		if r == '%' || unicode.Is(unicode.Sc, r) {
			return -1
		}
		return r
	}, value)
	return !isTyped(value) && isTyped(bytes.TrimSpace(bare))
}

func soundsLikeDate(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.HasSuffix(word, "date") || slices.Contains([]string{"at", "on", "day", "time", "timestamp", "datum", "fecha"}, word)
	})
}

// isSerialDate takes the years from 1982 to 2064.
func isSerialDate(value []byte) bool {
	days, err := strconv.ParseFloat(strings.Replace(string(value), ",", ".", 1), 64)
	return err == nil && days >= 30_000 && days < 60_000
}
