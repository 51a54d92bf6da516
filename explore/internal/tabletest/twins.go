// Package tabletest holds what the tests of table kinds have in common.
package tabletest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
)

// Answer is a statement's result as text. A nil cell is NULL.
type Answer struct {
	Columns []explore.Column
	Rows    [][]*string
}

func (a Answer) Names() (names []string) {
	for _, column := range a.Columns {
		names = append(names, column.Name)
	}
	return names
}

// Lines spells the rows in sorted order.
func (a Answer) Lines() (lines []string) {
	for _, row := range a.Rows {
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

// Twins are two sessions with one table named t, the second without pushdown.
type Twins struct {
	sessions [2]*explore.Session
	// failures stand for every statement's error if the table did not open.
	failures [2]error
}

func Open(t testing.TB, location string, connectors ...explore.Connector) *Twins {
	t.Helper()
	var pair Twins
	for i := range pair.sessions {
		pair.sessions[i] = explore.NewSession(explore.Options{NoPushdown: i == 1}, connectors...)
		t.Cleanup(pair.sessions[i].Close)
		_, pair.failures[i] = pair.sessions[i].Open(t.Context(), "t", location)
	}
	return &pair
}

// Try requires that both sessions give the same rows, or that both fail.
func (p *Twins) Try(t *testing.T, statement string) (Answer, error) {
	t.Helper()
	var answers [2]Answer
	errs := p.failures
	for i, session := range p.sessions {
		if errs[i] == nil {
			answers[i], errs[i] = Collect(t.Context(), session, statement)
		}
	}
	if (errs[0] == nil) != (errs[1] == nil) {
		t.Fatalf("%.300s: %v with pushdown, %v without", statement, errs[0], errs[1])
	}
	if on, off := answers[0].Lines(), answers[1].Lines(); !slices.Equal(on, off) {
		t.Errorf("%.300s:\n%.500s\nwith pushdown, but without:\n%.500s", statement, strings.Join(on, "\n"), strings.Join(off, "\n"))
	}
	return answers[0], errs[0]
}

func (p *Twins) Ask(t *testing.T, statement string) Answer {
	t.Helper()
	got, err := p.Try(t, statement)
	if err != nil {
		t.Fatalf("%.300s: %v", statement, err)
	}
	return got
}

// Collect runs a statement to its end.
func Collect(ctx context.Context, session *explore.Session, statement string) (Answer, error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return Answer{}, err
	}
	defer result.Close()
	got := Answer{Columns: result.Columns()}
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return Answer{}, err
		}
		for row := range batch.Len() {
			cells := make([]*string, len(got.Columns))
			for column := range cells {
				text, err := batch.AppendText(nil, row, column)
				if err != nil {
					return Answer{}, err
				}
				if !batch.IsNull(row, column) {
					cells[column] = new(string(text))
				}
			}
			got.Rows = append(got.Rows, cells)
		}
	}
	return got, nil
}

// Expect requires these rows, as Lines spells them.
func (p *Twins) Expect(t *testing.T, statement string, want ...string) {
	t.Helper()
	if got := p.Ask(t, statement).Lines(); !slices.Equal(got, want) {
		t.Errorf("%.300s: got %q, want %q", statement, got, want)
	}
}

// Only keeps the named columns, in that order.
func (a Answer) Only(t *testing.T, names []string) Answer {
	t.Helper()
	kept := Answer{Rows: make([][]*string, len(a.Rows))}
	for _, name := range names {
		at := slices.Index(a.Names(), name)
		if at < 0 {
			t.Fatalf("no column %q among %v", name, a.Names())
		}
		kept.Columns = append(kept.Columns, a.Columns[at])
		for i, row := range a.Rows {
			kept.Rows[i] = append(kept.Rows[i], row[at])
		}
	}
	return kept
}

// Digest is Answer.digest of interop/answers.py.
func Digest(header []string, rows [][]*string) string {
	lines := make([][]byte, 1+len(rows))
	for _, text := range header {
		lines[0] = fmt.Appendf(lines[0], "%d:%s", len(text), text)
	}
	for i, row := range rows {
		for _, text := range row {
			if text == nil {
				lines[1+i] = append(lines[1+i], '-')
			} else {
				lines[1+i] = fmt.Appendf(lines[1+i], "%d:%s", len(*text), *text)
			}
		}
	}
	slices.SortFunc(lines[1:], bytes.Compare)
	sum := sha256.Sum256(bytes.Join(lines, []byte("\n")))
	return hex.EncodeToString(sum[:6])
}
