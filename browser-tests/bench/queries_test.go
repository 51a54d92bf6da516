package main

import "testing"

func TestCompareRows(t *testing.T) {
	want := rows{{"A", "37734107.00", "25.522005853257337"}}
	for _, test := range []struct {
		got  rows
		same bool
	}{
		{rows{{"A", "37734107.00", "25.522006"}}, true},
		{rows{{"A", "37734107.00", "25.522007"}}, false},
		{rows{{"A", "37734107.0000001", "25.522006"}}, false},
		{rows{{"B", "37734107.00", "25.522006"}}, false},
		{rows{{"A", "37734107.00", ""}}, false},
		{rows{{"A", "37734107.00"}}, false},
		{rows{}, false},
	} {
		if err := compareRows(test.got, want, []int{2}); (err == nil) != test.same {
			t.Errorf("%q: got %v", test.got, err)
		}
	}
}
