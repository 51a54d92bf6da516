package server

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lakeglass/internal/sharetest"
)

// hostile would end an attribute, open an element, start a header, and restyle and reorder a terminal.
func hostile(place string) string {
	return `"'><x-` + place + ` a=b>&amp;` + "\x1b[31m\u009b2J\x7f\u202e\r\nX-Planted: 1"
}

// crawl follows the links among the views, and returns all that they hold.
func crawl(t *testing.T, v *visitor, start ...string) (all string) {
	const enough = 40
	seen := map[string]bool{}
	for queue := start; len(queue) > 0 && len(seen) < enough; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		page := v.send("GET "+queue[0], "").Body.String()
		if strings.Contains(page, "<x-") || strings.Contains(page, `"'>`) {
			t.Errorf("%s has markup from the table: %s", queue[0], page)
		}
		for _, link := range htmlHref.FindAllStringSubmatch(page, -1) {
			if address := html.UnescapeString(link[1]); strings.HasPrefix(address, "/tables/") {
				queue = append(queue, address)
			} else if !strings.HasPrefix(address, "/") {
				t.Errorf("%s links to %s", queue[0], address)
			}
		}
		all += page
	}
	return all
}

func showsAsText(t *testing.T, pages string, places ...string) {
	t.Helper()
	for _, place := range places {
		if !strings.Contains(pages, "&lt;x-"+place+" a=b&gt;&amp;amp;") {
			t.Errorf("no view shows the %s", place)
		}
	}
}

func TestAllThatALogSaysStaysText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a folder cannot have such a name")
	}
	table := newStringTable(t, hostile("table"), "id", hostile("column"))
	table.rewrite(hostile("operation"), "A|"+hostile("value"))
	table.rewrite("UPDATE", "A|"+strings.Repeat("long ", 20)+hostile("folded"))
	described := table.metadata(action{"comment": hostile("comment"), "CURRENT_DEFAULT": hostile("default")})
	about := described["metaData"].(action)
	about["id"], about["description"] = hostile("id"), hostile("description")
	about["configuration"] = action{hostile("property"): hostile("setting"), "delta.constraints." + hostile("constraint"): hostile("check")}
	lines, _ := json.Marshal(action{"commitInfo": action{
		"operation": "ALTER", "userMetadata": hostile("remark"), "userName": hostile("user"), "engineInfo": hostile("engine"),
		"operationParameters": action{"predicate": hostile("predicate"), "mode": hostile("m")}, "operationMetrics": action{hostile("metric"): "1"},
	}})
	more, _ := json.Marshal(described)
	table.check(os.WriteFile(filepath.Join(table.folder, "_delta_log", "00000000000000000002.json"), append(append(lines, '\n'), more...), 0o666))
	broken := newStringTable(t, "broken", "id")
	broken.commit("WRITE", action{"add": action{"path": url.PathEscape(hostile("file")), "size": 100, "dataChange": true}})

	owner := signedIn(t, Options{Sources: []string{table.folder, broken.folder}, StateDir: t.TempDir(), PublicURL: "https://lake.example.com"})
	views, asked := "/tables/"+url.PathEscape(hostile("table"))+"/", url.QueryEscape(hostile("parameter"))
	pages := crawl(t, owner, "/tables/", views+"versions/2", views+"changes?from=0&to=2&key=id", "/tables/broken/versions/0", "/tables/"+url.PathEscape(hostile("missing"))+"/history",
		views+"changes?from="+asked, views+"versions/"+asked, views+"history?at="+asked, views+"rows?is.id=A&"+asked+"="+asked)
	showsAsText(t, pages, "table", "column", "operation", "value", "folded", "comment", "default", "id", "description", "property", "setting",
		"constraint", "check", "remark", "user", "engine", "predicate", "metric", "file", "missing", "parameter")
	if !strings.Contains(pages, "␛[31m\u009b2J␡") {
		t.Error("a value's control characters are not shown")
	}

	// The visitor checks the headers and the log.
	name, _ := json.Marshal(hostile("table"))
	owner.invite(`"hours":1,"table":` + string(name))
	expect(t, owner.stranger().signIn(views+"history?a="+asked, testKey), http.StatusSeeOther, "")
	if confirmation := owner.send("GET "+views+`history?"'><x-query>`, "", "Sec-Fetch-Site", "cross-site").Body.String(); strings.Contains(confirmation, "<x-") {
		t.Errorf("got %s", confirmation)
	}
}

func TestAllThatAProviderSaysStaysText(t *testing.T) {
	p := sharetest.Provide(t, twoVersions(t).Dir)
	v := visit(t, Options{Profiles: []string{p.Profile}})
	table := v.tablesOf("1")[0]
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if !strings.Contains(r.URL.Path, "/tables/") {
			name, _ := json.Marshal(hostile("name"))
			sharetest.Edit(w, r, next, func(body string) string { return strings.ReplaceAll(body, `"orders"`, string(name)) })
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		_ = json.NewEncoder(w).Encode(map[string]string{"message": hostile("message")})
	})
	showsAsText(t, crawl(t, v, "/tables/"), "name", "message")
	refusal := v.ask(table, "outline")
	expect(t, refusal, http.StatusBadGateway, "<x-message")
	if header := refusal.Header(); !strings.HasPrefix(header.Get("Content-Type"), "text/plain") || header.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("a browser could take the refusal for HTML: %v", header)
	}
}
