package infer

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/vector"
)

func TestDisguisesAreToldAndOrdinaryColumnsAreNot(t *testing.T) {
	const text, numbers = vector.String, vector.Float64
	for _, c := range []struct {
		name           string
		kind           vector.Kind
		values, notice string
	}{
		{"amount", text, "12|$1234.5|(€7,50)", "a unit: amount ($1234.5)"},
		{"share", text, "7 %|12.5%", "a unit"},
		{"amount", text, "12.50|-3", "look like"},
		{"day", text, "03/04/2026|4 Mar 2026", "look like"},
		{"paid", text, "true|FALSE", "look like"},
		{"ORDER_DATE", numbers, "46085", "serial numbers"},
		{"createdAt", numbers, "36526.5|46085,25", "serial numbers"},
		{"dob", numbers, "18264|33001", "serial numbers"},
		{"column3", numbers, "46085|45001.34375|44197", "serial numbers"},

		{"customerID", text, "17|18", ""},
		{"office", text, "10115|01234", ""},
		{"note", text, "$5|five dollars", ""},
		{"note", text, "5|2026-03-04", ""},
		{"currency", text, "$|€|%", ""},
		{"salary", numbers, "46085|45001|44197", ""},
		{"pay", numbers, "46000|45500|44190", ""},
		{"high", numbers, "46085.13|45001.50|44197.00", ""},
		{"zip", numbers, "43004|44101|45202", ""},
		{"n", numbers, "46085|45001", ""},
		{"n", numbers, "46085|45001|61000", ""},
		{"time", numbers, "46085|120", ""},
	} {
		// Each value is seen by a worker of its own.
		var merged Disguise
		for value := range strings.SplitSeq(c.values, "|") {
			var own Disguise
			if c.kind == text {
				own.SeeText([]byte(value))
			} else {
				own.SeeNumber([]byte(value))
			}
			merged.Merge(own)
		}
		var all Disguises
		all.Add(c.name, &merged, vector.Of(c.kind))
		if got := strings.Join(all.Notices(), "\n"); !strings.Contains(got, c.notice) || c.notice == "" && got != "" {
			t.Errorf("%s with %s: got %q, want %q", c.name, c.values, got, c.notice)
		}
	}
}
