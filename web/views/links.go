package views

import (
	"maps"
	"net/url"

	"github.com/a-h/templ"
)

// A route is one of a table's views.
type route struct {
	section string
	params  url.Values
}

var historyRoute, changesRoute, rowRoute = route{section: "history"}, route{section: "changes"}, route{section: "rows"}

func versionRoute(version int64) route { return route{section: "versions/" + digits(version)} }

func commitRoute(version int64) route {
	return changesRoute.with("from", digits(version)).with("to", digits(version))
}

// with sets a parameter in a copy. No value, or one that is empty, removes it.
func (r route) with(name string, values ...string) route {
	params := url.Values{}
	maps.Copy(params, r.params)
	if params[name] = values; len(values) == 0 || len(values) == 1 && values[0] == "" {
		delete(params, name)
	}
	return route{r.section, params}
}

// links makes the attributes of links and forms, as the host needs them.
type links struct {
	host  Host
	table string
}

func (l links) path(to route) string {
	path := "/tables/" + url.PathEscape(l.table) + "/" + to.section
	if len(to.params) > 0 {
		path += "?" + to.params.Encode()
	}
	return path
}

func (l links) link(to route) templ.Attributes {
	if l.host == InPage {
		return templ.Attributes{"href": "#", "data-route": l.path(to)}
	}
	return templ.Attributes{"href": l.path(to)}
}

func (l links) form(to route) templ.Attributes {
	if l.host == InPage {
		return templ.Attributes{"method": "dialog", "data-route": l.path(to)}
	}
	return templ.Attributes{"method": "get", "action": l.path(to)}
}

func (l links) inGrid(version int64) templ.Attributes { return l.intoApp("version", digits(version)) }

func (l links) asQuery(statement string) templ.Attributes { return l.intoApp("sql", statement) }

func (l links) intoApp(name, value string) templ.Attributes {
	if l.host == InPage {
		return templ.Attributes{"href": "#", "data-" + name: value}
	}
	return templ.Attributes{"href": "/#v=1&" + url.Values{"table": {l.table}, name: {value}}.Encode()}
}
