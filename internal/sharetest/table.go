// Package sharetest gives tests a Delta table that can grow, and a provider of it on loopback that can be made to misbehave.
package sharetest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

// FirstCommit is the time of version 0. Each later one is an hour after the last.
var FirstCommit = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

const schema = `{"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}},` +
	`{"name":"note","type":"string","nullable":true,"metadata":{}},{"name":"day","type":"integer","nullable":true,"metadata":{}}]}`

type object = map[string]any

// Table has the columns id, note and day, and is partitioned by day. Notes are random, so they do not compress.
type Table struct {
	Dir     string
	t       testing.TB
	id      string
	commits int
	byDay   map[int][]string
}

func NewTable(t testing.TB) *Table {
	table := &Table{Dir: filepath.Join(t.TempDir(), "orders"), t: t, id: rand.Text(), byDay: map[int][]string{}}
	table.check(os.MkdirAll(filepath.Join(table.Dir, "_delta_log"), 0o777))
	return table
}

func (t *Table) check(err error) {
	t.t.Helper()
	if err != nil {
		t.t.Error(err)
	}
}

// Append commits one file with the ids from first to last, and returns its path.
func (t *Table) Append(day int, first, last int64) string { return t.write(day, first, last, nil) }

// Replace is Append, except that it removes the day's other files.
func (t *Table) Replace(day int, first, last int64) string {
	var removes []object
	for _, path := range t.byDay[day] {
		removes = append(removes, object{"remove": object{"path": path, "dataChange": true}})
	}
	t.byDay[day] = nil
	return t.write(day, first, last, removes)
}

func (t *Table) write(day int, first, last int64, actions []object) string {
	type row struct {
		ID   int64  `parquet:"id"`
		Note string `parquet:"note"`
	}
	var rows []row
	for id := first; id <= last; id++ {
		rows = append(rows, row{id, rand.Text() + rand.Text()})
	}
	var content, lines bytes.Buffer
	name := fmt.Sprintf("part-%05d.parquet", t.commits)
	t.check(parquet.Write(&content, rows, parquet.MaxRowsPerRowGroup(2000)))
	t.check(os.WriteFile(filepath.Join(t.Dir, name), content.Bytes(), 0o666))
	t.byDay[day] = append(t.byDay[day], name)
	actions = append(actions, object{"add": object{
		"path": name, "size": content.Len(), "dataChange": true, "partitionValues": object{"day": fmt.Sprint(day)},
		"stats": fmt.Sprintf(`{"numRecords":%d,"minValues":{"id":%d},"maxValues":{"id":%d},"nullCount":{"id":0}}`, len(rows), first, last),
	}})
	if t.commits == 0 {
		actions = append(actions, object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 2}},
			object{"metaData": object{"id": t.id, "schemaString": schema, "partitionColumns": []string{"day"}}})
	}
	for _, action := range actions {
		t.check(json.NewEncoder(&lines).Encode(action))
	}
	// A reader that runs meanwhile sees the commit whole and dated, or not at all.
	draft, when := filepath.Join(t.Dir, "draft"), FirstCommit.Add(time.Duration(t.commits)*time.Hour)
	t.check(errors.Join(os.WriteFile(draft, lines.Bytes(), 0o666), os.Chtimes(draft, when, when)))
	t.check(os.Rename(draft, filepath.Join(t.Dir, "_delta_log", fmt.Sprintf("%020d.json", t.commits))))
	t.commits++
	return filepath.Join(t.Dir, name)
}
