package delta_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/table/delta"
)

// answer is a statement's result as text. A nil cell is NULL.
type answer struct {
	columns []explore.Column
	rows    [][]*string
}

func (a answer) names() (names []string) {
	for _, column := range a.columns {
		names = append(names, column.Name)
	}
	return names
}

// lines spells the rows in sorted order.
func (a answer) lines() (lines []string) {
	for _, row := range a.rows {
		cells := slices.Repeat([]string{"NULL"}, len(row))
		for i, cell := range row {
			if cell != nil {
				cells[i] = *cell
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	slices.Sort(lines)
	return lines
}

// twins are two sessions with one table named t, the second without pushdown.
type twins struct {
	sessions [2]*explore.Session
	// failures stand for every statement's error if the table did not open.
	failures [2]error
}

func openTwins(t *testing.T, store explore.Connector, location string) *twins {
	t.Helper()
	var pair twins
	for i := range pair.sessions {
		pair.sessions[i] = explore.NewSession(explore.Options{NoPushdown: i == 1}, store, parquet.New(), delta.New())
		t.Cleanup(pair.sessions[i].Close)
		_, pair.failures[i] = pair.sessions[i].Open(t.Context(), "t", location)
	}
	return &pair
}

// try requires that both sessions give the same rows, or that both fail.
func (p *twins) try(t *testing.T, statement string) (answer, error) {
	t.Helper()
	var answers [2]answer
	errs := p.failures
	for i, session := range p.sessions {
		if errs[i] == nil {
			answers[i], errs[i] = collect(t.Context(), session, statement)
		}
	}
	if (errs[0] == nil) != (errs[1] == nil) {
		t.Fatalf("%.300s: %v with pushdown, %v without", statement, errs[0], errs[1])
	}
	if on, off := answers[0].lines(), answers[1].lines(); !slices.Equal(on, off) {
		t.Errorf("%.300s:\n%.500s\nwith pushdown, but without:\n%.500s", statement, strings.Join(on, "\n"), strings.Join(off, "\n"))
	}
	return answers[0], errs[0]
}

func (p *twins) ask(t *testing.T, statement string) answer {
	t.Helper()
	got, err := p.try(t, statement)
	if err != nil {
		t.Fatalf("%.300s: %v", statement, err)
	}
	return got
}

func collect(ctx context.Context, session *explore.Session, statement string) (answer, error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return answer{}, err
	}
	defer result.Close()
	got := answer{columns: result.Columns()}
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return answer{}, err
		}
		for row := range batch.Len() {
			cells := make([]*string, len(got.columns))
			for column := range cells {
				text, err := batch.AppendText(nil, row, column)
				if err != nil {
					return answer{}, err
				}
				if !batch.IsNull(row, column) {
					cells[column] = new(string(text))
				}
			}
			got.rows = append(got.rows, cells)
		}
	}
	return got, nil
}

func expectLines(t *testing.T, table *twins, statement string, want ...string) {
	t.Helper()
	if got := table.ask(t, statement).lines(); !slices.Equal(got, want) {
		t.Errorf("%.300s: got %q, want %q", statement, got, want)
	}
}

// only keeps the named columns, in that order.
func (a answer) only(t *testing.T, names []string) answer {
	t.Helper()
	kept := answer{rows: make([][]*string, len(a.rows))}
	for _, name := range names {
		at := slices.Index(a.names(), name)
		if at < 0 {
			t.Fatalf("no column %q among %v", name, a.names())
		}
		kept.columns = append(kept.columns, a.columns[at])
		for i, row := range a.rows {
			kept.rows[i] = append(kept.rows[i], row[at])
		}
	}
	return kept
}
