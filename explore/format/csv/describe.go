package csv

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

// fileStyle is the user's style, filled in with what the columns prove and agree on.
func (d *dialect) fileStyle() infer.Style {
	style := d.style
	marks, orders := map[byte]bool{}, map[infer.Order]bool{}
	var proven infer.Style
	for i := range d.columns {
		own := d.columns[i].Resolve(infer.Style{}).Proven
		if own.Mark != 0 {
			marks[own.Mark], proven.Mark = true, own.Mark
		}
		if own.Order != "" {
			orders[own.Order], proven.Order = true, own.Order
		}
	}
	if len(marks) == 1 && !style.FixedMark {
		style.Mark = proven.Mark
	}
	if len(orders) == 1 && !style.FixedOrder {
		style.Order = proven.Order
	}
	return style
}

func (d *dialect) resolve() []infer.Reading {
	style := d.fileStyle()
	readings := make([]infer.Reading, len(d.columns))
	for i := range d.columns {
		r := d.columns[i].Resolve(style)
		// Those who write decimal commas put semicolons between fields.
		if style.Mark == 0 && (r.Doubt == infer.PointDoubt && d.delimiter != ';' || r.Doubt == infer.CommaDoubt && d.delimiter == ',') {
			r = d.columns[i].Resolve(infer.Style{Mark: '.'})
		}
		if d.columns[i].IsEmpty() && d.columns[i].quotedNull {
			r.Type = vector.Of(vector.String)
		}
		readings[i] = r
	}
	return readings
}

func (d *dialect) Describe() (textfile.Description, error) {
	style := d.fileStyle()
	description := textfile.Description{Settings: d.settings(style)}
	note := func(format string, args ...any) {
		description.Notices = append(description.Notices, fmt.Sprintf(format, args...))
	}
	description.Notices = append(description.Notices, d.remarks...)
	// Delimiters at the ends of all lines make no column.
	width := len(d.columns)
	for width > 1 && d.columns[width-1].IsEmpty() && d.columns[width-1].name == unnamed(width-1) {
		width--
	}
	for i, r := range d.readings()[:width] {
		c := &d.columns[i]
		description.Schema = append(description.Schema, vector.Field{Name: c.name, Type: r.Type})
		if remark := d.remarkOn(c, r, style); remark != "" {
			note("column %q %s.", c.name, remark)
		}
	}
	if d.notUTF8 && d.encoding == "" {
		note("text that is not UTF-8 was read as Windows-1252.")
	}
	switch {
	case !d.blanks:
	case !d.keepBlanks:
		note("rows in which every field is empty were left out; set empty-rows to keep for rows of NULLs.")
	case len(d.columns) == 1:
		note("empty lines are NULL; set empty-rows to skip to leave them out.")
	default:
		note("rows in which every field is empty are rows of NULLs; set empty-rows to skip to leave them out.")
	}
	if d.total != "" {
		note("%s", infer.TotalNotice(d.total))
	}
	return description, nil
}

func (d *dialect) remarkOn(c *column, r infer.Reading, style infer.Style) string {
	text := r.Type.Kind == vector.String
	switch numeric := r.Doubt == infer.PointDoubt || r.Doubt == infer.CommaDoubt; {
	case c.asText:
	case r.Doubt == infer.YearDoubt:
		return fmt.Sprintf("is text, since its dates have years of two digits, as in %s; set dates to dmy, mdy or ymd to read them as 1969 to 2068", c.example)
	case r.Doubt == infer.OrderDoubt && text:
		return fmt.Sprintf("is text, since it is ambiguous whether the day or the month comes first in %s; set dates to dmy or mdy", c.example)
	case r.Doubt == infer.OrderDoubt && !style.FixedOrder:
		return fmt.Sprintf("has ambiguous dates such as %s, which were read as %s like those of other columns; set dates to change that", c.example, style.Order)
	case numeric && text && !style.FixedMark:
		return fmt.Sprintf("is text, since it is ambiguous whether the mark in %s is for decimals or thousands; set decimal to point or comma", c.example)
	case numeric && !style.FixedMark && (r.Doubt == infer.CommaDoubt || d.delimiter == ';' || style.Mark == ',' || style.Mark == 0 && d.delimiter != ','):
		return fmt.Sprintf("has ambiguous numbers such as %s, which were read with a decimal %s; set decimal to change that", c.example, nameOf(decimalNames, cmp.Or(style.Mark, '.')))
	case r.Proven.Mark == ',' && d.delimiter == ',' && !style.FixedMark:
		return fmt.Sprintf("was read as numbers with a decimal comma, such as %s; set decimal to point to keep it as text", c.example)
	case !text || !c.typed || c.HasCodes():
	case c.Misfit() != "":
		return fmt.Sprintf("is text, since %q is not like its other values; if that stands for no value, set null to it", c.Misfit())
	default:
		return "is text, since no other type holds all its values exactly"
	}
	return ""
}

func (d *dialect) settings(style infer.Style) []source.Setting {
	either := func(on bool, yes, no string) string {
		if on {
			return yes
		}
		return no
	}
	spell := func(names map[string]byte, c byte) string { return either(c == d.newline, none, nameOf(names, c)) }
	return []source.Setting{
		{Name: "delimiter", Value: spell(delimiterNames, d.delimiter)},
		{Name: "quote", Value: spell(quoteNames, d.quote)},
		{Name: "escape", Value: either(d.backslash, "backslash", "double")},
		{Name: "skip", Value: strconv.Itoa(d.skipped)},
		{Name: "header", Value: either(d.header, "yes", "no")},
		{Name: "encoding", Value: cmp.Or(d.encoding, either(d.notUTF8, windows1252, utf8Name))},
		{Name: "decimal", Value: nameOf(decimalNames, style.Mark)},
		{Name: "dates", Value: string(style.Order)},
		{Name: "null", Value: strings.Join(d.nulls, ",")},
		{Name: "trim", Value: either(d.trim, "yes", "no")},
		{Name: "empty-rows", Value: either(d.keepBlanks, "keep", "skip")},
	}
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
