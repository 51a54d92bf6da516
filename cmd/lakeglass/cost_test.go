package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"lakeglass/internal/sharetest"
)

func TestExplainCostIsTheSizeOfTheChunksThatPruningLeaves(t *testing.T) {
	table := sharetest.NewTable(t)
	// chunks has the sizes of id and note in each row group, as another reader finds them.
	var chunks [][2]int64
	for _, path := range []string{table.Append(1, 1, 4000), table.Append(2, 4001, 6000)} {
		content, _ := os.ReadFile(path)
		file, err := parquet.OpenFile(strings.NewReader(string(content)), int64(len(content)))
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range file.Metadata().RowGroups {
			chunks = append(chunks, [2]int64{group.Columns[0].MetaData.TotalCompressedSize, group.Columns[1].MetaData.TotalCompressedSize})
		}
	}
	ids, notes := chunks[0][0]+chunks[1][0]+chunks[2][0], chunks[0][1]+chunks[1][1]+chunks[2][1]
	for query, want := range map[string][2]int64{
		"SELECT * FROM orders":                               {0, ids + notes},
		"SELECT count(*) FROM orders":                        {0, 0},
		"SELECT * FROM orders ORDER BY note":                 {notes, ids + notes},
		"SELECT sum(id) FROM orders":                         {ids, ids},
		"SELECT sum(length(note)) FROM orders WHERE day = 2": {chunks[2][1], chunks[2][1]},
		"SELECT note FROM orders WHERE id > 4500":            {chunks[2][0], chunks[2][0] + chunks[2][1]},
		"SELECT note FROM orders WHERE id = 2500":            {chunks[1][0], chunks[1][0] + chunks[1][1]},
	} {
		got := lakeglass(t.Context(), "query", "--table", table.Dir, "--format", "csv", "EXPLAIN COST "+query)
		if !strings.Contains(got.stdout, fmt.Sprintf("\n%d,%d,", want[0], want[1])) {
			t.Errorf("%s: got %+v, want %d", query, got, want)
		}
	}
}
