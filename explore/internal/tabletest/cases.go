package tabletest

import (
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/testenv"
)

// CheckCases runs the statements of a text test file. Each must give the names and then the sorted rows that follow it.
func (p *Twins) CheckCases(t *testing.T, path string) {
	t.Helper()
	for _, c := range testenv.Cases(t, path) {
		got, err := p.Try(t, c.Input)
		if text := strings.Join(slices.Insert(got.Lines(), 0, strings.Join(got.Names(), " | ")), "\n"); err != nil || text != c.Want {
			t.Errorf("%s: %s\ngot:\n%s\n%v\nwant:\n%s", c.Place, c.Input, text, err, c.Want)
		}
	}
}
