package xlsx

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/source"
)

const sampledRows = 100

// top is where a sheet's table starts.
type top struct {
	// skip counts the sheet's rows above the table, and so above any header.
	skip    int
	header  bool
	names   map[int]string
	notices []string
}

// firstRow is the number of the first row that can be data.
func (t *top) firstRow() int {
	if t.header {
		return t.skip + 2
	}
	return t.skip + 1
}

func (w *workbook) findTop(ctx context.Context, s sheet, options source.Options) (t top, err error) {
	skip, _ := strconv.Atoi(options["skip"])
	var sample []row
	err = w.eachRow(ctx, s, func(r *row) error {
		if r.number <= skip || len(r.cells) == 0 {
			return nil
		}
		sample = append(sample, row{number: r.number, cells: slices.Clone(r.cells), text: slices.Clone(r.text)})
		if len(sample) == sampledRows {
			return errEnough
		}
		return w.spend(len(r.text) + 32*len(r.cells))
	})
	if err != nil || len(sample) == 0 {
		return top{skip: skip}, err
	}
	at := 0
	if options["skip"] == "" && !w.exported {
		at = firstOfTable(sample)
	}
	first := &sample[at]
	if t.skip = first.number - 1; at > 0 {
		t.remark("the table was taken to start in row %d, below %.40q; set skip to change that.", first.number, sample[0].value(sample[0].cells[0]))
	}
	header, sure := isHeader(first, sample[at+1:])
	if t.header = options["header"] == "yes" || options["header"] == "" && header; !sure && options["header"] == "" {
		role := map[bool]string{true: "the header, though it has values in it", false: "a row, since it looks like the rest"}[header]
		t.remark("row %d was taken to be %s; set header to change that.", first.number, role)
	}
	t.names = map[int]string{}
	for i := 0; t.header && i < len(first.cells); i++ {
		t.names[first.cells[i].column] = strings.TrimSpace(string(first.value(first.cells[i])))
	}
	return t, nil
}

func (t *top) remark(sentence string, args ...any) {
	t.notices = append(t.notices, fmt.Sprintf(sentence, args...))
}

func (r *row) isAllText() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return c.kind != isText })
}

// firstOfTable passes over titles, notes and the names of groups of columns. They are narrower than the table's usual row.
func firstOfTable(sample []row) int {
	widths := make([]int, len(sample))
	for i := range sample {
		widths[i] = len(sample[i].cells)
	}
	slices.Sort(widths)
	usual := widths[len(widths)*3/4]
	for at := range len(sample) - 1 {
		r, next := &sample[at], &sample[at+1]
		width, apart := len(r.cells), next.number > r.number+1
		isWiderHeader := func(r row) bool { return len(r.cells) > width && 4*len(r.cells) >= 3*usual && r.isAllText() }
		switch {
		// Above one or two columns, a lone cell is as likely a header, unless a row of text follows.
		case width == 1 && (usual > 2 || next.isAllText() && (usual == 2 && (apart || r.cells[0].column <= next.cells[0].column) || apart && at+2 < len(sample))):
		case width < usual && (2*width <= usual || apart) && slices.ContainsFunc(sample[at+1:min(at+10, len(sample))], isWiderHeader):
		default:
			return at
		}
	}
	return 0
}

// isHeader is false only for a first row that has values wherever the next has. Years make good names, though.
func isHeader(first *row, rest []row) (header, sure bool) {
	if first.isAllText() {
		return true, true
	}
	years, others := 0, 0
	for _, c := range first.cells {
		unlike := func(below cell) bool { return below.column == c.column && below.kind != c.kind && below.kind != isText }
		year, _ := strconv.Atoi(string(first.value(c)))
		switch {
		case len(rest) > 0 && slices.ContainsFunc(rest[0].cells, unlike):
			return true, false
		case c.kind == isNumber && year >= 1800 && year <= 2200:
			years++
		case c.kind != isText:
			others++
		}
	}
	return years > 1 && others == 0, false
}
