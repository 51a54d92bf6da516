package infer

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// A Disguise notices a column whose values are read as they stand, though they most likely mean something else.
// It judges by the first values, so that it costs a large file nothing. The zero value has seen none.
type Disguise struct {
	values []string
	// plain is set by the first value that can be in no disguise.
	plain bool
}

const (
	disguiseSample = 32
	// Without a telling name, fewer values than this prove nothing.
	leastSerials = 3
)

// Wants reports whether another value could change the verdict.
func (d *Disguise) Wants() bool { return !d.plain && len(d.values) < disguiseSample }

// SeeText takes in a value that the file marks as text.
func (d *Disguise) SeeText(value []byte) {
	if value = trim(value); d.Wants() && len(value) > 0 {
		d.keep(value, len(value) <= longest && (isTyped(value) || hasUnit(value)))
	}
}

// SeeNumber takes in a value that is read as a number.
func (d *Disguise) SeeNumber(value []byte) {
	if d.Wants() {
		days := serialOf(string(value))
		d.keep(value, days >= serial1920 && days < serial2065)
	}
}

func (d *Disguise) keep(value []byte, suspect bool) {
	if suspect {
		d.values = append(d.values, string(value))
	} else {
		*d = Disguise{plain: true}
	}
}

// Merge takes in what a column of later rows has seen.
func (d *Disguise) Merge(later Disguise) {
	if !d.Wants() {
		return
	}
	d.values = slices.Concat(d.values, later.values[:min(len(later.values), disguiseSample-len(d.values))])
	if later.plain {
		*d = Disguise{plain: true}
	}
}

func (d *Disguise) Encode(w *wire.Writer) {
	w.Strings(d.values)
	w.Bool(d.plain)
}

func DecodeDisguise(r *wire.Reader) Disguise { return Disguise{r.Strings(), r.Bool()} }

// Disguises gathers a file's disguised columns, for one notice of each kind.
type Disguises struct{ units, typed, serials []string }

// Add judges a column that is read as some type.
func (all *Disguises) Add(name string, d *Disguise, readAs *vector.Type) {
	if len(d.values) == 0 {
		return
	}
	note := func(names *[]string, example int) { *names = append(*names, name+" ("+d.values[example]+")") }
	if readAs.IsNumeric() && d.areSerials(name) {
		note(&all.serials, 0)
	} else if readAs.Kind != vector.String {
		return
	} else if at := slices.IndexFunc(d.values, func(value string) bool { return hasUnit([]byte(value)) }); at >= 0 {
		note(&all.units, at)
	} else if d.areTyped(name) {
		note(&all.typed, 0)
	}
}

func (all *Disguises) Notices() (notices []string) {
	note := func(names []string, sentence string) {
		if names != nil {
			notices = append(notices, sentence+": "+textfile.Listed(names)+".")
		}
	}
	note(all.units, "kept as text, since their numbers have a unit")
	note(all.typed, "kept as text, as the file has them, and so compared as text, though they look like numbers, dates or booleans")
	note(all.serials, "read as numbers, though they may be a spreadsheet's serial numbers of dates, which count days from 1899-12-30")
	return notices
}

// areTyped is false for digits under a name such as id, which are meant as text.
func (d *Disguise) areTyped(name string) bool {
	var spelled Column
	for _, value := range d.values {
		spelled.See([]byte(value))
	}
	return !spelled.IsText() && (spelled.facts&isNumber == 0 || !hasWord(name, labelWords))
}

// The serial numbers of the first days of some years.
const serial1920, serial1982, serial2015, serial2035, serial2065 = 7306, 29952, 42005, 49310, 60268

func (d *Disguise) areSerials(name string) bool {
	first, last, round, cents := math.Inf(1), 0.0, true, false
	for _, value := range d.values {
		days := serialOf(value)
		first, last, round = min(first, days), max(last, days), round && math.Mod(days, 10) == 0
		// Of hundredths, only quarters are a usual time of day.
		cents = cents || len(value) <= len("46085.00") && math.Mod(days, 0.25) != 0
	}
	if hasWord(name, birthWords) || first >= serial1982 && hasWord(name, dateWords) {
		return true
	}
	// Salaries, prices and ids can be in the same range, but have such names, or are round, or have cents.
	return len(d.values) >= leastSerials && first >= serial2015 && last < serial2035 && !round && !cents && !hasWord(name, labelWords) && !hasWord(name, amountWords)
}

func serialOf(value string) float64 {
	days, _ := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return days
}

func isTyped(value []byte) bool {
	var c Column
	c.See(value)
	return !c.IsText()
}

// hasUnit reports whether a value is a number with a currency sign or a percent sign.
func hasUnit(value []byte) bool {
	bare := bytes.Map(func(r rune) rune {
		if r == '%' || unicode.Is(unicode.Sc, r) {
			return -1
		}
		return r
	}, value)
	var c Column
	// Accountants put a loss in brackets.
	return len(bare) < len(value) && c.seeNumber(bytes.Trim(bytes.TrimSpace(bare), "() "), comma)
}

const (
	birthWords = "birth birthday birthdate born dob geburtsdatum"
	dateWords  = "date dates at on day time timestamp datetime when start end due since until deadline expiry expires " +
		"created updated modified ordered shipped delivered joined hired opened closed issued posted datum fecha"
	labelWords  = "id ids uid key code no nr num number zip zipcode postcode postal phone tel sku isbn ean version ref account"
	amountWords = "amount price cost total sum count salary income revenue sales population size bytes port pid"
)

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`) })

// hasWord reports whether a name such as orderDate or ORDER_DATE has one of some words.
func hasWord(name, words string) bool {
	return slices.ContainsFunc(wordPattern().FindAllString(name, -1), func(word string) bool {
		word = strings.ToLower(word)
		return strings.Contains(" "+words+" ", " "+word+" ") || words == dateWords && (strings.HasSuffix(word, "date") || strings.HasSuffix(word, "datum"))
	})
}
