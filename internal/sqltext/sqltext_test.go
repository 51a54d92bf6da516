package sqltext

import (
	"slices"
	"testing"
)

func TestKeyLists(t *testing.T) {
	for list, want := range map[string][]string{
		"a":             {"a"},
		" a , b,":       {"a", "b"},
		"`a, b`,c":      {"a, b", "c"},
		"`a``, b`, `c`": {"a`, b", "c"},
		"":              nil,
	} {
		if got := SplitNames(list); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", list, got, want)
		}
	}
}
