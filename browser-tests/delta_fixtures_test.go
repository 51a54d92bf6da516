package browser_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lakeglass/internal/sample"
)

type object = map[string]any

// A deltaTable writes a log by hand. Version n is made at noon on January n+1, 2026.
type deltaTable struct {
	t        *testing.T
	dir      string
	versions int
}

func newDeltaTable(t *testing.T, dir string) *deltaTable { return &deltaTable{t: t, dir: dir} }

func (d *deltaTable) commit(operation string, actions ...object) {
	d.t.Helper()
	at := time.Date(2026, time.January, 1+d.versions, 12, 0, 0, 0, time.UTC)
	var lines strings.Builder
	for _, action := range append([]object{{"commitInfo": object{"timestamp": at.UnixMilli(), "operation": operation}}}, actions...) {
		lines.WriteString(asJSON(action) + "\n")
	}
	path := writeFile(d.t, d.dir, fmt.Sprintf("_delta_log/%020d.json", d.versions), []byte(lines.String()))
	check(d.t, os.Chtimes(path, at, at))
	d.versions++
}

func (d *deltaTable) add(path string, rows int, data []byte) object {
	d.t.Helper()
	writeFile(d.t, d.dir, path, data)
	return addAction(path, rows, len(data))
}

func addAction(path string, rows, size int) object {
	return object{"add": object{
		"path": escaped(path), "size": size, "partitionValues": object{}, "modificationTime": 0, "dataChange": true,
		"stats": asJSON(object{"numRecords": rows}),
	}}
}

func removeAction(path string) object {
	return object{"remove": object{"path": escaped(path), "dataChange": true, "deletionTimestamp": 0}}
}

func escaped(path string) string { return (&url.URL{Path: path}).EscapedPath() }

func protocolAction(features ...string) object {
	if len(features) == 0 {
		return object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 2}}
	}
	return object{"protocol": object{"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}}
}

func field(name, kind string, metadata object) object {
	return object{"name": name, "type": kind, "nullable": true, "metadata": metadata}
}

func metadataAction(partitions []string, configuration object, fields ...object) object {
	return object{"metaData": object{
		"id": "5f1c0d9e-0000-4000-8000-000000000001", "format": object{"provider": "parquet", "options": object{}},
		"schemaString":     asJSON(object{"type": "struct", "fields": fields}),
		"partitionColumns": append([]string{}, partitions...), "configuration": configuration,
	}}
}

func orderSchema(more ...object) object {
	fields := []object{field("id", "long", object{}), field("city", "string", object{}), field("units", "integer", object{})}
	return metadataAction(nil, object{}, append(fields, more...)...)
}

// oddPath has the characters that a URL or a file system entry could mistake.
const oddPath = "São Paulo 100%25 +#/b.parquet"

// ledgerAt is the rows of a version of ledger, by id.
func ledgerAt(version int) []order {
	rows := orders(1, 150)
	if version >= 2 {
		rows[6].Units = 4242
	}
	if version == 0 || version >= 3 {
		return rows[:100]
	}
	return rows
}

// ledger tracks no rows and has no change feed. Version 1 adds 50 rows, 2 updates order 7, and 3 deletes the 50.
func ledger(t *testing.T, parent string) *deltaTable {
	t.Helper()
	d := newDeltaTable(t, filepath.Join(parent, "ledger"))
	d.commit("CREATE TABLE", protocolAction(), orderSchema(), d.add("a.parquet", 100, encode(t, ledgerAt(0))))
	d.commit("WRITE", d.add(oddPath, 50, encode(t, ledgerAt(1)[100:])))
	d.commit("UPDATE", removeAction("a.parquet"), d.add("c.parquet", 100, encode(t, ledgerAt(2)[:100])))
	d.commit("DELETE", removeAction(oddPath))
	return d
}

func inCity(rows []order, city string) []order {
	return slices.DeleteFunc(rows, func(o order) bool { return o.City != city })
}

// sampleFolder has row ids, deletion vectors in files, and in-commit timestamps.
func sampleFolder(t *testing.T) string {
	t.Helper()
	files, err := sample.Files()
	check(t, err)
	dir := filepath.Join(t.TempDir(), sample.Name)
	check(t, os.CopyFS(dir, files))
	return dir
}

// sampleRows is 36 buoys, every third hour of a year, less the rows that three commits deleted.
const sampleRows = 36*8*365 - 40 - 24 - 8
