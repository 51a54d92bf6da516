package views

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

// The views are tested on the real engine through the server's routes. These tests
// are of what the routes cannot reach: the page as a host, and an engine that fails.

// script answers a statement by the first entry that it contains.
type script []struct {
	part   string
	result Result
}

func (s script) query(_ context.Context, statement string) (Result, error) {
	for _, entry := range s {
		if strings.Contains(statement, entry.part) {
			return entry.result, nil
		}
	}
	return Result{}, errors.New("line 1, column 8: out of <memory>")
}

// oneRow takes pairs of a column's name and its text.
func oneRow(pairs ...string) Result {
	result := Result{Rows: [][]Cell{nil}}
	for pair := range slices.Chunk(pairs, 2) {
		result.Columns = append(result.Columns, Column{pair[0], "string"})
		result.Rows[0] = append(result.Rows[0], Cell{Text: pair[1]})
	}
	return result
}

var oneCommit = script{
	{"SHOW TABLES", oneRow("tableName", "a b")},
	{"DESCRIBE DETAIL", oneRow("version", "0")},
	{"AS commits", oneRow("first", "0", "commits", "1")},
	{"AS listed", oneRow("listed", "1", "newer", "1")},
	{"DESCRIBE HISTORY", oneRow("version", "0", "operation", "WRITE")},
}

func render(t *testing.T, view View) string {
	t.Helper()
	var html strings.Builder
	if err := view.Body.Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestNoLinkOrFormLeavesThePage(t *testing.T) {
	html := render(t, Load(t.Context(), "/tables/a%20b/history", InPage, oneCommit.query))
	for _, want := range []string{`data-version="0"`, `data-route="/tables/a%20b/changes?from=0&amp;to=0"`, `method="dialog"`, `<h2 tabindex="-1">`} {
		if !strings.Contains(html, want) {
			t.Errorf("no %s in %s", want, html)
		}
	}
	if strings.Count(html, "href=") != strings.Count(html, `href="#"`) || strings.Contains(html, "action=") || strings.Contains(html, "style=") {
		t.Errorf("a link, an action or an inline style in %s", html)
	}
}

func TestAFailureAtAnyStepIsShown(t *testing.T) {
	for _, section := range []string{"history", "versions/0", "changes?from=0", "rows?id=1"} {
		for answered := range len(oneCommit) {
			view := Load(t.Context(), "/tables/a%20b/"+section, InPage, oneCommit[:answered].query)
			if html := render(t, view); view.Status != statusRefused || !strings.Contains(html, ">out of &lt;memory&gt;<") {
				t.Errorf("%s with %d answers: %d %s", section, answered, view.Status, html)
			}
		}
	}
}

func TestNothingIsAskedAfterCancelling(t *testing.T) {
	for _, section := range []string{"history", "versions/0", "changes", "rows?id=1"} {
		ctx, cancel := context.WithCancel(t.Context())
		asked := 0
		Load(ctx, "/tables/a%20b/"+section, InPage, func(ctx context.Context, statement string) (Result, error) {
			if asked++; asked == 3 {
				cancel()
				return Result{}, ctx.Err()
			}
			return oneCommit.query(ctx, statement)
		})
		cancel()
		if asked != 3 {
			t.Errorf("%s asked %d statements, though the third was cancelled", section, asked)
		}
	}
}

func TestRoutesThatNameNoView(t *testing.T) {
	for route, want := range map[string]int{
		"":                            statusNotFound,
		"/tables/a%20b/other":         statusNotFound,
		"/tables/other/history":       statusNotFound,
		"/tables/%zz/history":         statusNotFound,
		"/tables/a%20b/history?a=%zz": statusBadRequest,
	} {
		if got := Load(t.Context(), route, InPage, oneCommit.query).Status; got != want {
			t.Errorf("%q: got %d, want %d", route, got, want)
		}
	}
}

func TestLongValuesAreNeverCutSilently(t *testing.T) {
	html := render(t, View{Body: value(Cell{Text: "\n" + strings.Repeat("é", longestText+1233)})})
	if !strings.Contains(html, "<summary><bdi>␊éé") || !strings.Contains(html, "and 1,234 more characters") {
		t.Errorf("got %.200s … %s", html, html[len(html)-150:])
	}
}

func TestALateDifferenceIsInSight(t *testing.T) {
	same := strings.Repeat("€", 500)
	html := render(t, View{Body: difference(Cell{Text: same + "old"}, Cell{Text: same + "new"})})
	for _, want := range []string{"…€€€€€€€old</bdi></summary>", "…€€€€€€€new</bdi></summary>"} {
		if !strings.Contains(html, want) {
			t.Errorf("no %s in %.300s", want, html)
		}
	}
}

func TestAlterations(t *testing.T) {
	column := func(id, name, kind string) field { return field{Column: Column{name, kind}, id: id, nullable: true} }
	before := schema{
		detail{constraints: []property{{"kept", "a > 0"}, {"lifted", "b > 0"}}},
		[]field{column("1", "a", "int"), column("2", "b", "int"), column("3", "c", "date")},
	}
	after := schema{
		detail{constraints: []property{{"kept", "a > 0"}}, clusters: []string{"a"}},
		[]field{column("2", "bee", "int"), column("1", "a", "bigint"), column("4", "c", "date")},
	}
	want := []alteration{
		{"Column renamed", "bee", "b", "bee"},
		{"Type", "a", "int", "bigint"},
		// The same name under a new id is another column, with none of the old values.
		{"Column added", "c", "", "date"},
		{"Column dropped", "c", "date", ""},
		{"Column order", "", "a, bee", "bee, a"},
		{"Clustering", "", "", "a"},
		{"CHECK constraint", "lifted", "b > 0", ""},
	}
	if got := alterations(before, after); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A damaged log can make a count negative.
func TestGrouped(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1234567: "1,234,567", -123: "-123", -1234: "-1,234", unknown: "unknown"} {
		if got := grouped(n); got != want {
			t.Errorf("%d: got %s", n, got)
		}
	}
}
