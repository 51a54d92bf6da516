package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"lakeglass/internal/remotetest"
)

func TestSheetsOfWorkbooksHereAndByURL(t *testing.T) {
	const path = "../../explore/format/xlsx/testdata/report.xlsx"
	book, err := os.ReadFile(path)
	codes := filepath.Join(t.TempDir(), "codes.csv")
	err = errors.Join(err, os.WriteFile(codes, []byte("n,code\n2,S\n"), 0o600))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(err, archive.AddFS(os.DirFS(filepath.Dir(codes))), archive.Close()); err != nil {
		t.Fatal(err)
	}
	const join = "SELECT column1, code FROM t JOIN codes ON n = column2"
	// The names in these URLs say nothing of the workbook, and that the zip is Parquet.
	for _, sources := range [][2]string{{path, codes}, {remotetest.NewWeb(t, book).URL + "/download" + remotetest.Query, remotetest.NewWeb(t, packed.Bytes()).Signed}} {
		query := func(args ...string) outcome {
			return lakeglass(t.Context(), append([]string{"query", "--format=csv", "--cache=off", "--table", "t=" + sources[0], "--table", "codes=" + sources[1]}, args...)...)
		}
		expectOutcome(t, query("--sheet", "lookup", join), exitDone, "column1,code\nsouth,S\n")
		expectOutcome(t, query("--sheet", "Costs", join), exitFailed, "", `no sheet "Costs"`, "Lookup")
		expectOutcome(t, query("SELECT sum(column2) AS s FROM t_Lookup"), exitDone, "s\n3\n")
		expectOutcome(t, query("--stats", "SELECT count(*) AS n FROM codes"), exitDone, "n\n1\n", `"fromMetadata":false`)
	}
}
