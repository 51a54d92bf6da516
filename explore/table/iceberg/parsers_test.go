package iceberg

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
)

func TestDecompressedMetadataHasALimit(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(make([]byte, 4<<20+1)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	tabletest.Within(t, 1<<20, func() {
		_, err := inflate(t.Context(), packed.Bytes(), 4<<20, memory.NewBudget(1<<30, 0).NewAccount())
		if want := "once decompressed, it has more than 4 MiB, which is Lakeglass's limit"; err == nil || err.Error() != want {
			t.Errorf("got %v", err)
		}
	})
}

func TestASchemaHasALimitOnColumns(t *testing.T) {
	list := []any{jsonObject{"id": json.Number("1"), "name": "l", "type": jsonObject{"type": "list", "element": "int"}}}
	for before, want := range map[int]error{source.MaxColumns - 2: nil, source.MaxColumns - 1: source.ErrTooManyColumns} {
		if err := (&resolver{columns: before}).members(&column{}, list, 0); !errors.Is(err, want) {
			t.Errorf("after %d columns: got %v, want %v", before, err, want)
		}
	}
}

// fixtures returns the files that Spark wrote, of those that match a pattern.
func fixtures(t testing.TB, pattern string) (contents [][]byte) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "written", pattern))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, content)
	}
	if contents == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return contents
}

// The second argument is a bound or partition value, which is read as each column's and goes through each transform.
func FuzzMetadataFile(f *testing.F) {
	for _, table := range []string{"transforms", "evolved", "orders"} {
		f.Add(fixtures(f, table+"/metadata/v*.metadata.json")[0], []byte{1, 0, 0, 0})
	}
	f.Add([]byte(`{"format-version":1,"partition-spec":[{"source-id":1,"transform":"truncate[3]"},{"source-id":8,"transform":"month"}],`+
		`"properties":{"schema.name-mapping.default":"[{\"field-id\":2,\"names\":[\"s\"],\"fields\":[{\"field-id\":1}]}]"},`+
		`"current-snapshot-id":18446744073709551614,"snapshots":[{"snapshot-id":-2,"parent-snapshot-id":"3"},{"snapshot-id":3}],"schema":{"fields":[`+
		`{"id":1,"name":"d","type":"decimal(30,2)","write-default":"1.5"},{"id":8,"name":"t","type":"timestamptz_ns"},`+
		`{"id":2,"name":"s","initial-default":{"3":{"keys":["ff"],"values":[[1]]}},"type":{"type":"struct","fields":[`+
		`{"id":3,"name":"m","type":{"type":"map","key":"binary","value":{"type":"list","element":"long"}}}]}}]}}`), []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data, value []byte) {
		// Defaults are bounded by a limit, not by the size of the file.
		tabletest.Within(t, 2<<20+1000*(len(data)+len(value))+400*mostDefaultValues*min(bytes.Count(data, []byte("{}")), 1), func() {
			m := &metadata{}
			if m.parse(data) != nil {
				return
			}
			st := &state{metadata: m, paths: newPaths(home{}, m), unsigned: m.unsignedIDs()}
			for _, s := range st.ancestry(m.current) {
				st.commit(s)
			}
			v, err := m.newView(m.schemaOf(nil))
			if err != nil {
				return
			}
			st.newVersion(v, nil).detail(m.current)
			for _, field := range v.partitionFields(m.Specs[len(m.Specs)-1]) {
				field.transform.Narrow(expr.NoStats(manyRows), field.typ, summary{Lower: &value, Upper: &value}.stats(field.result()))
				if stored, ok := decodeValue(field.typ, value); ok {
					field.transform.Apply(stored)
				}
			}
		})
	})
}

// The bytes are a block of one of Spark's manifests, once decompressed. Measuring must agree with the library on where a record ends.
func FuzzManifestRecords(f *testing.F) {
	type manifestFile struct {
		header
		record *shape
		reader *ocf.Reader
	}
	var files []manifestFile
	for _, table := range []string{"transforms", "vectors"} {
		reader, err := ocf.NewReader(bytes.NewReader(fixtures(f, table+"/metadata/*-m0.avro")[0]), avroOptions...)
		if err != nil {
			f.Fatal(err)
		}
		var first any
		record, shapeErr := namedShapes{}.of(reader.Schema().Root(), "")
		decodeErr := reader.Decode(&first)
		block, err := reader.Schema().Encode(first)
		if err := errors.Join(shapeErr, decodeErr, err); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(len(files)), block)
		files = append(files, manifestFile{header{schema: *reader.Schema().Root()}, record, reader})
	}
	f.Fuzz(func(t *testing.T, which uint8, block []byte) {
		file, s := files[int(which)%len(files)], stepper{rest: block}
		if s.over(file.record); errors.Is(s.err, errTooManyValues) {
			return
		}
		tabletest.Within(t, 1<<20+100*len(block)+32*int(s.values), func() {
			var record entryRecord
			rest, err := file.reader.Schema().Decode(block, &record, avro.SkipUnknown())
			if err != nil {
				return
			} else if s.err != nil || len(rest) != len(s.rest) {
				t.Fatalf("the library leaves %d bytes, and measuring %d: %v", len(rest), len(s.rest), s.err)
			}
			r := &manifestReader{fields: fieldsAt(file.schema, "data_file", "partition"), partitions: map[string]*partition{}}
			if r.add(&record, testenv.Reader(nil)) == nil && len(r.entries) > 0 {
				r.entries[0].metrics.of(1)
			}
		})
	})
}
