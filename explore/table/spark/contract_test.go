//go:build !js

package spark

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/cluster"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/internal/sparktest"
)

func connect(t *testing.T, url string, options Options) *Cluster {
	t.Helper()
	c, err := New(url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// firstCell is "" for an answer without rows.
func firstCell(ctx context.Context, c *Cluster, statement string) (cell string, err error) {
	err = link{c}.Read(ctx, statement, func(piece source.Piece) error {
		if cell == "" && piece.Batch.Len > 0 {
			cell = text.Scalar(piece.Batch.Columns[0].Get(0))
		}
		return nil
	})
	return cell, err
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// TestContract is what the other tests assume of Spark. LAKEGLASS_TEST_SPARK may name a real one, with Delta and a token.
func TestContract(t *testing.T) {
	url := os.Getenv("LAKEGLASS_TEST_SPARK")
	if url == "" {
		url = sparktest.Start(t, nil).URL
	}
	ctx, c := t.Context(), connect(t, url, Options{})
	expect := func(statement, want string) {
		t.Helper()
		if got, err := firstCell(ctx, c, statement); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", statement, got, err, want)
		}
	}
	const dialect = `SELECT concat("a", hour(CAST('2026-01-01T05:00:00Z' AS timestamp))) FROM (SELECT 'it''s \\ ${env:HOME} :x ' AS a)`
	const answer = `it's \ ${env:HOME} :x 5`
	expect(dialect, answer)
	expect("SELECT 1 AS a LIMIT 0", "")
	expect("SELECT max(id) FROM range(5) a WHERE EXISTS (SELECT 1 AS one FROM range(3) b WHERE b.id = a.id AND CAST(b.id AS string) <> '2')", "1")
	session := explore.NewSession(explore.Options{}, connect(t, url, Options{Default: true}))
	defer session.Close()
	const stamps = "SELECT CAST(TIMESTAMP '2026-01-02 03:04:05.60' AS string), (TIMESTAMP_NTZ '2026-01-02 00:00:00')::string"
	if result, err := session.Query(ctx, "SELECT * FROM ("+stamps+")"); err != nil {
		t.Error(err)
	} else if row, err := result.Rows(ctx, 0, 1); err != nil || lines(row, 2)[0] != "2026-01-02T03:04:05.6Z 2026-01-02T00:00:00" {
		t.Errorf("timestamps as text: %v", err)
	}
	_, err := firstCell(ctx, c, "SELECT 2147483647 + id FROM (SELECT CAST(id AS int) AS id FROM range(2))")
	wantError(t, err, "verflow")
	_, err = firstCell(ctx, c, "SELECT * FROM no_such_table")
	if wantError(t, err, "TABLE_OR_VIEW_NOT_FOUND"); err != nil && strings.ContainsAny(err.Error(), "\n\t") {
		t.Errorf("more than a line: %v", err)
	}

	raw := func(plan fields) error { return c.current.execute(ctx, plan, func([]byte) error { return nil }) }
	wantError(t, raw(fields{"root": sqlRelation(cluster.Statement{Text: "SELECT :a", Values: map[string]*string{"a": new("")}})}), "UNBOUND_SQL_PARAMETER")
	for class, lose := range map[string]func(){
		"SESSION_CHANGED": func() { c.current.serverSide = "00000000-0000-4000-8000-000000000000" },
		"SESSION_CLOSED":  func() { c.current.part("ReleaseSession", nil) },
	} {
		lose()
		lost := c.current
		if err := raw(readPlan(cluster.Statement{Text: "SELECT 1"})); !isLost(err) || !strings.Contains(err.Error(), class) {
			t.Errorf("got %v, want %s", err, class)
		}
		if expect(dialect, answer); c.current == lost {
			t.Errorf("%s: the session was kept", class)
		}
	}

	enough := errors.New("enough")
	if err := (link{c}).Read(ctx, "SELECT * FROM range(3000000)", func(source.Piece) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("leaving a stream gave %v", err)
	}
	expect("SELECT 7", "7")

	_, err = firstCell(ctx, connect(t, strings.Replace(url, "token=", "token=wrong", 1), Options{}), "SELECT 1")
	wantError(t, err, "refused the credentials")
}
