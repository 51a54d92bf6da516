package csv

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
)

const (
	none        = "none"
	utf8Name    = "utf-8"
	windows1252 = "windows-1252"
	// typeOf comes before a column's name, or *, in the name of an option.
	typeOf = "type:"
)

var (
	delimiterNames = map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": ' '}
	quoteNames     = map[string]byte{"double": '"', "single": '\''}
	decimalNames   = map[string]byte{"point": '.', "comma": ','}

	choices = map[string][]string{
		"escape":     {"double", "backslash"},
		"header":     {"yes", "no"},
		"encoding":   {utf8Name, "utf-16le", "utf-16be", windows1252},
		"decimal":    {"point", "comma"},
		"dates":      {string(infer.DayFirst), string(infer.MonthFirst), string(infer.YearFirst)},
		"trim":       {"yes", "no"},
		"empty-rows": {"skip", "keep"},
		"malformed":  {"fail", "skip"},
	}
)

func nameOf(names map[string]byte, c byte) string {
	for name, named := range names {
		if named == c {
			return name
		}
	}
	return strings.Trim(string(rune(c)), "\x00")
}

// character reads the name of a delimiter or quote, or the thing itself. For none, it gives the newline.
func character(names map[string]byte, value string, newline byte) (byte, bool) {
	switch c, named := names[value]; {
	case named:
		return c, true
	case value == none:
		return newline, true
	case value == `\t`:
		return '\t', true
	}
	return value[0], len(value) == 1 && value[0] < 0x80 && value != "\n" && value != "\r"
}

// CheckOptions says what is wrong with options for explore.Session.OpenWith, if anything. An empty value stands for none.
func CheckOptions(options map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		value, ok, expected := options[name], false, ""
		switch allowed := choices[name]; {
		// The commands give all their sources the same options, and so a workbook's sheet too.
		case value == "" || name == "null" || name == "sheet":
			continue
		case allowed != nil:
			ok, expected = slices.Contains(allowed, value), "one of "+strings.Join(allowed, ", ")
		case name == "delimiter":
			_, ok = character(delimiterNames, value, 0)
			expected = "comma, semicolon, tab, pipe, space, none or one ASCII character"
		case name == "quote":
			_, ok = character(quoteNames, value, 0)
			expected = "double, single, none or one ASCII character"
		case name == "skip":
			_, err := strconv.ParseUint(value, 10, 31)
			ok, expected = err == nil, "a number of lines"
		case strings.HasPrefix(name, typeOf):
			ok, expected = value == "text", "text"
		default:
			return fmt.Errorf("there is no option %q for CSV", name)
		}
		if !ok {
			return fmt.Errorf("%s is %q, but must be %s", name, value, expected)
		}
	}
	return nil
}

// adopt takes the options that need no detection.
func (d *dialect) adopt(options source.Options) {
	d.encoding = options["encoding"]
	d.style = infer.Style{Mark: decimalNames[options["decimal"]], Order: infer.Order(options["dates"])}
	d.style.FixedMark, d.style.FixedOrder = d.style.Mark != 0, d.style.Order != ""
	if options["null"] != "" {
		d.nulls = strings.Split(options["null"], ",")
	}
}

// chosen is whether an option has a value, or else what was detected.
func chosen(options source.Options, name, value string, detected bool) bool {
	return options[name] == value || options[name] == "" && detected
}
