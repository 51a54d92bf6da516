package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A line is one step's times, in milliseconds, over all rounds.
type line struct {
	name string
	// target is the least that a ratio should be, or 0.
	target float64
	peer   []float64
	// ours has the times for each of ourSettings.
	ours      [][]float64
	bytesRead int64
}

func newLine(name string, target float64) line {
	return line{name: name, target: target, ours: make([][]float64, len(ourSettings()))}
}

func (l *line) record(contender int, outcome run) {
	l.ours[contender] = append(l.ours[contender], outcome.Milliseconds)
	if contender == 0 {
		l.bytesRead = outcome.BytesRead
	}
}

func (l *line) ratio(contender int) float64 { return median(l.peer) / median(l.ours[contender]) }

// A sheet is a Markdown table, printed as it grows.
type sheet struct {
	title string
	lines []line
}

func (s *sheet) add(lines ...line) {
	for _, l := range lines {
		if len(s.lines) == 0 {
			head := []string{s.title, "Peer", "All workers", "Ratio", "One worker", "Ratio"}[:2+2*len(l.ours)]
			printHead(append(head, "Target", "MB read")...)
		}
		s.lines = append(s.lines, l)
		cells := []string{capitalised(l.name), figure(median(l.peer))}
		for i, times := range l.ours {
			cells = append(cells, figure(median(times)), figure(l.ratio(i)))
		}
		target, megabytes := "", ""
		if l.target > 0 {
			target = verdict(l.target, l.ratio(0) >= l.target)
		}
		if l.bytesRead > 0 {
			megabytes = figure(float64(l.bytesRead) / 1e6)
		}
		printRow(append(cells, target, megabytes)...)
	}
}

// addMean adds the geometric means of the medians. Their ratio is the geometric mean of the ratios.
func (s *sheet) addMean(target float64) {
	meanOf := func(times func(line) []float64) []float64 {
		var logarithms float64
		for _, l := range s.lines {
			logarithms += math.Log(median(times(l)))
		}
		return []float64{math.Exp(logarithms / float64(len(s.lines)))}
	}
	mean := newLine("geometric mean", target)
	mean.peer = meanOf(func(l line) []float64 { return l.peer })
	for i := range mean.ours {
		mean.ours[i] = meanOf(func(l line) []float64 { return l.ours[i] })
	}
	s.add(mean)
}

func printHead(names ...string) {
	fmt.Println()
	printRow(names...)
	fmt.Println("|---" + strings.Repeat("|--:", len(names)-1) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func verdict(target float64, met bool) string {
	if met {
		return fmt.Sprint(target)
	}
	return fmt.Sprint(target, ", **missed**")
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// figure gives at least three digits, but no more than two decimal places.
func figure(value float64) string {
	switch {
	case value < 9.995:
		return fmt.Sprintf("%.2f", value)
	case value < 99.95:
		return fmt.Sprintf("%.1f", value)
	}
	return withCommas(int(math.Round(value)))
}

func withCommas(count int) string {
	digits := strconv.Itoa(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
