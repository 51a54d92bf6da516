// Package views renders a table's history, versions and changes. All that it knows of a
// table comes from SQL, so it serves every table kind, on the server and in the browser alike.
package views

import (
	"context"
	"net/url"
	"strings"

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
	// table and section say where a Document's tabs stand. They are empty for a view of no table.
	table, section string
}

// A screen is one kind of view. It can be drawn however far load came, so that a failure keeps the form.
type screen interface {
	load() error
	title() string
	body() templ.Component
}

// Load runs the statements that a route needs. The route is a URL's escaped path and query.
func Load(ctx context.Context, route string, host Host, query Query) View {
	path, rawQuery, _ := strings.Cut(route, "?")
	rest, isTable := strings.CutPrefix(path, "/tables/")
	escapedName, section, _ := strings.Cut(rest, "/")
	name, err := url.PathUnescape(escapedName)
	r := &request{ctx: ctx, query: query, links: links{host, name}}

	var s screen
	switch version, isVersion := strings.CutPrefix(section, "versions/"); {
	case !isTable || err != nil:
	case section == "history" || section == "":
		s = &historyScreen{request: r}
	case section == "changes":
		s = &changesScreen{request: r}
	case section == "rows":
		s = &rowScreen{request: r}
	case isVersion:
		if name, err := url.PathUnescape(version); err == nil {
			version = name
		}
		s = &versionScreen{request: r, asked: version}
	}
	if s == nil {
		return message(statusNotFound, "No such view", "A table has a history, versions and changes: /tables/NAME/history, /versions/N and /changes.")
	}
	if r.params, err = url.ParseQuery(rawQuery); err != nil {
		return message(statusBadRequest, "This address is malformed", err.Error())
	}
	if view, ok := r.open(); !ok {
		return view
	}
	status := statusOK
	if err := s.load(); err != nil {
		status, r.problem = statusOf(err), err.Error()
	}
	return View{Status: status, Title: s.title() + " · " + name, Body: s.body(), table: name, section: section}
}

// NoHistory is the view of a table that is only files.
func NoHistory(table string) View {
	return message(statusNotFound, table+" has no history",
		"It is plain files, with no log of commits. Open a Delta or Iceberg table's folder to see its versions and what changed between them.")
}

// Unreadable is the view of a table that could not be opened.
func Unreadable(table string, cause error) View {
	return message(statusRefused, table+" cannot be read", cause.Error())
}

func message(status int, title, text string) View {
	return View{Status: status, Title: title, Body: messageBody(title, text)}
}
