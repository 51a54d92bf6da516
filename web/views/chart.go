package views

import (
	"fmt"
	"strconv"

	"github.com/a-h/templ"
)

const mostBars = 120

// A chart is the row count over a history. In a long one, a bar stands for several versions.
type chart struct {
	bars []bar
	// step is how many versions a bar stands for, and peak the largest count.
	step, peak int64
}

type bar struct {
	first, last, least, most int64
	operation                string
	reshaped, unreadable     bool
}

func (r *request) chartFrom(first int64) (chart, error) {
	start := r.position(first)
	c := chart{step: (r.newest-start)/mostBars + 1, peak: unknown}
	records, err := r.records(fmt.Sprintf("SELECT min(position) AS first, max(position) AS last, min(numRows) AS least, max(numRows) AS most, "+
		"min(operation) AS operation, bool_or(schemaChanged) AS reshaped, bool_and(unreadable IS NOT NULL) AS unreadable"+
		"%s GROUP BY (position - %d) DIV %d ORDER BY 1", r.history("isCurrentAncestor"), start, c.step))
	for _, b := range records {
		c.bars = append(c.bars, bar{
			r.atPosition(b.number("first")), r.atPosition(b.number("last")), b.number("least"), b.number("most"),
			b.text("operation"), b.flag("reshaped"), b.flag("unreadable"),
		})
		c.peak = max(c.peak, b.number("most"))
	}
	return c, err
}

// percent is a length in a drawing, which then fits any box without stretching.
func percent(part, whole float64) string {
	return strconv.FormatFloat(100*part/max(whole, 1), 'f', 2, 64) + "%"
}

// slot is the whole height of a bar's place.
func (c chart) slot(i int) templ.Attributes {
	n := float64(len(c.bars))
	return templ.Attributes{"x": percent(float64(i), n), "width": percent(1, n), "height": "100%"}
}

func (c chart) column(i int, rows int64) templ.Attributes {
	n, peak := float64(len(c.bars)), float64(max(c.peak, 1))
	// An empty table keeps a sliver, to tell it from an unknown count.
	height := max(float64(rows), peak/100)
	return templ.Attributes{
		"x": percent(float64(i)+0.1, n), "width": percent(0.8, n),
		"y": percent(peak-height, peak), "height": percent(height, peak),
	}
}

// top is the middle of a bar's upper edge.
func (c chart) top(i int) templ.Attributes {
	return templ.Attributes{"x": percent(float64(i)+0.5, float64(len(c.bars))), "y": c.column(i, c.bars[i].most)["y"]}
}

func (c chart) description() string {
	first, last := c.bars[0], c.bars[len(c.bars)-1]
	return fmt.Sprintf("Row count by version. %s. %s. The most is %s.", first.label(), last.label(), grouped(c.peak))
}

func (b bar) label() string {
	versions := fmt.Sprintf("Versions %d to %d", b.first, b.last)
	if b.first == b.last {
		versions = fmt.Sprintf("Version %d%s", b.first, either(b.operation == "", "", ", "+b.operation))
	}
	rows := counted(b.most, "row")
	if b.least != b.most {
		rows = grouped(b.least) + " to " + rows
	}
	return versions + ": " + rows + either(b.reshaped, ", schema changed", "") + either(b.unreadable, ", cannot be read", "")
}

func (l links) barLink(b bar) templ.Attributes {
	if b.first == b.last && !b.unreadable {
		return l.inGrid(b.first)
	}
	return l.link(historyRoute.with("at", digits(b.last)))
}
