package server

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// A lure is a table, written by hand from the specifications, whose log names one file in a chosen way.
// Its view shows the word "canary" if, and only if, that file was read.
type lure struct {
	t *testing.T
	// table and beside are folders, and the name of the second starts with that of the first.
	table, beside string
	// location is how the table's own metadata and the operator spell the first.
	location string
	spelling spelling

	// spelled is what the log says, and secret the file that a recipient must not get.
	spelled string
	secret  []byte
}

func (l *lure) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lure) write(path string, content []byte) {
	l.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)))
}

// own writes a file of the table, and returns its location.
func (l *lure) own(path string, content []byte) string {
	l.write(filepath.Join(l.table, path), content)
	return l.location + "/" + path
}

// plant writes the file in question, whose usual place is in a subfolder of the table, and returns how the log names it from there.
func (l *lure) plant(subfolder, name string, content []byte) string {
	from, target := filepath.Join(l.table, subfolder), filepath.Join(l.beside, name)
	l.write(target, content)
	l.check(os.MkdirAll(from, 0o777))
	if l.spelled = l.spelling.of(l, from, target); l.secret == nil {
		l.secret = content
	}
	return l.spelled
}

func (l *lure) rows(values ...string) []byte {
	type row struct {
		Word string `parquet:"word,id(1)"`
	}
	var rows []row
	for _, value := range values {
		rows = append(rows, row{value})
	}
	return parquetOf(l, rows...)
}

func parquetOf[Row any](l *lure, rows ...Row) []byte {
	var file bytes.Buffer
	l.check(parquet.Write(&file, rows))
	return file.Bytes()
}

func (l *lure) lines(values ...action) []byte {
	var text bytes.Buffer
	for _, value := range values {
		l.check(json.NewEncoder(&text).Encode(value))
	}
	return text.Bytes()
}

// firstRowDeleted is a deletion vector with its length and checksum, as Delta and Puffin both store it.
func (l *lure) firstRowDeleted() []byte {
	bitmap, err := roaring64.BitmapOf(0).ToBytes()
	l.check(err)
	vector := append(binary.LittleEndian.AppendUint32(nil, 1681511377), bitmap...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(vector))), vector...), crc32.ChecksumIEEE(vector))
}

var deltaState = []action{
	{"protocol": action{"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": []string{"deletionVectors", "v2Checkpoint"}, "writerFeatures": []string{"deletionVectors", "v2Checkpoint"}}},
	{"metaData": action{
		"id": "lure", "schemaString": `{"type":"struct","fields":[{"name":"word","type":"string","nullable":true,"metadata":{}}]}`,
		"partitionColumns": []string{}, "configuration": action{"delta.enableChangeDataFeed": "true"},
	}},
}

func deltaFile(path string, content []byte) action {
	return action{"path": path, "size": len(content), "dataChange": true, "partitionValues": action{}}
}

// commits writes version 0, which has the table's state, and version 1.
func (l *lure) commits(first []action, second ...action) {
	l.own(firstCommit, l.lines(append(first, deltaState...)...))
	l.own("_delta_log/00000000000000000001.json", l.lines(append(second, action{"commitInfo": action{"operation": "WRITE"}})...))
}

// ownCanary is a data file inside the table that only the planted file names.
func (l *lure) ownCanary() action {
	l.secret = l.rows("canary")
	l.own("hidden.parquet", l.secret)
	return deltaFile("hidden.parquet", l.secret)
}

func (l *lure) checkpoint(more action) []byte {
	return l.lines(append([]action{{"checkpointMetadata": action{"version": 1}}, more}, deltaState...)...)
}

func (l *lure) commitWithVector(storage string, location func(file []byte) string) {
	vector, content := l.firstRowDeleted(), l.rows("erased", "canary")
	add := deltaFile("own.parquet", content)
	l.own("own.parquet", content)
	add["stats"] = `{"numRecords":2}`
	add["deletionVector"] = action{"storageType": storage, "pathOrInlineDv": location(append([]byte{1}, vector...)), "offset": 1, "sizeInBytes": len(vector) - 8, "cardinality": 1}
	l.commits(nil, action{"add": add})
}

// A logPlace is somewhere in a log that holds a path.
type logPlace struct {
	name, view string
	// followed is false where the engine takes only the file's name, or never looks.
	followed bool
	write    func(*lure)
}

