package explore_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

// textRows holds each cell's text, or nil for NULL.
type textRows [][]*string

// lines spells each row as JSON, for comparing and for messages.
func (rows textRows) lines() []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		line, _ := json.Marshal(row)
		lines[i] = string(line)
	}
	return lines
}

// openAsT returns a new session in which a local source is table t.
func openAsT(t *testing.T, options explore.Options, path string) (*explore.Session, error) {
	t.Helper()
	session := explore.NewSession(options, connectors.With(disk.New())...)
	t.Cleanup(session.Close)
	_, err := session.Open(t.Context(), "t", path)
	return session, err
}

func queryText(ctx context.Context, session *explore.Session, statement string) ([]explore.Column, textRows, error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return nil, nil, err
	}
	defer result.Close()
	columns := result.Columns()
	var rows textRows
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return nil, nil, err
		}
		for row := range batch.Len() {
			cells := make([]*string, len(columns))
			for column := range cells {
				text, err := batch.AppendText(nil, row, column)
				if err != nil {
					return nil, nil, err
				}
				if !batch.IsNull(row, column) {
					cells[column] = new(string(text))
				}
			}
			rows = append(rows, cells)
		}
	}
	return columns, rows, nil
}

func readJSONLines[T any](t *testing.T, path string) (items []T) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var item T
		if err := decoder.Decode(&item); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return items
}

type sharedCase struct {
	Source, SQL string
	Rows        textRows
}

func TestSharedCases(t *testing.T) {
	for i, c := range readJSONLines[sharedCase](t, testenv.Shared(t, "cases", "cases.jsonl")) {
		t.Run(fmt.Sprintf("%d_%s", i+1, c.Source), func(t *testing.T) {
			want := slices.Sorted(slices.Values(c.Rows.lines()))
			for _, options := range []explore.Options{{Workers: 1}, {Workers: 3}, {NoPushdown: true}} {
				session, err := openAsT(t, options, testenv.Shared(t, "cases", c.Source))
				if err != nil {
					t.Fatal(err)
				}
				_, rows, err := queryText(t.Context(), session, c.SQL)
				if got := slices.Sorted(slices.Values(rows.lines())); !slices.Equal(got, want) || err != nil {
					t.Errorf("%s with %+v:\ngot  %v, %v\nwant %v", c.SQL, options, got, err, want)
				}
			}
		})
	}
}

func plainCells(rows textRows) [][]string {
	plain := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			if cell == nil {
				cell = new("NULL")
			}
			plain[i] = append(plain[i], *cell)
		}
	}
	return plain
}
