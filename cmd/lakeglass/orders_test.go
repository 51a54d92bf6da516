package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

type order struct {
	ID     string `parquet:"id"`
	Status string `parquet:"status"`
}

// An ordersTable is a Delta table in orders/ with no change feed and no row ids.
// Version n is made on January n+1, 2026, and the times of its files say otherwise, as in a copy.
type ordersTable struct {
	t       *testing.T
	version int
	file    string
}

// enterOrders moves into a new folder and commits version 0: A is pending and B is paid.
func enterOrders(t *testing.T) *ordersTable {
	t.Helper()
	t.Chdir(t.TempDir())
	return createOrders(t, "first")
}

func createOrders(t *testing.T, id string) *ordersTable {
	t.Helper()
	o := &ordersTable{t: t, version: -1}
	o.check(os.MkdirAll("orders/_delta_log", 0o777))
	o.commit("CREATE TABLE", `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}`, metadata(id, "id", "status"),
		o.replaceFile(order{"A", "pending"}, order{"B", "paid"}))
	return o
}

// The model case, as versions 1 to 3. Each rewrites the table's one file.
func (o *ordersTable) pay() {
	o.commit("UPDATE", o.replaceFile(order{"A", "paid"}, order{"B", "paid"}))
}

func (o *ordersTable) insert() {
	o.commit("MERGE", o.replaceFile(order{"A", "paid"}, order{"B", "paid"}, order{"C", "pending"}))
}

func (o *ordersTable) refund() {
	o.commit("UPDATE", o.replaceFile(order{"A", "refunded"}, order{"B", "paid"}, order{"C", "pending"}))
}

func enterModelCase(t *testing.T) *ordersTable {
	t.Helper()
	o := enterOrders(t)
	o.pay()
	o.insert()
	o.refund()
	return o
}

func (o *ordersTable) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func metadata(id string, columns ...string) string {
	var fields []string
	for _, name := range columns {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":"string","nullable":true,"metadata":{}}`, name))
	}
	schema := strconv.Quote(`{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`)
	return fmt.Sprintf(`{"metaData":{"id":%q,"format":{"provider":"parquet"},"schemaString":%s,"partitionColumns":[],"configuration":{}}}`, id, schema)
}

// replaceFile writes the next version's file, and returns the actions that put it in place of the last.
func (o *ordersTable) replaceFile(rows ...order) (actions string) {
	if o.file != "" {
		actions = fmt.Sprintf(`{"remove":{"path":%q,"dataChange":true}}`+"\n", o.file)
	}
	o.file = fmt.Sprintf("part-%d.parquet", o.version+1)
	o.check(parquet.WriteFile("orders/"+o.file, rows))
	info, err := os.Stat("orders/" + o.file)
	o.check(err)
	return actions + fmt.Sprintf(`{"add":{"path":%q,"partitionValues":{},"size":%d,"modificationTime":0,"dataChange":true,"stats":"{\"numRecords\":%d}"}}`,
		o.file, info.Size(), len(rows))
}

func (o *ordersTable) commit(operation string, actions ...string) {
	o.version++
	made := time.Date(2026, time.January, o.version+1, 0, 0, 0, 0, time.UTC)
	info := fmt.Sprintf(`{"commitInfo":{"timestamp":%d,"operation":%q}}`, made.UnixMilli(), operation)
	o.check(errors.Join(
		os.WriteFile("commit", []byte(info+"\n"+strings.Join(actions, "\n")+"\n"), 0o666),
		os.Chtimes("commit", time.Time{}, made.AddDate(1, 0, 0)),
		os.Rename("commit", commitPath(o.version))))
}

func commitPath(version int) string { return fmt.Sprintf("orders/_delta_log/%020d.json", version) }

// changeRows spells CSV rows from "A paid insert 2", with the time of that version.
func changeRows(rows ...string) (csv string) {
	for _, row := range rows {
		cells := strings.Split(row, " ")
		version, _ := strconv.Atoi(cells[len(cells)-1])
		csv += fmt.Sprintf("%s,2026-01-%02dT00:00:00Z\n", strings.Join(cells, ","), version+1)
	}
	return csv
}

const changesHeader = "id,status,_change_type,_commit_version,_commit_timestamp\n"

var (
	paid     = changeRows("A pending update_preimage 1", "A paid update_postimage 1")
	inserted = changeRows("C pending insert 2")
	refunded = changeRows("A paid update_preimage 3", "A refunded update_postimage 3")
)
