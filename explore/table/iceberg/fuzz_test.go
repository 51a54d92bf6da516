package iceberg_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/iceberg"
)

// damageable is a table with both kinds of delete file and two schemas.
func damageable(t testing.TB) map[string][]byte {
	b := newBuilt(t)
	first := b.data(1, 1, 2, 3)
	b.commit("append", first, b.data(2, 4))
	b.evolve(field(1, "id", "long"), field(2, "part", "long"), field(4, "price", "decimal(9, 2)"),
		field(5, "tags", object{"type": "list", "element-id": 6, "element": "string"}))
	b.commit("delete", keys(b, 1, []int{1}, idKey{1}), file(b, 1, 1, position{first["file_path"].(string), 1}))
	b.metadata["refs"] = object{"start": object{"type": "tag", "snapshot-id": b.snapshots[0]["snapshot-id"]}}
	b.save()
	return b.Files
}

// One metadata file, manifest list or manifest is replaced. Every statement must give rows or a worded error.
func FuzzMetadataAndManifests(f *testing.F) {
	whole := damageable(f)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(whole)), func(path string) bool { return !strings.HasPrefix(path, "t/metadata/") })
	for i, path := range paths {
		f.Add(uint8(i), whole[path])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		path := paths[int(which)%len(paths)]
		store := &testenv.Store{Files: maps.Clone(whole)}
		store.Files[path] = data
		session := explore.NewSession(explore.Options{Workers: 1, Memory: 64 << 20}, store, parquet.New(), iceberg.New())
		defer session.Close()
		check := func(step string, err error) {
			if err != nil && (slices.Equal(data, whole[path]) || strings.Contains(err.Error(), "internal error")) {
				t.Errorf("%s, with %s replaced: %v", step, path, err)
			}
		}
		_, err := session.Open(t.Context(), "t", "t")
		check("opening", err)
		for _, statement := range []string{
			"SELECT * FROM t", "SELECT count(*), max(id) FROM t WHERE part = 1", "SELECT * FROM t VERSION AS OF 'start'",
			"DESCRIBE HISTORY t", "DESCRIBE DETAIL t", "SELECT * FROM t CHANGES FROM TIMESTAMP '2026-01-01 02:00:00'",
		} {
			_, err := tabletest.Collect(t.Context(), session, statement)
			check(statement, err)
		}
	})
}
