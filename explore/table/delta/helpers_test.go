package delta

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

// openIn also checks, when the test ends, that closing the table frees all that it reserved.
func openIn(t testing.TB, store source.FolderStore, location string, limit int64) (*table, error) {
	t.Helper()
	env := &scan.Env{Stores: []source.Store{store}, Formats: []source.Format{parquet.New()}, Budget: memory.NewBudget(limit, limit/4)}
	opened, err := kind{}.OpenFolder(t.Context(), must(store.Folder(t.Context(), location))(t), &scan.Opener{Env: env})
	t.Cleanup(func() {
		if opened != nil {
			opened.Close()
		}
		if held := env.Budget.Reserved(); held != 0 {
			t.Errorf("%d bytes stay reserved", held)
		}
	})
	table, _ := opened.(*table)
	return table, err
}

// start is the time of version 0 of a written log. Each further commit comes an hour later.
var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func hour(n float64) time.Time { return start.Add(time.Duration(n * float64(time.Hour))) }

// written is a table named t, in memory.
type written struct {
	testenv.Store
	t    testing.TB
	next int64
}

// write starts a log whose commit 0 has the given actions.
func write(t testing.TB, actions ...string) *written {
	w := &written{t: t, Store: testenv.Store{Files: map[string][]byte{}, Times: map[string]time.Time{}}}
	return w.commit(actions...)
}

// plain has one column, and adds a file fN of ten rows in each version N.
func plain(t testing.TB, commits int) *written {
	w := write(t, needs(), columns("", "id long"), add("f0"))
	for i := 1; i < commits; i++ {
		w.commit(add(fmt.Sprint("f", i)))
	}
	return w
}

var addedPath = regexp.MustCompile(`"add":\{"path":"([^"]*)"`)

// commit also makes the files that it adds, and a commitInfo unless the first action is one.
func (w *written) commit(actions ...string) *written {
	when := hour(float64(w.next))
	if len(actions) == 0 || !strings.HasPrefix(actions[0], `{"commitInfo"`) {
		actions = append([]string{fmt.Sprintf(`{"commitInfo":{"timestamp":%d}}`, when.UnixMilli())}, actions...)
	}
	for _, action := range actions {
		if path := addedPath.FindStringSubmatch(action); path != nil {
			w.Files["t/"+path[1]] = nil
		}
	}
	w.put(commitName(w.next), actions...)
	w.Times[commitPath(w.next)] = when
	w.next++
	return w
}

func (w *written) put(name string, actions ...string) {
	w.Files["t/_delta_log/"+name] = []byte(strings.Join(actions, "\n") + "\n")
}

func (w *written) checkpoint(version int64, actions ...string) {
	w.put(fmt.Sprintf("%020d.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json", version), actions...)
}

func (w *written) lose(versions ...int64) *written {
	for _, version := range versions {
		delete(w.Files, commitPath(version))
	}
	return w
}

func commitPath(version int64) string { return "t/_delta_log/" + commitName(version) }

func (w *written) open() *table {
	w.t.Helper()
	return must(openIn(w.t, &w.Store, "t", 1<<30))(w.t)
}

func (w *written) latest() (*source.Snapshot, error) {
	table, err := openIn(w.t, &w.Store, "t", 1<<30)
	if err != nil {
		return nil, err
	}
	return table.Snapshot(w.t.Context())
}

func quote(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func needs(features ...string) string {
	return `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":` + quote(features) + `}}`
}

// columns spells a metaData action. Settings are key=value, where the key "by" names a partition column. A field is "name type [metadata]".
func columns(settings string, fields ...string) string {
	properties, partitions := map[string]string{}, []string{}
	for setting := range strings.FieldsSeq(settings) {
		if key, value, _ := strings.Cut(setting, "="); key == "by" {
			partitions = append(partitions, value)
		} else {
			properties["delta."+key] = value
		}
	}
	return fmt.Sprintf(`{"metaData":{"id":"1","format":{"provider":"parquet"},"schemaString":%s,"partitionColumns":%s,"configuration":%s}}`,
		quote(structOf(fields...)), quote(partitions), quote(properties))
}

func structOf(fields ...string) string {
	spelled := make([]string, len(fields))
	for i, field := range fields {
		part := append(strings.SplitN(field, " ", 3), "{}")
		if part[1][0] != '{' {
			part[1] = quote(part[1])
		}
		spelled[i] = fmt.Sprintf(`{"name":%q,"type":%s,"nullable":true,"metadata":%s}`, part[0], part[1], part[2])
	}
	return `{"type":"struct","fields":[` + strings.Join(spelled, ",") + `]}`
}

func storedAs(name string, id int) string {
	return fmt.Sprintf(`{"delta.columnMapping.physicalName":%q,"delta.columnMapping.id":%d}`, name, id)
}

// add has ten rows. Further members replace those before them.
func add(path string, members ...string) string {
	return fileAction("add", path, append([]string{`"size":100`, withStats(`{"numRecords":10}`)}, members...))
}

func remove(path string, members ...string) string { return fileAction("remove", path, members) }

func fileAction(name, path string, members []string) string {
	return fmt.Sprintf(`{%q:{%s}}`, name, strings.Join(append([]string{`"path":` + quote(path), `"dataChange":true`}, members...), ","))
}

const moved = `"dataChange":false`

func withStats(text string) string { return `"stats":` + quote(text) }

func deleting(rows int) string {
	return fmt.Sprintf(`"deletionVector":{"storageType":"p","pathOrInlineDv":"s3://b/dv","offset":%d,"sizeInBytes":40,"cardinality":%[1]d}`, rows)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v\nwant one with %q", err, part)
		}
	}
}

func only(version int64) source.ChangeRequest {
	return source.ChangeRequest{From: source.Point{Version: version}, To: &source.Point{Version: version}}
}

// spellFile gives a file's name, and after a minus the number of its deleted rows.
func spellFile(f *source.DataFile) string {
	if f.Deletes != nil {
		return fmt.Sprintf("%s-%d", filepath.Base(f.Object.Name), f.Deletes.Count)
	}
	return filepath.Base(f.Object.Name)
}

func spellFiles(files []*source.DataFile) string {
	var names []string
	for _, f := range files {
		names = append(names, spellFile(f))
	}
	return strings.Join(names, " ")
}
