// Package icebergtest describes, for tests outside the engine, the table of orders that interop/iceberg/tables.py has Spark write.
package icebergtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"lakeglass/internal/toolchain"
)

// The numbers of some of the table's metadata files, by what each is the first to have.
const (
	EmptyFile    = 2
	PaidFile     = 4
	InsertedFile = 6
	RollbackFile = 8
	LastFile     = 12
)

// Orders has the snapshot ids, in the order of their commits. The identifier field is id.
type Orders struct {
	Folder     string
	Loaded     string // A is pending, and B paid
	Paid       string // A is paid; the tag "settled"
	Inserted   string // C is inserted
	RolledBack string // B and C are deleted
	Held       string // X is inserted after Inserted, on the branch "audit"
	Compacted  string // after Inserted
	Refunded   string // A is refunded; the latest
}

// ReadOrders takes the ids, which Spark draws at random, from the table's metadata.
func ReadOrders(t testing.TB) Orders {
	t.Helper()
	root, err := toolchain.Root()
	if err != nil {
		t.Fatal(err)
	}
	o := Orders{Folder: filepath.Join(root, "explore", "table", "iceberg", "testdata", "written", "orders")}
	var metadata struct {
		Snapshots []struct {
			ID json.Number `json:"snapshot-id"`
		}
	}
	text, err := os.ReadFile(filepath.Join(o.Folder, "metadata", fmt.Sprintf("v%d.metadata.json", LastFile)))
	if err == nil {
		err = json.Unmarshal(text, &metadata)
	}
	ids := []*string{&o.Loaded, &o.Paid, &o.Inserted, &o.RolledBack, &o.Held, &o.Compacted, &o.Refunded}
	if err != nil || len(metadata.Snapshots) != len(ids) {
		t.Fatalf("the orders have %d snapshots: %v", len(metadata.Snapshots), err)
	}
	for i, id := range ids {
		*id = metadata.Snapshots[i].ID.String()
	}
	return o
}
