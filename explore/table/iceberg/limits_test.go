package iceberg_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/avro/ocf"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/table/iceberg"
)

const smallBudget = 16 << 20

// refused requires that a table's rows are refused within a budget, with at most so much allocated.
func refused(t *testing.T, store explore.Connector, budget int64, most int, want ...string) {
	t.Helper()
	session := explore.NewSession(explore.Options{Workers: 1, Memory: budget}, store, parquet.New(), iceberg.New())
	defer session.Close()
	tabletest.Within(t, most, func() {
		_, err := session.Open(t.Context(), "t", "t")
		if err == nil {
			_, err = tabletest.Collect(t.Context(), session, "SELECT * FROM t")
		}
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("got %.400v, want an error with %q", err, part)
			}
		}
	})
}

func copies(item string, n int) json.RawMessage {
	return json.RawMessage("[" + strings.Repeat(item+",", n-1) + item + "]")
}

func zipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestHostileMetadata(t *testing.T) {
	const path = "t/metadata/v1.metadata.json"
	b := newBuilt(t)
	for want, content := range map[string][]byte{
		"over the memory budget: needs 256 KiB":                    bytes.Repeat(zipped(t, make([]byte, 1<<20)), 1000),
		"over the memory budget: needs 33.6 MiB":                   []byte(`{"snapshots":` + string(copies("{}", 200_000)) + "}"),
		"it has more than 1000000 snapshots, which is Lakeglass's": []byte(`{"snapshots":` + string(copies("0", 1_000_001)) + "}"),
	} {
		b.Files[path] = content
		refused(t, &b.Store, smallBudget, 4<<20, path+": "+want)
	}
	refused(t, tabletest.Swollen{Store: &b.Store}, 1<<40, 1<<20, path+": it has more than 512 MiB, which is Lakeglass's limit")
}

func TestHostileSchemas(t *testing.T) {
	deep := func(levels int, innermost object) object {
		for range levels - 1 {
			innermost = field(1, "a", structOf(innermost))
		}
		return innermost
	}
	documented := field(1, "a", "int")
	documented["doc"] = strings.Repeat("x", 1<<20)
	members := make([]object, 1000)
	for i := range members {
		members[i] = field(i+2, fmt.Sprint(i), "int")
	}
	empties := defaulted(field(1, "a", object{"type": "list", "element": structOf(members...)}), copies("{}", 10_000))
	for _, c := range []struct {
		column object
		most   int
		want   string
	}{
		{deep(source.MaxNesting+1, documented), 24 << 20, `t: column "a": types are nested more than 100 deep, which is Lakeglass's limit`},
		{empties, 96 << 20, `t: the default of "a": the defaults have more than 200000 values, which is Lakeglass's limit`},
	} {
		b := newBuilt(t)
		b.evolve(c.column)
		b.save()
		refused(t, &b.Store, smallBudget, c.most, c.want)
	}
	b := newBuilt(t)
	b.evolve(deep(source.MaxNesting, field(1, "a", "int")))
	b.open().Expect(t, "SELECT count(*) FROM t", "0")
}

func long(n int) string { return string(binary.AppendVarint(nil, int64(n))) }

func sized(text string) string { return long(len(text)) + text }

// container frames one block, which says that it has one record, as the Avro specification has it.
func container(t *testing.T, fields, codec, block string, keys ...string) []byte {
	const marker = "0123456789abcdef"
	keys = append(keys, "avro.schema", `{"type":"record","name":"r","fields":[`+fields+`]}`, "avro.codec", codec)
	header := "Obj\x01" + long(len(keys)/2)
	for _, text := range keys {
		header += sized(text)
	}
	if packer := map[string]ocf.Codec{"deflate": ocf.DeflateCodec(flate.BestSpeed), "snappy": ocf.SnappyCodec(), "zstandard": ocf.MustZstdCodec(nil, nil)}[codec]; packer != nil {
		packed, err := packer.Compress([]byte(block))
		if err != nil {
			t.Fatal(err)
		}
		block = string(packed)
	}
	return []byte(header + long(0) + marker + long(1) + sized(block) + marker)
}

