package browser_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestVortexFileAndFolder(t *testing.T) {
	ordered, err := os.ReadFile(formatFixture(t, "vortex", filepath.Join("0.97.0", "ordered.vortex")))
	check(t, err)
	b, lake := newTab(t), t.TempDir()
	b.open(writeFile(t, lake, "ordered.vortex", ordered), "ordered")
	b.goToRow(300_001)
	b.await("that row", func(s screen) bool { return s.settled() && s.Active == "300000" })
	b.filter("name", "is", "group 077")
	s := b.await("the group's first row", func(s screen) bool { return s.settled() && len(s.Rows) > 0 && s.Rows[0][0] == "308000" })
	equal(t, "its name", s.Rows[0][4], "group 077")

	years := filepath.Join(lake, "years")
	writeFile(t, years, "year=2025/a.vortex", ordered)
	writeFile(t, years, "year=2026/b.vortex", ordered)
	writeFile(t, years, "_SUCCESS", nil)
	b.open(years, "years")
	equal(t, "rows by year", b.query("SELECT year, count(*), max(id) FROM years GROUP BY year ORDER BY year").Rows,
		[][]string{{"2025", "400000", "399999"}, {"2026", "400000", "399999"}})

	b.drop(writeFile(t, lake, "cut.vortex", ordered[:len(ordered)/2]))
	b.saysOf("cut.vortex", "not a complete Vortex file")
}
