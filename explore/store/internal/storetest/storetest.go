// Package storetest checks the answers of sessions in the stores' tests.
package storetest

import (
	"strings"
	"testing"

	"lakeglass/explore"
)

func firstCell(t *testing.T, session *explore.Session, sql string) (string, explore.Stats, error) {
	result, err := session.Query(t.Context(), sql)
	if err != nil {
		return "", explore.Stats{}, err
	}
	defer result.Close()
	batch, err := result.Rows(t.Context(), 0, 1)
	if err != nil {
		return "", explore.Stats{}, err
	}
	text, err := batch.AppendText(nil, 0, 0)
	return string(text), result.Stats(), err
}

// Expect checks a statement's first cell.
func Expect(t *testing.T, session *explore.Session, sql, want string) explore.Stats {
	t.Helper()
	got, stats, err := firstCell(t, session, sql)
	if err != nil || got != want {
		t.Errorf("%s: got %q and %v, want %q", sql, got, err, want)
	}
	return stats
}

// ExpectError checks a part of a statement's error.
func ExpectError(t *testing.T, session *explore.Session, sql, want string) {
	t.Helper()
	if got, _, err := firstCell(t, session, sql); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %q and %v, want an error with %q", sql, got, err, want)
	}
}
