package manual_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"lakeglass/internal/icebergtest"
	"lakeglass/internal/remotetest"
	"lakeglass/internal/sharetest"
	"lakeglass/internal/sparktest"
)

// A world has the files that examples name, and a stand-in on loopback for each service.
type world struct {
	files    string
	spark    *sparktest.Server
	standIns *strings.Replacer
}

func newWorld(t *testing.T) *world {
	w := &world{files: t.TempDir()}
	w.writeOrders(t)
	w.writeFiles(t)
	copyDated(t, w.path("orders_clone"), w.path("orders"))
	w.writeCertificate(t)
	remotetest.NewBucket(t, w.files)
	web := httptest.NewServer(http.FileServer(http.Dir(w.files)))
	t.Cleanup(web.Close)
	write(t, w.path("acme.share"), read(t, sharetest.Provide(t, w.path("orders")).Profile))
	w.spark = sparktest.Start(t, map[string]string{"orders": w.path("orders")})
	w.spark.Offer("shop.orders", w.path("orders"))
	w.standIns = strings.NewReplacer(
		"https://example.com", web.URL,
		"'sc://spark.example.com:443/;use_ssl=true;token=TOKEN'", "'"+w.spark.URL+"'",
		`"sc://localhost"`, `"`+w.spark.URL+`"`,
		"sc://localhost:15002", "'"+w.spark.URL+"'",
		"sc://localhost", "'"+w.spark.URL+"'",
		"--sheet Customers", "--sheet Lookup",
		"0.0.0.0:7420", "127.0.0.1:0",
		// The stand-ins have names of their own for a share and a schema.
		"sales.default.", "local.default.", "sales.eu.", "local.default.",
		"sales.orders", "shop.orders", "spark_catalog.sales", "spark_catalog.shop",
	)
	for name, value := range map[string]string{
		"LAKEGLASS_ADDR": "127.0.0.1:0", "LAKEGLASS_NO_OPEN": "true", "LAKEGLASS_STATE_DIR": t.TempDir(), "CLUSTER": w.spark.URL,
	} {
		t.Setenv(name, value)
	}
	return w
}

var address = regexp.MustCompile(`(--public-url )?\b(?:https?|sc)://([\w.-]+)`)

// localise points an example at the stand-ins, and refuses one that would reach any other host.
func (w *world) localise(t *testing.T, example string) string {
	t.Helper()
	example = w.standIns.Replace(example)
	for _, found := range address.FindAllStringSubmatch(example, -1) {
		if neverVisited := found[1] != ""; !neverVisited && found[2] != "127.0.0.1" {
			t.Fatalf("%s has no stand-in", found[0])
		}
	}
	return example
}

// folderFor gives a page's examples their own copy of the files.
func (w *world) folderFor(t *testing.T, page string) string {
	dir := t.TempDir()
	copyDated(t, dir, w.files)
	if page == "docs/iceberg.md" {
		check(t, os.CopyFS(filepath.Join(dir, "data", "orders"), os.DirFS(icebergtest.ReadOrders(t).Folder)))
	} else {
		copyDated(t, filepath.Join(dir, "data", "orders"), w.path("orders"))
	}
	copyDated(t, filepath.Join(dir, "data", "orders_clone"), w.path("orders"))
	if page == "docs/exports.md" { // It writes this folder.
		check(t, os.RemoveAll(filepath.Join(dir, "events")))
	}
	return dir
}

// copyDated keeps the times of a Delta log's files, which date its commits.
func copyDated(t *testing.T, to, from string) {
	check(t, os.CopyFS(to, os.DirFS(from)))
	check(t, filepath.Walk(from, func(path string, info os.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(to+strings.TrimPrefix(path, from), info.ModTime(), info.ModTime())
	}))
}

func (w *world) path(name string) string { return filepath.Join(w.files, filepath.FromSlash(name)) }

