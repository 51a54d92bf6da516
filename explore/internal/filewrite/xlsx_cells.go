package filewrite

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/textwrite"
	"lakeglass/explore/internal/vector"
)

// A limit is one of Excel's that a value can exceed and still be written in full.
type limit int

const (
	digitLimit limit = iota
	shownDigitLimit
	rangeLimit
	dateLimit
	precisionLimit
	limitCount
)

var limitSentences = [limitCount]string{
	digitLimit:      "Excel keeps 15 digits of a number, so longer ones are written as text",
	shownDigitLimit: "Excel shows 15 digits of a number, and the file holds floats with more",
	rangeLimit:      "Excel has no NaN, infinity, or number beyond 1e±307, so these are written as text",
	dateLimit:       "Excel's dates are sound from March 1900 to 9999, so others are written as text",
	precisionLimit:  "Excel's times stop at milliseconds, so finer ones are written as text",
}

const (
	excelDigits     = 15
	excelCharacters = 32767
	millisPerDay    = 86_400_000
	// Excel counts days from 1899-12-30, but has a 29 February 1900, which shifts the days before it.
	unixEpochSerial, firstSerial, lastSerial = 25569, 61, 2958465
)

func (b *workbook) cell(c *sheetColumn, v *vector.Vector, row int) (err error) {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		// Without a cell, readers would drop a last row that is all NULL.
		if c == &b.columns[0] {
			b.startCell(c, plainStyle, `"/>`)
		}
		return nil
	case kind == vector.Boolean:
		b.startCell(c, plainStyle, `" t="b"><v>`)
		b.buffer = append(append(b.buffer, '0'+v.Data[row]), "</v></c>"...)
		return nil
	case kind == vector.Date || kind == vector.Time || kind == vector.Timestamp:
		if b.timeCell(c, v.Get(row)) {
			return nil
		}
	}
	if b.text, err = text.AppendText(b.text[:0], v, row); err != nil {
		return err
	}
	switch {
	case v.Type.IsNumeric() && c.admitsNumber(v.Get(row), b.text):
		if string(b.text) == "-0" {
			b.text = append(b.text, ".0"...) // As an integer it would lose its sign.
		}
		b.numberCell(c, c.style)
		return nil
	case textwrite.IsFormula(b.text):
		return b.textCell(c, quotedStyle)
	}
	return b.textCell(c, plainStyle)
}

// startCell ends with the quote that closes the style, and whatever follows.
func (b *workbook) startCell(c *sheetColumn, style int, rest string) {
	b.buffer = strconv.AppendInt(append(append(b.buffer, `<c r="`...), c.letters...), int64(b.row), 10)
	b.buffer = append(strconv.AppendInt(append(b.buffer, `" s="`...), int64(style), 10), rest...)
}

func (b *workbook) numberCell(c *sheetColumn, style int) {
	b.startCell(c, style, `"><v>`)
	b.buffer = append(append(b.buffer, b.text...), "</v></c>"...)
}

// admitsNumber reports whether a number cell holds the value, and counts the limits that it exceeds.
func (c *sheetColumn) admitsNumber(value vector.Scalar, spelled []byte) bool {
	if !value.Type.IsFloat() {
		// Only a decimal's scale could take a number of few digits out of range.
		fits := significantDigits(spelled) <= excelDigits && value.Type.Scale < 300
		if !fits {
			c.misfits[digitLimit]++
		}
		return fits
	}
	if size := math.Abs(value.Float); size != 0 && !(size >= 1e-307 && size <= 1e307) {
		c.misfits[rangeLimit]++
		return false
	}
	if mantissa, _, _ := bytes.Cut(bytes.ToLower(spelled), []byte("e")); significantDigits(bytes.TrimRight(mantissa, "0.")) > excelDigits {
		c.misfits[shownDigitLimit]++
	}
	return true
}

func significantDigits(number []byte) int {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(number, "-0"), []byte("."))
	if fraction = bytes.TrimRight(fraction, "0"); len(whole) == 0 {
		fraction = bytes.TrimLeft(fraction, "0")
	}
	return len(whole) + len(fraction)
}

// timeCell writes a value as a number of days, or counts the limit that it exceeds.
func (b *workbook) timeCell(c *sheetColumn, value vector.Scalar) (written bool) {
	nanos, epoch := value.Wide, int64(unixEpochSerial)
	switch t := value.Type; {
	case t.Kind == vector.Date:
		nanos = vector.Int128From(value.Int).Mul(vector.Int128From(millisPerDay * 1e6))
	case t.Kind == vector.Time:
		nanos, epoch = vector.Int128From(value.Int), 0
	case t.Unit != vector.WideNanos:
		nanos = vector.Int128From(value.Int).Mul(vector.Int128From(t.Unit.Nanoseconds()))
	}
	days, inDay := nanos.FloorDiv(millisPerDay * 1e6)
	day, fits := days.Int64()
	switch day += epoch; {
	case epoch != 0 && (!fits || day < firstSerial || day > lastSerial):
		c.misfits[dateLimit]++
		return false
	case inDay%1e6 != 0:
		c.misfits[precisionLimit]++
		return false
	}
	b.text = strconv.AppendFloat(b.text[:0], float64(day*millisPerDay+inDay/1e6)/millisPerDay, 'f', -1, 64)
	if inDay%1e9 == 0 {
		b.numberCell(c, c.style)
	} else {
		b.numberCell(c, c.fractionStyle)
	}
	return true
}

func (b *workbook) textCell(c *sheetColumn, style int) error {
	if len(b.text) > excelCharacters {
		if length := len(utf16.Encode(bytes.Runes(b.text))); length > excelCharacters {
			return fmt.Errorf("the text has %d characters, and an Excel cell holds %d; shorten it with substr, or choose another format", length, excelCharacters)
		}
	}
	b.startCell(c, style, `" t="inlineStr"><is><t xml:space="preserve">`)
	b.buffer = append(appendCellText(b.buffer, b.text), "</t></is></c>"...)
	return nil
}

var looksEscaped = regexp.MustCompile(`^_x[0-9A-Fa-f]{4}`)

// appendCellText spells what XML cannot hold as _xHHHH_, and so too an underscore that would be read as the start of that.
func appendCellText(dst, cell []byte) []byte {
	for len(cell) > 0 {
		r, size := utf8.DecodeRune(cell)
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\r':
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		case r < ' ' && r != '\t' && r != '\n', r == 0xfffe, r == 0xffff, r == '_' && len(cell) > 6 && cell[1] == 'x' && looksEscaped.Match(cell[:6]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		cell = cell[size:]
	}
	return dst
}

// width is generous with numbers and dates, which Excel shows as #### where they do not fit.
func (c *sheetColumn) width(sample *vector.Batch, index int) int {
	width := max(8, utf8.RuneCountInString(c.Name))
	switch t := c.Type; {
	case t.Kind == vector.Timestamp:
		width = max(width, len("2000-01-01 00:00:00.000 UTC"))
	case t.IsNumeric() || t.Kind == vector.Date || t.Kind == vector.Time:
		width = max(width, len("00:00:00.000"), t.Scale+8)
	}
	var cell []byte
	for row := range min(sample.Len, 100) {
		cell, _ = text.AppendText(cell[:0], sample.Columns[index], row) // A damaged cell fails when it is written.
		width = max(width, utf8.RuneCount(cell))
	}
	return min(width, 60) + 2
}
