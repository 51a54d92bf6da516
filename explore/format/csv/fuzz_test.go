package csv_test

import (
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/textfile"
)

func FuzzPiecesAndShortcutsChangeNothing(f *testing.F) {
	f.Add("id,amount,day\n", "7,12.50,2024-02-29\n", "8,-0.125,2024-03-01 10:00:00\n")
	f.Add("a;b\r\n", "1,5;\"x;\r\ny\"\r\n", "007;\"\"\"\"\r\n;\r\n")
	f.Add("a\tb\n", "true\t03/04/2026\n", "\xe9\t13/04/2026\n\"open")
	f.Add("'',", "'a','b'\n", "sep=;\n# a note\n\n")
	whole := tiny
	whole.Chunk, whole.Stretch = 1<<20, 1<<30
	f.Fuzz(func(t *testing.T, header, usual, odd string) {
		if len(header)+len(usual)+len(odd) > 200 {
			t.Skip("with its rows repeated, it could pass the limit on a record")
		}
		// The odd rows come after the head, and in the middle of a stretch.
		rows := strings.Repeat(usual, 900/max(len(usual), 1))
		files, skip := map[string]string{"t.csv": header + rows + odd + rows}, options{"malformed": "skip"}
		// Detection has the least to go by in a file of a few bytes.
		for _, text := range []string{header, odd, files["t.csv"]} {
			_ = formattest.Exercise(t, csv.NewSized(tiny), []byte(text))
		}
		ask := func(settings explore.Options, sizes textfile.Sizes) string {
			answer, _ := openFiles(t, settings, sizes, skip, files).ask("SELECT * FROM t ORDER BY ALL")
			// An error starts with the file's folder, which differs.
			return answer[max(strings.Index(answer, "t.csv"), 0):]
		}
		got, want := ask(explore.Options{Workers: 2}, tiny), ask(explore.Options{Workers: 1, NoPushdown: true}, whole)
		if got != want || strings.Contains(got, "internal error") {
			t.Errorf("in pieces: %.300q\nwhole:     %.300q", got, want)
		}
	})
}
