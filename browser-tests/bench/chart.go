package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strings"
)

// The chart's measures, in pixels. Its axis is logarithmic.
const (
	chartWidth, chartLeft, chartRight = 760, 160, 740
	chartTop, chartRow                = 56, 28
	leastRatio, greatestRatio         = 0.2, 100
)

// The chart has a background of its own, since a page's theme need not be the system's.
const chartStyle = `
text { font: 13px system-ui, sans-serif; fill: #1f2328 } .paper { fill: #fff } .rule { stroke: #d8dee4 } .even, .target { stroke: #1f2328 } .target { stroke-width: 3 }
.s0 { fill: #0969da } .s1 { fill: #bc4c00 } .s2 { fill: #1a7f37 }
@media (prefers-color-scheme: dark) {
text { fill: #e6edf3 } .paper { fill: #0d1117 } .rule { stroke: #30363d } .even, .target { stroke: #e6edf3 }
.s0 { fill: #58a6ff } .s1 { fill: #f0883e } .s2 { fill: #56d364 } }`

// markers tell the files apart without colour: a circle, a square and a triangle.
var markers = []string{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "m-4-4h8v8h-8z", "m0-5l5 9h-10z"}

// writeChart draws the ratio with all workers, for each step and file, beside its target.
func writeChart(path string, sheets []*sheet) error {
	sheets = slices.DeleteFunc(sheets, func(s *sheet) bool { return len(s.lines) == 0 })
	var steps []string
	for _, s := range sheets {
		for _, l := range s.lines {
			if !slices.Contains(steps, l.name) {
				steps = append(steps, l.name)
			}
		}
	}
	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := chartTop + chartRow*len(steps)
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">`, chartWidth, bottom+52)
	draw(`<title>The peer's time over ours, for each step and file</title><style>%s</style>`, chartStyle)
	draw(`<rect class="paper" width="100%%" height="100%%" rx="6"/>`)
	for _, ratio := range []float64{0.2, 0.5, 1, 2, 5, 10, 20, 50, 100} {
		class := "rule"
		if ratio == 1 {
			class = "even"
		}
		draw(`<path class="%s" d="M%.1f %dV%d"/>`, class, chartX(ratio), chartTop, bottom)
		draw(`<text x="%.1f" y="%d" text-anchor="middle">%v×</text>`, chartX(ratio), bottom+18, ratio)
	}
	draw(`<text x="%d" y="%d" text-anchor="middle">The peer's time over ours. Right of 1×, Lakeglass is faster.</text>`, (chartLeft+chartRight)/2, bottom+40)
	middle := func(step string) int { return chartTop + chartRow*slices.Index(steps, step) + chartRow/2 }
	for _, step := range steps {
		draw(`<text x="16" y="%d">%s</text><path class="rule" d="M16 %dH%d"/>`, middle(step)+4, html.EscapeString(capitalised(step)), middle(step)+chartRow/2, chartRight)
	}
	for i, s := range sheets {
		x := chartLeft + 110*i
		draw(`<path class="s%d" d="M%d 28%s"/><text x="%d" y="32">%s</text>`, i, x, markers[i], x+12, s.title)
		for _, l := range s.lines {
			draw(`<path class="target" d="M%.1f %dv20"/>`, chartX(l.target), middle(l.name)-10)
			draw(`<path class="s%d" d="M%.1f %d%s"/>`, i, chartX(l.ratio(0)), middle(l.name)+7*(i-1), markers[i])
		}
	}
	x := chartLeft + 110*len(sheets)
	draw(`<path class="target" d="M%d 19v18"/><text x="%d" y="32">Target</text></svg>`, x, x+12)
	return os.WriteFile(path, []byte(svg.String()), 0o666)
}

func chartX(ratio float64) float64 {
	ratio = min(max(ratio, leastRatio), greatestRatio)
	return chartLeft + (chartRight-chartLeft)*math.Log(ratio/leastRatio)/math.Log(greatestRatio/leastRatio)
}
