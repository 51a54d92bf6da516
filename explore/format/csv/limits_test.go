package csv_test

import (
	"strings"
	"testing"

	"lakeglass/explore/format/csv"
	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/table/folder"
)

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	head := "a,b\n" + strings.Repeat("1,2\n", 2000)
	formattest.Refuses(t, map[string]formattest.Hostile{
		"columns": {Data: []byte(strings.Repeat(strings.Repeat("1,", 500_000)+"1\n", 2)), Want: source.ErrTooManyColumns.Error(), Allowed: 48 << 20},
		"fields":  {Data: []byte(head + strings.Repeat("1,", 120_000) + "\n"), Want: "line 2002 has more than 100000 fields where the table has 2"},
		"first line": {
			Data: []byte(strings.Repeat("long name,", 1000)), Zeros: 1 << 40, Want: "its first line is over the limit of 4.0 MiB",
		},
		// The buffer has to double up to the limit before the record is over it.
		"record": {Data: []byte(gzipped(head) + strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 100)), Want: "line 2002 starts a record that is over the limit of 64.0 MiB", Allowed: 3 * filelimit.Record},
		"window": {Data: []byte("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"), Want: "its Zstandard window is over the limit of 128.0 MiB"},
	}, csv.New(), folder.New())
}

// Going back over the spaces for each quote would take 10^11 steps.
func TestSpacesBeforeManyQuotes(t *testing.T) {
	const half = 400_000
	open(t, "a,b\n"+strings.Repeat("1,x\n", 9)+"2,"+strings.Repeat(" ", half)+"x"+strings.Repeat(`"`, half)+"\n", nil).expect("SELECT max(length(b)) AS n FROM t", "n int\n800001", "")
}