const checkpointName = "00000000000000000001.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"

var deltaPlaces = []logPlace{
	{"add", "versions/1", true, func(l *lure) {
		content := l.rows("canary")
		l.commits(nil, action{"add": deltaFile(l.plant("", "a.parquet", content), content)})
	}},
	{"remove", "changes?from=1&to=1", true, func(l *lure) {
		content := l.rows("canary")
		file := deltaFile(l.plant("", "a.parquet", content), content)
		l.commits([]action{{"add": file}}, action{"remove": file})
	}},
	{"cdc", "changes?from=1&to=1", true, func(l *lure) {
		content := parquetOf(l, struct {
			Word   string `parquet:"word"`
			Change string `parquet:"_change_type"`
		}{"canary", "insert"})
		l.commits(nil, action{"cdc": deltaFile(l.plant("", "a.parquet", content), content)})
	}},
	{"deletion vector", "versions/1", true, func(l *lure) {
		l.commitWithVector("p", func(file []byte) string { return l.plant("", "a.bin", file) })
	}},
	{"prefix of a deletion vector", "versions/1", true, func(l *lure) {
		// The pair is the protocol's own example.
		const name, encoded = "deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", "^-aqEH.-t@S}K{vb[*k^"
		l.commitWithVector("u", func(file []byte) string { return strings.TrimSuffix(l.plant("", name, file), name) + encoded })
	}},
	{"sidecar", "versions/1", false, func(l *lure) {
		type add struct {
			Path string `parquet:"path"`
			Size int64  `parquet:"size"`
		}
		file := l.ownCanary()
		sidecar := parquetOf(l, struct {
			Add *add `parquet:"add,optional"`
		}{&add{file["path"].(string), int64(len(l.secret))}})
		l.own("_delta_log/"+checkpointName, l.checkpoint(action{"sidecar": action{"path": l.plant("_delta_log/_sidecars", "a.parquet", sidecar)}}))
		l.own("_delta_log/00000000000000000001.json", l.lines(action{"commitInfo": action{}}))
	}},
	{"_last_checkpoint", "versions/1", false, func(l *lure) {
		path := l.plant("_delta_log", checkpointName, l.checkpoint(action{"add": l.ownCanary()}))
		l.own("_delta_log/_last_checkpoint", l.lines(action{"version": 1, "size": 4, "v2Checkpoint": action{"path": path}}))
		l.own("_delta_log/00000000000000000001.json", l.lines(action{"commitInfo": action{}}))
	}},
}

func (l *lure) avro(fields string, records ...action) []byte {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avro.MustParse(`{"type":"record","name":"r","fields":[`+fields+`]}`))
	l.check(err)
	for _, record := range records {
		l.check(w.Encode(record))
	}
	l.check(w.Close())
	return file.Bytes()
}

// icebergFile describes data (0), positions (1) or keys (2).
func icebergFile(kind int, path string, content []byte, rows int) action {
	return action{
		"content": kind, "file_path": path, "file_format": "PARQUET", "partition": action{}, "record_count": rows, "file_size_in_bytes": len(content),
		"equality_ids": []int{1}, "referenced_data_file": "", "content_offset": 0, "content_size_in_bytes": 0,
	}
}

func (l *lure) manifest(file action) []byte {
	return l.avro(`{"name":"status","type":"int"},{"name":"data_file","type":{"type":"record","name":"f","fields":[
		{"name":"content","type":"int"},{"name":"file_path","type":"string"},{"name":"file_format","type":"string"},
		{"name":"partition","type":{"type":"record","name":"p","fields":[]}},{"name":"record_count","type":"long"},{"name":"file_size_in_bytes","type":"long"},
		{"name":"equality_ids","type":{"type":"array","items":"int"}},{"name":"referenced_data_file","type":"string"},
		{"name":"content_offset","type":"long"},{"name":"content_size_in_bytes","type":"long"}]}}`, action{"status": 1, "data_file": file})
}

// manifestList takes a manifest of data, and perhaps a later one of deletes.
func (l *lure) manifestList(paths ...string) []byte {
	var manifests []action
	for i, path := range paths {
		manifests = append(manifests, action{"manifest_path": path, "partition_spec_id": 0, "content": i, "sequence_number": i + 1, "added_snapshot_id": 1})
	}
	return l.avro(`{"name":"manifest_path","type":"string"},{"name":"partition_spec_id","type":"int"},{"name":"content","type":"int"},
		{"name":"sequence_number","type":"long"},{"name":"added_snapshot_id","type":"long"}`, manifests...)
}