func TestHostileAvro(t *testing.T) {
	const path = `{"name":"manifest_path","type":"string"}`
	const summaries = path + `,{"name":"partitions","type":{"type":"array","items":{"type":"record","name":"s","fields":[{"name":"contains_null","type":"boolean"}]}}}`
	doubling := `{"type":"record","name":"d0","fields":[]}`
	for i := range 60 {
		doubling = fmt.Sprintf(`{"type":"record","name":"d%d","fields":[{"name":"a","type":%s},{"name":"b","type":"d%d"}]}`, i+1, doubling, i)
	}
	zeros := strings.Repeat("\x00", 3<<20)
	const tooLarge, tooMany = "an Avro block has more than 2.0 MiB once decompressed; Lakeglass's limit is 128 MiB", "a record has more than 2000000 values, which is Lakeglass's limit"
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"stated header":    {[]byte("Obj\x01" + long(1) + sized("avro.schema") + long(60<<20)), "not a complete Avro file"},
		"large schema":     {container(t, path+strings.Repeat(" ", 1<<20), "null", ""), "its Avro schema has more than 1 MiB"},
		"doubling types":   {container(t, path+`,{"name":"x","type":`+doubling+`}`, "null", sized("m")), "its Avro schema has more than 10000 fields"},
		"recursive type":   {container(t, path+`,{"name":"x","type":["null","r"]}`, "null", sized("m")+long(0)), `its Avro type "r" holds itself`},
		"nested partition": {container(t, path+`,{"name":"partition","type":{"type":"map","values":"null"}}`, "null", sized("m")+long(0)), "a partition value is a list or a map"},
		"deflate":          {container(t, path, "deflate", zeros), tooLarge},
		"snappy":           {container(t, path, "snappy", zeros), tooLarge},
		"zstandard":        {container(t, path, "zstandard", zeros), tooLarge},
		"other codec":      {container(t, path, "xz", ""), `it is compressed with "xz"`},
		"long array":       {container(t, summaries, "deflate", sized("m")+long(1_500_000)+zeros[:1_500_001]), tooMany},
		"many blocks":      {container(t, summaries, "deflate", sized("m")+strings.Repeat(long(1)+"\x00", 100_000)+long(0)), tooMany},
		"stated string":    {container(t, path, "null", long(1<<30)), "a record does not fit its Avro schema"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBuilt(t)
			b.commit("append", b.data(1, 1))
			b.save()
			list := local(b.snapshots[0]["manifest-list"])
			b.Files[list] = c.content
			refused(t, &b.Store, smallBudget, 12<<20, list+": ", c.want)
		})
	}
}

// A manifest repeats the table's schema in its header, and the library takes no more than 1 MiB there.
func TestTheHeaderOfAVeryWideTable(t *testing.T) {
	for _, codec := range []string{"null", "deflate", "snappy", "zstandard"} {
		b := newBuilt(t)
		b.commit("append", b.data(1, 7))
		b.Files[local(b.snapshots[0]["manifest-list"])] = container(t, `{"name":"manifest_path","type":"string"},{"name":"partition_spec_id","type":"int"}`,
			codec, sized(b.manifests[0]["manifest_path"].(string))+long(1), "schema", strings.Repeat(" ", 2<<20))
		b.open().Expect(t, "SELECT id FROM t", "7")
	}
}

func TestFilesTimesDeletesCountAgainstTheBudget(t *testing.T) {
	b := newBuilt(t)
	b.entriesPerFile = 2000
	b.commit("append", b.data(1, 1))
	b.commit("delete", keys(b, -1, []int{1}, idKey{1}))
	b.save()
	refused(t, &b.Store, smallBudget, 160<<20, "t: listing its files went over the memory budget")
}

func TestAManifestThatIsListedOverAndOverCountsEachTime(t *testing.T) {
	b := newBuilt(t)
	b.entriesPerFile = 2000
	b.commit("append", b.data(1, 1))
	b.manifests = slices.Repeat(b.manifests, 5000)
	b.commit("append")
	b.save()
	refused(t, &b.Store, smallBudget, 48<<20, "t: listing its files went over the memory budget")
}

func TestAnAbsurdRowCountIsRefused(t *testing.T) {
	b := newBuilt(t)
	absurd := b.data(1, 1)
	absurd["record_count"] = int64(1) << 62
	b.commit("append", absurd)
	expectError(t, b.open(), "SELECT count(*) FROM t", "has more than 274877906944 rows, which is Lakeglass's limit")
}
