package iceberg_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	writer "github.com/parquet-go/parquet-go"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
)

type object = map[string]any

const (
	bucket  = "s3://bucket/db/t"
	firstID = 9007199254740993 // 2^53 + 1
	// One o'clock on 1 January 2026.
	firstMillis = 1767229200000
)

// built is a table made by hand from the specification, for what no writer will do on request. Spec 1 partitions it by part.
type built struct {
	t testing.TB
	testenv.Store
	metadata  object
	snapshots []object
	manifests []object // of the current snapshot
	saved     int
	// entriesPerFile, if set, is how often a manifest lists its file.
	entriesPerFile int
}

type row struct {
	ID   int64   `parquet:"id,id(1)"`
	Part int32   `parquet:"part,id(2)"`
	Note *string `parquet:"note,optional,id(3)"`
}

type position struct {
	Path string `parquet:"file_path,id(2147483546)"`
	Row  int64  `parquet:"pos,id(2147483545)"`
}

func field(id int, name string, kind any) object { return object{"id": id, "name": name, "type": kind} }

func newBuilt(t testing.TB) *built {
	b := &built{t: t, Store: testenv.Store{Files: map[string][]byte{}}}
	b.metadata = object{
		"format-version": 2, "table-uuid": "u", "location": bucket, "default-spec-id": 1,
		"partition-specs": []object{{"spec-id": 0}, {"spec-id": 1, "fields": []object{{"source-id": 2, "transform": "identity"}}}},
		"schemas":         []object{}, "refs": object{},
	}
	b.evolve(field(1, "id", "long"), field(2, "part", "int"), field(3, "note", "string"))
	return b
}

func (b *built) evolve(fields ...object) object {
	schemas := b.metadata["schemas"].([]object)
	schema := object{"schema-id": len(schemas), "fields": fields}
	b.metadata["schemas"], b.metadata["current-schema-id"] = append(schemas, schema), len(schemas)
	return schema
}

func (b *built) put(folder, extension string, data []byte) string {
	path := fmt.Sprintf("/%s/%d.%s", folder, len(b.Files), extension)
	b.Files["t"+path] = data
	return bucket + path
}

// file writes data (content 0), positions (1) or keys (2) in a partition, or for -1 under spec 0.
func file[Row any](b *built, content, part int, rows ...Row) object {
	var data bytes.Buffer
	if err := writer.Write(&data, rows); err != nil {
		b.t.Fatal(err)
	}
	partition := object{"part": part}
	if part < 0 {
		partition = object{}
	}
	return object{
		"content": content, "file_path": b.put("data", "parquet", data.Bytes()), "file_format": "PARQUET", "partition": partition,
		"record_count": len(rows), "file_size_in_bytes": data.Len(), "equality_ids": []int{},
	}
}

func (b *built) data(part int, ids ...int64) object {
	rows := make([]row, len(ids))
	for i, id := range ids {
		rows[i] = row{ID: id, Part: int32(part)}
	}
	return file(b, 0, part, rows...)
}

func keys[Row any](b *built, part int, ids []int, rows ...Row) object {
	f := file(b, 2, part, rows...)
	f["equality_ids"] = ids
	return f
}

func (b *built) avro(fields string, records []object) string {
	var data bytes.Buffer
	w, err := ocf.NewWriter(&data, avro.MustParse(`{"type":"record","name":"r","fields":[`+fields+`]}`))
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.Encode(records[i])
	}
	if err != nil || w.Close() != nil {
		b.t.Fatal(err)
	}
	return b.put("metadata", "avro", data.Bytes())
}

// commit gives each file a manifest of its own, and returns the snapshot's id. The ids go down.
func (b *built) commit(operation string, files ...object) int64 {
	sequence := len(b.snapshots) + 1
	id := firstID + int64(1000-2*sequence)
	for _, f := range files {
		fields, summaries := "", []object{}
		if part, has := f["partition"].(object)["part"].(int); has {
			bound := binary.LittleEndian.AppendUint32(nil, uint32(part))
			fields, summaries = `{"name":"part","type":"int"}`, []object{{"contains_null": false, "lower_bound": bound, "upper_bound": bound}}
		}
		path := b.avro(`{"name":"status","type":"int"},{"name":"data_file","type":{"type":"record","name":"f","fields":[
			{"name":"content","type":"int"},{"name":"file_path","type":"string"},{"name":"file_format","type":"string"},
			{"name":"partition","type":{"type":"record","name":"p","fields":[`+fields+`]}},{"name":"record_count","type":"long"},
			{"name":"file_size_in_bytes","type":"long"},{"name":"equality_ids","type":{"type":"array","items":"int"}}]}}`,
			slices.Repeat([]object{{"status": 1, "data_file": f}}, max(b.entriesPerFile, 1)))
		b.manifests = append(slices.Clip(b.manifests), object{
			"manifest_path": path, "partition_spec_id": len(summaries), "content": min(f["content"].(int), 1), "sequence_number": sequence,
			"added_snapshot_id": id, "added_files_count": 1, "existing_files_count": 0, "partitions": summaries,
		})
	}
	list := b.avro(`{"name":"manifest_path","type":"string"},{"name":"partition_spec_id","type":"int"},{"name":"content","type":"int"},
		{"name":"sequence_number","type":"long"},{"name":"added_snapshot_id","type":"long"},{"name":"added_files_count","type":"int"},
		{"name":"existing_files_count","type":"int"},{"name":"partitions","type":{"type":"array","items":{"type":"record","name":"s","fields":[
		{"name":"contains_null","type":"boolean"},{"name":"lower_bound","type":["null","bytes"]},{"name":"upper_bound","type":["null","bytes"]}]}}}`, b.manifests)
	b.snapshots = append(b.snapshots, object{
		"snapshot-id": id, "parent-snapshot-id": b.metadata["current-snapshot-id"], "sequence-number": sequence, "manifest-list": list,
		"timestamp-ms": firstMillis + 3600000*int64(sequence-1), "summary": object{"operation": operation}, "schema-id": b.metadata["current-schema-id"],
	})
	b.metadata["current-snapshot-id"] = id
	return id
}

func (b *built) encoded() []byte {
	b.saved++
	b.metadata["snapshots"], b.metadata["last-updated-ms"] = b.snapshots, b.saved
	data, err := json.Marshal(b.metadata)
	if err != nil {
		b.t.Fatal(err)
	}
	return data
}

func (b *built) save() {
	data := b.encoded()
	b.Files[fmt.Sprintf("t/metadata/v%d.metadata.json", b.saved)] = data
}

func (b *built) open() *tabletest.Twins {
	b.t.Helper()
	b.save()
	return open(b.t, &b.Store, "t")
}

// local is the key in Files of a path that the table states.
func local(path any) string { return "t" + path.(string)[len(bucket):] }