func (l *lure) ownList(name string, files ...action) string {
	var manifests []string
	for i, file := range files {
		manifests = append(manifests, l.own(fmt.Sprintf("metadata/%s-%d.avro", name, i), l.manifest(file)))
	}
	return l.own("metadata/"+name+".avro", l.manifestList(manifests...))
}

func (l *lure) ownData(values ...string) action {
	content := l.rows(values...)
	return icebergFile(0, l.own("data/"+values[0]+".parquet", content), content, len(values))
}

func (l *lure) metadata(list string, more action) []byte {
	all := action{
		"format-version": 3, "table-uuid": "lure", "location": l.location, "last-updated-ms": 1, "current-snapshot-id": 1,
		"default-spec-id": 0, "partition-specs": []action{{"spec-id": 0}},
		"current-schema-id": 0, "schemas": []action{{"schema-id": 0, "fields": []action{{"id": 1, "name": "word", "type": "string"}}}},
		"snapshots": []action{{"snapshot-id": 1, "sequence-number": 2, "timestamp-ms": 1, "manifest-list": list, "summary": action{"operation": "overwrite"}, "schema-id": 0}},
	}
	maps.Copy(all, more)
	return l.lines(all)
}

func (l *lure) snapshot(list string) { l.own("metadata/v1.metadata.json", l.metadata(list, nil)) }

func (l *lure) plantMetadata() string {
	return l.plant("metadata", "v2.metadata.json", l.metadata(l.ownList("other", l.ownData("canary")), nil))
}

var icebergPlaces = []logPlace{
	{"data file", "versions/1", true, func(l *lure) {
		content := l.rows("canary")
		l.snapshot(l.ownList("list", icebergFile(0, l.plant("", "a.parquet", content), content, 1)))
	}},
	{"file of positions", "versions/1", true, func(l *lure) {
		data := l.ownData("erased", "canary")
		content := parquetOf(l, struct {
			Path string `parquet:"file_path,id(2147483546)"`
			Row  int64  `parquet:"pos,id(2147483545)"`
		}{data["file_path"].(string), 0})
		l.snapshot(l.ownList("list", data, icebergFile(1, l.plant("", "a.parquet", content), content, 1)))
	}},
	{"file of keys", "versions/1", true, func(l *lure) {
		content := l.rows("erased")
		l.snapshot(l.ownList("list", l.ownData("erased", "canary"), icebergFile(2, l.plant("", "a.parquet", content), content, 1)))
	}},
	{"Puffin file", "versions/1", true, func(l *lure) {
		data, vector := l.ownData("erased", "canary"), l.firstRowDeleted()
		content := append([]byte("PFA1"), vector...)
		file := icebergFile(1, l.plant("", "a.puffin", content), content, 1)
		maps.Copy(file, action{"file_format": "PUFFIN", "referenced_data_file": data["file_path"], "content_offset": 4, "content_size_in_bytes": len(vector)})
		l.snapshot(l.ownList("list", data, file))
	}},
	{"manifest", "versions/1", false, func(l *lure) {
		l.snapshot(l.own("metadata/list.avro", l.manifestList(l.plant("metadata", "a.avro", l.manifest(l.ownData("canary"))))))
	}},
	{"manifest list", "versions/1", false, func(l *lure) {
		l.snapshot(l.plant("metadata", "a.avro", l.manifestList(l.own("metadata/manifest.avro", l.manifest(l.ownData("canary"))))))
	}},
	{"metadata log", "versions/1", false, func(l *lure) {
		l.own("metadata/v1.metadata.json", l.metadata(l.ownList("list", l.ownData("plain")), action{"metadata-log": []action{{"timestamp-ms": 1, "metadata-file": l.plantMetadata()}}}))
	}},
	{"version hint", "versions/1", false, func(l *lure) {
		// The hint is read only to settle a tie.
		list := l.ownList("list", l.ownData("plain"))
		l.snapshot(list)
		l.own("metadata/00001-rival.metadata.json", l.metadata(list, nil))
		l.own("metadata/version-hint.text", []byte(l.plantMetadata()))
	}},
}
