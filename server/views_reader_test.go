package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"lakeglass/internal/sample"
)

// A reading is a view as someone without JavaScript gets it.
type reading struct {
	t          *testing.T
	handler    http.Handler
	path       string
	status     int
	html, text string
}

var (
	htmlTag  = regexp.MustCompile(`<[^>]*>`)
	htmlLink = regexp.MustCompile(`(?s)<a ([^>]*)>(.*?)</a>`)
	htmlHref = regexp.MustCompile(`href="([^"]*)"`)
)

func wordsOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(htmlTag.ReplaceAllString(markup, " "))), " ")
}

func read(t *testing.T, handler http.Handler, path string) reading {
	response := get(handler, path)
	return reading{t, handler, path, response.Code, response.Body.String(), wordsOf(response.Body.String())}
}

// says checks the status, and that each phrase is in the text or, failing that, in the markup.
func (r reading) says(status int, phrases ...string) reading {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d: %.600s", r.path, r.status, status, r.text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.text, phrase) && !strings.Contains(r.html, phrase) {
			r.t.Errorf("%s: no %q in: %.2000s", r.path, phrase, r.text)
		}
	}
	return r
}

func (r reading) lacks(markup ...string) reading {
	r.t.Helper()
	for _, part := range markup {
		if strings.Contains(r.html, part) {
			r.t.Errorf("%s: has %q: %.2000s", r.path, part, r.text)
		}
	}
	return r
}

// href is the address of the first link with that text or label, or empty.
func (r reading) href(name string) string {
	for _, link := range htmlLink.FindAllStringSubmatch(r.html, -1) {
		address := htmlHref.FindStringSubmatch(link[1])
		if address != nil && (wordsOf(link[2]) == name || strings.Contains(link[1], `aria-label="`+name+`"`)) {
			return html.UnescapeString(address[1])
		}
	}
	return ""
}

func (r reading) click(name string) reading {
	r.t.Helper()
	address := r.href(name)
	if address == "" {
		r.t.Fatalf("%s: no link %q in: %.2000s", r.path, name, r.text)
	}
	return read(r.t, r.handler, address)
}

func servedSample(t *testing.T) http.Handler {
	t.Helper()
	files, err := sample.Files()
	folder := filepath.Join(t.TempDir(), sample.Name)
	if err = errors.Join(err, os.CopyFS(folder, files)); err != nil {
		t.Fatal(err)
	}
	return handlerFor(t, testPage, folder)
}

// A stringTable writes a Delta table of string columns, with no change feed and at first no row ids.
type stringTable struct {
	t       *testing.T
	folder  string
	columns []string
	commits int
	file    string
	// ids is the next row id, once rows are tracked.
	ids int
}

type action = map[string]any

var firstCommitTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newStringTable(t *testing.T, name string, columns ...string) *stringTable {
	table := &stringTable{t: t, folder: filepath.Join(t.TempDir(), name), columns: columns}
	table.check(os.MkdirAll(filepath.Join(table.folder, "_delta_log"), 0o777))
	return table
}

func (s *stringTable) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stringTable) metadata(about action) action {
	var fields []action
	for _, name := range s.columns {
		fields = append(fields, action{"name": name, "type": "string", "nullable": true, "metadata": about})
	}
	schema, err := json.Marshal(action{"type": "struct", "fields": fields})
	s.check(err)
	return action{"metaData": action{
		"id": s.t.Name(), "format": action{"provider": "parquet"}, "schemaString": string(schema),
		"partitionColumns": []string{}, "configuration": action{},
	}}
}

// commit dates each one an hour after the last.
func (s *stringTable) commit(operation string, actions ...action) {
	when := firstCommitTime.Add(time.Duration(s.commits) * time.Hour)
	all := []action{{"commitInfo": action{"operation": operation, "timestamp": when.UnixMilli()}}}
	if s.commits == 0 {
		all = append(all, action{"protocol": action{"minReaderVersion": 1, "minWriterVersion": 2}}, s.metadata(action{}))
	}
	var lines bytes.Buffer
	for _, each := range append(all, actions...) {
		s.check(json.NewEncoder(&lines).Encode(each))
	}
	path := filepath.Join(s.folder, "_delta_log", fmt.Sprintf("%020d.json", s.commits))
	s.check(errors.Join(os.WriteFile(path, lines.Bytes(), 0o666), os.Chtimes(path, when, when)))
	s.commits++
}

// rewrite replaces the table's one file, as a copy-on-write engine does. A row's cells are parted by "|".
func (s *stringTable) rewrite(operation string, rows ...string) {
	group := parquet.Group{}
	for _, name := range s.columns {
		group[name] = parquet.String()
	}
	var content bytes.Buffer
	writer := parquet.NewWriter(&content, parquet.NewSchema("", group))
	for _, row := range rows {
		cells := map[string]any{}
		for i, cell := range strings.Split(row, "|") {
			cells[s.columns[i]] = cell
		}
		s.check(writer.Write(cells))
	}
	s.check(writer.Close())
	name := fmt.Sprintf("%d.parquet", s.commits)
	s.check(os.WriteFile(filepath.Join(s.folder, name), content.Bytes(), 0o666))
	add := action{
		"path": name, "size": content.Len(), "modificationTime": 0, "dataChange": true,
		"partitionValues": action{}, "stats": fmt.Sprintf(`{"numRecords":%d}`, len(rows)),
	}
	if s.ids > 0 {
		add["baseRowId"], add["defaultRowCommitVersion"] = s.ids, s.commits
		s.ids += len(rows)
	}
	actions := []action{{"add": add}}
	if s.file != "" {
		actions = append(actions, action{"remove": action{"path": s.file, "dataChange": true, "deletionTimestamp": 0}})
	}
	s.file = name
	s.commit(operation, actions...)
}

// orders has A pending and B paid; then A is paid, C is inserted, and A is refunded.
func orders(t *testing.T) *stringTable {
	table := newStringTable(t, "orders", "status", "id")
	table.rewrite("WRITE", "pending|A", "paid|B")
	table.rewrite("UPDATE", "paid|A", "paid|B")
	table.rewrite("MERGE", "paid|A", "paid|B", "pending|C")
	table.rewrite("UPDATE", "refunded|A", "paid|B", "pending|C")
	return table
}
