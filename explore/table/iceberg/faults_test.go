package iceberg_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/table/iceberg"
)

func TestAMissingManifestIsNamed(t *testing.T) {
	b := newBuilt(t)
	first := b.commit("append", b.data(1, 1))
	b.commit("append", b.data(1, 2))
	gone := local(b.manifests[1]["manifest_path"])
	delete(b.Files, gone)
	table := b.open()
	expectError(t, table, "SELECT * FROM t", "a manifest cannot be read", gone, "no such file", "incomplete copy")
	table.Expect(t, "SELECT unreadable FROM (DESCRIBE HISTORY t)", "NULL", "manifest missing")
	delete(b.Files, local(b.snapshots[1]["manifest-list"]))
	table = b.open()
	expectError(t, table, "SELECT * FROM t", "the manifest list of snapshot", "no such file")
	table.Expect(t, fmt.Sprint("SELECT id FROM t VERSION AS OF ", first), "1")
}

func TestCompetingMetadataFiles(t *testing.T) {
	b := newBuilt(t)
	root, manifests := b.commit("append", b.data(1, 1)), b.manifests
	b.Files["t/metadata/00001-a.metadata.json"] = b.encoded()
	for i, name := range []string{"00002-b", "00002-c"} {
		b.snapshots, b.manifests, b.metadata["current-snapshot-id"] = b.snapshots[:1], manifests, root
		b.commit("append", b.data(1, int64(2+i)))
		b.Files["t/metadata/"+name+".metadata.json"] = b.encoded()
	}
	expectError(t, open(t, &b.Store, "t"), "SELECT * FROM t", "compete to be the newest", "00002-b.metadata.json, 00002-c.metadata.json")
	b.Files["t/metadata/version-hint.text"] = []byte("00002-b\n")
	open(t, &b.Store, "t").Expect(t, "SELECT id FROM t", "1", "2")

	b.metadata["table-uuid"] = "made anew"
	b.Files["t/metadata/00001-d.metadata.json"] = b.encoded()
	delete(b.Files, "t/metadata/00002-c.metadata.json")
	expectError(t, open(t, &b.Store, "t"), "SELECT * FROM t", "compete to be the newest", "00001-d")
}

func TestTheNewestGoesByNumberDespiteAStaleHint(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", b.data(1, 1))
	b.Files["t/metadata/v9.metadata.json"], b.Files["t/metadata/version-hint.text"] = b.encoded(), []byte("9")
	b.commit("append", b.data(1, 2))
	b.Files["t/metadata/v10.metadata.json.gz"] = zipped(t, b.encoded())
	open(t, &b.Store, "t").Expect(t, "SELECT id FROM t", "1", "2")

	b.Files["t/metadata/v11.metadata.json"] = b.encoded()[:100]
	session := explore.NewSession(explore.Options{}, &b.Store, parquet.New(), iceberg.New())
	defer session.Close()
	if _, err := session.Open(t.Context(), "t", "t"); err != nil {
		t.Fatal(err)
	}
	result, err := session.Query(t.Context(), "SELECT * FROM t")
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	if notices := fmt.Sprint(result.Notices()); !strings.Contains(notices, "v11.metadata.json of t is incomplete") {
		t.Errorf("got the notices %s", notices)
	}
}

func TestMetadataThatCannotBeRead(t *testing.T) {
	for want, spoil := range map[string]func(*built){
		"format version 4":           func(b *built) { b.metadata["format-version"] = 4 },
		"no current schema":          func(b *built) { b.metadata["current-schema-id"] = 5 },
		"is not among its snapshots": func(b *built) { b.metadata["current-snapshot-id"] = 5 },
		"is its own ancestor":        func(b *built) { b.snapshots[0]["parent-snapshot-id"] = b.snapshots[0]["snapshot-id"] },
		"t/metadata/v1.metadata.json: damaged: snapshot": func(b *built) {
			b.snapshots[0]["parent-snapshot-id"] = b.commit("append")
		},
		"is encrypted":        func(b *built) { b.snapshots[0]["key-id"] = "k" },
		"not a manifest list": func(b *built) { b.snapshots[0]["manifest-list"] = b.manifests[0]["manifest_path"] },
	} {
		b := newBuilt(t)
		b.commit("append", b.data(1, 1))
		spoil(b)
		expectError(t, b.open(), "SELECT * FROM t", want)
	}
}

// No cut may lose rows in silence, and no changed byte may crash.
func TestDamagedManifests(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", b.data(1, 1, 2))
	b.commit("delete", keys(b, 1, []int{1}, idKey{1}))
	b.snapshots[1]["summary"] = object{"total-data-files": "1"}
	b.save()
	rows := func() (string, error) {
		session := explore.NewSession(explore.Options{Workers: 1}, &b.Store, parquet.New(), iceberg.New())
		defer session.Close()
		if _, err := session.Open(t.Context(), "t", "t"); err != nil {
			return "", err
		}
		got, err := tabletest.Collect(t.Context(), session, "SELECT id FROM t")
		return fmt.Sprint(got.Lines()), err
	}
	for _, path := range slices.Sorted(maps.Keys(b.Files)) {
		whole := b.Files[path]
		for at := len(whole) - 1; at >= len(whole)-200 && strings.HasSuffix(path, ".avro"); at -= 7 {
			b.Files[path] = whole[:at]
			if got, err := rows(); err == nil && got != "[2]" {
				t.Errorf("%s cut at %d: got %s", path, at, got)
			}
			b.Files[path] = slices.Clone(whole)
			b.Files[path][at] ^= 0xff
			if _, err := rows(); err != nil && strings.Contains(err.Error(), "internal error") {
				t.Errorf("%s changed at %d: %v", path, at, err)
			}
		}
		b.Files[path] = whole
	}
}

func TestOutages(t *testing.T) {
	b := newBuilt(t)
	first, moved := b.data(1, 1, 2, 3), b.data(2, 4)
	moved["file_path"] = "s3://elsewhere" + moved["file_path"].(string)[len(bucket):]
	b.commit("append", first, moved)
	b.commit("delete", file(b, 1, 1, position{first["file_path"].(string), 1}))
	b.save()
	tabletest.CheckOutages(t, &b.Store, map[string][]string{
		"SELECT id FROM t": {"1", "3", "4"},
		"SELECT numRows, unreadable FROM (DESCRIBE HISTORY t)": {"3 | NULL", "4 | NULL"},
	}, parquet.New(), iceberg.New())
}

func TestAnOutageHidesNoTableThatWasMadeAnew(t *testing.T) {
	b := newBuilt(t)
	b.Files["t/metadata/00001-a.metadata.json"] = b.encoded()
	b.Files["t/metadata/00002-b.metadata.json"] = b.encoded()
	b.metadata["table-uuid"] = "made anew"
	const anew = "t/metadata/00001-c.metadata.json"
	b.Files[anew] = b.encoded()
	expectError(t, open(t, tabletest.Without(&b.Store, anew), "t"), "SELECT * FROM t", anew+": the connection was lost")
}
