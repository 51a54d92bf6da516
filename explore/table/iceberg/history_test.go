package iceberg_test

import (
	"fmt"
	"testing"

	"lakeglass/explore"
)

func TestBranchesTagsAndRollbacks(t *testing.T) {
	b := newBuilt(t)
	root := b.commit("append", b.data(1, 1))
	rootManifests := b.manifests
	aside := b.commit("append", b.data(1, 2))
	b.metadata["current-snapshot-id"], b.manifests = root, rootManifests
	latest := b.commit("append", b.data(1, 3))
	b.evolve(field(1, "renamed", "long"))
	b.metadata["refs"] = object{"audit": object{"snapshot-id": aside, "type": "branch"}, "2026": object{"snapshot-id": root, "type": "tag"}}
	b.metadata["snapshot-log"] = []object{
		{"snapshot-id": root, "timestamp-ms": firstMillis}, {"snapshot-id": aside, "timestamp-ms": firstMillis + 3600000},
		{"snapshot-id": root, "timestamp-ms": firstMillis + 5400000}, {"snapshot-id": latest, "timestamp-ms": firstMillis + 7200000},
	}
	table := b.open()
	table.Expect(t, "SELECT renamed FROM t VERSION AS OF 'audit'", "1", "2")
	table.Expect(t, "SELECT id FROM t VERSION AS OF '2026'", "1")
	table.Expect(t, fmt.Sprint("SELECT id FROM t VERSION AS OF ", latest), "1", "3")
	table.Expect(t, "SELECT id FROM t TIMESTAMP AS OF '2026-01-01 02:00:00'", "1", "2")
	table.Expect(t, "SELECT id FROM t TIMESTAMP AS OF '2026-01-01 02:59:59.999'", "1")
	table.Expect(t, "SELECT numFiles, numRows FROM (DESCRIBE DETAIL t VERSION AS OF 'audit')", "2 | 2")
	table.Expect(t, "SELECT version, parentVersion, isCurrentAncestor, refs FROM (DESCRIBE HISTORY t)",
		fmt.Sprintf(`%d | %d | true | {"main":"branch"}`, latest, root), fmt.Sprintf(`%d | %d | false | {"audit":"branch"}`, aside, root),
		fmt.Sprintf(`%d | NULL | true | {"2026":"tag"}`, root))
	table.Expect(t, "SELECT renamed, _metadata.update_order FROM t CHANGES FROM VERSION '2026'", "1 | 0", "3 | 1")
	table.Expect(t, "SELECT renamed FROM t CHANGES FROM VERSION '2026' EXCLUSIVE TO VERSION 'audit'", "2")
	table.Expect(t, "SELECT renamed FROM t CHANGES FROM TIMESTAMP '2026-01-01 01:00:01'", "3")
	table.Expect(t, "SELECT renamed FROM t CHANGES FROM VERSION 'main' EXCLUSIVE TO VERSION 'main'")
	expectError(t, table, "SELECT * FROM t CHANGES FROM VERSION 'audit'", "is no ancestor of", fmt.Sprint("both descend from ", root))
	expectError(t, table, "SELECT * FROM t CHANGES FROM VERSION 'main' TO VERSION '2026'", "after its end")
	expectError(t, table, "SELECT * FROM t VERSION AS OF 'audi'", `no branch or tag "audi"`, `branch "audit"`)
	expectError(t, table, "SELECT * FROM t TIMESTAMP AS OF '2026-01-01'", "its history starts at 2026-01-01 01:00:00Z")
	// A double would take this for the first snapshot.
	expectError(t, table, fmt.Sprint("SELECT * FROM t VERSION AS OF ", root+1), "the id is wrong, or the snapshot has expired")
}

func TestChangesOfASnapshotWhoseParentHasExpired(t *testing.T) {
	b := newBuilt(t)
	expired := b.commit("append", b.data(1, 1, 2))
	b.commit("overwrite", keys(b, 1, []int{1}, idKey{1}), b.data(1, 3))
	delete(b.Files, local(b.snapshots[0]["manifest-list"]))
	b.snapshots = b.snapshots[1:]
	table := b.open()
	table.Expect(t, fmt.Sprintf("SELECT id, _change_type FROM t CHANGES FROM VERSION %d EXCLUSIVE", expired), "1 | delete", "3 | insert")
	expectError(t, table, fmt.Sprint("SELECT * FROM t CHANGES FROM VERSION ", expired), fmt.Sprintf("snapshot %d has expired", expired))
}

func TestIdentifierFieldsAreTheDefaultKey(t *testing.T) {
	b := newBuilt(t)
	b.evolve(field(1, "id", "long"), field(3, "note", "string"))["identifier-field-ids"] = []int{1}
	b.commit("append", file(b, 0, -1, row{1, 0, new("old")}))
	upsert := b.commit("overwrite", keys(b, -1, []int{1}, idKey{1}), file(b, 0, -1, row{1, 0, new("new")}))
	table, changes := b.open(), fmt.Sprintf("SELECT note, _change_type FROM t CHANGES FROM VERSION %d WITH (computeUpdates = true", upsert)
	table.Expect(t, changes+")", "new | update_postimage", "old | update_preimage")
	table.Expect(t, changes+", key = '')", "new | insert", "old | delete")
}

func TestRefreshSeesNewSnapshots(t *testing.T) {
	b := newBuilt(t)
	session := b.session(explore.Options{})
	expectRows(t, session, "SELECT count(*) FROM t", "0")
	expectRows(t, session, "SELECT version FROM (DESCRIBE HISTORY t)")
	id := b.commit("append", b.data(1, 1))
	b.save()
	expectRows(t, session, "SELECT count(*) FROM t", "0")
	if table, err := session.Refresh(t.Context(), "t"); err != nil || table.Version != id || table.Format != "iceberg" || table.Files != 1 {
		t.Errorf("got %+v and %v", table, err)
	}
	expectRows(t, session, "SELECT id FROM t", "1")
}
