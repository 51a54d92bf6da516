package xlsx

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

// sighting is what one column's cells have been.
type sighting struct {
	values infer.Column
	kinds  kind
	// mixedAt names the first cell of a second kind.
	mixedAt string
	looks   infer.Disguise
	// hasBlanks says that some cell is the empty text.
	hasBlanks bool
}

func (s *sighting) see(r *row, c cell) {
	if s.kinds != 0 && s.kinds != c.kind && s.mixedAt == "" {
		s.mixedAt = cellName(c.column, r.number)
	}
	switch s.kinds |= c.kind; c.kind {
	case isNumber:
		s.values.SeeNumber(r.value(c))
		s.looks.SeeNumber(r.value(c))
	case isText, isError:
		s.values.SeeText()
		s.looks.SeeText(r.value(c))
	default:
		s.values.See(r.value(c))
	}
}

// survey reads a whole sheet for its columns and their types. The blocks that it passes stay in the cache, as far as they fit.
func (w *workbook) survey(ctx context.Context, s sheet, options source.Options) (*file, error) {
	if err := w.readShared(ctx); err != nil {
		return nil, err
	}
	t, err := w.findTop(ctx, s, options)
	if err != nil {
		return nil, err
	}
	l := layout{sheet: s.name, firstRow: t.firstRow(), keepEmpty: options["empty-rows"] == "keep" || options["empty-rows"] == "" && w.exported}
	seen, kept := map[int]*sighting{}, w.reader.Memory.Budget().Kept()
	for place := range t.names {
		seen[place] = &sighting{}
	}
	var uncached, zeros, rounded int
	var total string
	err = w.eachBlock(ctx, s, &l, func(r *row) {
		uncached, zeros, rounded = uncached+r.uncached, zeros+r.zeros, rounded+r.rounded
		if total = ""; len(r.cells) > 1 && r.cells[0].kind == isText {
			total = infer.TotalLabel(r.value(r.cells[0]))
		}
		for _, c := range r.cells {
			if seen[c.column] == nil {
				seen[c.column] = &sighting{}
			}
			seen[c.column].see(r, c)
		}
		for _, column := range r.blanks {
			if seen[column] != nil {
				seen[column].hasBlanks = true
			}
		}
	}, func(b *block) error {
		kept.Put(l.key(w.reader, len(l.rows)), b, b.size)
		l.rows = append(l.rows, b.rows)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var mixed []string
	var disguises infer.Disguises
	places := slices.Sorted(maps.Keys(seen))
	fields := make([]vector.Field, len(places))
	for i, place := range places {
		if fields[i].Name = t.names[place]; fields[i].Name == "" {
			fields[i].Name = "column" + strconv.Itoa(i+1)
		}
	}
	vector.RenameDuplicates(fields)
	for i, place := range places {
		cells := seen[place]
		c := column{fields[i].Name, place, cells.values}
		switch {
		case options["type:*"] != "" || options["type:"+c.name] != "" || cells.hasBlanks && c.values.IsEmpty():
			c.values.SeeText()
		case cells.mixedAt != "":
			mixed = append(mixed, c.name+" (from "+cells.mixedAt+")")
		case cells.kinds == isText || cells.kinds == isNumber && !c.values.IsText():
			disguises.Add(c.name, &cells.looks, c.reading().Type)
		}
		l.columns = append(l.columns, c)
	}
	if mixed != nil {
		t.remark("kept as text, for having cells of several types: %s.", textfile.Listed(mixed))
	}
	t.notices = append(t.notices, disguises.Notices()...)
	if total != "" {
		t.notices = append(t.notices, infer.TotalNotice(total))
	}
	if uncached > 0 {
		t.remark("formulas without a saved value are NULL, %d in all; save the workbook in a spreadsheet program to compute them.", uncached)
	}
	if zeros > 0 && w.uncomputed {
		t.remark("formulas saved as 0 may never have been computed, %d in all; save the workbook in a spreadsheet program to be sure.", zeros)
	}
	if rounded > 0 {
		t.remark("numbers of more than %d digits may have lost their last ones when the workbook was written, %d in all.", excelDigits, rounded)
	}
	header := map[bool]string{true: "yes", false: "no"}[t.header]
	settings := []source.Setting{
		{Name: "format", Value: format{}.Name()}, {Name: "sheet", Value: s.name}, {Name: "skip", Value: strconv.Itoa(t.skip)}, {Name: "header", Value: header},
		{Name: "empty-rows", Value: map[bool]string{true: "keep", false: "skip"}[l.keepEmpty]},
	}
	return newFile(l, source.Reading{Settings: settings, Notices: t.notices}), nil
}