func (w *world) export(t *testing.T, name, query string) {
	check(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	lakeglass(t, w.files, "query", "--output", name, query)
}

const (
	orderRows = `SELECT id, id AS order_id, id %% 3 AS customer, id %% 3 AS customer_id, '%s' AS status, 'Lima' AS city, id AS qty,
		CAST(id AS decimal(10, 2)) AS price, CAST(id AS decimal(10, 2)) AS amount, DATE '2026-01-31' AS day, named_struct('city', 'Oslo') AS ship
		FROM range(1, 11)`
	orderColumns = "id:long order_id:long customer:long customer_id:long status:string city:string qty:long price:decimal(10,2) amount:decimal(10,2) day:date"
	commits      = 10
)

// fileOf lets version 3 have part-0, as docs/layout.md says.
func fileOf(version int) string { return fmt.Sprintf("part-%d.parquet", (version+commits-3)%commits) }

type object = map[string]any

// writeOrders makes a Delta table that tracks rows. Each commit, a week after the last, flips every order's status.
func (w *world) writeOrders(t *testing.T) {
	field := func(name string, kind any) object {
		return object{"name": name, "type": kind, "nullable": true, "metadata": object{}}
	}
	var fields []object
	for column := range strings.FieldsSeq(orderColumns) {
		name, kind, _ := strings.Cut(column, ":")
		fields = append(fields, field(name, kind))
	}
	fields = append(fields, field("ship", object{"type": "struct", "fields": []object{field("city", "string")}}))
	schema, err := json.Marshal(object{"type": "struct", "fields": fields})
	check(t, err)

	for version := range commits {
		file := fileOf(version)
		w.export(t, "orders/"+file, fmt.Sprintf(orderRows, []string{"open", "paid"}[version%2]))
		actions := []object{{"add": object{
			"path": file, "size": len(read(t, w.path("orders/"+file))), "dataChange": true, "partitionValues": object{},
			"stats": `{"numRecords":10}`, "baseRowId": 0, "defaultRowCommitVersion": version,
		}}}
		if version > 0 {
			actions = append(actions, object{"remove": object{"path": fileOf(version - 1), "dataChange": true}})
		} else {
			actions = append(actions,
				object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": []string{"rowTracking", "domainMetadata"}}},
				object{"metaData": object{"id": "orders", "schemaString": string(schema), "partitionColumns": []string{}, "configuration": object{"delta.enableRowTracking": "true"}}})
		}
		var lines strings.Builder
		for _, action := range actions {
			check(t, json.NewEncoder(&lines).Encode(action))
		}
		commit, when := w.path(fmt.Sprintf("orders/_delta_log/%020d.json", version)), time.Date(2026, 1, 1+7*version, 0, 0, 0, 0, time.UTC)
		write(t, commit, lines.String())
		check(t, os.Chtimes(commit, when, when))
	}
}

func (w *world) writeFiles(t *testing.T) {
	const events = "SELECT id, 'north' AS region, 'error' AS level, 'click' AS kind, 2026 AS year, 1 AS day FROM range(5)"
	for _, name := range []string{"events/0.parquet", "events.csv", "events.vortex"} {
		w.export(t, name, events)
	}
	for name, twins := range map[string]string{
		"orders/part-0.parquet": "orders.parquet data/orders.parquet trips.parquet",
		"events/0.parquet":      "logs/2026-01/a/0.parquet sales/a/0.parquet data/sales/a/0.parquet after.parquet",
		"events.csv":            "readings.csv before.csv",
	} {
		for twin := range strings.FieldsSeq(twins) {
			write(t, w.path(twin), read(t, w.path(name)))
		}
	}
	write(t, w.path("customers.csv"), "id,name\n0,north\n1,south\n2,east\n")
	write(t, w.path("report.xlsx"), read(t, filepath.Join(project, "explore/format/xlsx/testdata/report.xlsx")))

	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, err := compressor.Write([]byte(`{"user":{"country":"PE"}}` + "\n"))
	check(t, err)
	check(t, compressor.Close())
	write(t, w.path("events.jsonl.gz"), packed.String())

	packed.Reset()
	archive := zip.NewWriter(&packed)
	check(t, archive.AddFS(os.DirFS(w.path("orders"))))
	check(t, archive.Close())
	write(t, w.path("orders.zip"), packed.String())
}

// writeCertificate borrows the one that httptest serves with.
func (w *world) writeCertificate(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	check(t, err)
	write(t, w.path("key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	write(t, w.path("cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}
