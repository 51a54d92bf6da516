package testenv

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite snapshot files with what the code gives now")

// Case is one block of a text test file: an input, a line "----", and the
// expected output. Blocks have a blank line between them. Lines that start
// with # before an input are comments.
type Case struct {
	Place       string // file and line, for messages
	Input, Want string
	comment     string
}

const divider = "\n----\n"

// Cases reads a text test file.
func Cases(t testing.TB, path string) []Case {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	line := 1
	for block := range strings.SplitSeq(strings.TrimRight(string(data), "\n"), "\n\n") {
		c := Case{Place: filepath.Base(path) + ":" + strconv.Itoa(line)}
		line += strings.Count(block, "\n") + 2
		for strings.HasPrefix(block, "#") {
			comment, rest, _ := strings.Cut(block, "\n")
			c.comment, block = c.comment+comment+"\n", rest
		}
		input, want, _ := strings.Cut(block+"\n", divider)
		c.Input, c.Want = strings.TrimSuffix(input, "\n"), strings.TrimSuffix(want, "\n")
		cases = append(cases, c)
	}
	return cases
}

// Snapshots compares what run makes of each input in the files that match a
// pattern with the output kept there. The flag -update keeps the new outputs.
func Snapshots(t *testing.T, pattern string, run func(input string) string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		var blocks []string
		for _, c := range Cases(t, path) {
			got := run(c.Input)
			if got != c.Want && !*update {
				t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", c.Place, c.Input, got, c.Want)
			}
			blocks = append(blocks, c.comment+c.Input+divider+got+"\n")
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}
