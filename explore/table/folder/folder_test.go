package folder_test

import (
	"bytes"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore/format/csv"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

func TestAnOutageMakesNoTableOfAnotherFormat(t *testing.T) {
	type row struct {
		ID int64 `parquet:"id"`
	}
	var data bytes.Buffer
	if err := writer.Write(&data, []row{{1}, {2}}); err != nil {
		t.Fatal(err)
	}
	store := &testenv.Store{Files: map[string][]byte{"t/000000_0": data.Bytes(), "t/summary.csv": []byte("id\n99\n")}}
	tabletest.CheckOutages(t, store, map[string][]string{"SELECT id FROM t": {"1", "2"}}, parquet.New(), csv.New(), folder.New())
}

func TestASurveyThatMetAnOutageRunsAgain(t *testing.T) {
	// It is longer than the head that opening reads.
	text := "id,note\n" + strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", 2000)
	store := &testenv.Store{Files: map[string][]byte{"t/a.csv": []byte(text)}}
	tabletest.CheckOutages(t, store, map[string][]string{"SELECT sum(id) FROM t": {"2000"}}, csv.New(), folder.New())
}
