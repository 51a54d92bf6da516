package iceberg_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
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

// One metadata file, manifest list or manifest is replaced. Every question must get an answer or a worded error.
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
		tabletest.Within(t, 3*smallBudget, func() {
			if err := askAll(t, store); err != nil && (slices.Equal(data, whole[path]) || strings.Contains(err.Error(), "internal error")) {
				t.Errorf("with %s replaced: %v", path, err)
			}
		})
	})
}

// askAll goes to the table itself, where no session catches a panic.
func askAll(t *testing.T, store *testenv.Store) error {
	ctx, budget := t.Context(), memory.NewBudget(smallBudget, 0)
	folder, _ := store.Folder(ctx, "t")
	env := &scan.Env{Stores: []source.Store{store}, Formats: []source.Format{parquet.New()}, Budget: budget}
	opened, err := iceberg.New().(source.LoggedKind).OpenFolder(ctx, folder, &scan.Opener{Env: env})
	if err != nil {
		return err
	}
	table := opened.(source.Versioned)
	_, historyErr := table.History(ctx)
	_, changesErr := table.Changes(ctx, source.ChangeRequest{From: source.Point{Ref: "start"}})
	snapshot, err := table.Snapshot(ctx)
	if err == nil && snapshot.List != nil {
		if snapshot, err = snapshot.List(ctx, source.Hint{}); err == nil && len(snapshot.Files) > 0 {
			for _, field := range snapshot.Schema {
				snapshot.Files[0].Stats.Column(source.Path{field.Name}, field.Type)
			}
		}
	}
	if table.Close(); budget.Reserved() != 0 {
		t.Errorf("%d bytes stay reserved", budget.Reserved())
	}
	return errors.Join(err, historyErr, changesErr)
}
