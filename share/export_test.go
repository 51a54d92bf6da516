package share

import "testing"

// LowerLimits holds for every client until the test ends.
func LowerLimits(t *testing.T, bytes, items, pages int64) {
	for _, most := range []*limits{&tableLimits, &catalogLimits} {
		usual := *most
		most.bytes, most.items, most.pages = bytes, items, pages
		t.Cleanup(func() { *most = usual })
	}
}
