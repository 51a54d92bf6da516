// Package views renders a table's history, versions and changes. All that it knows of a
// table comes from SQL, so it serves every table kind, on the server and in the browser alike.
package views

import (
	"context"

	"github.com/a-h/templ"
)

// Query runs a statement and returns all of its rows.
type Query func(ctx context.Context, statement string) (Result, error)

// Result is a statement's answer, with values as text.
type Result struct {
	Columns []Column
	Rows    [][]Cell
	Notices []string
}

// Column has its type spelled as in SQL.
type Column struct{ Name, Type string }

// Cell is a value's exact text, or NULL.
type Cell struct {
	Text string
	Null bool
}

// Host is where a view is shown, which decides what its links are.
type Host int

const (
	// OnServer views have plain links and forms.
	OnServer Host = iota
	// InPage views have links and forms that lead nowhere, marked for the page's script to follow.
	InPage
)

// View is a route's answer. If something failed, Body says what, and Status is that of HTTP.
type View struct {
	Status int
	Title  string
	Body   templ.Component
}

// Load runs the statements that a route needs. The route is a URL's escaped path and query.
func Load(_ context.Context, _ string, _ Host, _ Query) View {
	return View{Status: 404, Title: "No such view", Body: templ.Raw(`<div class="lake-view"><h2 tabindex="-1">No such view</h2></div>`)}
}
