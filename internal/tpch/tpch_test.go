package tpch

import "testing"

func TestCheck(t *testing.T) {
	query := Query{Rows: [][]string{{"A", "7.00", "25.522005853257337"}}, Rounded: []bool{false, false, true}}
	for _, test := range []struct {
		rows [][]string
		same bool
	}{
		{[][]string{{"A", "7.00", "25.522006"}}, true},
		{[][]string{{"A", "7.00", "25.522005"}}, false},
		{[][]string{{"A", "7.0", "25.522006"}}, false},
		{[][]string{{"B", "7.00", "25.522006"}}, false},
		{[][]string{{"A", "7.00"}}, false},
		{nil, false},
	} {
		if err := query.Check(test.rows); (err == nil) != test.same {
			t.Errorf("%q: got %v", test.rows, err)
		}
	}
}
