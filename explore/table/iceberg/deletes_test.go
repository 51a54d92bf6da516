package iceberg_test

import (
	"fmt"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/table/iceberg"
)

type idKey struct {
	ID int64 `parquet:"id,id(1)"`
}

type noteKey struct {
	Note *string `parquet:"note,optional,id(3)"`
}

func TestEqualityDeletesApplyToOlderRowsInTheirPartition(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", b.data(1, 1, 2, 3), b.data(2, 1, 2, 3))
	b.commit("overwrite", keys(b, 1, []int{1}, idKey{1}), b.data(1, 1))
	everywhere := b.commit("delete", keys(b, -1, []int{1}, idKey{2}, idKey{9}))
	table := b.open()
	table.Expect(t, "SELECT part, id, _metadata.row_index FROM t", "1 | 1 | 0", "1 | 3 | 2", "2 | 1 | 0", "2 | 3 | 2")
	table.Expect(t, "SELECT count(*) FROM t", "4")
	table.Expect(t, fmt.Sprint("SELECT part, id, _change_type FROM t CHANGES FROM VERSION ", everywhere), "1 | 2 | delete", "2 | 2 | delete")
	table.Expect(t, "SELECT found, total FROM (CALL table_health('t')) WHERE measure = 'deleted_rows'", "3 | 7")
}

func TestAnEqualityDeleteMatchesNullAndOutlivesItsColumn(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", file(b, 0, 1, row{1, 1, nil}, row{2, 1, new("")}, row{3, 1, new("x")}))
	b.commit("delete", keys(b, 1, []int{3}, noteKey{nil}, noteKey{new("x")}))
	b.open().Expect(t, "SELECT id FROM t", "2")
	b.evolve(field(1, "id", "long"), field(2, "part", "int"), field(4, "note", "string"))
	b.open().Expect(t, "SELECT id, note FROM t", "2 | NULL")
}

func TestADeleteFileWithoutItsKeyIsRefused(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", b.data(1, 1))
	b.commit("delete", keys(b, 1, []int{3}, idKey{1}))
	expectError(t, b.open(), "SELECT * FROM t", `lacks its key's column "note"`)
}

func TestPositionsMayRepeatAndApplyWithinTheirCommit(t *testing.T) {
	b := newBuilt(t)
	one, other := b.data(1, 10, 11, 12), b.data(1, 20, 21)
	at := func(f object, row int64) position { return position{f["file_path"].(string), row} }
	b.commit("overwrite", one, other, file(b, 1, 1, at(one, 0), at(one, 0), at(one, 7), at(other, 1)))
	again := b.commit("delete", file(b, 1, 1, at(one, 0), at(one, 2)))
	table := b.open()
	table.Expect(t, "SELECT id FROM t", "11", "20")
	table.Expect(t, "SELECT count(*), min(id), max(id) FROM t", "2 | 11 | 20")
	table.Expect(t, fmt.Sprint("SELECT id, _change_type FROM t CHANGES FROM VERSION ", again), "12 | delete")
	table.Expect(t, "SELECT operation, rowsAdded, rowsRemoved, numRows FROM (DESCRIBE HISTORY t)", "delete | 0 | 1 | 2", "overwrite | 3 | 0 | 3")
}

func (b *built) session(options explore.Options) *explore.Session {
	b.t.Helper()
	b.save()
	session := explore.NewSession(options, &b.Store, parquet.New(), iceberg.New())
	b.t.Cleanup(session.Close)
	if _, err := session.Open(b.t.Context(), "t", "t"); err != nil {
		b.t.Fatal(err)
	}
	return session
}

func expectRows(t *testing.T, session *explore.Session, statement string, want ...string) {
	t.Helper()
	got, err := tabletest.Collect(t.Context(), session, statement)
	if err != nil || fmt.Sprint(got.Lines()) != fmt.Sprint(want) {
		t.Errorf("%s: got %q and %v, want %q", statement, got.Lines(), err, want)
	}
}

func TestMoreDeletedKeysThanFitInMemoryAtOnce(t *testing.T) {
	b := newBuilt(t)
	ids, deleted := make([]int64, 60000), []idKey(nil)
	for i := range ids {
		if ids[i] = int64(i); i%1000 != 0 {
			deleted = append(deleted, idKey{ids[i]})
		}
	}
	b.commit("append", b.data(1, ids...))
	b.commit("delete", keys(b, 1, []int{1}, deleted...))
	expectRows(t, b.session(explore.Options{Memory: 16 << 20, Workers: 1}), "SELECT count(*), sum(id) FROM t", "60 | 1770000")
}

// What is gone cannot have been read.
func TestAFilterSparesManifestsAndACountSparesFiles(t *testing.T) {
	b := newBuilt(t)
	untouched := b.data(1, 1, 2, 3)
	b.commit("append", untouched, b.data(2, 4, 5), b.data(3, 6))
	b.commit("delete", keys(b, 2, []int{1}, idKey{4}))
	delete(b.Files, local(untouched["file_path"]))
	expectRows(t, b.session(explore.Options{}), "SELECT part, count(*) FROM t GROUP BY part", "1 | 3", "2 | 1", "3 | 1")
	delete(b.Files, local(b.manifests[0]["manifest_path"]))
	expectRows(t, b.session(explore.Options{}), "SELECT id FROM t WHERE part >= 2", "5", "6")
}

func TestHealthStatesNoCountOfDeletesThatItCouldNotRead(t *testing.T) {
	b := newBuilt(t)
	data := b.data(1, 1, 2)
	gone := file(b, 1, 1, position{data["file_path"].(string), 0})
	b.commit("append", data, gone)
	delete(b.Files, local(gone["file_path"]))
	b.open().Expect(t, "SELECT found, total, share FROM (CALL table_health('t')) WHERE measure = 'deleted_rows'", "NULL | 2 | NULL")
}
