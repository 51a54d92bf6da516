package parquet

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/vector"
)

func schemaText(t *testing.T, s sketch) string {
	t.Helper()
	return strings.TrimSuffix(strings.TrimPrefix(vector.StructOf(open(t, s.bytes()).Schema()...).String(), "struct<"), ">")
}

func TestTypesOfAWrittenTable(t *testing.T) {
	want := "struct<boolean:boolean,float16:float,float32:float,float64:double,date:date,time_ms:time,time_us:time,time_ns:time," +
		"stamp_ms:timestamp(3),stamp_us:timestamp_ntz,stamp_ns:timestamp_ntz(9),string:string,json:string,binary:binary,fixed:binary," +
		"uuid:uuid,nothing:void,matrix:array<array<bigint>>,points:array<struct<x:int,tags:array<string>>>,map:map<string,int>," +
		"outer:struct<inner:struct<x:int,tags:array<string>>,s:string>,int8:tinyint,uint8:utinyint,int16:smallint,uint16:usmallint," +
		"int32:int,uint32:uint,int64:bigint,uint64:ubigint,decimal4:decimal(4,2),decimal9:decimal(9,2),decimal15:decimal(15,2)," +
		"decimal18:decimal(18,2),decimal22:decimal(22,2),decimal38:decimal(38,2),decimal60:decimal(60,2),no_nulls:bigint,required:int>"
	if got := vector.StructOf(open(t, fixture(t, "plain")).Schema()...).String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The list and map cases are the examples of LogicalTypes.md.
func TestLegacyAndUnusualTypes(t *testing.T) {
	list, mapped := groupOf("x", optional, 1).with(record{6: 3}), groupOf("x", optional, 1).with(record{6: 1})
	number, bytes := leafOf("n", required, int32Type), leafOf("x", optional, byteArray)
	for _, c := range []struct {
		want   string
		schema []record
	}{
		{"array<int>", []record{leafOf("x", repeated, int32Type)}},
		{"array<struct<n:int>>", []record{groupOf("x", repeated, 1), number}},
		{"array<int>", []record{list, leafOf("element", repeated, int32Type)}},
		{"array<struct<n:int,x:binary>>", []record{list, groupOf("element", repeated, 2), number, bytes}},
		{"array<array<int>>", []record{list, groupOf("array", repeated, 1).with(record{6: 3}), leafOf("array", repeated, int32Type)}},
		{"array<struct<n:int>>", []record{list, groupOf("array", repeated, 1), number}},
		{"array<struct<n:int>>", []record{list, groupOf("x_tuple", repeated, 1), number}},
		{"array<int>", []record{list, groupOf("element", repeated, 1), number}},
		{"map<int,binary>", []record{mapped, groupOf("map", repeated, 2), number, bytes}},
		{"map<int,binary>", []record{mapped.with(record{6: 2}), groupOf("map", repeated, 2), number, bytes}},
		{"array<int>", []record{mapped, groupOf("key_value", repeated, 1), number}},
		{"void", []record{groupOf("x", optional, 0)}},
		{"string", []record{bytes.with(record{6: 4})}},  // ENUM
		{"binary", []record{bytes.with(record{6: 20})}}, // BSON
		{"binary", []record{bytes.with(logicalType(2555, record{1: 7}))}},
		{"string", []record{bytes.with(logicalType(2555, record{})).with(record{6: 0})}},
		{"binary", []record{bytes.with(logicalType(asUUID, record{}))}},
		{"geometry", []record{bytes.with(logicalType(asGeography, record{1: "srid:4326"}))}},
		{"timestamp", []record{leafOf("x", optional, int64Type).with(record{6: 10})}},
		{"timestamp(9)", []record{leafOf("x", optional, int96Type)}},
		{"decimal(5,2)", []record{bytes.with(record{6: 5, 7: 2, 8: 5})}},
		{"variant", []record{groupOf("x", optional, 2).with(logicalType(asVariant, record{})), bytes.with(record{4: "metadata"}), bytes.with(record{4: "value"})}},
	} {
		if got := schemaText(t, sketch{schema: c.schema}); got != "x:"+c.want {
			t.Errorf("%v: got %s, want %s", c.schema, got, c.want)
		}
	}
}

func TestDuplicateNamesGetAFreeSuffix(t *testing.T) {
	s := sketch{columns: 5, rows: 1}
	for i, name := range []string{"a", "a", "a_1", "A", "a"} {
		s.schema, s.chunks = append(s.schema, leafOf(name, required, int32Type)), append(s.chunks, pageOf(1, plain, le32(int32(i)), nil))
	}
	if got, want := schemaText(t, s), "a:int,a_2:int,a_1:int,A:int,a_3:int"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	wantColumn(t, open(t, s.bytes()), "a_3", "4")
}

func TestGeoParquetColumns(t *testing.T) {
	geo := `{"primary_column": "a", "encoding": "WKB", "columns": {
		"a": {"crs": {"encoding": "x", "id": ["}", {}]}, "encoding": "WKB"},
		"b": {"encoding": "point", "note": "WKB"}, "\u00e9\ud83c\udf0d\"": {"encoding":"WKB"}}}`
	if got := wkbColumns(geo); !slices.Equal(slices.Sorted(maps.Keys(got)), []string{"a", `é🌍"`}) {
		t.Errorf("got %v", got)
	}
	s := sketch{
		schema: []record{leafOf("a", optional, byteArray), leafOf("b", optional, byteArray)}, columns: 2,
		footer: record{5: []any{record{1: "geo", 2: geo}}},
	}
	if got := schemaText(t, s); got != "a:geometry,b:binary" {
		t.Errorf("got %s", got)
	}
}

func TestClaims(t *testing.T) {
	for name, want := range map[string]bool{
		"a.parquet": true, "part-0.snappy.PARQUET": true, "a.pq": true, "a.parquet.encrypted": true, "a.parquet.crc": false, "parquet": false,
	} {
		if New().Claims(name) != want {
			t.Errorf("Claims(%q) is not %v", name, want)
		}
	}
}
