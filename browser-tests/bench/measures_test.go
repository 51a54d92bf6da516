package main

import (
	"slices"
	"testing"
	"time"
)

func TestRoundTrips(t *testing.T) {
	for want, milliseconds := range [][]time.Duration{{}, {0, 1, 49}, {52, 0, 2, 60}, {0, 30, 55, 90, 400}} {
		var arrivals []time.Time
		for _, after := range milliseconds {
			arrivals = append(arrivals, time.Unix(1, 0).Add(after*time.Millisecond))
		}
		if got := roundTrips(arrivals); got != want {
			t.Errorf("%d: got %d, want %d", milliseconds, got, want)
		}
	}
}

func TestEachFigureOfASummaryIsChecked(t *testing.T) {
	want := summary{
		{"n", "INTEGER", "1", "1000", "990", "500.5", "288.8", "250", "500", "750", "2000", "50.0%"},
		{"s", "VARCHAR", "a", "z", "26", "", "", "", "", "", "2000", "0.0%"},
	}
	right := []string{"2000", "1", "1000", "1003", "1000", "500.5", "288.8", "[251,500,749]", "a", "z", "26", "2000"}
	wrong := []string{"2001", "2", "999", "1300", "1001", "500.6", "288.9", "[251,530,749]", "b", "y", "40", "1999"}
	if err := want.check(rows{right}); err != nil {
		t.Error(err)
	}
	for i, cell := range wrong {
		if want.check(rows{slices.Replace(slices.Clone(right), i, i+1, cell)}) == nil {
			t.Errorf("%s passes for %s", cell, right[i])
		}
	}
}

func TestGeometricMean(t *testing.T) {
	table := sheet{lines: []line{
		{peer: []float64{80, 800, 70}, ours: [][]float64{{10}, {40}}},
		{peer: []float64{10}, ours: [][]float64{{5}, {20}}},
	}}
	table.addMean(3)
	mean := table.lines[2]
	if all, one := figure(mean.ratio(0)), figure(mean.ratio(1)); all != "4.00" || one != "1.00" {
		t.Errorf("got %s and %s", all, one)
	}
}
